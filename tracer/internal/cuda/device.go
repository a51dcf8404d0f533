package cuda

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/warpsim/warpsim/tracefmt"
)

// attributeTable has a line for each device attribute: its number in both APIs, its name, and its value, which is
// "gpu" if the simulated GPU gives it. Features that we lack are reported as absent.
//
//go:embed tables/attributes.txt
var attributeTable string

// attributeName is a cudaDeviceAttr without its prefix, as in the table.
type attributeName string

const (
	blockThreads    attributeName = "MaxThreadsPerBlock"
	blockRegisters  attributeName = "MaxRegistersPerBlock"
	multiprocessors attributeName = "MultiProcessorCount"
	capabilityMajor attributeName = "ComputeCapabilityMajor"
	capabilityMinor attributeName = "ComputeCapabilityMinor"
	optInShared     attributeName = "MaxSharedMemoryPerBlockOptin"
	reservedShared  attributeName = "ReservedSharedMemoryPerBlock"
	clusterLaunch   attributeName = "ClusterLaunch"
	totalMemory     attributeName = "TotalGlobalMemory" // which has no number
)

type attributeIndex struct {
	names map[int32]attributeName
	fixed map[attributeName]int64
}

var attributes = sync.OnceValue(func() attributeIndex {
	index := attributeIndex{map[int32]attributeName{}, map[attributeName]int64{}}
	for line := range strings.Lines(attributeTable) {
		fields := strings.Fields(line)
		number, _ := strconv.Atoi(fields[0])
		index.names[int32(number)] = attributeName(fields[1])
		if value, err := strconv.ParseInt(fields[2], 10, 64); err == nil {
			index.fixed[attributeName(fields[1])] = value
		}
	}
	return index
})

// ask returns an attribute for our own use.
func (s *server) ask(name attributeName) int64 {
	if value, known := s.options.GPU.Answer(tracefmt.Answer{Query: string(name)}); known {
		return value
	}
	value, known := attributes().fixed[name]
	if !known {
		fail(fmt.Errorf("the GPU has no value for the attribute %s", name))
	}
	return value
}

// attribute returns an attribute for the program. The trace notes those that depend on the GPU.
func (c *call) attribute(name attributeName) int64 {
	if value, fixed := attributes().fixed[name]; fixed {
		return value
	}
	return c.told(tracefmt.Answer{Query: string(name), Value: c.ask(name)})
}

// device is a device's ordinal. There is one device.
type device int32

func requireDevices(devices ...device) {
	for _, d := range devices {
		require(d == 0, errInvalidDevice)
	}
}

// driverVersion is the newest CUDA whose calls we know.
const driverVersion = 13000

const pciBusID = "0000:01:00.0"

func init() {
	runtimeAPI.add(calls{
		"cudaGetDeviceCount":     anytime{func(c *call, out ptr[int32]) { out.set(c, 1) }},
		"cudaGetDevice":          anytime{func(c *call, out ptr[device]) { out.set(c, 0) }},
		"cudaChooseDevice":       func(c *call, out ptr[device]) { out.set(c, 0) },
		"cudaSetDevice":          func(c *call, d device) { requireDevices(d) },
		"cudaSetValidDevices":    func(c *call, list ptr[device], count uint32) { requireDevices(list.list(c, uint64(count))...) },
		"cudaDeviceGetAttribute": anytime{getAttribute},
		"cudaDriverGetVersion":   anytime{getDriverVersion},
		"cudaRuntimeGetVersion": anytime{func(c *call, out ptr[int32]) {
			out.set(c, map[int]int32{12: 12080, 13: driverVersion}[c.library.major])
		}},
		"cudaDeviceGetPCIBusId":   getBusID,
		"cudaDeviceGetByPCIBusId": getDeviceByBusID,

		"cudaDeviceCanAccessPeer": func(c *call, out ptr[int32], d, peer device) {
			requireDevices(d, peer)
			out.set(c, 0)
		},
		// No device is its own peer, and there is no other.
		"cudaDeviceGetP2PAttribute": func(*call) error { return errInvalidDevice },
		"cudaDeviceEnablePeerAccess": func(c *call, peer device) error {
			requireDevices(peer)
			return errPeerAccessUnsupported
		},
		"cudaDeviceDisablePeerAccess": func(c *call, peer device) error {
			requireDevices(peer)
			return errPeerAccessNotEnabled
		},
	})
}

func getDriverVersion(c *call, out ptr[int32]) { out.set(c, driverVersion) }

func getAttribute(c *call, out ptr[int32], number int32, d device) {
	requireDevices(d)
	name, known := attributes().names[number]
	require(known, errInvalidValue)
	out.set(c, int32(c.attribute(name)))
}

// setText fills a buffer of the program with a C string, cut to fit.
func setText(c *call, out ptr[byte], room int32, s string) {
	require(room > 0, errInvalidValue)
	out.set(c, append([]byte(s)[:min(len(s), int(room)-1)], 0)...)
}

func getBusID(c *call, out ptr[byte], room int32, d device) {
	requireDevices(d)
	setText(c, out, room, pciBusID)
}

func getDeviceByBusID(c *call, out ptr[device], id text) {
	given := id.get(c)
	require(slices.Contains([]string{pciBusID, "0000:01:00", "01:00.0", "0000" + pciBusID}, given), errInvalidDevice)
	out.set(c, 0)
}
