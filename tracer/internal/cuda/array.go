package cuda

import (
	"math/bits"

	"github.com/warpsim/warpsim/functional/texture"
)

// arrayFlags are the same in both APIs.
type arrayFlags uint32

const (
	arrayLayered arrayFlags = 1 << iota
	arraySurface
	arrayCubemap
	arrayGather
	arrayColorAttachment arrayFlags = 0x20
)

// array is a CUDA array, or one level of a mipmapped one. Its texels lie row after row in device memory, with no gaps.
type array struct {
	format texture.Format
	shape  texture.Shape
	flags  arrayFlags
	// size counts texels, and is 0 along an axis that the array lacks.
	size    extent
	address uint64
	// inMipmap marks a level, which its mipmap frees.
	inMipmap bool
}

type mipmap struct{ levels []handle }

type arrays struct {
	plain   handles[array]
	mipmaps handles[mipmap]
}

func (c *call) arrays() *arrays { return stateOf[arrays](c.process) }

func (c *call) array(h handle) *array { return c.arrays().plain.get(h) }

func (a *array) rowBytes() uint64 { return a.size.width * uint64(a.format.Bytes()) }

// box returns the array's size, with its width in bytes.
func (a *array) box() extent {
	return extent{a.rowBytes(), max(a.size.height, 1), max(a.size.depth, 1)}
}

func (a *array) bytes() uint64 { return a.box().width * a.box().height * a.box().depth }

func (a *array) level() texture.Level {
	box := a.box()
	return texture.Level{Address: a.address, Size: [3]int{int(a.size.width), int(box.height), int(box.depth)}, Pitch: int(box.width)}
}

// sizeLimits names the attributes that bound each shape's width, height and depth.
var sizeLimits = map[texture.Shape][]attributeName{
	texture.Line:   {"MaxTexture1DWidth"},
	texture.Plane:  {"MaxTexture2DWidth", "MaxTexture2DHeight"},
	texture.Volume: {"MaxTexture3DWidth", "MaxTexture3DHeight", "MaxTexture3DDepthAlt"},
	texture.Lines:  {"MaxTexture1DLayeredWidth", "MaxTexture1DLayeredWidth", "MaxTexture1DLayeredLayers"},
	texture.Planes: {"MaxTexture2DLayeredWidth", "MaxTexture2DLayeredHeight", "MaxTexture2DLayeredLayers"},
	texture.Cube:   {"MaxTextureCubemapWidth"},
	texture.Cubes:  {"MaxTextureCubemapLayeredWidth", "MaxTextureCubemapLayeredWidth", "MaxTextureCubemapLayeredLayers"},
}

func shapeOf(size extent, flags arrayFlags) texture.Shape {
	layered := flags&arrayLayered != 0
	require(size.width > 0 && (size.depth > 0 || !layered), errInvalidValue)
	switch {
	case flags&arrayCubemap != 0:
		require(size.width == size.height && size.depth%texture.CubeFaces == 0, errInvalidValue)
		if layered {
			return texture.Cubes
		}
		require(size.depth == texture.CubeFaces, errInvalidValue)
		return texture.Cube
	case layered && size.height == 0:
		return texture.Lines
	case layered:
		return texture.Planes
	case size.depth > 0:
		require(size.height > 0, errInvalidValue)
		return texture.Volume
	case size.height > 0:
		return texture.Plane
	}
	return texture.Line
}

// planArray checks a request, and returns an array that has no memory yet.
func (c *call) planArray(format texture.Format, size extent, flags arrayFlags) array {
	require(flags&^(arrayLayered|arraySurface|arrayCubemap|arrayGather|arrayColorAttachment) == 0, errInvalidValue)
	a := array{format: format, shape: shapeOf(size, flags), flags: flags, size: size}
	require(flags&arrayGather == 0 || a.shape == texture.Plane, errInvalidValue)
	for axis, limit := range sizeLimits[a.shape] {
		require([]uint64{size.width, size.height, size.depth}[axis] <= uint64(c.ask(limit)), errInvalidValue)
	}
	return a
}

func (c *call) newArray(format texture.Format, size extent, flags arrayFlags) handle {
	a := c.planArray(format, size, flags)
	a.address = c.allocate(a.bytes())
	return c.arrays().plain.add(c, &a)
}

// halved returns the next level. Layers and faces keep their number.
func (a array) halved() array {
	half := func(n uint64) uint64 { return max(n/2, min(n, 1)) }
	if a.size.width, a.size.height = half(a.size.width), half(a.size.height); a.shape == texture.Volume {
		a.size.depth = half(a.size.depth)
	}
	return a
}

