package functional

import (
	"unsafe"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/sampling"
	"github.com/warpsim/warpsim/functional/internal/simd"
	"github.com/warpsim/warpsim/functional/texture"
)

// surfaceSite is a suld, sust or sured. It turns coordinates into addresses for an ordinary access.
type surfaceSite struct {
	imagePlace
	access *site
	// boundary is "trap", "clamp" or "zero".
	boundary string
	// bytes is the size of an access, and scale what x is multiplied by. Both are 0 where they are a texel's size.
	bytes, scale int
	// zeroed are the results of a load.
	zeroed []value
}

func (b *builder) surfaceSite(position int) *surfaceSite {
	s := &surfaceSite{boundary: "trap"}
	s.imagePlace = b.imagePlace(position, b.takeGeometry(geometries[:texture.Cube]...), ptx.S32)
	if boundary := b.option("trap", "clamp", "zero"); boundary != "" {
		s.boundary = boundary
	}
	b.option("ca", "cg", "cs", "cv", "wb", "wt")
	return s
}

func (s *surfaceSite) emit(b *builder, direction Direction, move mover) {
	s.access = s.site(b, direction, max(s.bytes, 1), move)
	b.run(s.execute)
}

var surfaceTypes = []ptx.Type{ptx.B8, ptx.B16, ptx.B32, ptx.B64}

func loadSurface(b *builder) {
	b.choice("b")
	count, t := b.takeVector(), b.takeType(surfaceTypes...)
	targets, s := b.data(0, count, t, b.write), b.surfaceSite(1)
	s.bytes, s.scale, s.zeroed = count*t.Bytes(), 1, targets
	s.emit(b, Load, loader(targets))
}

func storeSurface(b *builder) {
	s, count := b.surfaceSite(0), b.takeVector()
	if b.choice("b", "p") == "b" {
		t := b.takeType(surfaceTypes...)
		s.bytes, s.scale = count*t.Bytes(), 1
		s.emit(b, Store, storer(b.data(1, count, t, b.read)))
		return
	}
	sources := b.data(1, count, b.takeType(ptx.B32), b.read)
	s.emit(b, Store, func(w *warp, _ unsafe.Pointer, _ *simd.Shape, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			lane, channels := firstLane(mask), [4]uint32{}
			for i, source := range sources {
				channels[i] = w.row(source)[lane]
			}
			format := s.format(w, lane)
			to := w.checkedBytes(lane, GlobalSpace, w.lane(s.access.base, lane), uint64(format.Bytes()), 1, Store)
			sampling.Store(format, channels, to)
		}
	})
}

func reduceSurface(b *builder) {
	s, byTexel := b.surfaceSite(0), b.choice("b", "p") == "p"
	name, t := b.choice("add", "min", "max", "and", "or"), b.takeType(ptx.U32, ptx.S32, ptx.B32, ptx.U64, ptx.S64, ptx.B64)
	if s.bytes, s.scale = t.Bytes(), 1; byTexel {
		s.scale = s.bytes
	}
	operand := b.src(1, t)
	moverFor := func(t ptx.Type) mover {
		return atomicMover(atomicUpdate(name, t), nil, []value{operand.as(t)}, nil, b.blockRivals())
	}
	b.note.atomic, s.use.Coherent = &atomicNote{mayBeGlobal: true, commutes: true}, true
	asWritten, withSign := moverFor(t), moverFor(sized(t, ptx.S32, ptx.S64))
	s.emit(b, Reduction, func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			if lane := firstLane(mask); byTexel && s.format(w, lane).Kind == texture.Signed {
				withSign(w, at, shape, 1<<lane)
			} else {
				asWritten(w, at, shape, 1<<lane)
			}
		}
	})
	if s.access != nil {
		s.access.operands = []value{operand}
	}
}

func (s *surfaceSite) format(w *warp, lane int) texture.Format {
	return w.object(lane, w.lane(s.handle, lane), true).Format
}

