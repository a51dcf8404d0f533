package cuda

import (
	"time"

	"github.com/warpsim/warpsim/tracefmt"
)

// valuesWork writes words of memory, and waits for them to have a value, in a stream's order.
type valuesWork struct{ operations []valueOperation }

// valueOperation is a CUstreamBatchMemOpParams.
type valueOperation struct {
	kind           valueKind
	address, value uint64
	flags          uint32
	_              [2]uint64
}

type valueKind uint32

const (
	waitValue32 valueKind = 1 + iota
	writeValue32
	flushRemoteWrites
	waitValue64
	writeValue64
	memoryBarrier
)

// The conditions of a wait.
const (
	valueAtLeast = iota
	valueEqual
	valueHasAnyBit
	valueLacksAnyBit
)

// valuesParams is a CUDA_BATCH_MEM_OP_NODE_PARAMS.
type valuesParams struct {
	context    handle
	count      uint32
	operations ptr[valueOperation]
	flags      uint32
}

func init() {
	for name, kind := range map[string]valueKind{
		"cuStreamWaitValue32": waitValue32, "cuStreamWriteValue32": writeValue32,
		"cuStreamWaitValue64": waitValue64, "cuStreamWriteValue64": writeValue64,
	} {
		driverAPI.add(calls{name + " " + name + "_v2": func(c *call, s handle, address, value uint64, flags uint32) {
			c.submit(c.stream(s), c.newValuesWork(valueOperation{kind: kind, address: address, value: value, flags: flags}))
		}})
	}
	driverAPI.add(paramsCalls("cu", "BatchMemOp", "", pointed(readValuesNode)))
	driverAPI.add(calls{
		"cuStreamBatchMemOp cuStreamBatchMemOp_v2": func(c *call, s handle, n uint32, list ptr[valueOperation], flags uint32) {
			c.submit(c.stream(s), readValuesNode(c, valuesParams{0, n, list, flags}).work)
		},
		"cuGraphBatchMemOpNodeGetParams": func(c *call, h handle, out ptr[valuesParams]) {
			operations := workOf[valuesWork](c.node(h)).operations
			list, err := c.connection.Keep(bytesOf(operations))
			must(err)
			out.set(c, valuesParams{c.currentContext().handleOrNull(), uint32(len(operations)), ptr[valueOperation](list), 0})
		},
	})
}

func readValuesNode(c *call, p valuesParams) content {
	const mostOperations = 256
	require(p.flags == 0 && p.count > 0 && p.count < mostOperations, errInvalidValue)
	return content{work: c.newValuesWork(p.operations.list(c, uint64(p.count))...)}
}

func (c *call) newValuesWork(operations ...valueOperation) valuesWork {
	for _, o := range operations {
		require(o.kind >= waitValue32 && o.kind <= memoryBarrier, errInvalidValue)
		if o.kind == flushRemoteWrites {
			c.unsupported("flushing remote writes")
		}
		if o.kind != memoryBarrier {
			require(o.address%o.bytes() == 0 && o.flags <= valueLacksAnyBit, errInvalidValue)
			require(c.holder(place{address: o.address}, extent{o.bytes(), 1, 1}) != nil, errInvalidValue)
		}
	}
	return valuesWork{operations}
}

func (o valueOperation) bytes() uint64 {
	if o.kind < waitValue64 {
		return 4
	}
	return 8
}

func (w valuesWork) run(p *process, order tracefmt.Order) int {
	for _, o := range w.operations {
		switch o.kind {
		case writeValue32, writeValue64:
			write := fillWork{place{address: o.address}, extent{o.bytes(), 1, 1}, bytesOf([]uint64{o.value})[:o.bytes()]}
			write.run(p, order)
		case waitValue32, waitValue64:
			order.After = append(order.After, o.await(p)...)
		}
	}
	return p.mark(order)
}

// await polls while other streams and the host go on. The trace cannot tell which write ended the wait, so one that
// had to wait follows all the work so far.
func (o valueOperation) await(p *process) (after []int) {
	for !o.holds(p) && p.working() {
		p.stepAside(func() { time.Sleep(100 * time.Microsecond) })
		after = lastOperations(p.sinceWait...)
	}
	return after
}

func (o valueOperation) holds(p *process) bool {
	var word [1]uint64
	data := bytesOf(word[:])[:o.bytes()]
	if copy(data, p.allocations.find(o.address).bytes(o.address, o.bytes())) == 0 {
		must(p.memory.Read(o.address, data))
	}
	unused := 64 - 8*o.bytes()
	found, wanted := word[0]<<unused, o.value<<unused
	switch o.flags {
	case valueEqual:
		return found == wanted
	case valueHasAnyBit:
		return found&wanted != 0
	case valueLacksAnyBit:
		return ^(found|wanted)>>unused != 0
	}
	return int64(found-wanted) >= 0
}
