package cuda

import "cmp"

// A batch's attributes are ignored, as they only relax when its copies may happen. CUDA 12 has one more parameter, for
// the index of a copy that fails.
func init() {
	runtimeAPI.add(calls{
		"cudaMemcpyBatchAsync": func(c *call, to, from, sizes ptr[uint64], count uint64, _ [2]uint64, _ uint64, s handle) {
			copyBatch(c, to, from, sizes, count, s)
		},
		"cudaMemcpyBatchAsync@12": func(c *call, to, from, sizes ptr[uint64], n uint64, _, _ [2]uint64, s handle) {
			copyBatch(c, to, from, sizes, n, s)
		},
		"cudaMemcpy3DBatchAsync": copyBatch3D,
		"cudaMemcpy3DBatchAsync@12": func(c *call, count uint64, list ptr[batchCopy], _, flags uint64, s handle) {
			copyBatch3D(c, count, list, flags, s)
		},
		"cudaMemPrefetchBatchAsync cudaMemDiscardAndPrefetchBatchAsync": prefetchBatch,
		// Discarded memory may hold anything, and here holds what it did.
		"cudaMemDiscardBatchAsync": func(c *call, addresses, sizes ptr[uint64], count, flags uint64, s handle) {
			c.requireBatch(count, flags, s)
			lengths := sizes.list(c, count)
			for i, address := range addresses.list(c, count) {
				c.managedPages(address, lengths[i])
			}
			c.submit(c.stream(s), markerWork{})
		},
	})
}

func (c *call) requireBatch(count, flags uint64, s handle) {
	require(c.stream(s) != c.legacy && count > 0 && flags == 0, errInvalidValue)
}

func copyBatch(c *call, to, from, sizes ptr[uint64], count uint64, s handle) {
	c.requireBatch(count, 0, s)
	targets, sources := to.list(c, count), from.list(c, count)
	var copies []*copyWork
	for i, size := range sizes.list(c, count) {
		copies = append(copies, c.newLinearCopy(targets[i], sources[i], size, inferredKind))
	}
	for _, w := range copies {
		c.submitCopy(w, s, true)
	}
}

// batchCopy is a cudaMemcpy3DBatchOp.
type batchCopy struct {
	from, to batchOperand
	size     extent
	_        uint64
}

// batchOperand has a pointer, a row's elements and a layer's rows, or else an array and a position.
type batchOperand struct {
	kind  uint32
	words [4]uint64
}

const pointerOperand, arrayOperand = 1, 2

func (o batchOperand) end(size extent, elementBytes uint64) copyEnd {
	if o.kind == arrayOperand {
		return copyEnd{array: handle(o.words[0]), at: position{o.words[1], o.words[2], o.words[3]}}
	}
	require(o.kind == pointerOperand, errInvalidValue)
	pitch := product(errInvalidValue, cmp.Or(o.words[1], size.width), elementBytes)
	return copyEnd{pointer: pitchedPointer{o.words[0], pitch, pitch, cmp.Or(o.words[2], size.height)}}
}

func copyBatch3D(c *call, count uint64, list ptr[batchCopy], flags uint64, s handle) {
	c.requireBatch(count, flags, s)
	var copies []*copyWork
	for _, one := range list.list(c, count) {
		require(!one.size.empty(), errInvalidValue)
		element := uint64(1)
		for _, operand := range []batchOperand{one.from, one.to} {
			if operand.kind == arrayOperand {
				_, element = arrayPlace(c, handle(operand.words[0]), position{}, one.size)
			}
		}
		copies = append(copies,
			c.newCopy3D(copy3DParams{one.from.end(one.size, element), one.to.end(one.size, element), one.size, inferredKind}))
	}
	for _, w := range copies {
		c.submitCopy(w, s, true)
	}
}

// prefetchBatch sends the ranges from firsts[i] on to places[i].
func prefetchBatch(c *call, addresses, sizes ptr[uint64], count uint64, places ptr[location], firsts ptr[uint64],
	placeCount, flags uint64, s handle,
) {
	c.requireBatch(count, flags, s)
	to, starts, lengths := places.list(c, placeCount), firsts.list(c, placeCount), sizes.list(c, count)
	require(placeCount > 0 && starts[0] == 0, errInvalidValue)
	for i, address := range addresses.list(c, count) {
		if len(starts) > 1 && starts[1] <= uint64(i) {
			to, starts = to[1:], starts[1:]
		}
		prefetch(c, address, lengths[i], to[0], 0, s)
	}
}
