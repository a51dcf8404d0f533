package cuda

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/fatbin"
)

// registry is what a process's start-up code has told the runtime. Nothing is read until it is used.
type registry struct {
	binaries map[handle]*fatBinary
	// stubs are keyed by the host's function for a kernel, and variables by the host's shadow of a variable.
	stubs     map[handle]symbol
	variables map[uint64]symbol
}

type fatBinary struct {
	wrapper ptr[fatWrapper]
	// managed are the host's pointers to managed variables, which we fill in.
	managed map[ptr[uint64]]string
	// loaded is set, in place of the others, for code that the program has loaded by a call.
	loaded *loadedCode
}

type symbol struct {
	binary *fatBinary
	name   string
}

// module is device code with its variables in memory.
type module struct {
	*functional.Module
	code *fatbin.Code
	// aliases give variables in constant memory an address that copies can use.
	aliases map[string]*allocation
}

func init() {
	runtimeAPI.add(calls{
		"__cudaRegisterFatBinary": anytime{func(c *call, wrapper ptr[fatWrapper]) handle {
			c.binaries[handle(wrapper)] = &fatBinary{wrapper: wrapper, managed: map[ptr[uint64]]string{}}
			return handle(wrapper)
		}},
		"__cudaRegisterFunction": anytime{func(c *call, binary, stub handle, name text) {
			c.stubs[stub] = symbol{c.binaries[binary], name.get(c)}
			delete(c.functions.objects, stub) // a library that was unloaded may have had a kernel here
			delete(c.functionSettings, stub)
		}},
		"__cudaRegisterVar": anytime{func(c *call, binary handle, shadow uint64, _, name text) {
			c.variables[shadow] = symbol{c.binaries[binary], name.get(c)}
		}},
		"__cudaRegisterManagedVar": anytime{func(c *call, binary handle, pointer ptr[uint64], _, name text) {
			c.binaries[binary].managed[pointer] = name.get(c)
			c.variables[uint64(pointer)] = symbol{c.binaries[binary], name.get(c)}
		}},
		"__cudaInitModule": anytime{func(c *call, binary handle) int32 {
			c.moduleOf(c.binaries[binary])
			return 1
		}},

		"cudaGetSymbolAddress": func(c *call, out ptr[uint64], symbol uint64) {
			address, _ := c.symbolRange(symbol)
			out.set(c, address)
		},
		"cudaGetSymbolSize": func(c *call, out ptr[uint64], symbol uint64) {
			_, size := c.symbolRange(symbol)
			out.set(c, size)
		},
	})
}

// moduleOf loads a fat binary when it is first used.
func (c *call) moduleOf(binary *fatBinary) *module {
	if c.idleDevice(); c.modules[binary] == nil {
		m, err := c.loadBinary(binary)
		must(err)
		c.modules[binary] = m
		for pointer, name := range binary.managed {
			if buffer, ok := m.Variable(name); ok {
				pointer.set(c, buffer.Address)
			}
		}
	}
	return c.modules[binary]
}

func (c *call) loadBinary(binary *fatBinary) (*module, error) {
	if code := binary.loaded; code != nil {
		return c.loadModule(code.name, code.images...)
	}
	return c.loadModule(c.executable(), binary.wrapper.get(c).containers(c)...)
}

func (p *process) executablePath() string { return fmt.Sprintf("/proc/%d/exe", p.memory.PID) }

// executable returns the name that messages give the program.
func (p *process) executable() string {
	path, err := os.Readlink(p.executablePath())
	if err != nil {
		return "program"
	}
	return filepath.Base(path)
}

type fatWrapper struct {
	_, version uint32
	container  ptr[byte]
	// linked is a null-ended list of the containers that device linking joined, in version 2.
	linked ptr[ptr[byte]]
}

func (w fatWrapper) containers(c *call) [][]byte {
	images := [][]byte{c.readContainer(w.container)}
	for next := w.linked; w.version == 2 && next != 0 && next.get(c) != 0; next += 8 {
		images = append(images, c.readContainer(next.get(c)))
	}
	return images
}

func (c *call) readContainer(at ptr[byte]) []byte {
	size, err := fatbin.ContainerBytes(at.list(c, fatbin.ContainerHeaderBytes))
	must(err)
	image := make([]byte, size)
	must(c.memory.Read(uint64(at), image))
	return image
}

// loadModule links the best PTX of some images. The caller keeps the module, and unloads it.
func (c *call) loadModule(name string, images ...[]byte) (*module, error) {
	code, err := fatbin.Read(name, c.target(), images...)
	if err != nil {
		return nil, err
	}
	return c.linkModule(code)
}

func (c *call) linkModule(code *fatbin.Code) (*module, error) {
	device := c.idleDevice()
	c.linking = c
	linked, err := device.Link(code.PTX...)
	if err != nil {
		return nil, err
	}
	m := &module{linked, code, map[string]*allocation{}}
	for buffer := range m.globals {
		a := c.allocations.find(buffer.Address) // a managed variable is there already
		if a == nil {
			a = c.allocations.add(
				&allocation{kind: deviceMemory, address: buffer.Address, size: uint64(len(buffer.Data)), variable: true})
		}
		a.buffer = buffer
	}
	return m, nil
}

// A variable in constant memory has an address within that, which is below every address of global memory.
func inConstantMemory(variable *functional.Buffer) bool { return variable.Address < 1<<32 }

func (m *module) globals(yield func(*functional.Buffer) bool) {
	for _, name := range m.VariableNames() {
		if buffer, _ := m.Variable(name); !inConstantMemory(buffer) && len(buffer.Data) > 0 && !yield(buffer) {
			return
		}
	}
}

// unload frees a module's variables. No work that uses it may be queued.
func (p *process) unload(m *module) {
	for _, alias := range m.aliases {
		p.forget(alias)
	}
	for buffer := range m.globals {
		if a := p.allocations.find(buffer.Address); a != nil {
			p.allocations.remove(a)
		}
	}
	must(m.Unload())
}

// variableRange returns a variable's address in global memory and its size.
func (c *call) variableRange(m *module, name string) (address, size uint64, found bool) {
	device := c.idleDevice()
	buffer, found := m.Variable(name)
	if !found {
		return 0, 0, false
	}
	if size = uint64(len(buffer.Data)); !inConstantMemory(buffer) || size == 0 {
		return buffer.Address, size, true
	}
	if m.aliases[name] == nil {
		const constantBytes = 64 << 10
		alias, err := device.Attach(name, c.nextConstantAddress+buffer.Address, buffer.Data)
		must(err)
		c.nextConstantAddress += 2 * constantBytes
		m.aliases[name] = c.allocations.add(
			&allocation{kind: deviceMemory, address: alias.Address, size: size, buffer: alias, variable: true})
	}
	return m.aliases[name].address, size, true
}

// symbolRange returns the memory of the variable that the host knows by a shadow.
func (c *call) symbolRange(shadow uint64) (address, size uint64) {
	if a := c.allocations.find(shadow); a != nil && a.kind == managedMemory && a.variable && a.address == shadow {
		return a.address, a.size
	}
	variable, found := c.variables[shadow]
	require(found, errInvalidSymbol)
	address, size, found = c.variableRange(c.moduleOf(variable.binary), variable.name)
	require(found, errInvalidSymbol)
	return address, size
}
