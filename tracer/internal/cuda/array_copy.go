package cuda

// arrayBox returns where a box starts in an array, and fails if it does not fit. x and the width count bytes.
func (c *call) arrayBox(h handle, at position, size extent) place {
	a := c.array(h)
	whole := a.box()
	fits := func(start, count, limit uint64) bool { return start <= limit && count <= limit-start }
	require(fits(at.x, size.width, whole.width) && fits(at.y, size.height, whole.height) &&
		fits(at.z, size.depth, whole.depth), errInvalidValue)
	start := place{a.address + at.x, whole.width, whole.width * whole.height}
	start.address = start.row(at.y, at.z)
	return start
}

// arrayPlace is arrayBox for a position and a size that count texels. It also returns the bytes of one.
func arrayPlace(c *call, h handle, at position, size extent) (start place, texelBytes uint64) {
	texelBytes = uint64(c.array(h).format.Bytes())
	at.x, size.width = product(errInvalidValue, at.x, texelBytes), product(errInvalidValue, size.width, texelBytes)
	return c.arrayBox(h, at, size), texelBytes
}

// arrayRun returns the address of some bytes in an array's first slice, which may go on from row to row.
func (c *call) arrayRun(h handle, x, y, count uint64) uint64 {
	start, a := c.arrayBox(h, position{x, y, 0}, extent{}).address, c.array(h)
	end := a.address + a.box().width*a.box().height
	require(start <= end && count <= end-start, errInvalidValue)
	return start
}

// towardArray refuses a kind of copy that ends on the host, and awayFromArray one that starts there.
func (kind copyKind) towardArray() copyKind {
	require(kind != hostToHost && kind != deviceToHost, errInvalidMemcpyDirection)
	return kind
}

func (kind copyKind) awayFromArray() copyKind {
	require(kind != hostToHost && kind != hostToDevice, errInvalidMemcpyDirection)
	return kind
}

func rowsAt(address, pitch uint64, size extent) place {
	require(size.height <= 1 || size.width <= pitch, errInvalidPitchValue)
	return place{address, pitch, 0}
}

func copyRowsToArray(c *call, to handle, x, y, from, pitch, width, height uint64, kind copyKind, s handle) {
	size := extent{width, height, 1}
	c.copyAsNamed(c.newCopy(c.arrayBox(to, position{x, y, 0}, size), rowsAt(from, pitch, size), size, kind.towardArray()), s)
}

func copyRowsFromArray(c *call, to, pitch uint64, from handle, x, y, width, height uint64, kind copyKind, s handle) {
	size := extent{width, height, 1}
	c.copyAsNamed(c.newCopy(rowsAt(to, pitch, size), c.arrayBox(from, position{x, y, 0}, size), size, kind.awayFromArray()), s)
}

func copyRowsBetweenArrays(c *call, to handle, toX, toY uint64, from handle, x, y, width, height uint64, kind copyKind) {
	size := extent{width, height, 1}
	target, source := c.arrayBox(to, position{toX, toY, 0}, size), c.arrayBox(from, position{x, y, 0}, size)
	c.copyAsNamed(c.newCopy(target, source, size, kind.towardArray().awayFromArray()), 0)
}

func copyToArray(c *call, to handle, x, y, from, count uint64, kind copyKind, s handle) {
	c.copyAsNamed(c.newLinearCopy(c.arrayRun(to, x, y, count), from, count, kind.towardArray()), s)
}

func copyFromArray(c *call, to uint64, from handle, x, y, count uint64, kind copyKind, s handle) {
	c.copyAsNamed(c.newLinearCopy(to, c.arrayRun(from, x, y, count), count, kind.awayFromArray()), s)
}

func copyBetweenArrays(c *call, to handle, toX, toY uint64, from handle, x, y, count uint64, kind copyKind) {
	copyToArray(c, to, toX, toY, c.arrayRun(from, x, y, count), count, kind.awayFromArray(), 0)
}

func init() {
	runtimeAPI.add(calls{
		"cudaMemcpy2DToArray cudaMemcpy2DToArrayAsync":     copyRowsToArray,
		"cudaMemcpy2DFromArray cudaMemcpy2DFromArrayAsync": copyRowsFromArray,
		"cudaMemcpy2DArrayToArray":                         copyRowsBetweenArrays,
		"cudaMemcpyToArray cudaMemcpyToArrayAsync":         copyToArray,
		"cudaMemcpyFromArray cudaMemcpyFromArrayAsync":     copyFromArray,
		"cudaMemcpyArrayToArray":                           copyBetweenArrays,
	})
	driverAPI.add(calls{
		"cuMemcpyHtoA_v2 cuMemcpyHtoAAsync_v2 cuMemcpyDtoA_v2": func(c *call, to handle, x, from, count uint64, s handle) {
			copyToArray(c, to, x, 0, from, count, inferredKind, s)
		},
		"cuMemcpyAtoH_v2 cuMemcpyAtoHAsync_v2 cuMemcpyAtoD_v2": func(c *call, to uint64, from handle, x, count uint64, s handle) {
			copyFromArray(c, to, from, x, 0, count, inferredKind, s)
		},
		"cuMemcpyAtoA_v2": func(c *call, to handle, toX uint64, from handle, x, count uint64) {
			copyBetweenArrays(c, to, toX, 0, from, x, 0, count, inferredKind)
		},
	})
}
