package timing

import (
	"context"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/tracefmt"
)

const cycles = "gpc__cycles_elapsed.max"

// h100 returns the preset without its launch overhead, which would hide errors, and with key=value settings.
func h100(t testing.TB, settings ...string) *config.GPU {
	t.Helper()
	g, err := config.Load("h100")
	must(t, err)
	g.Launch.Overhead, g.Launch.ColdStart = 0, 0
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		must(t, g.Set(key, value))
	}
	return g
}

func device(t testing.TB, g *config.GPU, jobs int) *Device {
	t.Helper()
	d, err := NewDevice(&GPU{model: *g}, jobs)
	must(t, err)
	d.jobs = jobs // however few cores there are
	return d
}

// try simulates a trace's first launch after all that the device has run.
func try(t testing.TB, d *Device, trace *tracefmt.Reader) (*Result, error) {
	time := 0.0
	if e := d.engine; e != nil {
		time = e.timeOf(e.now)
	}
	if err := d.Start(trace, 0, time); err != nil {
		return nil, err
	}
	results, err := d.Advance(t.Context(), math.Inf(1), nil)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func run(t testing.TB, d *Device, trace *tracefmt.Reader) *Result {
	t.Helper()
	result, err := try(t, d, trace)
	must(t, err)
	return result
}

func TestThreadsChangeNoNumber(t *testing.T) {
	chain := flags(t, 100, func(block int) (int, bool) { return block / 2, block > 0 })
	for _, trace := range []*tracefmt.Reader{mixed(t, 400, 3), chain} {
		g := h100(t, "sm.count=40")
		if one, eight := run(t, device(t, g, 1), trace), run(t, device(t, g, 8), trace); !reflect.DeepEqual(one, eight) {
			t.Errorf("one thread gives %v, and eight give %v", one.Metrics, eight.Metrics)
		}
	}
}

// One run moves by half a percent with the slightest change, so the sum of several is compared.
func TestOneCycleWindowAgrees(t *testing.T) {
	for name, trace := range map[string]*tracefmt.Reader{"mixed": mixed(t, 200, 8), "copying": copying(t, 1500, 8)} {
		var want, got float64
		for _, count := range []string{"5", "6", "7", "8"} {
			g := h100(t, "sm.count="+count)
			lockstep := device(t, g, 1)
			lockstep.longestWindow = 1
			want += run(t, lockstep, trace).Metrics[cycles]
			got += run(t, device(t, g, 1), trace).Metrics[cycles]
		}
		if math.Abs(got/want-1) > 0.01 {
			t.Errorf("%s: %v cycles in windows, and %v a cycle at a time", name, got, want)
		}
	}
}

func TestEveryWarpCycleIsChargedOnce(t *testing.T) {
	for _, scheduler := range []string{"greedy-oldest", "greedy-youngest", "round-robin"} {
		g := h100(t, "sm.count=3", "network.credits=16", "l1.miss_queue=4", "sm.scheduler="+scheduler)
		result := run(t, device(t, g, 1), mixed(t, 60, 4))
		var total Cost
		for i := range result.Instructions {
			total.Add(&result.Instructions[i])
		}
		resident := uint64(result.Metrics["smsp__warps_active.sum"])
		if total.Cycles() != resident {
			t.Errorf("%s: %d cycles are charged, of %d", scheduler, total.Cycles(), resident)
		}
		for reason := range Stalls {
			// A count that went below zero would wrap, and still add up.
			if n := total.Stalled[reason]; n > resident || n == 0 && reason.String() != "drain" && reason.String() != "sleeping" {
				t.Errorf("%s: %d of %d cycles are charged to %s", scheduler, n, resident, reason)
			}
		}
	}
}

func TestTrafficIsCounted(t *testing.T) {
	const warps = 50 * 4
	result := run(t, device(t, h100(t), 1), copying(t, 50, 4))
	for name, want := range map[string]float64{
		"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum":   warps,
		"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum":    warps * 4,
		"lts__t_sectors_srcunit_tex_op_read.sum":            warps * 4,
		"lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum": 0,
		"dram__bytes_read.sum":                              warps * 128,
		"dram__bytes_write.sum":                             0,
	} {
		if got := result.Metrics[name]; got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if got := result.Instructions[2].Sectors; got != warps*4 {
		t.Errorf("the load is charged %d sectors, want %d", got, warps*4)
	}
	if len(result.Metrics) != len(Metrics()) {
		t.Errorf("%d metrics, and %d in the catalogue", len(result.Metrics), len(Metrics()))
	}
}

func TestLatenciesAddUpExactly(t *testing.T) {
	trace := copying(t, 1, 1)
	base := h100(t, "l2.partitions=1")
	before := run(t, device(t, base, 1), trace).Metrics[cycles]
	for _, c := range []struct {
		key  *int
		want float64
	}{{&base.L2.Latency, 2 * 40}, {&base.L1.Latency, 40}, {&base.Launch.BlockLatency, 40}, {&base.Launch.Overhead, 40}} {
		*c.key += 40
		if got := run(t, device(t, base, 1), trace).Metrics[cycles] - before; got != c.want {
			t.Errorf("a latency of %d adds %v cycles, want %v", *c.key, got, c.want)
		}
		*c.key -= 40
	}
}

func TestL2StaysWarmUntilEmptied(t *testing.T) {
	d, trace := device(t, h100(t), 1), copying(t, 200, 4)
	first, second := run(t, d, trace), run(t, d, trace)
	if second.Metrics["dram__bytes_read.sum"] != 0 || second.Metrics[cycles] >= first.Metrics[cycles] {
		t.Errorf("the second launch gains nothing: %v", second.Metrics)
	}
	if d.EmptyCaches(); !reflect.DeepEqual(run(t, d, trace), first) {
		t.Error("a launch on emptied caches differs from the first")
	}
}

func TestWaitsOrderOnlyWhatTheyName(t *testing.T) {
	const blocks = 40
	g := h100(t)
	elapsed := func(awaited func(int) (int, bool)) float64 {
		return run(t, device(t, g, 1), flags(t, blocks, awaited)).Metrics[cycles]
	}
	chain := elapsed(func(block int) (int, bool) { return max(block-1, 0), block > 0 })
	fan := elapsed(func(block int) (int, bool) { return 0, block > 0 })
	if trip := float64(g.L2.Latency); chain < blocks*trip || fan > blocks*trip/3 {
		t.Errorf("a chain of waits takes %v cycles and a fan %v, with %v for a trip to the L2", chain, fan, trip)
	}
}

func TestDeadlockSaysWhoWaits(t *testing.T) {
	trace := flags(t, 3, func(block int) (int, bool) { return 2, block == 0 })
	run(t, device(t, h100(t), 1), trace)
	_, err := try(t, device(t, h100(t, "sm.count=1", "sm.max_blocks=1"), 1), trace)
	for _, want := range []string{"2 not started", "block 0 warp 0 waits at test.ptx:4", "write 1 to global address 0x10100"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOccupancy(t *testing.T) {
	for _, c := range []struct {
		warps, registers, shared, resident int
		settings                           []string
		blocks                             int
		want                               string
	}{
		{warps: 8, registers: 32, blocks: 8, want: "warps"},
		{warps: 1, registers: 32, blocks: 32, want: "blocks"},
		{warps: 8, registers: 33, blocks: 6, want: "registers"},
		{warps: 8, registers: 32, shared: 48 << 10, blocks: 4, want: "shared memory"},
		{warps: 32, registers: 32, settings: []string{"sm.max_warps=16"}, want: "sm.max_warps is 16"},
		{warps: 32, registers: 65, want: "sm.registers"},
		{warps: 1, registers: 300, want: "sm.thread_registers"},
		{warps: 1, registers: 32, shared: 228 << 10, want: "shared.size"},
		{warps: 32, registers: 32, resident: 265, blocks: 2, want: "265 blocks wait for each other"},
	} {
		l := launchOf(&tracefmt.Kernel{}, 1000, c.warps)
		l.SharedBytes, l.ResidentBlocks = c.shared, c.resident
		o, err := fit(h100(t, c.settings...), &l, c.registers)
		got := o.limiter
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || err == nil && o.blocks != c.blocks {
			t.Errorf("%+v: got %d blocks and %q", c, o.blocks, got)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d := device(t, h100(t, "sm.count=1"), 1)
	must(t, d.Start(copying(t, 100000, 1), 0, 0))
	_, err := d.Advance(ctx, math.Inf(1), func(blocks int64) {
		if blocks > 0 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func benchmark(b *testing.B, trace *tracefmt.Reader) {
	g, instructions := h100(b), 0.0
	for b.Loop() {
		instructions += run(b, device(b, g, 1), trace).Metrics["smsp__inst_executed.sum"]
	}
	b.ReportMetric(instructions/b.Elapsed().Seconds()/1e6, "Minst/s")
}

func BenchmarkMixed(b *testing.B)     { benchmark(b, mixed(b, 2000, 8)) }
func BenchmarkStreaming(b *testing.B) { benchmark(b, copying(b, 30000, 8)) }
func BenchmarkStartUp(b *testing.B)   { benchmark(b, copying(b, 1, 1)) }

// These are the H100's own, from launch__shared_mem_config_size.
func TestCarveouts(t *testing.T) {
	for _, c := range []struct{ warps, registers, shared, want int }{
		{32, 32, 0, 8}, {16, 32, 0, 16}, {8, 32, 0, 32}, {8, 64, 0, 32}, {1, 32, 0, 32}, {8, 32, 1 << 10, 32},
	} {
		l := launchOf(&tracefmt.Kernel{}, 1000, c.warps)
		l.SharedBytes = c.shared
		if o, err := fit(h100(t), &l, c.registers); err != nil || o.carveout != c.want<<10 {
			t.Errorf("%+v: got %d bytes (%v)", c, o.carveout, err)
		}
	}
}
