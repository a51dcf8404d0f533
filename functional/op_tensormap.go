package functional

import (
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/tma"
)

// editTensorMap decodes tensormap. Observers see a map's first granule stand for the whole.
func editTensorMap(b *builder) {
	if b.description.Class = Memory; b.choice("replace", "cp_fenceproxy") == "cp_fenceproxy" {
		b.publishTensorMap()
		return
	}
	b.choice("tile")
	b.choice("b1024")
	at, replace := b.address(0, b.takeSpace()), b.takeReplacement()
	b.access(at, Store, tma.Granule, nil)
	b.run(func(w *warp, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			descriptor, _, _ := w.tensorMapAt(at, firstLane(mask), Store)
			replace.set(descriptor, w.lane(replace.content, firstLane(mask)))
		}
	})
}

type replacement struct {
	content value
	set     func(d *tma.Descriptor, content uint64)
}

func (b *builder) takeReplacement() replacement {
	name := b.choice("global_address", "rank", "box_dim", "global_dim", "global_stride", "element_stride",
		"elemtype", "interleave_layout", "swizzle_mode", "fill_mode", "swizzle_atomicity")
	t := ptx.B32
	if name == "global_address" || name == "global_stride" {
		t = ptx.B64
	}
	b.takeType(t)
	upTo := func(last uint64) uint64 {
		n := uint64(b.immediate(1))
		if n > last {
			b.refuse("operand 2 must be from 0 to %d on sm_90, not %d", last, n)
		}
		return n
	}
	plain := func(f tma.Field, content value) replacement {
		return replacement{content, func(d *tma.Descriptor, content uint64) { d.Set(f, content) }}
	}
	count := func(f tma.Field) replacement {
		f = f.At(int(upTo(tma.MaxRank - 1)))
		return replacement{b.src(2, t), func(d *tma.Descriptor, count uint64) { d.Set(f, count-1) }}
	}
	switch name {
	case "global_address":
		return plain(tma.Address, b.src(1, t))
	case "rank":
		return plain(tma.Rank, b.src(1, t))
	case "box_dim":
		return count(tma.Box)
	case "global_dim":
		return count(tma.Size)
	case "element_stride":
		return count(tma.ElementStride)
	case "global_stride":
		i := int(upTo(tma.MaxRank - 1))
		return replacement{b.src(2, t), func(d *tma.Descriptor, bytes uint64) {
			if i < tma.MaxRank-1 { // the assembler takes a fifth stride, though no tensor has one
				d.SetStride(i, bytes)
			}
		}}
	case "elemtype":
		element := b.constant(t, upTo(uint64(tma.TF32Flush)))
		return replacement{element, func(d *tma.Descriptor, e uint64) { d.SetType(tma.Element(e)) }}
	case "interleave_layout":
		return plain(tma.Interleave, b.constant(t, upTo(2)))
	case "swizzle_mode":
		return plain(tma.Swizzle, b.constant(t, upTo(3)))
	case "swizzle_atomicity":
		b.refuse(".%s needs a GPU after sm_90", name)
	}
	return plain(tma.FillsNaN, b.constant(t, upTo(1)))
}

// publishTensorMap decodes tensormap.cp_fenceproxy, whose fence has nothing to do.
func (b *builder) publishTensorMap() {
	for _, required := range []string{"global", "shared::cta", "tensormap::generic", "release", "sync", "aligned"} {
		b.choice(required)
	}
	b.choice("cta", "cluster", "gpu", "sys")
	to, from := b.address(0, GlobalSpace), b.address(1, SharedSpace)
	if b.immediate(2) != tma.DescriptorBytes {
		b.refuse("the size must be %d", tma.DescriptorBytes)
	}
	b.access(from, Load, tma.Granule, nil)
	b.access(to, Store, tma.Granule, nil)
	b.run(func(w *warp, mask uint32) {
		source, _, _ := w.tensorMapAt(from, firstLane(mask), Load)
		target, _, _ := w.tensorMapAt(to, firstLane(mask), Store)
		*target = *source
	})
}
