package functional

import (
	"math"
	"slices"
	"sync"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/sampling"
	"github.com/warpsim/warpsim/functional/texture"
)

// geometries is in the order of texture.Shape.
var geometries = []string{"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"}

// imagePlace is the operand [handle, {layer, coordinates}] of a texture or surface instruction.
type imagePlace struct {
	shape       texture.Shape
	handle      value
	layer       []value
	coordinates []value
	// use has the handle as its base, as no register holds the addresses.
	use MemoryUse
}

func (b *builder) takeGeometry(allowed ...string) texture.Shape {
	if name := b.option("2dms", "a2dms"); name != "" {
		b.refuse("multi-sample textures are not supported: CUDA cannot make them")
	}
	return texture.Shape(slices.Index(geometries, b.choice(allowed...)))
}

// handle takes an operand in brackets that starts with a texture or surface object.
func (b *builder) handle(position int) (value, []ptx.Operand) {
	operand := b.operand(position)
	if operand.Kind != ptx.Address {
		b.refuse("operand %d must be in brackets", position+1)
	}
	name := ptx.Operand{Name: operand.Name, Suffix: operand.Suffix}
	if len(operand.Items) > 1 {
		b.refuse("a separate sampler is not supported")
	}
	return b.read(name, ptx.B64), operand.Items
}

// leading reads the first elements of a vector, which may be padded.
func (b *builder) leading(vector ptx.Operand, types ...ptx.Type) []value {
	values := make([]value, len(types))
	for i, item := range b.elements(vector, max(b.vectorSize(vector), len(types)))[:len(types)] {
		values[i] = b.read(item, types[i])
	}
	return values
}

func (b *builder) imagePlace(position int, shape texture.Shape, t ptx.Type) imagePlace {
	p := imagePlace{shape: shape}
	var rest []ptx.Operand
	if p.handle, rest = b.handle(position); len(rest) == 0 {
		b.refuse("operand %d must be [object, {coordinates}]", position+1)
	}
	p.use = MemoryUse{Space: GlobalSpace, Base: b.described[len(b.described)-1].Operand}
	types, layers := slices.Repeat([]ptx.Type{t}, []int{1, 2, 3, 1, 2, 3, 3}[shape]), 0
	if shape == texture.Lines || shape == texture.Planes || shape == texture.Cubes {
		types, layers = slices.Insert(types, 0, ptx.U32), 1
	}
	values := b.leading(rest[0], types...)
	p.layer, p.coordinates = values[:layers], values[layers:]
	return p
}

// site describes an access whose addresses the caller puts in the site's base.
func (p imagePlace) site(b *builder, direction Direction, bytes int, move mover) *site {
	return b.newSite(place{space: GlobalSpace, base: b.temporary(ptx.U64), use: p.use}, direction, bytes, move, true)
}

// lookupSite is a tex or a tld4.
type lookupSite struct {
	imagePlace
	find func(*sampling.Unit, *sampling.Lookup, *sampling.Footprint)
	// channel is the one that tld4 gathers, or -1.
	channel int
	results []value
	// Each of these is empty if the instruction lacks it.
	resident, level, offsets []value
	gradients                [2][]value
	// taps report each lane's first, second and later texels.
	taps []*site
	// usual is set if the lookup suits a sampling.Batch, and integer if its coordinates are integers.
	usual, integer bool
}

