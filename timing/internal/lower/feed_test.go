package lower

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/warpsim/warpsim/tracefmt"
)

const allLanes = ^uint32(0)

type visit struct {
	block  int32
	mask   uint32
	arrive bool
}

func together(blocks ...int32) (path []visit) {
	for _, b := range blocks {
		path = append(path, visit{block: b, mask: allLanes})
	}
	return path
}

type failer interface{ Fatal(...any) }

// record returns a trace of one warp that takes path.
func record(t failer, k *tracefmt.Kernel, path []visit) *tracefmt.Reader {
	var file bytes.Buffer
	writer := tracefmt.NewWriter(&file)
	one := tracefmt.Dim{1, 1, 1}
	launch, err := writer.Begin(&tracefmt.Launch{Kernel: k, Grid: one, Block: tracefmt.Dim{32, 1, 1}, Cluster: one})
	if err != nil {
		t.Fatal(err)
	}
	block := launch.Block(0)
	warp := block.Warp(0)
	for _, v := range path {
		warp.Step(v.block, v.mask)
		instructions := k.Instructions[k.Blocks[v.block].First:k.Blocks[v.block].End]
		for _, in := range instructions {
			if in.Guard.Kind != tracefmt.NoOperand {
				warp.Guard(v.mask)
			}
		}
		for _, in := range instructions {
			for range in.Memory {
				warp.Access(v.mask, 0, &[tracefmt.Lanes]int32{})
			}
		}
		if v.arrive {
			warp.Arrive(tracefmt.Arrival{Kind: tracefmt.ArriveAndWait})
		}
	}
	if err := errors.Join(block.End(), launch.End(tracefmt.Outcome{}), writer.Close()); err != nil {
		t.Fatal(err)
	}
	reader, err := tracefmt.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

func (f *Feed) restart(t failer, reader *tracefmt.Reader, p *Program) {
	if err := reader.Warp(0, 0, 0, &f.Cursor); err != nil {
		t.Fatal(err)
	}
	f.Start(p)
}

func TestFeedPicksTheLongestRegion(t *testing.T) {
	for _, c := range []struct {
		name, text string
		path       []visit
		want       string
	}{
		{"seven iterations", dot(""), together(0, 1, 1, 1, 1, 1, 1, 1, 2), "0 | 1 1 1 1 | 1 1 | 1 | 2"},
		{"lanes join a loop", dot(""), []visit{{1, 1, false}, {1, 3, false}, {1, 2, false}}, "1 | 1 1"},
		{"an arrival ends a run", dot(""), []visit{{1, 1, false}, {1, 1, true}, {1, 1, false}}, "1 1 | 1"},
		{"one arm", diamond, together(0, 2, 3, 4), "0 - 2 3 | 4"},
		{"both arms", diamond, []visit{{0, 3, false}, {1, 1, false}, {2, 2, false}, {3, 3, true}}, "0 1 2 3"},
		{"arms reversed", diamond, []visit{{0, 3, false}, {2, 1, false}, {1, 2, false}, {3, 3, true}}, "0 1 2 3"},
		{"no join", diamond, together(0, 1, 4), "0 | 1 | 4"},
		{"early exit", saxpy, together(0, 2), "0 2"},
	} {
		p := lowered(t, c.text)
		var feed Feed
		feed.restart(t, record(t, p.kernel, c.path), p)
		var runs []string
		for run := feed.Next(); run != nil; run = feed.Next() {
			var blocks []string
			for _, step := range run.Steps {
				if blocks = append(blocks, fmt.Sprint(step.Block)); step.Mask == 0 {
					blocks[len(blocks)-1] = "-"
				}
			}
			runs = append(runs, strings.Join(blocks, " "))
		}
		if got := strings.Join(runs, " | "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// randomKernel has any control flow, reducible or not, and reuses its registers freely.
func randomKernel(t *rapid.T) string {
	statements := []string{
		"ld.volatile.global.u32 r# d1", "ld.shared.u32 r# r#+4", "st.shared.u32 r# r#",
		"add.s32 r# r# 1", "mov.u32 r# r#", "@p# ret", "not.pred p# p#",
		"@p# mov.u32 r# 3", "div.u32 r# r# r#", "sqrt.rn.f32 r# r#", "setp.lt.s32 p# r# 9", "mov.u32 r# %tid.x",
		"ld.param.u32 r# $4", "shl.b32 r# r# 4", "@p# bra l#", "@p# bra l#", "bra l#", "bar.sync 0",
	}
	var text strings.Builder
	for label := range 4 {
		fmt.Fprintf(&text, "l%d:;", label)
		for _, statement := range rapid.SliceOfN(rapid.SampledFrom(statements), 1, 8).Draw(t, "statements") {
			for strings.Contains(statement, "#") {
				statement = strings.Replace(statement, "#", fmt.Sprint(rapid.IntRange(0, 3).Draw(t, "number")), 1)
			}
			text.WriteString(statement + ";")
		}
	}
	return text.String() + "ret"
}

func randomPath(t *rapid.T, k *tracefmt.Kernel) (path []visit) {
	b := int32(0)
	for range rapid.IntRange(0, 40).Draw(t, "steps") {
		masks := rapid.SampledFrom([]uint32{allLanes, allLanes, allLanes, 1, 6})
		path = append(path, visit{b, masks.Draw(t, "mask"), rapid.IntRange(0, 9).Draw(t, "arrival") == 9})
		if next := k.Blocks[b].Successors; len(next) > 0 && rapid.IntRange(0, 9).Draw(t, "yield") < 9 {
			b = rapid.SampledFrom(next).Draw(t, "successor")
		} else {
			b = rapid.Int32Range(0, int32(len(k.Blocks)-1)).Draw(t, "block")
		}
	}
	return path
}

func TestAnyPathOfAnyKernelReplays(t *testing.T) {
	var feed Feed
	rapid.Check(t, func(t *rapid.T) {
		k := assemble(randomKernel(t))
		p, err := Kernel(k, h100)
		if err != nil {
			t.Fatal(err)
		}
		path := randomPath(t, k)
		feed.restart(t, record(t, k, path), p)
		for run := feed.Next(); run != nil; run = feed.Next() {
			checkRun(t, k, run)
			var taken []visit
			for _, step := range run.Steps {
				if step.Mask != 0 {
					taken = append(taken, visit{step.Block, step.Mask, step.Arrival.Kind != tracefmt.NoArrival})
				}
			}
			byBlock := func(a, b visit) int { return int(a.block - b.block) }
			want := slices.SortedStableFunc(slices.Values(path[:len(taken)]), byBlock)
			if slices.SortStableFunc(taken, byBlock); !slices.Equal(taken, want) {
				t.Fatalf("a run has steps %v, want %v", taken, want)
			}
			path = path[len(taken):]
		}
		if len(path) > 0 {
			t.Fatalf("steps %v were left over", path)
		}
	})
}

// checkRun checks that a run's code fits its steps, and performs each of their coherent accesses once and in order.
func checkRun(t *rapid.T, k *tracefmt.Kernel, run *Run) {
	var got, want []int32
	for i, step := range run.Steps {
		if step.Block != run.Region.Blocks[i] || step.Arrival.Kind != tracefmt.NoArrival && i < len(run.Steps)-1 {
			t.Fatalf("step %d of blocks %v is %+v", i, run.Region.Blocks, step)
		}
		for j := k.Blocks[step.Block].First; j < k.Blocks[step.Block].End; j++ {
			if use := k.Instructions[j].Memory; len(use) > 0 && use[0].Coherent {
				want = append(want, j)
			}
		}
	}
	for _, in := range run.Region.Code {
		step := &run.Steps[in.Step]
		if int(in.Guard) >= len(step.Guards) || int(in.Access) >= len(step.Accesses) || in.Stall == 0 {
			t.Fatalf("%+v does not fit %+v", in, step)
		}
		if in.Access != None && k.Instructions[in.Source].Memory[0].Coherent {
			got = append(got, in.Source)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("coherent accesses %v, want %v", got, want)
	}
}

func longLoop(t testing.TB, pragma string) (*Program, *tracefmt.Reader) {
	p := lowered(t, dot(pragma))
	return p, record(t, p.kernel, together(filled(1000, 1)...))
}

func TestFeedDoesNotAllocate(t *testing.T) {
	p, reader := longLoop(t, "")
	var feed Feed
	feed.restart(t, reader, p)
	if allocations := testing.AllocsPerRun(200, func() { feed.Next() }); allocations != 0 {
		t.Errorf("%v allocations a run", allocations)
	}
}

func BenchmarkFeed(b *testing.B) {
	p, reader := longLoop(b, "nounroll")
	var feed Feed
	feed.restart(b, reader, p)
	for b.Loop() {
		if feed.Next() == nil {
			feed.restart(b, reader, p)
		}
	}
}
