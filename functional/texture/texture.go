// Package texture describes images in global memory and the ways to sample them. A functional.Device makes texture and
// surface objects from them.
package texture

import (
	"errors"
	"fmt"
)

// Kind says what the bits of a channel mean.
type Kind uint8

// The kinds of channel. The normalised ones stand for 0 to 1 and for -1 to 1.
const (
	Unsigned Kind = iota
	Signed
	Float
	UnsignedNormalized
	SignedNormalized
)

// Format is the layout of a texel: 1, 2 or 4 channels of 8, 16 or 32 bits, or else Packed1010102.
type Format struct {
	Kind           Kind
	Bits, Channels int
}

// Packed1010102 has three channels of 10 bits and one of 2 in a word.
var Packed1010102 = Format{UnsignedNormalized, 10, 4}

// Bytes returns the size of a texel.
func (f Format) Bytes() int { return f.Bits / 8 * f.Channels }

// Integer reports whether kernels get the channels as integers, which cannot be filtered.
func (f Format) Integer() bool { return f.Kind == Unsigned || f.Kind == Signed }

// Valid reports whether a GPU has the format.
func (f Format) Valid() bool {
	sized := f.Bits == 16 || f.Bits == 8 && f.Kind != Float || f.Bits == 32 && f.Kind <= Float
	return f == Packed1010102 || sized && f.Kind <= SignedNormalized && (f.Channels == 1 || f.Channels == 2 || f.Channels == 4)
}

// Shape is the geometry of an image or of an instruction.
type Shape uint8

// The shapes. The plurals have layers.
const (
	Line Shape = iota
	Plane
	Volume
	Lines
	Planes
	Cube
	Cubes
	// Linear memory can only be fetched by index.
	Linear
)

// CubeFaces is the number of slices in a cube.
const CubeFaces = 6

// Level is one resolution of an image: slices of rows of texels.
type Level struct {
	Address uint64
	// Size has three counts, which are positive unless Linear memory is empty. The third is the depth, or that of all
	// layers and faces.
	Size [3]int
	// Pitch is the bytes from one row to the next. Slices follow each other without a gap.
	Pitch int
}

// Image is texels in one buffer of global memory.
type Image struct {
	Format Format
	Shape  Shape
	// Levels go from the finest to the coarsest, and up in memory.
	Levels []Level
}

const (
	maxSize  = 1 << 30
	maxBytes = 1 << 40
)

// Validate reports what is wrong with the image.
func (image Image) Validate() error {
	if !image.Format.Valid() || image.Shape > Linear {
		return fmt.Errorf("there is no image of shape %d and format %+v", image.Shape, image.Format)
	}
	if len(image.Levels) == 0 {
		return errors.New("the image has no level")
	}
	for i, level := range image.Levels {
		width, height, depth := level.Size[0], level.Size[1], level.Size[2]
		cube := image.Shape == Cube || image.Shape == Cubes
		if width < 0 || width == 0 && image.Shape != Linear || min(height, depth) < 1 || max(width, height, depth) > maxSize ||
			level.Pitch < 0 || level.Pitch > maxBytes/height/depth || level.Address-image.Levels[0].Address > maxBytes ||
			cube && (width != height || depth%CubeFaces != 0) {
			return fmt.Errorf("level %d of the image cannot be %+v", i, level)
		}
	}
	return nil
}

// AddressMode says what lies beyond an image's edge. Wrap and Mirror act as Clamp unless coordinates are normalised.
type AddressMode uint8

// The address modes, numbered as in CUDA.
const (
	Wrap AddressMode = iota
	Clamp
	Mirror
	Border
)

// Sampler says how coordinates become a value.
type Sampler struct {
	Modes [3]AddressMode
	// Border has the bits of each channel's float, or its integer if the format is read as integers.
	Border [4]uint32
	// Normalized coordinates go from 0 to 1 across the image. Those of cubes and of several levels always do.
	Normalized bool
	// Filter blends neighbouring texels, and FilterLevels neighbouring levels.
	Filter, FilterLevels bool
	// SRGB decodes the colours of 8-bit UnsignedNormalized channels.
	SRGB bool
	// Seamless filters across the edges of a cube.
	Seamless bool
	// Anisotropic filtering is not supported: a gradient lookup with it is a fault.
	Anisotropic bool
	// SharpLevels blends two levels only over the middle half of the way between them.
	SharpLevels bool
	// LevelBias is added to the level of detail, which is then kept from MinLevel to MaxLevel.
	LevelBias, MinLevel, MaxLevel float32
}