func (s *surfaceSite) execute(w *warp, mask uint32) {
	inside := uint32(0)
	w.eachObject(s.handle, mask, func(handle uint64, lanes uint32) {
		for image := &w.object(firstLane(lanes), handle, true).Image; lanes != 0; lanes &= lanes - 1 {
			if lane := firstLane(lanes); s.locate(w, lane, image) {
				inside |= 1 << lane
			}
		}
	})
	if inside == 0 {
		s.access.report(w, 0)
	} else {
		s.access.execute(w, inside)
	}
	for _, result := range s.zeroed {
		w.fill(result, 0, mask&^inside)
	}
}

// locate sets a lane's address, and reports whether it has one.
func (s *surfaceSite) locate(w *warp, lane int, image *texture.Image) bool {
	level, bytes, scale := &image.Levels[0], s.bytes, s.scale
	if bytes == 0 {
		bytes, scale = image.Format.Bytes(), image.Format.Bytes()
	}
	var at [3]int
	for axis, c := range s.coordinates {
		at[axis] = int(int32(w.row(c)[lane]))
	}
	for _, layer := range s.layer {
		at[2] = int(w.row(layer)[lane])
	}
	if at[0] *= scale; at[0]%bytes != 0 {
		w.fault(lane, "misaligned address: x is byte %d of a surface's row, which is not a multiple of %d", at[0], bytes)
	}
	rowBytes := level.Size[0] * image.Format.Bytes()
	last, nearest := [3]int{(rowBytes/bytes - 1) * bytes, level.Size[1] - 1, level.Size[2] - 1}, at
	for axis := range nearest {
		nearest[axis] = max(min(at[axis], last[axis]), 0)
	}
	fits := last[0] >= 0 && (s.shape == image.Shape || s.shape == texture.Planes && image.Shape > texture.Planes)
	if !fits || nearest != at && s.boundary != "clamp" {
		if s.boundary == "trap" {
			w.fault(lane, "out of bounds: %d bytes at %v of a %s surface of %v, with x in bytes", bytes, Dim(at),
				geometries[min(image.Shape, texture.Cubes)], Dim{rowBytes, level.Size[1], level.Size[2]})
		}
		return false
	}
	w.wide(s.access.base)[lane] = level.Address + uint64((nearest[2]*level.Size[1]+nearest[1])*level.Pitch+nearest[0])
	return true
}

// queryImage decodes txq and suq.
func queryImage(b *builder) {
	surface := b.syntax.Opcode == "suq"
	atLevel, name := !surface && b.has("level"), b.option("width", "height", "depth")
	if name == "" {
		b.refuse("only .width, .height and .depth are supported, as the CUDA driver loads no kernel with another query")
	}
	axis, result := map[string]int{"height": 1, "depth": 2}[name], b.dst(0, b.takeType(ptx.B32))
	handle, rest := b.handle(1)
	if len(rest) > 0 {
		b.refuse("operand 2 must be [object]")
	}
	level := b.constant(ptx.U32, 0)
	if atLevel {
		level = b.src(2, ptx.U32)
	}
	b.run(func(w *warp, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			lane, size := firstLane(mask), 0
			if image, index := w.object(lane, w.lane(handle, lane), surface), w.lane(level, lane); index < uint64(len(image.Levels)) {
				size = queriedSize(image.Shape, image.Levels[index].Size)[axis]
			}
			w.setLane(result, lane, uint64(size))
		}
	})
}

func queriedSize(shape texture.Shape, size [3]int) [3]int {
	switch shape {
	case texture.Volume, texture.Planes:
		return size
	case texture.Lines:
		return [3]int{size[0], size[2]}
	case texture.Cubes:
		return [3]int{size[0], size[1], size[2] / texture.CubeFaces}
	}
	return [3]int{size[0], size[1]}
}

// testOpaque decodes istypep, which is true only of references and never of objects.
func testOpaque(b *builder) {
	b.choice("texref", "samplerref", "surfref")
	result := b.dst(0, ptx.Pred)
	b.src(1, ptx.U64)
	b.move(result, b.constant(ptx.Pred, 0))
}
