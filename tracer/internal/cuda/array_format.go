package cuda

import (
	"slices"

	"github.com/warpsim/warpsim/functional/texture"
)

// channelDescription is a cudaChannelFormatDesc.
type channelDescription struct {
	bits [4]int32
	kind int32
}

// Values of cudaChannelFormatKind. The normalised ones go in threes of 1, 2 and 4 channels: unsigned of 8 and of 16
// bits, and then signed.
const (
	channelsNV12            = 4
	firstNormalizedChannels = 5
	firstCompressedChannels = 17
	channels1010102         = 31
)

// plainKinds is in the order of cudaChannelFormatKind.
var plainKinds = []texture.Kind{texture.Signed, texture.Unsigned, texture.Float}

// normalizedFormat returns one of the twelve normalised formats, which both APIs list in the same order.
func normalizedFormat(index int) texture.Format {
	return texture.Format{Kind: texture.UnsignedNormalized + texture.Kind(index/6), Bits: 8 << (index / 3 % 2), Channels: 1 << (index % 3)}
}

const normalizedFormats = 12

func normalizedIndex(f texture.Format) int {
	return int(f.Kind-texture.UnsignedNormalized)*6 + f.Bits/16*3 + f.Channels/2
}

func (c *call) refuseCompressedFormat() {
	c.warn("%s: block-compressed and video formats are not supported, so it returns %s", c.name, errNotSupported)
	fail(errNotSupported)
}

func (d channelDescription) format(c *call) texture.Format {
	f := texture.Format{Bits: int(d.bits[0]), Channels: slices.Index(append(d.bits[:], 0), 0)}
	switch kind := int(d.kind); {
	case kind == channelsNV12 || kind >= firstCompressedChannels && kind < channels1010102:
		c.refuseCompressedFormat()
	case kind == channels1010102:
		f = texture.Packed1010102
	case kind >= firstNormalizedChannels && kind < firstCompressedChannels:
		f = normalizedFormat(kind - firstNormalizedChannels)
	case kind >= 0 && kind < len(plainKinds):
		f.Kind = plainKinds[kind]
	}
	require(f.Valid() && describeChannels(f) == d, errInvalidChannelDescriptor)
	return f
}

func describeChannels(f texture.Format) (d channelDescription) {
	if f == texture.Packed1010102 {
		return channelDescription{[4]int32{10, 10, 10, 2}, channels1010102}
	}
	for channel := range f.Channels {
		d.bits[channel] = int32(f.Bits)
	}
	if d.kind = int32(slices.Index(plainKinds, f.Kind)); d.kind < 0 {
		d.kind = int32(firstNormalizedChannels + normalizedIndex(f))
	}
	return d
}

// driverFormat is a CUarray_format and a count of channels.
type driverFormat struct{ code, channels uint32 }

const (
	driver1010102         = 0x50
	firstDriverCompressed = 0x91
	firstDriverNormalized = 0xC0
)

var plainDriverFormats = map[uint32]texture.Format{
	0x01: {Kind: texture.Unsigned, Bits: 8}, 0x02: {Kind: texture.Unsigned, Bits: 16}, 0x03: {Kind: texture.Unsigned, Bits: 32},
	0x08: {Kind: texture.Signed, Bits: 8}, 0x09: {Kind: texture.Signed, Bits: 16}, 0x0A: {Kind: texture.Signed, Bits: 32},
	0x10: {Kind: texture.Float, Bits: 16}, 0x20: {Kind: texture.Float, Bits: 32},
}

func (d driverFormat) format(c *call) texture.Format {
	f := plainDriverFormats[d.code]
	switch f.Channels = int(d.channels); {
	case d.code == driver1010102:
		f = texture.Packed1010102
	case d.code >= firstDriverCompressed && d.code < firstDriverNormalized:
		c.refuseCompressedFormat()
	case d.code-firstDriverNormalized < normalizedFormats:
		f = normalizedFormat(int(d.code - firstDriverNormalized))
	}
	require(f.Valid() && f.Channels == int(d.channels), errInvalidValue)
	return f
}

func describeForDriver(f texture.Format) driverFormat {
	for code, plain := range plainDriverFormats {
		if plain.Kind == f.Kind && plain.Bits == f.Bits {
			return driverFormat{code, uint32(f.Channels)}
		}
	}
	if f == texture.Packed1010102 {
		return driverFormat{driver1010102, uint32(f.Channels)}
	}
	return driverFormat{uint32(firstDriverNormalized + normalizedIndex(f)), uint32(f.Channels)}
}

// viewFormat is a cudaResourceViewFormat, which the driver numbers alike.
type viewFormat uint32

// viewedChannels has an entry for each run of views of 1, 2 and 4 channels.
var viewedChannels = []uint32{0x01, 0x08, 0x02, 0x09, 0x03, 0x0A, 0x10, 0x20}

// of returns how a view reads texels of a format.
func (v viewFormat) of(c *call, stored texture.Format) texture.Format {
	if v == 0 {
		return stored
	}
	if int(v) > 3*len(viewedChannels) {
		c.refuseCompressedFormat()
	}
	f := driverFormat{viewedChannels[(v-1)/3], 1 << ((v - 1) % 3)}.format(c)
	require(f.Bytes() == stored.Bytes(), errInvalidValue)
	return f
}