// newMipmap puts all levels in one allocation, and makes no more of them than it takes to reach one texel.
func (c *call) newMipmap(format texture.Format, size extent, flags arrayFlags, count uint32) handle {
	a, longest := c.planArray(format, size, flags), max(size.width, size.height)
	if a.inMipmap = true; a.shape == texture.Volume {
		longest = max(longest, size.depth)
	}
	var levels []array
	for range min(max(int(count), 1), bits.Len64(longest)) {
		levels = append(levels, a)
		a.address += alignUp(a.bytes(), pitchAlignment)
		a = a.halved()
	}
	start, made := c.allocate(a.address), &mipmap{}
	for _, level := range levels {
		level.address += start
		made.levels = append(made.levels, c.arrays().plain.add(c, &level))
	}
	return c.arrays().mipmaps.add(c, made)
}

func getLevel(c *call, out ptr[handle], h handle, level uint32) {
	levels := c.arrays().mipmaps.get(h).levels
	require(int(level) < len(levels), errInvalidValue)
	out.set(c, levels[level])
}

func freeArray(c *call, h handle) {
	if h != 0 && !c.array(h).inMipmap {
		free(c, c.arrays().plain.remove(h).address)
	}
}

func freeMipmap(c *call, h handle) {
	if h == 0 {
		return
	}
	levels := c.arrays().mipmaps.remove(h).levels
	start := c.array(levels[0]).address
	for _, level := range levels {
		c.arrays().plain.remove(level)
	}
	free(c, start)
}

// flatArrayDescription is a CUDA_ARRAY_DESCRIPTOR, and arrayDescription a CUDA_ARRAY3D_DESCRIPTOR.
type (
	flatArrayDescription struct {
		width, height uint64
		driverFormat
	}
	arrayDescription struct {
		size extent
		driverFormat
		flags arrayFlags
	}
)

func init() {
	runtimeAPI.add(calls{
		"cudaMallocArray": func(c *call, out ptr[handle], d ptr[channelDescription], width, height uint64, flags arrayFlags) {
			out.set(c, c.newArray(d.get(c).format(c), extent{width, height, 0}, flags))
		},
		"cudaMalloc3DArray": func(c *call, out ptr[handle], d ptr[channelDescription], size extent, flags arrayFlags) {
			out.set(c, c.newArray(d.get(c).format(c), size, flags))
		},
		"cudaMallocMipmappedArray": func(c *call, out ptr[handle], d ptr[channelDescription], size extent, n uint32, flags arrayFlags) {
			out.set(c, c.newMipmap(d.get(c).format(c), size, flags, n))
		},
		"cudaGetMipmappedArrayLevel": getLevel,
		"cudaFreeArray":              freeArray,
		"cudaFreeMipmappedArray":     freeMipmap,
		"cudaGetChannelDesc": func(c *call, out ptr[channelDescription], h handle) {
			out.set(c, describeChannels(c.array(h).format))
		},
		"cudaArrayGetInfo": func(c *call, d ptr[channelDescription], size ptr[extent], flags ptr[arrayFlags], h handle) {
			a := c.array(h)
			d.setIfGiven(c, describeChannels(a.format))
			size.setIfGiven(c, a.size)
			flags.setIfGiven(c, a.flags)
		},
	})
	driverAPI.add(calls{
		"cuArrayCreate_v2": func(c *call, out ptr[handle], given ptr[flatArrayDescription]) {
			d := given.get(c)
			out.set(c, c.newArray(d.format(c), extent{d.width, d.height, 0}, 0))
		},
		"cuArray3DCreate_v2": func(c *call, out ptr[handle], given ptr[arrayDescription]) {
			d := given.get(c)
			out.set(c, c.newArray(d.format(c), d.size, d.flags))
		},
		"cuMipmappedArrayCreate": func(c *call, out ptr[handle], given ptr[arrayDescription], levels uint32) {
			d := given.get(c)
			out.set(c, c.newMipmap(d.format(c), d.size, d.flags, levels))
		},
		"cuMipmappedArrayGetLevel": getLevel,
		"cuArrayDestroy":           freeArray,
		"cuMipmappedArrayDestroy":  freeMipmap,
		"cuArrayGetDescriptor_v2": func(c *call, out ptr[flatArrayDescription], h handle) {
			a := c.array(h)
			require(a.size.depth == 0, errInvalidValue)
			out.set(c, flatArrayDescription{a.size.width, a.size.height, describeForDriver(a.format)})
		},
		"cuArray3DGetDescriptor_v2": func(c *call, out ptr[arrayDescription], h handle) {
			a := c.array(h)
			out.set(c, arrayDescription{a.size, describeForDriver(a.format), a.flags})
		},
	})
}
