package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/tracer/internal/fatbin"
)

// loadedCode is a module or a library. Its kernels are registered as the runtime's are, so that a CUfunction, a
// CUkernel and a host stub are one kind of handle, which every call of both APIs takes.
type loadedCode struct {
	handle handle
	name   string
	images [][]byte
	binary *fatBinary
	// owner is nil for a library, which outlives contexts and is loaded again when next used.
	owner   *driverContext
	kernels map[string]handle
}

func init() {
	addContextCalls(calls{
		"cuModuleLoad": func(c *call, out ptr[handle], path text) {
			loadLibraryFile(c, out, path, 0, 0, 0)
			c.code.get(out.get(c)).owner = c.currentContext()
		},
		"cuModuleLoadData cuModuleLoadFatBinary": func(c *call, out ptr[handle], image ptr[byte]) {
			loadModuleImage(c, out, image, 0, 0, 0)
		},
		"cuModuleLoadDataEx": loadModuleImage,
	})
	driverAPI.add(calls{
		"cuModuleUnload":             sameAs("cudaLibraryUnload"),
		"cuModuleGetFunction":        sameAs("cudaLibraryGetKernel"),
		"cuModuleGetFunctionCount":   sameAs("cudaLibraryGetKernelCount"),
		"cuModuleEnumerateFunctions": sameAs("cudaLibraryEnumerateKernels"),
		"cuModuleGetGlobal_v2":       sameAs("cudaLibraryGetGlobal"),
		"cuModuleGetLoadingMode": anytime{func(c *call, out ptr[uint32]) {
			const lazy = 2
			out.set(c, lazy)
		}},
		"cuLibraryGetModule": func(c *call, out ptr[handle], h handle) { out.set(c, c.code.get(h).handle) },
		"cuKernelGetFunction": func(c *call, out ptr[handle], h handle) {
			c.function(h)
			out.set(c, h)
		},
		"cuFuncGetModule cuKernelGetLibrary": getCodeOfKernel,
	})
	addToBoth(calls{
		"LibraryLoadData":     loadLibraryImage,
		"LibraryLoadFromFile": loadLibraryFile,
		"LibraryUnload":       func(c *call, h handle) { c.unloadCode(c.code.get(h)) },
		"LibraryGetKernel": func(c *call, out ptr[handle], h handle, name text) {
			out.set(c, c.kernelHandle(c.code.get(h), name.get(c)))
		},
		"LibraryGetKernelCount": func(c *call, out ptr[uint32], h handle) {
			out.set(c, uint32(len(c.moduleOf(c.code.get(h).binary).KernelNames())))
		},
		"LibraryEnumerateKernels": enumerateKernels,
		"LibraryGetGlobal":        getGlobal,
		"LibraryGetManaged":       getGlobal,
	})
}

func loadModuleImage(c *call, out ptr[handle], image ptr[byte], count uint32, ids ptr[jitOption], values ptr[uint64]) {
	loadLibraryImage(c, out, image, ids, values, count)
	c.code.get(out.get(c)).owner = c.currentContext()
}

func loadLibraryImage(c *call, out ptr[handle], image ptr[byte], ids ptr[jitOption], values ptr[uint64], count uint32) {
	name := fmt.Sprintf("%s (loaded code)", c.executable())
	c.loadCode(out, name, c.readImage(image), c.readOptions(count, ids, values))
}

func loadLibraryFile(c *call, out ptr[handle], path text, ids ptr[jitOption], values ptr[uint64], count uint32) {
	name := path.get(c)
	c.loadCode(out, name, [][]byte{c.readImageFile(name)}, c.readOptions(count, ids, values))
}

func (c *call) loadCode(out ptr[handle], name string, images [][]byte, options jitOptions) {
	out.set(c, 0)
	m, code, err := c.compile(name, images)
	options.finish(c, code, err)
	loaded := &loadedCode{name: name, images: images, kernels: map[string]handle{}}
	loaded.binary, loaded.handle = &fatBinary{loaded: loaded}, c.code.add(c, loaded)
	c.modules[loaded.binary] = m
	out.set(c, loaded.handle)
}