// lookUpTexture decodes tex and tld4.
func lookUpTexture(b *builder) {
	s, mipmap := &lookupSite{find: (*sampling.Unit).Sample, channel: -1}, ""
	allowed, resultTypes, coordinateTypes := geometries, []ptx.Type{ptx.U32, ptx.S32, ptx.F32}, []ptx.Type{ptx.F32}
	if b.syntax.Opcode == "tld4" {
		channels := []string{"r", "g", "b", "a"}
		s.find, s.channel = (*sampling.Unit).Gather, slices.Index(channels, b.choice(channels...))
		allowed = []string{"2d", "a2d", "cube", "acube"}
	} else {
		mipmap, resultTypes = b.option("base", "level", "grad"), append(resultTypes, ptx.F16, ptx.F16x2)
	}
	shape := b.takeGeometry(allowed...)
	if s.channel < 0 && shape < texture.Cube && mipmap != "grad" {
		coordinateTypes = append(coordinateTypes, ptx.S32)
	}
	s.takeResults(b, b.takeType(resultTypes...))
	t := b.takeType(coordinateTypes...)
	s.imagePlace = b.imagePlace(1, shape, t)
	s.takeRest(b, mipmap, t)
	s.integer = t == ptx.S32
	s.usual = s.channel < 0 && s.level == nil && s.gradients[0] == nil && s.offsets == nil && len(s.results) == 4 &&
		s.results[0].t != ptx.F16 && len(s.coordinates) <= 2
	taps := 1 << len(s.coordinates)
	if shape >= texture.Cube {
		taps = 4
	}
	if s.integer {
		s.find, taps = (*sampling.Unit).Fetch, 1
	} else if mipmap == "level" || mipmap == "grad" {
		taps *= 2
	}
	for range taps {
		s.taps = append(s.taps, s.site(b, Load, 1, nil))
	}
	b.run(s.execute)
}

func (s *lookupSite) takeResults(b *builder, t ptx.Type) {
	count, results := 4, b.operand(0)
	if t == ptx.F16x2 {
		count = 2
	}
	if b.takeVector() != count {
		b.refuse("a .%s result must be a .v%d", t, count)
	}
	var resident []ptx.Operand
	if results.Kind == ptx.Pair {
		results, resident = results.Items[0], results.Items[1:]
	}
	for _, item := range b.elements(results, count) {
		s.results = append(s.results, b.write(item, t))
	}
	for _, item := range resident {
		s.resident = append(s.resident, b.write(item, ptx.Pred))
	}
}

// takeRest takes the operands after the coordinates.
func (s *lookupSite) takeRest(b *builder, mipmap string, t ptx.Type) {
	perAxis := func(t ptx.Type) []value {
		return b.leading(b.operand(b.taken), slices.Repeat([]ptx.Type{t}, len(s.coordinates))...)
	}
	switch mipmap {
	case "level":
		s.level = []value{b.src(b.taken, t)}
	case "grad":
		s.gradients = [2][]value{perAxis(ptx.F32), perAxis(ptx.F32)}
	}
	if b.taken < b.operandCount() && s.shape < texture.Cube {
		if next := b.syntax.Operands[b.taken]; next.Kind == ptx.Vector || b.vectorSize(next) > 1 {
			s.offsets = perAxis(ptx.S32)
		}
	}
	if b.taken < b.operandCount() {
		b.refuse("depth comparison is not supported: CUDA cannot make depth textures")
	}
}

func (s *lookupSite) lookup(w *warp, lane int, l *sampling.Lookup) {
	for axis, c := range s.coordinates {
		l.Coordinates[axis] = w.row(c)[lane]
	}
	for _, layer := range s.layer {
		l.Layer = w.row(layer)[lane]
	}
	for _, level := range s.level {
		l.Level = w.row(level)[lane]
	}
	for axis, offset := range s.offsets {
		l.Offsets[axis] = int32(w.row(offset)[lane]) << 28 >> 28
	}
	for i, gradient := range s.gradients {
		for axis, step := range gradient {
			l.Gradients[i][axis] = math.Float32frombits(w.row(step)[lane])
		}
	}
}

// lookupState is the working space of one execution.
type lookupState struct {
	lookup    sampling.Lookup
	footprint sampling.Footprint
	batch     sampling.Batch
	// tapped has the lanes of each tap.
	tapped [16]uint32
}

var lookupStates = sync.Pool{New: func() any { return new(lookupState) }}

func (s *lookupSite) execute(w *warp, mask uint32) {
	state := lookupStates.Get().(*lookupState)
	defer lookupStates.Put(state)
	state.lookup = sampling.Lookup{Shape: s.shape, HasLevel: s.level != nil, HasGradient: s.gradients[0] != nil}
	clear(state.tapped[:])
	w.eachObject(s.handle, mask, func(handle uint64, lanes uint32) {
		if handle != 0 {
			s.sample(w, w.object(firstLane(lanes), handle, false), lanes, state)
			return
		}
		for _, result := range s.results {
			w.fill(result, 0, lanes)
		}
	})
	for _, resident := range s.resident {
		w.fill(resident, 1, mask)
	}
	for i, tap := range s.taps {
		tap.report(w, state.tapped[i])
	}
}

