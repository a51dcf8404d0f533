package functional_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/functional/tensormap"
)

const (
	tensorLoad = "cp.async.bulk.tensor.%dd.shared::cluster.global.mbarrier::complete_tx::bytes"
	tensorTile = ".shared .align 1024 .b8 tile[16384]; .shared .align 8 .b64 full;"
)

// withMap declares a map, and starts the body by pointing it at the buffer "out" and %d0 at it.
func withMap(t testing.TB, m tensormap.Map, err error, tr trial) trial {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	bytes := strings.ReplaceAll(strings.Trim(fmt.Sprint(m), "[]"), " ", ",")
	tr.declarations = tensorTile + ".global .align 64 .b8 map[128] = {" + bytes + "};"
	tr.body = `cvta.global.u64 %d0, map; tensormap.replace.tile.global_address.b1024.b64 [%d0], %out;
		mbarrier.init.shared.b64 [full], 1;` + tr.body
	tr.threads, tr.options.Jobs = 1, 1
	return tr
}

// withMatrix gives a trial 8 rows of 16 words, in boxes of 4 by 8.
func withMatrix(t testing.TB, tr trial) trial {
	m, err := tensormap.EncodeTiled(
		tensormap.Tensor{Type: tensormap.U32, Address: 16, Sizes: []uint64{16, 8}, Strides: []uint64{64}}, []uint32{8, 4})
	return withMap(t, m, err, tr)
}

// describeTransfers gives addresses as offsets in the buffer, which is aligned.
func describeTransfers(transfers []functional.Transfer) (lines []string) {
	for _, t := range transfers {
		lines = append(lines, fmt.Sprintf("kind %d, %d bytes: %d rows of %d at %d by %d, continues %v",
			t.Kind, t.Bytes, t.Box.Counts[0], t.Box.RowBytes, t.Box.Address%512, t.Box.Strides[0], t.Continues))
	}
	return lines
}

