package sm

import (
	"math"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/lower"
)

// product is what a warp's matrix instruction costs.
type product struct {
	// interval is the cycles for which it holds the tensor core, latency those from its start to its result, and
	// operands those of the shared memory's data path.
	interval, latency, operands int64
	// flops counts a sparse matrix's zeros too, and fastest is their cycles at the tensor core's peak, in 1024ths.
	flops, fastest uint64
}

// stepBits is the depth along K that a tensor core takes at once.
const stepBits = 128

// TensorRate returns a sub-core's multiply-adds in a cycle for a product, and the key that sets it. If the rate is 0,
// that key is the reason.
func TensorRate(g *config.GPU, p lower.Product) (rate float64, key string) {
	t := &g.Tensor
	type factor struct {
		times float64
		key   string
	}
	factors := []factor{{t.Rate, "tensor.rate"}}
	if f, differs := map[lower.Element]factor{
		lower.BF16: {t.BF16, "tensor.bf16"}, lower.TF32: {t.TF32, "tensor.tf32"}, lower.FP8: {t.FP8, "tensor.fp8"},
		lower.F64: {t.F64, "tensor.f64"}, lower.Int8: {t.Int8, "tensor.int8"}, lower.Int4: {2 * t.Int8, "tensor.int8"},
		lower.Bit: {8 * t.Int8, "tensor.int8"},
	}[p.Input]; differs {
		factors = append(factors, f)
	}
	if p.Accumulator == lower.F32 {
		factors = append(factors, factor{t.IntoF32, "tensor.into_f32"})
	}
	if p.Sparse {
		factors = append(factors, factor{t.Sparse, "tensor.sparse"})
	}
	rate = 1 / float64(g.SM.SubCores)
	for _, f := range factors {
		if rate, key = rate*f.times, f.key; rate == 0 {
			break
		}
	}
	return rate, key
}

func timeProduct(g *config.GPU, p lower.Product) product {
	rate, _ := TensorRate(g, p)
	if rate == 0 { // the launch is refused
		return product{interval: 1, latency: 1}
	}
	t, work := &g.Tensor, p.M*p.N*p.K
	timed := product{
		interval: int64(math.Ceil(float64(max(p.M, t.Rows)*p.N*p.K) / rate)),
		flops:    uint64(2 * work), fastest: uint64(math.Round(count.PeakParts * float64(work) / rate)),
	}
	if p.Warpgroup {
		const warps = 4
		width := warps * g.Shared.Banks * 4
		timed.latency, timed.operands = timed.interval+int64(t.GroupLatency), int64((p.SharedBytes+width-1)/width)
		return timed
	}
	stored := p.MultiplyAdds() / (p.M * p.N) * p.Input.Bits()
	timed.latency = max(timed.interval, int64(t.Latency+t.StepLatency*((stored+stepBits-1)/stepBits)))
	registerBits := max(p.M*stored+p.N*p.K*p.Input.Bits(), p.M*p.N*p.Accumulator.Bits())
	timed.interval = max(timed.interval, int64(math.Ceil(float64(registerBits/8)/t.OperandBandwidth)))
	return timed
}

// operandPort is the shared memory's data path as wgmma sees it: it gets the cycles that loads, stores and copies
// leave. Booking it like them would keep them out for as long as the queued products take.
type operandPort struct {
	free int64
	// others is the tenant's count of the data path's cycles when the port was last booked.
	tenant *tenant
	others uint64
}

// book returns when a product's operands have been read.
func (p *operandPort) book(t *tenant, now, cycles int64) int64 {
	if p.tenant == t {
		p.free += int64(t.events[count.LSUCycles] - p.others)
	}
	p.free = max(p.free, now) + cycles
	t.events[count.LSUCycles] += uint64(cycles)
	p.tenant, p.others = t, t.events[count.LSUCycles]
	return p.free
}

// multiply starts a matrix instruction. An mma holds the warp's next until the core is free, and a wgmma is queued.
func (s *SM) multiply(c *subcore, w *warp, in *lower.Instruction, now int64) {
	t := w.tenant
	p := &t.products[in.Detail]
	t.events[count.TensorCycles] += uint64(p.interval)
	t.costs[in.Source].TensorCycles += uint64(p.interval)
	t.events[count.FlopsTensor] += p.flops
	t.events[count.TensorPeakTime] += p.fastest
	start := c.tensor.Book(now, p.interval)
	if in.Kind == lower.Multiply {
		c.pipes.refuseUntil(lower.Tensor, c.tensor.Free)
		return
	}
	c.tensor.Free = max(c.tensor.Free, s.operands.book(t, now, p.operands))
	c.pipes.refuseUntil(lower.Tensor, c.products.push(start))
	w.expect(productSlot, c.tensor.Free+p.latency-p.interval)
	if in.Flags&lower.Commits != 0 {
		w.commit(productSlot)
	}
}