// eagerBytes is the most PTX text that is checked whole when it is loaded, as programs that write PTX expect. Longer
// text and fat binaries come from compilers, and only the kernels that are used are decoded.
const eagerBytes = 256 << 10

// compile loads images, or says what is wrong with them and the status for that.
func (c *call) compile(name string, images [][]byte) (*module, status, error) {
	if isText(images[0]) && !bytes.Contains(images[0], []byte(".version")) {
		return nil, errInvalidImage, errors.New(name + " is neither PTX, which has a .version line, nor a fat binary")
	}
	code, err := fatbin.Read(name, c.target(), images...)
	if err != nil {
		return nil, errInvalidImage, err
	}
	m, err := c.linkModule(code)
	if err == nil && isText(images[0]) {
		if err = m.firstInvalidKernel(); err != nil {
			c.unload(m)
		}
	}
	return m, errInvalidPTX, err
}

// firstInvalidKernel passes over valid code that we cannot run, which stops only a program that uses it.
func (m *module) firstInvalidKernel() error {
	size := 0
	for _, source := range m.code.PTX {
		size += len(source.Text)
	}
	if size > eagerBytes {
		return nil
	}
	for _, name := range m.KernelNames() {
		if _, err := m.Kernel(name); err != nil && !strings.Contains(err.Error(), "support") {
			return err
		}
	}
	return nil
}

func (s *server) target() fatbin.Target {
	return fatbin.Target{Major: int(s.ask(capabilityMajor)), Minor: int(s.ask(capabilityMinor))}
}

func (c *call) unloadCode(code *loadedCode) {
	c.drain()
	if m := c.modules[code.binary]; m != nil {
		delete(c.modules, code.binary)
		c.unload(m)
	}
	c.forgetCode(code)
}

func (c *call) forgetCode(code *loadedCode) {
	for _, h := range code.kernels {
		delete(c.stubs, h)
		delete(c.functions.objects, h)
	}
	delete(c.code.objects, code.handle)
}

// forgetModules ends the handles of modules once the device has been reset. Libraries stay.
func (c *call) forgetModules() {
	for code := range maps.Values(c.code.objects) {
		if code.owner != nil {
			c.forgetCode(code)
		}
	}
}

func (c *call) kernelHandle(code *loadedCode, name string) handle {
	if code.kernels[name] == 0 {
		require(slices.Contains(c.moduleOf(code.binary).KernelNames(), name), errSymbolNotFound)
		c.lastHandle += 16
		code.kernels[name], c.stubs[c.lastHandle] = c.lastHandle, symbol{code.binary, name}
	}
	return code.kernels[name]
}

func enumerateKernels(c *call, out ptr[handle], room uint32, h handle) {
	code := c.code.get(h)
	names := c.moduleOf(code.binary).KernelNames()
	var kernels []handle
	for _, name := range names[:min(len(names), int(room))] {
		kernels = append(kernels, c.kernelHandle(code, name))
	}
	out.set(c, kernels...)
}

// getCodeOfKernel gives the program's own fat binary a handle when one of its kernels is first asked about.
func getCodeOfKernel(c *call, out ptr[handle], kernel handle) {
	binary := c.stubs[kernel].binary
	require(binary != nil, errInvalidResourceHandle)
	for h, code := range c.code.objects {
		if code.binary == binary {
			out.set(c, h)
			return
		}
	}
	code := &loadedCode{binary: binary, kernels: map[string]handle{}}
	code.handle = c.code.add(c, code)
	out.set(c, code.handle)
}

func getGlobal(c *call, address, size ptr[uint64], h handle, name text) {
	require(address != 0 || size != 0, errInvalidValue)
	start, length, found := c.variableRange(c.moduleOf(c.code.get(h).binary), name.get(c))
	require(found, errSymbolNotFound)
	if strings.HasSuffix(c.name, "Managed") {
		a := c.allocations.find(start)
		require(a != nil && a.kind == managedMemory, errSymbolNotFound)
	}
	address.setIfGiven(c, start)
	size.setIfGiven(c, length)
}
