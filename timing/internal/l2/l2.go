// Package l2 models the sliced, partitioned, write-back cache that all SMs share.
package l2

import (
	"github.com/warpsim/warpsim/timing/internal/cache"
	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/timing/internal/policy"
)

// Memory is what lies behind the cache.
type Memory interface {
	// Read returns when that many sectors of a line have been read.
	Read(line, sectors uint64, now clock.Ticks) clock.Ticks
	// Write takes that many sectors of a line, and returns when it has room for more.
	Write(line, sectors uint64, now clock.Ticks) clock.Ticks
}

// Slices are interleaved every 512 bytes, and partitions every 4 KiB.
const (
	linesPerSlice     = 4
	linesPerPartition = 32
)

// Cache is the L2. A line has a home partition, where it is fetched, written and operated on. A read from another
// partition leaves a copy there, in the slice and set of the same numbers.
type Cache struct {
	tags    cache.Tags
	ports   []clock.Resource
	mapping policy.Mapping
	memory  Memory
	// events is the account of the request being served.
	events   *count.Events
	accounts [network.Tags]*count.Events
	tag      network.Tag
	busy     [network.Tags]clock.Ticks

	partitions, slices, sets int
	// fetches gives, for the sectors that miss, those that are read from memory.
	fetches [16]uint8
	// reads, writes and fills give the time for which a slice is held, by the number of sectors.
	reads, writes, fills                [5]clock.Ticks
	crossing, atomicLatency, atomicStep clock.Ticks
}

// New returns an empty cache that counts the traffic of tag 0 in events.
func New(g *config.GPU, memory Memory, events *count.Events) *Cache {
	c := NewCache(g, memory)
	c.accounts[0] = events
	return c
}

// NewCache returns an empty cache.
func NewCache(g *config.GPU, memory Memory) *Cache {
	clocks := func(n float64) clock.Ticks { return clock.Of(n * g.SM.Clock / g.L2.Clock) }
	slices := g.L2.Partitions * g.L2.Slices
	c := &Cache{
		tags:  cache.New(slices*g.L2Sets(), g.L2.Ways, policy.Replacements[g.L2.Replacement]),
		ports: make([]clock.Resource, slices), mapping: policy.Mappings[g.Network.Mapping], memory: memory,
		partitions: g.L2.Partitions, slices: g.L2.Slices, sets: g.L2Sets(),
		crossing: clock.At(int64(g.L2.CrossingLatency)), atomicLatency: clock.At(int64(g.L2.AtomicLatency)),
		atomicStep: clocks(g.L2.AtomicInterval),
	}
	for sectors := range c.reads {
		bytes := float64(sectors * config.SectorBytes)
		c.reads[sectors] = clocks(max(1, bytes/g.L2.ReadBandwidth))
		c.fills[sectors] = clocks(bytes / g.L2.FillBandwidth)
		c.writes[sectors] = clocks(max(g.L2.WriteInterval, bytes/g.L2.WriteBandwidth))
	}
	for tag := range c.accounts {
		c.accounts[tag] = &count.Events{}
	}
	together := g.DRAM.FetchSize / config.SectorBytes
	for missing := range c.fetches {
		for group := 1<<together - 1; group < len(c.fetches); group <<= together {
			if missing&group != 0 {
				c.fetches[missing] |= uint8(group)
			}
		}
	}
	return c
}

// TakeBusy returns the cycles for which slices were busy since the last call.
func (c *Cache) TakeBusy() uint64 {
	busy := c.busy[0]
	c.busy[0] = 0
	return uint64(busy.Floor())
}

// Take returns what a tag's requests have caused, here and in memory, since the last call.
func (c *Cache) Take(tag network.Tag) count.Events {
	events := *c.accounts[tag]
	events[count.L2Cycles] = uint64(c.busy[tag].Floor())
	*c.accounts[tag], c.busy[tag] = count.Events{}, 0
	return events
}

// Leave puts a range of memory in its home partitions, at no cost in time.
func (c *Cache) Leave(address, bytes uint64, written bool) {
	if bytes == 0 {
		return
	}
	last := (address + bytes - 1) / config.LineBytes
	lines := min(last-address/config.LineBytes+1, uint64(c.tags.Lines()))
	for number := last - lines + 1; number <= last; number++ {
		at := c.locate(number)
		line, outcome := c.tags.Claim(c.setOf(at, at.home), number)
		if outcome != cache.Hit {
			*line = cache.Line{Number: number}
		}
		if line.Valid = 0xf; written {
			line.Written = ^uint32(0)
		}
	}
}

// place is where a line goes in any partition, and which of them is its home.
type place struct{ home, slice, set int }

func (c *Cache) locate(line uint64) place {
	home, _ := c.mapping.Place(line/linesPerPartition, c.partitions, 1)
	slice, set := c.mapping.Place(line/linesPerSlice, c.slices, c.sets)
	if set += int(line%linesPerSlice) * c.sets / linesPerSlice; set >= c.sets {
		set -= c.sets
	}
	return place{home, slice, set}
}

func (c *Cache) setOf(at place, partition int) int {
	return (partition*c.slices+at.slice)*c.sets + at.set
}

