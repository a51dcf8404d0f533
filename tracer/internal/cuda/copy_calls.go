package cuda

import (
	"cmp"
	"strings"
)

// A synchronous call and its Async twin share a handler. The stream is the twin's last argument, and is not read
// otherwise.
func init() {
	runtimeAPI.add(calls{
		"cudaMemcpy cudaMemcpyAsync": func(c *call, to, from, count uint64, kind copyKind, s handle) {
			c.copyAsNamed(c.newLinearCopy(to, from, count, kind), s)
		},
		"cudaMemcpyPeer cudaMemcpyPeerAsync": func(c *call, to uint64, a device, from uint64, b device, n uint64, s handle) {
			requireDevices(a, b)
			c.copyAsNamed(c.newLinearCopy(to, from, n, deviceToDevice), s)
		},
		"cudaMemcpyToSymbol cudaMemcpyToSymbolAsync": func(c *call, to, from, count, offset uint64, kind copyKind, s handle) {
			c.copyAsNamed(c.newCopyToSymbol(to, from, count, offset, kind), s)
		},
		"cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync": func(c *call, to, from, n, offset uint64, kind copyKind, s handle) {
			c.copyAsNamed(c.newCopyFromSymbol(to, from, n, offset, kind), s)
		},
		"cudaMemcpy2D cudaMemcpy2DAsync": copy2D,
		"cudaMemcpy3D cudaMemcpy3DAsync": func(c *call, params ptr[copy3DParams], s handle) {
			c.copyAsNamed(c.newCopy3D(params.get(c)), s)
		},
		"cudaMemcpy3DPeer cudaMemcpy3DPeerAsync": copy3DPeer,

		"cudaMemset cudaMemsetAsync": func(c *call, to uint64, value byte, count uint64, s handle) {
			c.fillAsNamed(c.newFill(place{address: to}, extent{count, 1, 1}, value), s)
		},
		"cudaMemset2D cudaMemset2DAsync": func(c *call, to, pitch uint64, value byte, width, height uint64, s handle) {
			fill3D(c, pitchedPointer{to, pitch, width, height}, value, extent{width, height, 1}, s)
		},
		"cudaMemset3D cudaMemset3DAsync": fill3D,
	})
}

// streamAsNamed returns the stream argument if this call is the Async one of a pair, and else the default stream.
func (c *call) streamAsNamed(s handle) (_ handle, async bool) {
	if strings.Contains(c.name, "Async") {
		return s, true
	}
	return 0, false
}

func (c *call) copyAsNamed(w *copyWork, s handle) {
	s, async := c.streamAsNamed(s)
	c.submitCopy(w, s, async)
}

func (c *call) fillAsNamed(w *fillWork, s handle) {
	s, async := c.streamAsNamed(s)
	c.submitFill(w, s, async)
}

func (c *call) newLinearCopy(to, from, count uint64, kind copyKind) *copyWork {
	return c.newCopy(place{address: to}, place{address: from}, extent{count, 1, 1}, kind)
}

func (c *call) newCopyToSymbol(symbol, from, count, offset uint64, kind copyKind) *copyWork {
	to := c.symbolPart(symbol, offset, count)
	require(kind != hostToHost && kind != deviceToHost, errInvalidMemcpyDirection)
	return c.newLinearCopy(to, from, count, kind)
}

func (c *call) newCopyFromSymbol(to, symbol, count, offset uint64, kind copyKind) *copyWork {
	from := c.symbolPart(symbol, offset, count)
	require(kind != hostToHost && kind != hostToDevice, errInvalidMemcpyDirection)
	return c.newLinearCopy(to, from, count, kind)
}

func (c *call) symbolPart(symbol, offset, count uint64) uint64 {
	address, size := c.symbolRange(symbol)
	require(count == 0 || offset <= size && count <= size-offset, errInvalidValue)
	return address + offset
}

func copy2D(c *call, to, toPitch, from, fromPitch, width, height uint64, kind copyKind, s handle) {
	require(height <= 1 || width <= min(toPitch, fromPitch), errInvalidPitchValue)
	require(height != 1 || width <= min(cmp.Or(toPitch, width), cmp.Or(fromPitch, width)), errInvalidValue)
	c.copyAsNamed(c.newCopy(place{to, toPitch, 0}, place{from, fromPitch, 0}, extent{width, height, 1}, kind), s)
}

type pitchedPointer struct{ address, pitch, width, height uint64 }

type position struct{ x, y, z uint64 }

// copyEnd is the source or the destination of a 3-D copy: an array, or else a pointer.
type copyEnd struct {
	array   handle
	at      position
	pointer pitchedPointer
}

type copy3DParams struct {
	from, to copyEnd
	size     extent
	kind     copyKind
}

func (c *call) newCopy3D(params copy3DParams) *copyWork {
	ends, size := [2]copyEnd{params.to, params.from}, params.size
	var places [2]place
	var element uint64
	for i, end := range ends {
		require((end.array == 0) != (end.pointer.address == 0), errInvalidValue)
		if end.array != 0 {
			other := element
			places[i], element = arrayPlace(c, end.array, end.at, size)
			require(other == 0 || other == element, errInvalidValue)
		}
	}
	size.width *= max(element, 1)
	for i, end := range ends {
		if end.array == 0 {
			end.at.x *= max(element, 1) // as on a GPU, though the manual says that a pointer's x counts bytes
			places[i] = end.pointer.place(end.at, size, errInvalidPitchValue)
		}
	}
	return c.newCopy(places[0], places[1], size, params.kind)
}

func (p pitchedPointer) place(at position, size extent, tooWide status) place {
	require(size.width <= p.pitch || size.height*size.depth <= 1, tooWide)
	require(size.height <= p.height || size.depth <= 1, errInvalidValue)
	start := place{p.address + at.x, p.pitch, p.pitch * p.height}
	start.address = start.row(at.y, at.z)
	return start
}

type copy3DPeerParams struct {
	from       copyEnd
	fromDevice device
	to         copyEnd
	toDevice   device
	size       extent
}

func copy3DPeer(c *call, given ptr[copy3DPeerParams], s handle) {
	params := given.get(c)
	requireDevices(params.fromDevice, params.toDevice)
	c.copyAsNamed(c.newCopy3D(copy3DParams{params.from, params.to, params.size, deviceToDevice}), s)
}

func fill3D(c *call, to pitchedPointer, value byte, size extent, s handle) {
	c.fillAsNamed(c.newFill(to.place(position{}, size, errInvalidValue), size, value), s)
}
