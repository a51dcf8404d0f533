package functional

import (
	"fmt"
	"slices"

	"github.com/warpsim/warpsim/functional/internal/sampling"
	"github.com/warpsim/warpsim/functional/texture"
)

// imageObject is what the handle of a texture or a surface stands for.
type imageObject struct {
	*sampling.Unit
	surface bool
}

// CreateTexture returns a handle for tex, tld4 and txq. The image's memory is not checked until a kernel reads it.
func (d *Device) CreateTexture(image texture.Image, sampler texture.Sampler) (uint64, error) {
	if mode := slices.Max(sampler.Modes[:]); mode > texture.Border {
		return 0, fmt.Errorf("there is no address mode %d", mode)
	}
	return d.createObject(image, sampler, false)
}

// CreateSurface returns a handle for suld, sust, sured and suq, which use the image's first level.
func (d *Device) CreateSurface(image texture.Image) (uint64, error) {
	return d.createObject(image, texture.Sampler{}, true)
}

func (d *Device) createObject(image texture.Image, sampler texture.Sampler, surface bool) (uint64, error) {
	if err := image.Validate(); err != nil {
		return 0, err
	}
	image.Levels = slices.Clone(image.Levels)
	d.lastHandle++
	d.objects[d.lastHandle] = imageObject{sampling.New(image, sampler), surface}
	return d.lastHandle, nil
}

// DestroyObject ends a texture or a surface. Its handle is never used again.
func (d *Device) DestroyObject(handle uint64) { delete(d.objects, handle) }

// object returns the texture or surface of a handle, or faults.
func (w *warp) object(lane int, handle uint64, surface bool) *sampling.Unit {
	object, known := w.block.grid.device.objects[handle]
	if !known || object.surface != surface {
		what := map[bool]string{false: "texture", true: "surface"}[surface]
		w.fault(lane, "invalid address: %#x is not a %s object, or was destroyed", handle, what)
	}
	return object.Unit
}

// eachObject calls a function for each group of lanes that have the same handle.
func (w *warp) eachObject(handle value, mask uint32, visit func(handle uint64, lanes uint32)) {
	for handles := w.wide(handle); mask != 0; {
		first := handles[firstLane(mask)]
		lanes := mask & lanesEqual(handles[:], first)
		visit(first, lanes)
		mask &^= lanes
	}
}