// Serve implements network.Server. It looks over all the requests first, so that the host loads their tags together.
func (c *Cache) Serve(requests []network.Request, delays []clock.Ticks) {
	var places [network.Batch]place
	for i := range requests {
		r := &requests[i]
		places[i] = c.locate(r.Line)
		c.tags.PrefetchSet(c.setOf(places[i], places[i].home))
		if mayUseCopy(r, places[i]) {
			c.tags.PrefetchSet(c.setOf(places[i], int(r.Partition)))
		}
	}
	for i := range requests {
		r, at := &requests[i], places[i]
		if !mayUseCopy(r, at) || !c.tags.PrefetchLine(c.setOf(at, int(r.Partition)), r.Line) {
			c.tags.PrefetchLine(c.setOf(at, at.home), r.Line)
		}
	}
	for i := range requests {
		delays[i] = c.serve(&requests[i], places[i])
	}
}

func mayUseCopy(r *network.Request, at place) bool {
	return r.Kind == network.Read && int(r.Partition) != at.home
}

func (c *Cache) serve(r *network.Request, at place) clock.Ticks {
	now, partition, sectors := clock.At(r.Time), int(r.Partition), cache.Count(r.Sectors)
	c.tag, c.events = r.Tag, c.accounts[r.Tag%network.Tags]
	var done clock.Ticks
	var missed uint8
	switch r.Kind {
	case network.Read, network.ConstantRead, network.Prefetch:
		done, missed = c.read(r.Line, r.Sectors, at, partition, now)
	case network.CoherentRead:
		done, missed = c.read(r.Line, r.Sectors, at, at.home, now)
		done += c.distance(partition, at)
	case network.Write:
		var line *cache.Line
		line, done = c.enter(r.Line, at, at.home, now, c.writes[sectors])
		line.Written |= r.Words
		line.Valid |= cache.Covered(line.Written)
		done += c.distance(partition, at)
	default:
		var line *cache.Line
		line, done = c.enter(r.Line, at, at.home, now, c.atomicStep*clock.Ticks(sectors+uint64(r.Repeats)))
		done, missed = c.fill(line, r.Sectors, at, at.home, now, done)
		line.Written |= r.Words
		done += c.distance(partition, at) + c.atomicLatency
	}
	if r.Kind != network.ConstantRead {
		kind := counted[r.Kind]
		c.events[count.L2ReadSectors+kind] += sectors
		c.events[count.L2ReadHits+kind] += sectors - cache.Count(missed)
	}
	return done - now
}

// counted gives the place of each kind's events after those of reads.
var counted = [...]count.Event{network.Write: 1, network.Atomic: 2, network.Reduction: 2}

func (c *Cache) distance(partition int, at place) clock.Ticks {
	if partition == at.home {
		return 0
	}
	return c.crossing
}

func (c *Cache) read(number uint64, sectors uint8, at place, partition int, now clock.Ticks) (clock.Ticks, uint8) {
	line, done := c.enter(number, at, partition, now, c.reads[cache.Count(sectors)])
	return c.fill(line, sectors, at, partition, now, done)
}

// hold takes a slice for a while, and returns when that is over.
func (c *Cache) hold(slice int, now, duration clock.Ticks) clock.Ticks {
	c.busy[c.tag%network.Tags] += duration
	return c.ports[slice].Book(now, duration) + duration
}

// enter holds a partition's slice for a while and finds or makes the line there. It returns when both are done.
func (c *Cache) enter(number uint64, at place, partition int, now, hold clock.Ticks) (*cache.Line, clock.Ticks) {
	slice := partition*c.slices + at.slice
	done := c.hold(slice, now, hold)
	line, outcome := c.tags.Claim(c.setOf(at, partition), number)
	if outcome == cache.Hit {
		return line, done
	}
	if evicted := line; outcome == cache.Replaced && evicted.Written != 0 {
		dirty := cache.Touched(evicted.Written)
		c.hold(slice, now, c.fills[cache.Count(dirty)])
		// Memory takes whole sectors, so the rest of a partly written one is read first.
		if partial := dirty &^ evicted.Valid; partial != 0 {
			c.events[count.DRAMReadBytes] += cache.Count(partial) * config.SectorBytes
			c.memory.Read(evicted.Number, cache.Count(partial), now)
		}
		c.events[count.DRAMWriteBytes] += cache.Count(dirty) * config.SectorBytes
		done = max(done, c.memory.Write(evicted.Number, cache.Count(dirty), now))
	}
	*line = cache.Line{Number: number}
	return line, done
}

// fill returns when a line's sectors are there, which is no sooner than entered, and which of them had to be fetched.
func (c *Cache) fill(
	line *cache.Line, sectors uint8, at place, partition int, now, entered clock.Ticks,
) (done clock.Ticks, missing uint8) {
	done = entered
	if arrives := clock.Ticks(line.Stamp); arrives <= now {
		line.Arriving = 0
	} else if sectors&line.Arriving != 0 {
		done = max(done, arrives)
	}
	if missing = sectors &^ line.Valid; missing == 0 {
		return done, 0
	}
	fetched := missing
	if partition == at.home {
		fetched = c.fetches[missing%16] &^ line.Valid
		c.hold(partition*c.slices+at.slice, now, c.fills[cache.Count(fetched)])
		c.events[count.DRAMReadBytes] += cache.Count(fetched) * config.SectorBytes
		done = max(done, c.memory.Read(line.Number, cache.Count(fetched), now))
	} else {
		fromHome, _ := c.read(line.Number, missing, at, at.home, now)
		done = max(done, fromHome+c.crossing)
	}
	line.Valid |= fetched
	line.Arriving |= fetched
	line.Stamp = max(line.Stamp, int64(done))
	return done, missing
}
