package cuda

import "cmp"

func init() {
	runtimeAPI.add(paramsCalls("cuda", "Memcpy", "", pointed(readCopyNode)))
	runtimeAPI.add(paramsCalls("cuda", "Memcpy", "1D", func(c *call, a [5]uint64) content {
		return copyContent(c.newLinearCopy(a[0], a[1], a[2], copyKind(a[3])))
	}))
	runtimeAPI.add(paramsCalls("cuda", "Memcpy", "ToSymbol", func(c *call, a [5]uint64) content {
		return copyContent(c.newCopyToSymbol(a[0], a[1], a[2], a[3], copyKind(a[4])))
	}))
	runtimeAPI.add(paramsCalls("cuda", "Memcpy", "FromSymbol", func(c *call, a [5]uint64) content {
		return copyContent(c.newCopyFromSymbol(a[0], a[1], a[2], a[3], copyKind(a[4])))
	}))
	runtimeAPI.add(calls{"cudaGraphMemcpyNodeGetParams": func(c *call, h handle, out ptr[copy3DParams]) {
		n := c.node(h)
		w := workOf[*copyWork](n)
		out.set(c, *cmp.Or(n.box, &copy3DParams{w.from.copyEnd(), w.to.copyEnd(), w.size, c.directionOf(w)}))
	}})

	driverAPI.add(paramsCalls("cu", "Memcpy", "", pointed(readDriverCopyNode)))
	driverAPI.add(calls{"cuGraphMemcpyNodeGetParams": func(c *call, h handle, out ptr[driverCopy]) {
		n := c.node(h)
		w := workOf[*copyWork](n)
		out.set(c, *cmp.Or(n.driverBox, &driverCopy{c.driverEnd(w.from), c.driverEnd(w.to), w.size}))
	}})
}

func copyContent(w *copyWork) content {
	require(!w.size.empty(), errInvalidValue)
	return content{work: w}
}

func readCopyNode(c *call, p copy3DParams) content {
	what := copyContent(c.newCopy3D(p))
	what.box = &p
	return what
}

func readDriverCopyNode(c *call, p driverCopy) content {
	what := copyContent(c.newDriverCopy(p))
	what.driverBox = &p
	return what
}

func (at place) rows() uint64 { return at.slicePitch / max(at.pitch, 1) }

func (at place) copyEnd() copyEnd {
	return copyEnd{pointer: pitchedPointer{address: at.address, pitch: at.pitch, height: at.rows()}}
}

func (p *process) driverEnd(at place) driverCopyEnd {
	end := driverCopyEnd{memory: driverMemory{kind: inHostMemory, host: at.address}, pitch: at.pitch, height: at.rows()}
	if p.allocations.find(at.address).onDevice() {
		end.memory = driverMemory{kind: inDeviceMemory, device: at.address}
	}
	return end
}

func (p *process) directionOf(w *copyWork) copyKind {
	from, to := p.allocations.find(w.from.address).onDevice(), p.allocations.find(w.to.address).onDevice()
	return deviceToHost*copyKind(oneIf(from)) + hostToDevice*copyKind(oneIf(to))
}
