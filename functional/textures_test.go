package functional_test

import (
	"encoding/binary"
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