func TestTransfersHoldOnlyWhatIsInsideTheTensor(t *testing.T) {
	var tiled, columns recording
	withMatrix(t, trial{words: 128, observer: &tiled, body: fmt.Sprintf(tensorLoad, 2) + ` [tile], [%d0, {-4, 6}], [full];
		cp.async.bulk.prefetch.tensor.2d.L2.global.L2::cache_hint [map, {16, 0}], %d1;
		cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%d0, {12, 1}], [tile];
		cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%d0, {0, 0}], [tile];`}).run(t)
	m, err := tensormap.EncodeIm2col(tensormap.Tensor{
		Type: tensormap.U32, Address: 16, Sizes: []uint64{8, 3, 2}, Strides: []uint64{32, 96},
	}, []int32{-1}, []int32{0}, 4, 10)
	withMap(t, m, err, trial{words: 48, observer: &columns,
		body: fmt.Sprintf(tensorLoad, 3) + ".im2col [tile], [%d0, {4, 1, 0}], [full], {0};"}).run(t)
	want := []string{
		"kind 0, 128 bytes: 2 rows of 16 at 384 by 64, continues false",
		"kind 4, 128 bytes: 0 rows of 0 at 0 by 0, continues false",
		"kind 1, 128 bytes: 4 rows of 16 at 112 by 64, continues false",
		"kind 2, 128 bytes: 4 rows of 32 at 0 by 64, continues false",
		"kind 0, 32 bytes: 2 rows of 16 at 48 by 32, continues true",
		"kind 0, 128 bytes: 3 rows of 16 at 112 by 32, continues false",
	}
	if got := describeTransfers(append(tiled.transfers(0), columns.transfers(0)...)); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestAMulticastTensorReachesTheBlocksOfItsMask(t *testing.T) {
	// Block 0 sends row 1 to blocks 1 and 3. Each block then stores the first word of its tile.
	var seen recording
	got := withMatrix(t, trial{blocks: 4, cluster: 4, words: 128, observer: &seen, body: `
		st.u32 [%out+64], 7; st.shared.u32 [tile], 1; barrier.cluster.arrive; barrier.cluster.wait;
		setp.eq.u32 %p0, %i, 0; @%p0 ` + fmt.Sprintf(tensorLoad, 2) + `.multicast::cluster.L2::cache_hint
			[tile], [%d0, {0, 1}], [full], 10, %d1;
		and.b32 %r3, %i, 1; setp.eq.u32 %p0, %r3, 0; @%p0 bra SAVE; mbarrier.arrive.expect_tx.shared.b64 _, [full], 128;
		W: mbarrier.try_wait.parity.shared.b64 %p0, [full], 0; @!%p0 bra W;
		SAVE: ld.shared.u32 %r3, [tile]; st.u32 [%mine], %r3; barrier.cluster.arrive; barrier.cluster.wait;`}).run(t)
	sent := seen.transfers(0)
	if !slices.Equal(got.words[:4], []uint32{1, 7, 1, 7}) || len(sent) != 1 || sent[0].Blocks != 10 || sent[0].TensorMap == 0 {
		t.Errorf("got %v from the transfers %+v", got.words[:4], sent)
	}
}

func TestMisusedTensorCopiesSayWhy(t *testing.T) {
	load := fmt.Sprintf(tensorLoad, 2)
	for body, want := range map[string][]string{
		load + " [tile], [%d0, {0, 4}], [full];":       {"out of bounds", `offset 256 of buffer "out"`},
		load + " [tile+16384], [%d0, {0, 0}], [full];": {"out of bounds", "128-byte shared store"},
		load + " [tile+16], [%d0, {0, 0}], [full];":    {"misaligned", "multiple of 128"},
		load + " [tile], [%out, {0, 0}], [full];":      {`offset 0 of buffer "out"`, "not a valid tensor map"},
		load + " [tile], [tile, {0, 0}], [full];":      {"not in shared memory", "__grid_constant__"},
		load + " [tile], [%d0, {1, 0}], [full];":       {"4 bytes into a row"},
		load + " [tile], [%d0, {0}], [full];":          {"must have 2 elements"},
		load + " [tile], [%d0], [full];":               {"a tensor map and coordinates"},
		load + ".tile::gather4 [tile], [%d0], [full];": {".tile::gather4 needs a GPU after sm_90"},
		load + ` [tile], [%d0, {0, 0}], [full]; mbarrier.arrive.expect_tx.shared.b64 _, [full], 160;
			W: mbarrier.try_wait.parity.shared.b64 %p0, [full], 0; @!%p0 bra W;`: {"deadlock", "lacks 0 of 1 arrivals and 32 bytes"},
		"tensormap.replace.tile.elemtype.b1024.b32 [%d0], 13;":      {"from 0 to 12"},
		"tcgen05.alloc.cta_group::1.sync.aligned.b32 [tile], 32;":   {"tcgen05.alloc", "Blackwell"},
		"cp.async.bulk.prefetch.tensor.1d.L2.global [%d0, {0}];":    {"the map has 2 dimensions, and the instruction 1"},
		"tensormap.replace.tile.box_dim.b1024.b32 [%d0+16], 0, 16;": {"misaligned"},
	} {
		withMatrix(t, trial{words: 64, body: "ld.shared.u32 %r9, [tile]; " + body}).fails(t, want...)
	}
}

func TestEveryFenceOfHopperIsAccepted(t *testing.T) {
	trial{body: `fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cluster; fence.proxy.async.global;
		fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster;
		fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster;
		fence.acquire.sync_restrict::shared::cluster.cluster; fence.release.sync_restrict::shared::cta.cluster;
		fence.proxy.tensormap::generic.release.gpu; st.u32 [%mine], %i;`}.run(t).expect(t, func(i int) uint32 { return uint32(i) })
}

// BenchmarkTensorLoad moves the swizzled 64 by 128 tiles of an f16 GEMM.
func BenchmarkTensorLoad(b *testing.B) {
	const copies = 4096
	m, err := tensormap.EncodeTiled(tensormap.Tensor{
		Type: tensormap.F16, Address: 16, Sizes: []uint64{512, 128}, Strides: []uint64{1024}, Swizzle: 3,
	}, []uint32{64, 128})
	tr := withMap(b, m, err, trial{words: 128 * 256, body: `mov.b32 %r3, 0; L: and.b32 %r4, %r3, 511;
		mbarrier.arrive.expect_tx.shared.b64 _, [full], 16384; ` + fmt.Sprintf(tensorLoad, 2) + ` [tile], [%d0, {%r4, 0}], [full];
		add.u32 %r3, %r3, 64; setp.lt.u32 %p0, %r3, ` + fmt.Sprint(64*copies) + "; @%p0 bra L;"})
	for b.SetBytes(copies * 16384); b.Loop(); {
		tr.run(b)
	}
}
