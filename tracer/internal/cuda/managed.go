package cuda

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// Managed memory is always where it is needed, so advice and prefetches move nothing. They are kept for the program
// to read back.

// advice is the history of what was said about parts of an allocation, by attribute.
type advice map[pageAttribute][]advised

type advised struct {
	start, end uint64
	value      int32
}

type pageAttribute int

const (
	readMostly pageAttribute = iota
	preferredPlace
	prefetchedPlace
	accessedByHost
	accessedByDevice
)

func init() {
	runtimeAPI.add(calls{
		"cudaMemAdvise cudaMemAdvise_v2": advise,
		"cudaMemAdvise@12": func(c *call, address, size uint64, what uint32, d int32) {
			advise(c, address, size, what, locationOf(d))
		},
		"cudaMemPrefetchAsync cudaMemPrefetchAsync_v2": prefetch,
		"cudaMemPrefetchAsync@12": func(c *call, address, size uint64, d int32, s handle) {
			prefetch(c, address, size, locationOf(d), 0, s)
		},
		"cudaStreamAttachMemAsync": attachToStream,
		"cudaMemRangeGetAttribute": getRangeAttribute,
		"cudaMemRangeGetAttributes": func(c *call, outs ptr[ptr[int32]], sizes ptr[uint64], ids ptr[uint32],
			count, address, size uint64,
		) {
			for i, id := range ids.list(c, count) {
				getRangeAttribute(c, outs.list(c, count)[i], sizes.list(c, count)[i], id, address, size)
			}
		},
	})
}

func locationOf(device int32) location {
	switch device {
	case cpuDevice:
		return location{onHost, 0}
	case noDevice:
		return location{}
	}
	return location{onDevice, device}
}

// processor returns 0 for the device, or cpuDevice.
func (at location) processor() int32 {
	require(at.kind >= onDevice && at.kind <= onCurrentHostNode, errInvalidValue)
	if at.kind != onDevice {
		return cpuDevice
	}
	requireDevices(device(at.id))
	return 0
}

// managedPages returns the advice for a range's allocation, and the range widened to whole pages.
func (c *call) managedPages(address, size uint64) (advice, advised) {
	const page = 4096
	a := c.allocations.find(address)
	require(a != nil && a.kind == managedMemory && size > 0 && size <= a.address+a.size-address, errInvalidValue)
	if a.advice == nil {
		a.advice = advice{}
	}
	return a.advice, advised{start: address / page * page, end: alignUp(address+size, page)}
}

func (a advice) set(attribute pageAttribute, pages advised, value int32) {
	pages.value = value
	a[attribute] = append(slices.DeleteFunc(a[attribute], func(older advised) bool {
		return pages.start <= older.start && older.end <= pages.end
	}), pages)
}

// get returns the value that all the pages have, or else unset.
func (a advice) get(attribute pageAttribute, pages advised, unset int32) int32 {
	at := func(address uint64) int32 {
		for _, said := range slices.Backward(a[attribute]) {
			if said.start <= address && address < said.end {
				return said.value
			}
		}
		return unset
	}
	value := at(pages.start)
	for _, said := range a[attribute] {
		for _, edge := range []uint64{said.start, said.end} {
			if pages.start < edge && edge < pages.end && at(edge) != value {
				return unset
			}
		}
	}
	return value
}

// advise takes a cudaMemoryAdvise: each of three things has a number to set it, and the next to unset it.
func advise(c *call, address, size uint64, what uint32, at location) {
	switch kept, pages := c.managedPages(address, size); what {
	case 1, 2:
		kept.set(readMostly, pages, oneIf(what == 1))
	case 3:
		kept.set(preferredPlace, pages, at.processor())
	case 4:
		kept.set(preferredPlace, pages, noDevice)
	case 5, 6:
		kept.set(accessedByDevice+pageAttribute(at.processor()), pages, oneIf(what == 5))
	default:
		fail(errInvalidValue)
	}
}

// markerWork takes its place in a stream, and does nothing.
type markerWork struct{}

func (markerWork) run(p *process, order tracefmt.Order) int {
	return p.mark(order)
}

func prefetch(c *call, address, size uint64, to location, flags uint32, s handle) {
	require(flags == 0, errInvalidValue)
	kept, pages := c.managedPages(address, size)
	kept.set(prefetchedPlace, pages, to.processor())
	c.submit(c.stream(s), markerWork{})
}

func attachToStream(c *call, s handle, address, size uint64, flags uint32) {
	a := c.allocations.find(address)
	require(a != nil && a.kind == managedMemory && (size == 0 || size == a.size), errInvalidValue)
	require(flags == attachGlobal || flags == attachHost || flags == attachSingle && c.stream(s) != c.legacy,
		errInvalidValue)
	c.submit(c.stream(s), markerWork{})
}

// getRangeAttribute takes a cudaMemRangeAttribute.
func getRangeAttribute(c *call, out ptr[int32], room uint64, id uint32, address, size uint64) {
	const accessedBy = 3
	kept, pages := c.managedPages(address, size)
	require(room == 4 || id == accessedBy && room > 0 && room%4 == 0 && room <= 1<<20, errInvalidValue)
	preferred, prefetched := kept.get(preferredPlace, pages, noDevice), kept.get(prefetchedPlace, pages, noDevice)
	if id != accessedBy {
		require(id >= 1 && id <= 8, errInvalidValue)
		out.set(c, []int32{
			kept.get(readMostly, pages, 0), preferred, 0, prefetched,
			locationOf(preferred).kind, locationOf(preferred).id, locationOf(prefetched).kind, locationOf(prefetched).id,
		}[id-1])
		return
	}
	var processors []int32
	for _, processor := range []int32{0, cpuDevice} {
		if kept.get(accessedByDevice+pageAttribute(processor), pages, 0) != 0 {
			processors = append(processors, processor)
		}
	}
	out.set(c, append(processors, slices.Repeat([]int32{noDevice}, int(room/4))...)[:room/4]...)
}