func (s *lookupSite) sample(w *warp, unit *sampling.Unit, lanes uint32, state *lookupState) {
	if state.lookup.HasGradient && unit.Anisotropic && unit.Shape != texture.Volume {
		w.fault(firstLane(lanes), "anisotropic filtering is not supported: set maxAnisotropy to 1")
	}
	start, bytes := unit.Levels[0].Address, unit.Format.Bytes()
	var memory []byte
	if buffer := w.block.grid.device.BufferAt(start); buffer != nil {
		memory = buffer.Data[start-buffer.Address:]
	}
	if s.usual {
		lanes &^= s.sampleInterior(w, unit, memory, lanes, state)
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := firstLane(lanes)
		s.lookup(w, lane, &state.lookup)
		s.find(unit, &state.lookup, &state.footprint)
		reported := 0
		for tap := range state.footprint.Taps {
			address := start + uint64(tap.Offset)
			if tap.Offset+bytes > len(memory) {
				w.badAccess(lane, GlobalSpace, address, bytes, 1, Load)
			}
			if w.block.observer != nil && reported < len(s.taps) &&
				!slices.ContainsFunc(s.taps[:reported], func(earlier *site) bool { return w.wide(earlier.base)[lane] == address }) {
				w.wide(s.taps[reported].base)[lane] = address
				state.tapped[reported] |= 1 << lane
				reported++
			}
		}
		if s.channel < 0 {
			s.deliver(w, lane, unit.Blend(memory, &state.footprint))
		} else {
			s.deliver(w, lane, unit.Gathered(memory, &state.footprint, s.channel))
		}
	}
}

var absentCoordinate sampling.Row

// sampleInterior serves the lanes that have a fast path, and returns them.
func (s *lookupSite) sampleInterior(w *warp, unit *sampling.Unit, memory []byte, lanes uint32, state *lookupState) uint32 {
	row := func(values []value, i int) *sampling.Row {
		if i >= len(values) {
			return &absentCoordinate
		}
		return (*sampling.Row)(w.row(values[i]))
	}
	b := &state.batch
	b.Shape, b.Integer, b.X, b.Y, b.Layer = s.shape, s.integer, row(s.coordinates, 0), row(s.coordinates, 1), row(s.layer, 0)
	for i := range b.Results {
		b.Results[i] = row(s.results, i)
	}
	done := unit.Interior(memory, b, lanes)
	if done == 0 {
		return 0
	}
	for _, result := range s.results[unit.Format.Channels:] {
		w.fill(result, 0, done)
	}
	if w.block.observer == nil {
		return done
	}
	column, below, both := unit.Format.Bytes(), unit.Levels[0].Pitch, b.Wide&b.Tall
	for _, corner := range [...]struct {
		tap, distance int
		lanes         uint32
	}{{0, 0, allLanes}, {1, column, b.Wide}, {1, below, b.Tall &^ both}, {2, below, both}, {3, below + column, both}} {
		if left := corner.lanes & done; left != 0 {
			addresses, start := w.wide(s.taps[corner.tap].base), unit.Levels[0].Address+uint64(corner.distance)
			for state.tapped[corner.tap] |= left; left != 0; left &= left - 1 {
				addresses[firstLane(left)] = start + uint64(b.Offsets[firstLane(left)])
			}
		}
	}
	return done
}

func (s *lookupSite) deliver(w *warp, lane int, channels [4]uint32) {
	for i, result := range s.results {
		content := channels[i]
		switch result.t {
		case ptx.F16:
			content = sampling.Half(content)
		case ptx.F16x2:
			content = sampling.Half(channels[2*i]) | sampling.Half(channels[2*i+1])<<16
		}
		w.row(result)[lane] = content
	}
}
