package functional

import (
	"encoding/binary"
	"errors"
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

// Module is one or more PTX files whose variables are in a device's memory.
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
	unloaded     bool
}

// Source is a PTX file. Its name is used in messages only.
type Source struct {
	File string
	Text []byte
}

// Load is Link for one file.
func (d *Device) Load(file string, text []byte) (*Module, error) { return d.Link(Source{file, text}) }

// Link reads the declarations of PTX files, joins their visible names and gives their variables their memory. The
// code of a function is read only when a kernel needs it. A module with 32-bit addresses must be loaded before
// anything is allocated.
func (d *Device) Link(sources ...Source) (*Module, error) {
	files := make([]*ptx.Module, len(sources))
	for i, source := range sources {
		if len(source.Text) > ptx.MaxFileBytes {
			return nil, fmt.Errorf("%s is too large: the limit for PTX is %d MiB", source.File, ptx.MaxFileBytes>>20)
		}
		var err error
		if files[i], err = ptx.Parse(source.File, string(source.Text)); err != nil {
			return nil, err
		}
	}
	syntax, err := ptx.Link(files...)
	if err != nil {
		return nil, err
	}
	if syntax.AddressBits == 32 && !d.useLowMemory() {
		return nil, fmt.Errorf("%s has 32-bit addresses, so it must be loaded before any buffer is allocated", syntax.File)
	}
	m := &Module{
		AddressBits: syntax.AddressBits, device: d, syntax: syntax,
		constants: Buffer{Name: "constant memory", Data: pages.Aligned(maxConstBytes)[:0]},
		variables: map[string]*Buffer{}, kernels: map[string]*Kernel{}, bodies: map[*ptx.Function]*ptx.Body{},
	}
	if err := m.setUpVariables(); err != nil {
		return nil, errors.Join(err, m.Unload())
	}
	return m, nil
}

func (m *Module) setUpVariables() (err error) {
	defer catchRefusal(&err)
	for _, v := range m.syntax.Variables {
		m.place(v)
	}
	for _, v := range m.syntax.Variables {
		if buffer := m.variables[v.Name]; buffer != nil {
			m.initialize(v, buffer)
		}
	}
	return nil
}

// Unload frees the module's variables. Its kernels cannot run afterwards.
func (m *Module) Unload() (err error) {
	for _, name := range m.VariableNames() {
		if buffer := m.variables[name]; m.device.BufferAt(buffer.Address) == buffer {
			err = errors.Join(err, m.device.Free(buffer))
		}
	}
	clear(m.variables)
	m.unloaded = true
	return err
}

func (m *Module) place(v *ptx.Variable) {
	if !v.Extern && (v.Space == ptx.Global || v.Space == ptx.Const) {
		m.variables[v.Name] = m.storageFor(v)
	}
}

func (m *Module) storageFor(v *ptx.Variable) *Buffer {
	if v.Space == ptx.Global {
		buffer, err := m.device.allocateVariable(v)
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

func (m *Module) initialize(v *ptx.Variable, buffer *Buffer) {
	size := int64(v.Type.Bytes())
	for _, item := range v.Initial {
		content, ok := constantBits(item.Value, v.Type)
		if !ok {
			m.refuse(item.Pos, "%s is a .%s, so it cannot hold %v", v.Name, v.Type, item.Value.Float())
		}
		if item.Symbol != "" {
			content = item.Value.Bits + m.addressInInitializer(item)
		} else if item.ByteMask != 0 {
			content = item.Value.Bits
		}
		if item.ByteMask != 0 {
			content = content & item.ByteMask >> bits.TrailingZeros64(item.ByteMask)
		}
		copy(buffer.Data[item.Index*size:][:size], binary.LittleEndian.AppendUint64(nil, content))
	}
}

func (m *Module) addressInInitializer(item ptx.Initializer) uint64 {
	symbol := m.syntax.Globals.Lookup(item.Symbol)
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
	return functionWindow + functionBytes*uint64(f.Number)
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
			v.Name = fmt.Sprintf("%s:%d:%d:%s", f.Name, v.Line, v.Column, v.Name)
			m.variables[v.Name] = m.storageFor(v)
			m.initialize(v, m.variables[v.Name])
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
	kernel = decode(m, f)
	kernel.File, m.kernels[name] = f.FileName(), kernel
	return kernel, nil
}

// refusal carries an error in the PTX text up from wherever decoding finds it.
type refusal struct{ err error }

func (m *Module) refuse(pos ptx.Pos, format string, args ...any) {
	panic(refusal{pos.Errorf(format, args...)})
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
