package config

// Tensor is the tensor cores of an SM. A rate of zero means that they lack what it is for.
type Tensor struct {
	Rate             float64 `key:"rate" range:"0 1048576"`
	BF16             float64 `key:"bf16" range:"0 64"`
	TF32             float64 `key:"tf32" range:"0 64"`
	FP8              float64 `key:"fp8" range:"0 64"`
	Int8             float64 `key:"int8" range:"0 64"`
	F64              float64 `key:"f64" range:"0 64"`
	IntoF32          float64 `key:"into_f32" range:"0 64"`
	Sparse           float64 `key:"sparse" range:"0 64"`
	Rows             int     `key:"rows" range:"1 64"`
	OperandBandwidth float64 `key:"operand_bandwidth" unit:"bytes/cycle" range:"8 65536"`
	Latency          int     `key:"latency" unit:"cycles" range:"1 100"`
	StepLatency      int     `key:"step_latency" unit:"cycles" range:"0 50"`
	GroupLatency     int     `key:"group_latency" unit:"cycles" range:"0 100000"`
	Queue            int     `key:"queue" range:"1 64"`
	ClockShare       float64 `key:"clock_share" range:"0.25 1"`
}

// TMA is the engine that carries out an SM's bulk copies.
type TMA struct {
	Latency           int     `key:"latency" unit:"cycles" range:"8 100000"`
	Interval          int     `key:"interval" unit:"cycles" range:"0 100000"`
	Bandwidth         float64 `key:"bandwidth" unit:"bytes/cycle" range:"0.1 4096"`
	DescriptorLatency int     `key:"descriptor_latency" unit:"cycles" range:"0 100000"`
}

// Cluster is the network between the SMs of a GPC.
type Cluster struct {
	Groups         []int   `key:"groups" range:"1 4096"`
	Latency        int     `key:"latency" unit:"cycles" range:"1 100000"`
	Bandwidth      float64 `key:"bandwidth" unit:"bytes/cycle" range:"0.1 4096"`
	BarrierLatency int     `key:"barrier_latency" unit:"cycles" range:"1 100000"`
}

// Texture is an SM's texture unit, which reads through the L1.
type Texture struct {
	Latency  int `key:"latency" unit:"cycles" range:"1 100000"`
	Interval int `key:"interval" unit:"cycles" range:"1 200"`
}

// Architecture returns the compute capability as one number, such as 90.
func (g *GPU) Architecture() int { return g.Product().Major*10 + g.Product().Minor }

// GPCOf returns the GPC of an SM. Neighbours are in different ones, and each has an even number as far as it can.
func (g *GPU) GPCOf(sm int) int {
	if even := g.SM.Count - g.SM.Count%(2*g.Network.GPCs); sm >= even {
		return (sm - even) / 2
	}
	return sm % g.Network.GPCs
}

var unitMeanings = map[string]string{
	"tensor.rate":              "dense f16 multiply-adds of an SM in a cycle; 0 for no tensor cores",
	"tensor.bf16":              "rate for bf16, as a multiple of tensor.rate",
	"tensor.tf32":              "rate for tf32, likewise",
	"tensor.fp8":               "rate for e4m3 and e5m2, likewise",
	"tensor.int8":              "rate for 8-bit integers, likewise; narrower ones go faster in proportion",
	"tensor.f64":               "rate for f64, likewise",
	"tensor.into_f32":          "what the rate is multiplied by when the sums are f32",
	"tensor.sparse":            "what the rate is multiplied by when half of A is zeros",
	"tensor.rows":              "rows that a tensor core works on at once; a shape with fewer takes as long",
	"tensor.operand_bandwidth": "what an mma can read of a sub-core's registers, for its factors and for its sums",
	"tensor.latency":           "from an mma to its result, without its steps",
	"tensor.step_latency":      "added for each 128 bits along K",
	"tensor.group_latency":     "from a wgmma leaving the tensor core to its completion",
	"tensor.queue":             "wgmma that a sub-core can have waiting",
	"tensor.clock_share":       "part of sm.clock that a GPC keeps while it runs a kernel with tensor instructions, f64 aside",

	"tma.latency":            "from a bulk copy's issue to its first request",
	"tma.interval":           "time between two bulk copies, beside that of their data",
	"tma.bandwidth":          "the engine's rate, at which part of a line takes as long as all of it",
	"tma.descriptor_latency": "an SM's first use of a tensor map",

	"cluster.groups":          "sizes of the groups of SMs that a cluster stays within, repeated as needed; 1 for no clusters",
	"cluster.latency":         "from one SM to another",
	"cluster.bandwidth":       "an SM's link to the others, each way",
	"cluster.barrier_latency": "from the last arrival at the cluster's barrier to its release",

	"texture.latency":  "from a texture instruction that hits to its result",
	"texture.interval": "time between two texture instructions of an SM",
}
