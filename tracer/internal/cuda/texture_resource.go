package cuda

import (
	"github.com/warpsim/warpsim/functional/texture"
)

// resourceKind is a cudaResourceType, which the driver numbers alike.
type resourceKind uint32

const (
	arrayResource resourceKind = iota
	mipmapResource
	linearResource
	pitchedResource
)

// resource is what a texture or a surface is made of.
type resource struct {
	kind resourceKind
	// object is an array, a mipmap or an address. Only memory has the rest.
	object uint64
	format texture.Format
	// sizes are the bytes of linear memory, or the width, height and pitch of rows.
	sizes [3]uint64
}

// formatDescription is how an API gives a format.
type formatDescription interface {
	channelDescription | driverFormat
	format(c *call) texture.Format
}

// resourceDescription is the start of a cudaResourceDesc or a CUDA_RESOURCE_DESC.
type resourceDescription[F formatDescription] struct {
	kind   resourceKind
	object uint64
	texels F
	sizes  [3]uint64
}

func (d resourceDescription[F]) resource(c *call) resource {
	r := resource{kind: d.kind, object: d.object}
	require(d.kind <= pitchedResource, errInvalidValue)
	if d.kind >= linearResource {
		r.format, r.sizes = d.texels.format(c), d.sizes
	}
	return r
}

func describeResource[F formatDescription](r resource, describe func(texture.Format) F) resourceDescription[F] {
	d := resourceDescription[F]{kind: r.kind, object: r.object, sizes: r.sizes}
	if r.kind >= linearResource {
		d.texels = describe(r.format)
	}
	return d
}

func (c *call) image(r resource) texture.Image {
	levels := []handle{handle(r.object)}
	switch r.kind {
	case linearResource:
		texels := r.sizes[0] / uint64(r.format.Bytes())
		require(texels <= uint64(c.ask("MaxTexture1DLinearWidth")), errInvalidValue)
		return c.imageInMemory(r, texture.Linear, texels, 1, 0)
	case pitchedResource:
		width, height, pitch := r.sizes[0], r.sizes[1], r.sizes[2]
		require(width <= uint64(c.ask("MaxTexture2DLinearWidth")) && height <= uint64(c.ask("MaxTexture2DLinearHeight")) &&
			pitch <= uint64(c.ask("MaxTexture2DLinearPitch")) && pitch%uint64(c.ask("TexturePitchAlignment")) == 0 &&
			pitch >= width*uint64(r.format.Bytes()), errInvalidValue)
		return c.imageInMemory(r, texture.Plane, width, height, pitch)
	case mipmapResource:
		levels = c.arrays().mipmaps.get(handle(r.object)).levels
	}
	first := c.array(levels[0])
	image := texture.Image{Format: first.format, Shape: first.shape}
	for _, level := range levels {
		image.Levels = append(image.Levels, c.array(level).level())
	}
	return image
}

func (c *call) imageInMemory(r resource, shape texture.Shape, width, height, pitch uint64) texture.Image {
	require(r.object%uint64(c.ask("TextureAlignment")) == 0 && c.allocations.find(r.object) != nil, errInvalidValue)
	level := texture.Level{Address: r.object, Size: [3]int{int(width), int(height), 1}, Pitch: int(pitch)}
	return texture.Image{Format: r.format, Shape: shape, Levels: []texture.Level{level}}
}

// view is the start of a cudaResourceViewDesc or a CUDA_RESOURCE_VIEW_DESC.
type view struct {
	format                                       viewFormat
	size                                         extent
	firstLevel, lastLevel, firstLayer, lastLayer uint32
}

// of returns the part of an array's image that a view shows.
func (v view) of(c *call, image texture.Image) texture.Image {
	whole := image.Levels[0].Size
	require(v.size.width == uint64(whole[0]) && max(v.size.height, 1) == uint64(whole[1]), errInvalidValue)
	require(v.firstLevel <= v.lastLevel && int(v.lastLevel) < len(image.Levels), errInvalidValue)
	image.Format, image.Levels = v.format.of(c, image.Format), image.Levels[v.firstLevel:v.lastLevel+1]
	if image.Shape != texture.Lines && image.Shape != texture.Planes && image.Shape != texture.Cubes {
		return image
	}
	require(v.firstLayer <= v.lastLayer && int(v.lastLayer) < whole[2], errInvalidValue)
	for i := range image.Levels {
		level := &image.Levels[i]
		level.Address += uint64(int(v.firstLayer) * level.Size[1] * level.Pitch)
		level.Size[2] = int(v.lastLayer-v.firstLayer) + 1
	}
	return image
}
