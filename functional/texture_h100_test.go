package functional_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/functional/texture"
)

// textureCase is what an H100 (driver 580) gave for some PTX. In it t is the object, each thread has its words of
// Inputs in i0 and up, and o0 to o3 become its part of Results.
type textureCase struct {
	Name, Code string
	// Image has addresses that count from the start of Texels. Sampler is nil for a surface.
	Image   texture.Image
	Sampler *texture.Sampler
	// After is what became of Texels, if they changed.
	Texels, Inputs, Results, After []byte
}

const resultBytes = 16

func (c textureCase) threads() int { return len(c.Results) / resultBytes }

func (c textureCase) text() string {
	words, loads := len(c.Inputs)/4/c.threads(), ""
	for i := range words {
		loads += fmt.Sprintf("ld.global.b32 i%d, [p+%d];", i, 4*i)
	}
	return fileHeader + fmt.Sprintf(`.entry k(.param .u64 a, .param .u64 b, .param .u64 c) {
		.reg .b64 t, p, q, d0; .reg .b32 i<16>, o<4>, n, m; .reg .b16 h<4>; .reg .pred P;
		mov.u32 n, %%ctaid.x; mov.u32 m, %%tid.x; mad.lo.u32 n, n, 32, m; setp.ge.u32 P, n, %d; @P exit;
		ld.param.u64 t, [a]; ld.param.u64 p, [b]; ld.param.u64 q, [c]; mad.wide.u32 p, n, %d, p; mad.wide.u32 q, n, 16, q;
		%s mov.b32 o0, 0; mov.b32 o1, 0; mov.b32 o2, 0; mov.b32 o3, 0;
		%s;
		st.global.v4.b32 [q], {o0, o1, o2, o3}; }`, c.threads(), 4*words, loads, c.Code)
}

// prepare returns the case's launch, and its texels and results.
func (c textureCase) prepare(device *functional.Device) (launch functional.Launch, texels, results *functional.Buffer) {
	upload := func(name string, data []byte) *functional.Buffer {
		buffer := must(device.Allocate(name, int64(len(data))))
		copy(buffer.Data, data)
		return buffer
	}
	texels, results = upload("texels", c.Texels), upload("results", make([]byte, len(c.Results)))
	image := texture.Image{Format: c.Image.Format, Shape: c.Image.Shape}
	for _, level := range c.Image.Levels {
		level.Address += texels.Address
		image.Levels = append(image.Levels, level)
	}
	handle := must(device.CreateSurface(image))
	if c.Sampler != nil {
		handle = must(device.CreateTexture(image, *c.Sampler))
	}
	return functional.Launch{
		Kernel: must(must(device.Load("test.ptx", []byte(c.text()))).Kernel("k")),
		Grid:   functional.Dim{(c.threads() + 31) / 32, 1, 1}, Block: functional.Dim{32, 1, 1},
		Params: must(binary.Append(nil, binary.LittleEndian, []uint64{handle, upload("inputs", c.Inputs).Address, results.Address})),
	}, texels, results
}

// inexactLookups counts, for each family of cases, the lookups in which we are known to differ. See docs/textures.md.
var inexactLookups = map[string]int{"g": 62, "am3": 1}

func TestTexturesAgainstH100(t *testing.T) {
	var cases []textureCase
	unpacked := must(zstd.NewReader(bytes.NewReader(must(os.ReadFile("testdata/h100-textures.json.zst")))))
	defer unpacked.Close()
	if err := json.NewDecoder(unpacked).Decode(&cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	differing := map[string]int{}
	for _, c := range cases {
		device := newDevice(t, functional.Options{})
		launch, texels, results := c.prepare(device)
		if _, err := device.Run(t.Context(), launch); err != nil {
			t.Errorf("%s: %v", c.Name, err)
			continue
		}
		for i := range c.threads() {
			got, want := results.Data[i*resultBytes:][:resultBytes], c.Results[i*resultBytes:][:resultBytes]
			if !bytes.Equal(got, want) {
				family, _, _ := strings.Cut(c.Name, ".")
				if differing[family]++; differing[family] == inexactLookups[family]+1 {
					t.Errorf("%s: thread %d of %s got %x, want %x", c.Name, i, c.Code, got, want)
				}
			}
		}
		if c.After == nil {
			c.After = c.Texels
		}
		if !bytes.Equal(texels.Data, c.After) {
			t.Errorf("%s: %s left\n%x, want\n%x", c.Name, c.Code, texels.Data, c.After)
		}
	}
	if !maps.Equal(differing, inexactLookups) {
		t.Errorf("these lookups differ: %v, and not %v", differing, inexactLookups)
	}
}
