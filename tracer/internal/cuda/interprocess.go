package cuda

// All processes of a program use one device, so memory has the same address in each, and an event is one object.

// interprocessHandle is a cudaIpcMemHandle_t or a cudaIpcEventHandle_t.
type interprocessHandle struct {
	key handle
	_   [7]uint64
}

// loan is memory or an event that a process has offered to the others.
type loan struct {
	lender *process
	memory *allocation
	event  *event
}

func init() {
	runtimeAPI.add(calls{
		"cudaIpcGetMemHandle": lendMemory, "cudaIpcOpenMemHandle": borrowMemory, "cudaIpcCloseMemHandle": returnMemory,
		"cudaIpcGetEventHandle": func(c *call, out ptr[interprocessHandle], h handle) {
			e := c.events.get(h)
			require(e.flags&eventInterprocess != 0, errInvalidResourceHandle)
			out.set(c, interprocessHandle{key: c.loans.add(c, &loan{lender: c.process, event: e})})
		},
		"cudaIpcOpenEventHandle": func(c *call, out ptr[handle], given interprocessHandle) {
			e := c.borrow(given).event
			require(e != nil, errInvalidValue)
			out.set(c, c.events.add(c, e))
		},
	})
	addTwins("IpcGetMemHandle", "IpcOpenMemHandle", "IpcCloseMemHandle", "IpcGetEventHandle", "IpcOpenEventHandle")
	driverAPI.add(calls{"cuIpcOpenMemHandle_v2": sameAs("cudaIpcOpenMemHandle")})
}

func lendMemory(c *call, out ptr[interprocessHandle], address uint64) {
	a := c.allocations.find(address)
	require(a != nil && a.kind == deviceMemory && !a.variable && a.pool == nil && a.buffer != nil, errInvalidValue)
	if a.loan == 0 {
		a.loan = c.loans.add(c, &loan{lender: c.process, memory: a})
	}
	out.set(c, interprocessHandle{key: a.loan})
}

func (c *call) borrow(given interprocessHandle) *loan {
	l := c.loans.objects[given.key]
	require(l != nil, errInvalidValue)
	require(l.lender != c.process, errInvalidContext)
	return l
}

func borrowMemory(c *call, out ptr[uint64], given interprocessHandle, flags uint32) {
	lent := c.borrow(given).memory
	require(lent != nil, errInvalidValue)
	require(flags <= 1, errInvalidValue)
	a := c.allocations.find(lent.address)
	if a == nil {
		a = c.allocations.add(
			&allocation{kind: deviceMemory, address: lent.address, size: lent.size, buffer: lent.buffer, variable: true})
	}
	a.borrowings++
	out.set(c, a.address)
}

func returnMemory(c *call, address uint64) {
	synchronizeDevice(c)
	a := c.allocations.find(address)
	require(a != nil && a.address == address && a.borrowings > 0, errInvalidValue)
	if a.borrowings--; a.borrowings == 0 {
		c.allocations.remove(a)
	}
}

// recall takes memory that is about to be freed from the processes that have borrowed it.
func (p *process) recall(a *allocation) {
	if a.loan == 0 {
		return
	}
	p.loans.remove(a.loan)
	for _, other := range p.processes {
		if borrowed := other.allocations.find(a.address); borrowed != nil && borrowed.borrowings > 0 {
			other.allocations.remove(borrowed)
		}
	}
}
