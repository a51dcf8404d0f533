package cuda

import (
	"slices"

	"github.com/warpsim/warpsim/functional/texture"
)

// levelSettings is the same run of fields in both APIs.
type levelSettings struct {
	anisotropy, filter    uint32
	bias, lowest, highest float32
}

// sampling is a cudaTextureDesc. All but its modes and levels are truth values.
type sampling struct {
	modes                        [3]uint32
	filter, readNormalized, sRGB uint32
	border                       [4]uint32
	normalized                   uint32
	levels                       levelSettings
	wholeTrilinear, seamless     uint32
}

// driverSampling is the start of a CUDA_TEXTURE_DESC.
type driverSampling struct {
	modes         [3]uint32
	filter, flags uint32
	levels        levelSettings
	border        [4]uint32
}

const readAsInteger = 1

// flagged returns the fields that the driver keeps as flags, by the number of their bit.
func (s *sampling) flagged() map[int]*uint32 {
	return map[int]*uint32{0: &s.readNormalized, 1: &s.normalized, 4: &s.sRGB, 5: &s.wholeTrilinear, 6: &s.seamless}
}

func (d driverSampling) sampling() sampling {
	s := sampling{modes: d.modes, filter: d.filter, border: d.border, levels: d.levels}
	for bit, field := range s.flagged() {
		*field = (d.flags ^ readAsInteger) >> bit & 1
	}
	return s
}

func (s sampling) forDriver() driverSampling {
	d := driverSampling{modes: s.modes, filter: s.filter, flags: readAsInteger, levels: s.levels, border: s.border}
	for bit, field := range s.flagged() {
		d.flags ^= min(*field, 1) << bit
	}
	return d
}

func (s sampling) sampler() texture.Sampler {
	require(slices.Max(s.modes[:]) <= uint32(texture.Border) && max(s.filter, s.levels.filter) <= 1, errInvalidValue)
	sampler := texture.Sampler{
		Border: s.border, Normalized: s.normalized != 0, Filter: s.filter != 0, FilterLevels: s.levels.filter != 0,
		SRGB: s.sRGB != 0, Seamless: s.seamless != 0, Anisotropic: s.levels.anisotropy > 1, SharpLevels: s.wholeTrilinear == 0,
		LevelBias: s.levels.bias, MinLevel: s.levels.lowest, MaxLevel: s.levels.highest,
	}
	for axis, mode := range s.modes {
		sampler.Modes[axis] = texture.AddressMode(mode)
	}
	return sampler
}

// readAs returns the format in which kernels get an image's texels. Only the runtime refuses what has no effect.
func (s sampling) readAs(c *call, image texture.Image) texture.Format {
	f, strict := image.Format, c.library.api == runtimeAPI
	if s.readNormalized != 0 && f.Integer() && f.Bits < 32 {
		f.Kind += texture.UnsignedNormalized
	}
	if strict {
		require(s.readNormalized == 0 || f.Bits < 32, errInvalidNormSetting)
		require(s.filter == 0 || !f.Integer() || image.Shape == texture.Linear, errInvalidFilterSetting)
	}
	return f
}

// imageObject is what a program gave to make a texture or a surface, and can ask for again.
type imageObject struct {
	resource resource
	sampling sampling
	view     view
}

// imageObjects go by the device's handles, which kernels use.
type imageObjects struct{ textures, surfaces handles[imageObject] }

func (c *call) textures() *handles[imageObject] { return &stateOf[imageObjects](c.process).textures }
func (c *call) surfaces() *handles[imageObject] { return &stateOf[imageObjects](c.process).surfaces }

func (c *call) newTexture(r resource, s sampling, viewed ptr[view]) handle {
	object, image := &imageObject{resource: r, sampling: s}, c.image(r)
	if viewed != 0 {
		require(r.kind <= mipmapResource, errInvalidValue)
		object.view = viewed.get(c)
		image = object.view.of(c, image)
	}
	image.Format = s.readAs(c, image)
	made, err := c.idleDevice().CreateTexture(image, s.sampler())
	require(err == nil, errInvalidValue)
	object.sampling.border = [4]uint32{} // CUDA does not give it back
	c.textures().put(handle(made), object)
	return handle(made)
}

func createSurface[F formatDescription](c *call, out ptr[handle], given ptr[resourceDescription[F]]) {
	r := given.get(c).resource(c)
	require(r.kind == arrayResource, errInvalidValue)
	made, err := c.idleDevice().CreateSurface(c.image(r))
	must(err)
	c.surfaces().put(handle(made), &imageObject{resource: r})
	out.set(c, handle(made))
}

// destroyObject lets the kernels that are already queued use the object.
func (c *call) destroyObject(among *handles[imageObject], h handle) {
	if h != 0 {
		among.remove(h)
		c.enqueueBrief(func() { c.device.DestroyObject(uint64(h)) })
	}
}

func destroyTexture(c *call, h handle) { c.destroyObject(c.textures(), h) }
func destroySurface(c *call, h handle) { c.destroyObject(c.surfaces(), h) }

func getView(c *call, out ptr[view], h handle) { out.set(c, c.textures().get(h).view) }

func linearTextureWidth(c *call, out ptr[uint64]) {
	out.set(c, uint64(c.ask("MaxTexture1DLinearWidth")))
}

func init() {
	type described = ptr[resourceDescription[channelDescription]]
	runtimeAPI.add(calls{
		"cudaCreateTextureObject": func(c *call, out ptr[handle], r described, s ptr[sampling], v ptr[view]) {
			out.set(c, c.newTexture(r.get(c).resource(c), s.get(c), v))
		},
		"cudaCreateSurfaceObject":  createSurface[channelDescription],
		"cudaDestroyTextureObject": destroyTexture,
		"cudaDestroySurfaceObject": destroySurface,
		"cudaGetTextureObjectResourceDesc": func(c *call, out described, h handle) {
			out.set(c, describeResource(c.textures().get(h).resource, describeChannels))
		},
		"cudaGetSurfaceObjectResourceDesc": func(c *call, out described, h handle) {
			out.set(c, describeResource(c.surfaces().get(h).resource, describeChannels))
		},
		"cudaGetTextureObjectTextureDesc":      func(c *call, out ptr[sampling], h handle) { out.set(c, c.textures().get(h).sampling) },
		"cudaGetTextureObjectResourceViewDesc": getView,
		"cudaDeviceGetTexture1DLinearMaxWidth": linearTextureWidth,
	})
}

func init() {
	type described = ptr[resourceDescription[driverFormat]]
	driverAPI.add(calls{
		"cuTexObjectCreate": func(c *call, out ptr[handle], r described, s ptr[driverSampling], v ptr[view]) {
			out.set(c, c.newTexture(r.get(c).resource(c), s.get(c).sampling(), v))
		},
		"cuSurfObjectCreate":  createSurface[driverFormat],
		"cuTexObjectDestroy":  destroyTexture,
		"cuSurfObjectDestroy": destroySurface,
		"cuTexObjectGetResourceDesc": func(c *call, out described, h handle) {
			out.set(c, describeResource(c.textures().get(h).resource, describeForDriver))
		},
		"cuSurfObjectGetResourceDesc": func(c *call, out described, h handle) {
			out.set(c, describeResource(c.surfaces().get(h).resource, describeForDriver))
		},
		"cuTexObjectGetTextureDesc": func(c *call, out ptr[driverSampling], h handle) {
			out.set(c, c.textures().get(h).sampling.forDriver())
		},
		"cuTexObjectGetResourceViewDesc":     getView,
		"cuDeviceGetTexture1DLinearMaxWidth": linearTextureWidth,
	})
}
