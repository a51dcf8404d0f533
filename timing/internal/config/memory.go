package config

// L1 is an SM's data cache, whose storage shared memory is carved from.
type L1 struct {
	Size         int    `key:"size" unit:"bytes" range:"128 1073741824"`
	Ways         int    `key:"ways" range:"1 16"`
	Replacement  string `key:"replacement" choice:"replacement"`
	Latency      int    `key:"latency" unit:"cycles" range:"1 100000"`
	TagsPerCycle int    `key:"tags_per_cycle" range:"1 32"`
	MissQueue    int    `key:"miss_queue" range:"1 4096"`
}

// Network joins the SMs to the L2.
type Network struct {
	Credits       int     `key:"credits" range:"1 16384"`
	SMBandwidth   float64 `key:"sm_bandwidth" unit:"bytes/cycle" range:"0.1 4096"`
	GPCs          int     `key:"gpcs" range:"1 4096"`
	GPCBandwidth  float64 `key:"gpc_bandwidth" unit:"bytes/cycle" range:"0.1 65536"`
	Mapping       string  `key:"mapping" choice:"mapping"`
	HostBandwidth float64 `key:"host_bandwidth" unit:"GB/s" range:"0.01 100000"`
	CopyLatency   float64 `key:"copy_latency" unit:"ns" range:"0 100000000"`

	product Product
}

// L2 is the cache that all SMs share.
type L2 struct {
	Size            int     `key:"size" unit:"bytes" range:"128 4294967296"`
	Clock           float64 `key:"clock" unit:"MHz" range:"10 100000"`
	Partitions      int     `key:"partitions" range:"1 16"`
	Slices          int     `key:"slices" range:"1 4096"`
	Ways            int     `key:"ways" range:"1 16"`
	Replacement     string  `key:"replacement" choice:"replacement"`
	Latency         int     `key:"latency" unit:"cycles" range:"1 100000"`
	CrossingLatency int     `key:"crossing_latency" unit:"cycles" range:"0 100000"`
	AtomicLatency   int     `key:"atomic_latency" unit:"cycles" range:"0 100000"`
	ReadBandwidth   float64 `key:"read_bandwidth" unit:"bytes/clock" range:"0.1 4096"`
	WriteBandwidth  float64 `key:"write_bandwidth" unit:"bytes/clock" range:"0.1 4096"`
	FillBandwidth   float64 `key:"fill_bandwidth" unit:"bytes/clock" range:"0.1 4096"`
	WriteInterval   float64 `key:"write_interval" unit:"clocks" range:"0 1000"`
	AtomicInterval  float64 `key:"atomic_interval" unit:"clocks" range:"0.01 1000"`
}

// DRAM is device memory.
type DRAM struct {
	Clock            float64 `key:"clock" unit:"MHz" range:"10 100000"`
	Channels         int     `key:"channels" range:"1 4096"`
	BusBits          int     `key:"bus_bits" range:"1 4096"`
	Banks            int     `key:"banks" range:"1 1024"`
	RowSize          int     `key:"row_size" unit:"bytes" range:"128 1048576"`
	FetchSize        int     `key:"fetch_size" unit:"bytes" range:"32 128"`
	Latency          float64 `key:"latency" unit:"ns" range:"0 100000"`
	RowMiss          float64 `key:"row_miss" unit:"ns" range:"0 100000"`
	RowCycle         float64 `key:"row_cycle" unit:"ns" range:"0 100000"`
	ActivateInterval float64 `key:"activate_interval" unit:"ns" range:"0 100000"`
	RefreshInterval  float64 `key:"refresh_interval" unit:"ns" range:"100 100000000"`
	RefreshTime      float64 `key:"refresh_time" unit:"ns" range:"0 100000"`
	WriteBatch       int     `key:"write_batch" range:"1 4096"`
	Turnaround       float64 `key:"turnaround" unit:"ns" range:"0 100000"`
}

// The sizes of a cache line and of the sectors that it is filled by.
const (
	LineBytes   = 128
	SectorBytes = 32
)

// ChannelBandwidth returns the peak of one DRAM channel, in bytes per SM cycle. Data moves on both clock edges.
func (g *GPU) ChannelBandwidth() float64 {
	return float64(g.DRAM.BusBits) / 8 * 2 * g.DRAM.Clock / g.SM.Clock
}

// L2Sets returns the number of sets in each L2 slice: the whole number that comes nearest to l2.size.
func (g *GPU) L2Sets() int {
	step := g.l2Step()
	return (g.L2.Size + step/2) / step
}

// l2Step is the capacity that one more set in every slice adds.
func (g *GPU) l2Step() int { return g.L2.Partitions * g.L2.Slices * g.L2.Ways * LineBytes }

var memoryMeanings = map[string]string{
	"l1.size":           "L1 and shared memory of an SM together",
	"l1.ways":           "lines in an L1 set",
	"l1.replacement":    "which L1 line is evicted",
	"l1.latency":        "from a load that hits to its result",
	"l1.tags_per_cycle": "lines of one instruction looked up in a cycle",
	"l1.miss_queue":     "requests that can wait for the network before global accesses stall",

	"network.credits":        "requests that an SM can have in flight, stores included",
	"network.sm_bandwidth":   "an SM's port, each way",
	"network.gpcs":           "groups of SMs that share a port",
	"network.gpc_bandwidth":  "such a group's port, each way",
	"network.mapping":        "how addresses spread over partitions, slices, sets, channels and banks",
	"network.host_bandwidth": "copies between the host and the device, each way",
	"network.copy_latency":   "fixed cost of a copy or a memset",

	"l2.size":             "capacity of all partitions together",
	"l2.clock":            "L2 clock",
	"l2.partitions":       "parts of the L2; a read from another part leaves a copy in the reader's",
	"l2.slices":           "slices in each partition",
	"l2.ways":             "lines in an L2 set",
	"l2.replacement":      "which L2 line is evicted",
	"l2.latency":          "what a hit in the SM's own partition adds to l1.latency",
	"l2.crossing_latency": "added by a trip to another partition and back",
	"l2.atomic_latency":   "added by an atomic operation",
	"l2.read_bandwidth":   "reads of a slice, which takes at most one request a clock",
	"l2.write_bandwidth":  "writes of a slice",
	"l2.fill_bandwidth":   "data moving between a slice and DRAM, which holds the slice too",
	"l2.write_interval":   "least time that a write holds a slice",
	"l2.atomic_interval":  "time of an atomic for each sector, and each further lane on one address",

	"dram.clock":             "memory clock, with two transfers a clock",
	"dram.channels":          "independent channels",
	"dram.bus_bits":          "width of a channel",
	"dram.banks":             "banks of a channel",
	"dram.row_size":          "a row of a bank",
	"dram.fetch_size":        "aligned amount that an L2 miss reads: 32, 64 or 128",
	"dram.latency":           "what a read of an open row adds to an L2 hit",
	"dram.row_miss":          "added by closing a row and opening another",
	"dram.row_cycle":         "least time between two rows opening in a bank",
	"dram.activate_interval": "least time between two rows opening in a channel",
	"dram.refresh_interval":  "time between two refreshes of a channel",
	"dram.refresh_time":      "time that a refresh holds the channel",
	"dram.write_batch":       "lines that a channel collects before it turns to writing",
	"dram.turnaround":        "time lost in turning to writes and back",
}
