package functional

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/functional/internal/pages"
	"github.com/warpsim/warpsim/functional/internal/ptx"
)

const (
	maxConstBytes = 64 << 10
	// A function's address is a place in this window, which holds no data.
	functionWindow = 5 * WindowBytes
	functionBytes  = 16
)

// Module is a PTX file whose variables are in a device's memory.
type Module struct {
	// AddressBits is the size of a pointer: 32 or 64.
	AddressBits int

	device       *Device
	syntax       *ptx.Module
	constants    Buffer
	variables    map[string]*Buffer
	kernels      map[string]*Kernel
	bodies       map[*ptx.Function]*ptx.Body
	addressTaken map[*ptx.Function]bool
}

// Load parses PTX text and gives its variables their memory. The file's name is used in messages only. A module with
// 32-bit addresses must be loaded before anything is allocated.
func (d *Device) Load(file string, text []byte) (module *Module, err error) {
	syntax, err := ptx.Parse(file, string(text))
	if err != nil {
		return nil, err
	}
	if syntax.AddressBits == 32 && d.next >= highMemory {
		if len(d.buffers) > 0 {
			return nil, fmt.Errorf("%s has 32-bit addresses, so it must be loaded before any buffer is allocated", file)
		}
		d.next = lowMemory
	}
	m := &Module{
		AddressBits: syntax.AddressBits, device: d, syntax: syntax,
		variables: map[string]*Buffer{}, kernels: map[string]*Kernel{}, bodies: map[*ptx.Function]*ptx.Body{},
	}
	defer catchRefusal(&err)
	m.constants = Buffer{Name: "constant memory", Data: pages.Aligned(maxConstBytes)[:0]}
	for _, v := range syntax.Variables {
		m.place(v)
	}
	for _, v := range syntax.Variables {
		if buffer := m.variables[v.Name]; buffer != nil {
			m.initialize(v, buffer, syntax.Globals)
		}
	}
	return m, nil
}

func (m *Module) place(v *ptx.Variable) {
	if !v.Extern && (v.Space == ptx.Global || v.Space == ptx.Const) {
		m.variables[v.Name] = m.storageFor(v)
	}
}

func (m *Module) storageFor(v *ptx.Variable) *Buffer {
	if v.Space == ptx.Global {
		buffer, err := m.device.allocate(v.Name, v.Size(), uint64(max(v.Align, bufferAlignment)))
		if err != nil {
			m.refuse(v.Pos, "%v", err)
		}
		return buffer
	}
	start := alignUp(int64(len(m.constants.Data)), int64(v.Align))
	end := start + v.Size()
	if end > maxConstBytes {
		m.refuse(v.Pos, "%s brings constant memory to %d bytes: the limit is %d", v.Name, end, maxConstBytes)
	}
	m.constants.Data = m.constants.Data[:end]
	return &Buffer{Name: v.Name, Address: uint64(start), Data: m.constants.Data[start:end:end]}
}

func (m *Module) initialize(v *ptx.Variable, buffer *Buffer, scope *ptx.Scope) {
	size := int64(v.Type.Bytes())
	for _, item := range v.Initial {
		content, ok := constantBits(item.Value, v.Type)
		if !ok {
			m.refuse(item.Pos, "%s is a .%s, so it cannot hold %v", v.Name, v.Type, item.Value.Float())
		}
		if item.Symbol != "" {
			content = item.Value.Bits + m.addressInInitializer(item, scope)
		} else if item.ByteMask != 0 {
			content = item.Value.Bits
		}
		if item.ByteMask != 0 {
			content = content & item.ByteMask >> bits.TrailingZeros64(item.ByteMask)
		}
		copy(buffer.Data[item.Index*size:][:size], binary.LittleEndian.AppendUint64(nil, content))
	}
}

func (m *Module) addressInInitializer(item ptx.Initializer, scope *ptx.Scope) uint64 {
	symbol := scope.Lookup(item.Symbol)
	if symbol.Function != nil {
		return m.functionAddress(symbol.Function)
	}
	buffer := m.variables[item.Symbol]
	if buffer == nil {
		m.refuse(item.Pos, "%s is not a function or a .global or .const variable of this module%s",
			item.Symbol, Nearest(item.Symbol, m.VariableNames()))
	}
	if item.Generic && symbol.Variable.Space == ptx.Const {
		return ConstWindow + buffer.Address
	}
	return buffer.Address
}

func (m *Module) functionAddress(f *ptx.Function) uint64 {
	return functionWindow + functionBytes*uint64(slices.Index(m.syntax.Functions, f))
}

// body parses a function once. The variables that it declares in global and constant memory get their storage then,
// under names that no module-level variable can have.
func (m *Module) body(f *ptx.Function) *ptx.Body {
	if body := m.bodies[f]; body != nil {
		return body
	}
	body, err := f.Body()
	if err != nil {
		panic(refusal{err})
	}
	for _, v := range body.Variables {
		if v.Space == ptx.Global || v.Space == ptx.Const {
			v.Name = fmt.Sprintf("%s:%d:%s", f.Name, v.Line, v.Name)
			m.variables[v.Name] = m.storageFor(v)
			m.initialize(v, m.variables[v.Name], m.syntax.Globals)
		}
	}
	m.bodies[f] = body
	return body
}

// Variable returns the memory of a .global or .const variable. A constant's Address counts within constant memory.
func (m *Module) Variable(name string) (*Buffer, bool) {
	buffer, ok := m.variables[name]
	return buffer, ok
}

// VariableNames lists the names that Variable knows.
func (m *Module) VariableNames() []string { return slices.Sorted(maps.Keys(m.variables)) }

// KernelNames lists the module's entry points.
func (m *Module) KernelNames() []string {
	var names []string
	for _, f := range m.syntax.Functions {
		if f.Entry && f.Defined() {
			names = append(names, f.Name)
		}
	}
	return names
}

// Kernel decodes an entry point. Only its code and that of the functions that it can call must be valid.
func (m *Module) Kernel(name string) (kernel *Kernel, err error) {
	if kernel = m.kernels[name]; kernel != nil {
		return kernel, nil
	}
	f := m.syntax.Globals.Lookup(name).Function
	if f == nil || !f.Entry || !f.Defined() {
		return nil, fmt.Errorf("%s has no kernel %q%s", m.syntax.File, name, Nearest(name, m.KernelNames()))
	}
	defer catchRefusal(&err)
	m.kernels[name] = decode(m, f)
	return m.kernels[name], nil
}

// refusal carries an error in the PTX text up from wherever decoding finds it.
type refusal struct{ err error }

func (m *Module) refuse(pos ptx.Pos, format string, args ...any) {
	panic(refusal{&ptx.Error{File: m.syntax.File, Pos: pos, Message: fmt.Sprintf(format, args...)}})
}

func catchRefusal(err *error) {
	switch thrown := recover().(type) {
	case nil:
	case refusal:
		*err = thrown.err
	default:
		panic(thrown)
	}
}
