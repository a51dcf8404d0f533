package functional_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/functional/texture"
)

// firstLaneAddresses observes what lane 0 accesses.
type firstLaneAddresses []uint64

func (a *firstLaneAddresses) Block(int) functional.BlockObserver { return a }
func (a *firstLaneAddresses) End() error                         { return nil }

func (a *firstLaneAddresses) Step(_ int, step *functional.Step) {
	for _, access := range step.Accesses {
		if access.Mask&1 != 0 {
			*a = append(*a, access.Address(0))
		}
	}
}

func TestImageAccessesAndFaults(t *testing.T) {
	const lookUp = "tex.2d.v4.f32.f32 {a, a, a, a}, "
	for _, c := range []struct {
		code    string
		offsets []uint64
		fault   string
	}{
		{lookUp + "[t, {2.0, 1.0}]", []uint64{4, 8, 36, 40}, ""},
		{lookUp + "[t, {2.5, 1.5}]", []uint64{40}, ""},
		{lookUp + "[t, {-9.0, 1.0}]", []uint64{0, 32}, ""},
		{"suld.b.2d.b32.trap a, [s, {8, 3}]", []uint64{104}, ""},
		{"sust.b.2d.b32.zero [s, {16, 3}], a", nil, ""},
		{"sust.b.2d.b32.trap [s, {16, 3}], a", nil, "out of bounds"},
		{"suld.b.2d.b32.clamp a, [s, {2, 0}]", nil, "misaligned"},
		{lookUp + "[s, {0.0, 0.0}]", nil, "is not a texture object"},
	} {
		device := newDevice(t, functional.Options{})
		texels := must(device.Allocate("texels", 128))
		image := texture.Image{
			Format: texture.Format{Kind: texture.Float, Bits: 32, Channels: 1}, Shape: texture.Plane,
			Levels: []texture.Level{{Address: texels.Address, Size: [3]int{4, 4, 1}, Pitch: 32}},
		}
		objects := []uint64{must(device.CreateTexture(image, texture.Sampler{Filter: true})), must(device.CreateSurface(image))}
		text := fileHeader + ".entry k(.param .u64 p[2]) { .reg .b64 t, s; .reg .b32 a; ld.param.u64 t, [p]; ld.param.u64 s, [p+8];"
		var seen firstLaneAddresses
		_, err := device.Run(t.Context(), functional.Launch{
			Kernel: must(must(device.Load("test.ptx", []byte(text+c.code+"; }"))).Kernel("k")), Observer: &seen,
			Grid: functional.Dim{1, 1, 1}, Block: functional.Dim{1, 1, 1}, Params: must(binary.Append(nil, binary.LittleEndian, objects)),
		})
		for i := range seen {
			seen[i] -= texels.Address
		}
		if !slices.Equal(seen, c.offsets) || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s: got offsets %v and error %v", c.code, seen, err)
		}
	}
}

func BenchmarkTexture(b *testing.B) {
	const side, lookups = 256, 16
	single, bytes := texture.Format{Kind: texture.Float, Bits: 32, Channels: 1}, texture.Format{Kind: texture.UnsignedNormalized, Bits: 8, Channels: 4}
	for _, c := range []struct {
		name, lookup string
		format       texture.Format
		shape        texture.Shape
		filter       bool
		shift        float32
	}{
		{"fetch", "1d.v4.f32.s32 {a, _, _, _}, [t, {i}]", single, texture.Linear, false, 0},
		{"point", "2d.v4.f32.f32 {a, _, _, _}, [t, {x, y}]", single, texture.Plane, false, 0.5},
		{"centre", "2d.v4.f32.f32 {a, _, _, _}, [t, {x, y}]", single, texture.Plane, true, 0.5},
		{"bilinear", "2d.v4.f32.f32 {a, _, _, _}, [t, {x, y}]", single, texture.Plane, true, 0.3},
		{"bilinear-rgba8", "2d.v4.f32.f32 {a, _, _, _}, [t, {x, y}]", bytes, texture.Plane, true, 0.3},
	} {
		b.Run(c.name, func(b *testing.B) {
			device := functional.NewDevice(functional.Options{Jobs: 1})
			texels := must(device.Allocate("texels", 4*side*side))
			for i := range side * side {
				binary.LittleEndian.PutUint32(texels.Data[4*i:], math.Float32bits(float32(i%77+1)))
			}
			level := texture.Level{Address: texels.Address, Size: [3]int{side, side, 1}, Pitch: 4 * side}
			image := texture.Image{Format: c.format, Shape: c.shape, Levels: []texture.Level{level}}
			text := fileHeader + fmt.Sprintf(`.entry k(.param .u64 p) { .reg .b64 t; .reg .b32 a, i, x, y; ld.param.u64 t, [p];
				mov.u32 i, %%tid.x; cvt.rn.f32.u32 x, i; cvt.rn.f32.u32 y, %%ctaid.x; add.f32 x, x, %.1f; add.f32 y, y, %.1[1]f; %s }`,
				c.shift, strings.Repeat("tex."+c.lookup+";", lookups))
			launch := functional.Launch{
				Kernel: must(must(device.Load("test.ptx", []byte(text))).Kernel("k")),
				Grid:   functional.Dim{side, 1, 1}, Block: functional.Dim{side, 1, 1},
				Params: binary.LittleEndian.AppendUint64(nil, must(device.CreateTexture(image, texture.Sampler{Filter: c.filter}))),
			}
			for b.Loop() {
				must(device.Run(b.Context(), launch))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*side*side*lookups), "ns/lookup")
		})
	}
}
