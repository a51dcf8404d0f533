package hierarchy

import "math"

// CopyKind says where a copy reads and writes.
type CopyKind uint8

// The kinds of copy.
const (
	HostToDevice CopyKind = iota
	DeviceToHost
	DeviceToDevice
	HostToHost
	Set // a memset, which reads nothing
	copyKinds
)

// Copy starts a copy at cycle now, or when those of its kind before it are done, and returns when it ends. What it
// reads and writes on the device stays in the L2. It takes no bandwidth from launches, and counts for none.
func (s *System) Copy(kind CopyKind, to, from, bytes uint64, now int64) (end int64) {
	if kind == DeviceToHost || kind == DeviceToDevice {
		s.l2.Leave(from, bytes, false)
	}
	if kind != DeviceToHost && kind != HostToHost {
		s.l2.Leave(to, bytes, true)
	}
	cycles := s.copyCycles(kind, bytes)
	return s.engines[kind].Book(now, cycles) + cycles
}

func (s *System) copyCycles(kind CopyKind, bytes uint64) int64 {
	g := s.gpu
	rate := g.ChannelBandwidth() * float64(g.DRAM.Channels) * (1 - g.DRAM.RefreshTime/g.DRAM.RefreshInterval)
	switch kind {
	case HostToHost: // the host's work takes no simulated time
		return 0
	case HostToDevice, DeviceToHost:
		rate = min(rate, g.Copy.HostBandwidth*1000/g.SM.Clock)
	case DeviceToDevice:
		rate /= 2
	default:
	}
	return int64(math.Ceil(g.Copy.Latency*g.SM.Clock/1000 + float64(bytes)/rate))
}
