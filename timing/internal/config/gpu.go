// Package config describes a GPU as data: named keys with units, read from TOML.
package config

// GPU is a machine to simulate. Each field of a section is a key: SM.MaxWarps is "sm.max_warps". Sizes are in bytes
// and times in SM cycles, unless the unit says otherwise.
type GPU struct {
	// Name is the preset's, or the file's.
	Name string

	SM       SM       `key:"sm"`
	Launch   Launch   `key:"launch"`
	Pipe     Pipes    `key:"pipe"`
	Control  Control  `key:"control"`
	Fetch    Fetch    `key:"fetch"`
	LSU      LSU      `key:"lsu"`
	Shared   Shared   `key:"shared"`
	Constant Constant `key:"constant"`
	L1       L1       `key:"l1"`
	Network  Network  `key:"network"`
	L2       L2       `key:"l2"`
	DRAM     DRAM     `key:"dram"`

	// origins is replaced and never changed, so that a copy of a GPU is independent of it.
	origins map[string]Origin
}

// SM is the number of multiprocessors and what each can hold.
type SM struct {
	Count            int     `key:"count" range:"1 4096"`
	Clock            float64 `key:"clock" unit:"MHz" range:"10 100000"`
	SubCores         int     `key:"subcores" range:"1 16"`
	Scheduler        string  `key:"scheduler" choice:"scheduler"`
	MaxWarps         int     `key:"max_warps" range:"1 512"`
	MaxBlocks        int     `key:"max_blocks" range:"1 512"`
	Registers        int     `key:"registers" range:"256 16777216"`
	RegisterUnit     int     `key:"register_unit" range:"1 8192"`
	ThreadRegisters  int     `key:"thread_registers" range:"16 1024"`
	UniformDatapath  bool    `key:"uniform_datapath"`
	ConstantOperands bool    `key:"constant_operands"`
}

// Launch is the cost of starting a kernel and its thread blocks.
type Launch struct {
	Overhead      int     `key:"overhead" unit:"cycles" range:"0 10000000"`
	BlockInterval float64 `key:"block_interval" unit:"cycles" range:"0 100000"`
	BlockLatency  int     `key:"block_latency" unit:"cycles" range:"1 100000"`
	WarpInterval  int     `key:"warp_interval" unit:"cycles" range:"0 1000"`
}

// Pipes are the execution units of a sub-core.
type Pipes struct {
	ALU     Pipe `key:"alu"`
	FMA     Pipe `key:"fma"`
	IMAD    Pipe `key:"imad"`
	FP16    Pipe `key:"fp16"`
	FP64    Pipe `key:"fp64"`
	XU      Pipe `key:"xu"`
	Uniform Pipe `key:"uniform"`
	Special Pipe `key:"special"`
}

// Pipe is one execution unit.
type Pipe struct {
	Latency  int `key:"latency" unit:"cycles" range:"1 200"`
	Interval int `key:"interval" unit:"cycles" range:"1 200"`
}

// Control is the cost of branches, barriers and fences.
type Control struct {
	BranchInterval    int `key:"branch_interval" unit:"cycles" range:"1 200"`
	BranchLatency     int `key:"branch_latency" unit:"cycles" range:"1 200"`
	TakenLatency      int `key:"taken_latency" unit:"cycles" range:"0 100000"`
	DivergenceLatency int `key:"divergence_latency" unit:"cycles" range:"0 100000"`
	BarrierInterval   int `key:"barrier_interval" unit:"cycles" range:"0 1000"`
	BarrierLatency    int `key:"barrier_latency" unit:"cycles" range:"1 100000"`
	FenceLatency      int `key:"fence_latency" unit:"cycles" range:"0 100000"`
}

// Fetch is an SM's instruction cache.
type Fetch struct {
	MissLatency int `key:"miss_latency" unit:"cycles" range:"0 100000"`
	Prefetch    int `key:"prefetch" unit:"bytes" range:"16 1048576"`
}

// LSU is the load/store unit that an SM's sub-cores share.
type LSU struct {
	Queue           int `key:"queue" range:"1 64"`
	Interval        int `key:"interval" unit:"cycles" range:"1 200"`
	ShuffleLatency  int `key:"shuffle_latency" unit:"cycles" range:"1 100000"`
	ShuffleInterval int `key:"shuffle_interval" unit:"cycles" range:"1 200"`
}

// Shared is shared memory.
type Shared struct {
	Size      int   `key:"size" unit:"bytes" range:"0 1073741824"`
	Carveouts []int `key:"carveouts" unit:"bytes" range:"0 1073741824"`
	Reserved  int   `key:"reserved" unit:"bytes" range:"0 1048576"`
	Unit      int   `key:"unit" unit:"bytes" range:"1 1048576"`
	Banks     int   `key:"banks" range:"1 32"`
	Latency   int   `key:"latency" unit:"cycles" range:"1 100000"`
}

// Constant is an SM's constant cache.
type Constant struct {
	Size     int `key:"size" unit:"bytes" range:"128 16777216"`
	Latency  int `key:"latency" unit:"cycles" range:"1 100000"`
	Interval int `key:"interval" unit:"cycles" range:"1 200"`
	// ParameterLatency is paid once by each SM in a launch.
	ParameterLatency int `key:"parameter_latency" unit:"cycles" range:"0 100000"`
}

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
	Credits      int     `key:"credits" range:"1 16384"`
	SMBandwidth  float64 `key:"sm_bandwidth" unit:"bytes/cycle" range:"0.1 4096"`
	GPCs         int     `key:"gpcs" range:"1 4096"`
	GPCBandwidth float64 `key:"gpc_bandwidth" unit:"bytes/cycle" range:"0.1 65536"`
	Mapping      string  `key:"mapping" choice:"mapping"`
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
