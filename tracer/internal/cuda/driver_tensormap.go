package cuda

import "github.com/warpsim/warpsim/functional/tensormap"

func init() {
	driverAPI.add(calls{
		"cuTensorMapEncodeTiled":  encodeTiled,
		"cuTensorMapEncodeIm2col": encodeIm2col,
		"cuTensorMapReplaceAddress": func(c *call, at ptr[tensormap.Map], address uint64) {
			m := at.get(c)
			err := m.ReplaceAddress(address)
			c.giveTensorMap(at, m, err)
		},
	})
}

// tensorLayout is the four choices that end the parameters of both encoders.
type tensorLayout struct{ interleave, swizzle, promotion, fill uint32 }

func (c *call) readTensor(kind tensormap.Type, rank uint32, address uint64, sizes, strides ptr[uint64],
	steps ptr[uint32], layout tensorLayout,
) tensormap.Tensor {
	require(rank >= 1 && rank <= tensormap.MaxRank, errInvalidValue)
	n := uint64(rank)
	return tensormap.Tensor{
		Type: kind, Address: address, Sizes: sizes.list(c, n), Strides: strides.list(c, n-1), ElementStrides: steps.list(c, n),
		Interleave: layout.interleave, Swizzle: layout.swizzle, Promotion: layout.promotion, Fill: layout.fill,
	}
}

func encodeTiled(c *call, out ptr[tensormap.Map], kind tensormap.Type, rank uint32, address uint64,
	sizes, strides ptr[uint64], box, steps ptr[uint32], interleave, swizzle, promotion, fill uint32,
) {
	t := c.readTensor(kind, rank, address, sizes, strides, steps, tensorLayout{interleave, swizzle, promotion, fill})
	m, err := tensormap.EncodeTiled(t, box.list(c, uint64(rank)))
	c.giveTensorMap(out, m, err)
}

func encodeIm2col(c *call, out ptr[tensormap.Map], kind tensormap.Type, rank uint32, address uint64,
	sizes, strides ptr[uint64], lower, upper ptr[int32], channels, pixels uint32, steps ptr[uint32],
	interleave, swizzle, promotion, fill uint32,
) {
	t := c.readTensor(kind, rank, address, sizes, strides, steps, tensorLayout{interleave, swizzle, promotion, fill})
	corners := uint64(max(rank, 2) - 2)
	m, err := tensormap.EncodeIm2col(t, lower.list(c, corners), upper.list(c, corners), channels, pixels)
	c.giveTensorMap(out, m, err)
}

func (c *call) giveTensorMap(out ptr[tensormap.Map], m tensormap.Map, err error) {
	if c.ask("TensorMapAccessSupported") == 0 {
		c.unsupported("tensor maps on " + c.options.GPU.ProductName())
	}
	if err != nil {
		c.reject(errInvalidValue, err)
	}
	require(out%tensormap.Alignment == 0, errInvalidValue)
	out.set(c, m)
}
