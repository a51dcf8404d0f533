package cuda

import (
	_ "embed"
	"strconv"
	"strings"
)

// The statuses that only the driver API and graphs bring.
const (
	errInvalidImage     status = 200
	errInvalidContext   status = 201
	errNoCodeForGPU     status = 209
	errInvalidPTX       status = 218
	errInvalidSource    status = 300
	errFileNotFound     status = 301
	errIllegalState     status = 401
	errContextDestroyed status = 709
)

// resultTable has the number and the name of each CUresult.
//
//go:embed tables/results.txt
var resultTable string

// driverState is what the driver keeps for a process, whatever becomes of its contexts.
type driverState struct {
	initialized bool
	contexts    handles[driverContext]
	primary     *driverContext
	// code has the modules and the libraries.
	code  handles[loadedCode]
	links handles[linker]
}

// contextCalls are the driver's calls that fail without a current context. The rest take theirs from an argument.
var contextCalls = map[string]bool{}

// addContextCalls adds driver calls that need a current context.
func addContextCalls(more calls) {
	driverAPI.add(more)
	for names := range more {
		for name := range strings.FieldsSeq(names) {
			contextCalls[name] = true
		}
	}
}

func init() {
	driverAPI.admit, driverAPI.translate = admitDriverCall, driverResult
	runtimeAPI.admit = admitRuntimeCall
	driverAPI.add(calls{
		"cuInit": anytime{func(c *call, flags uint32) {
			require(flags == 0, errInvalidValue)
			require(!c.forkedLate, errInitialization)
			c.initialized = true
		}},
		"cuDriverGetVersion": sameAs("cudaDriverGetVersion"),
		"cuGetErrorName":     anytime{func(c *call, s status, out ptr[text]) { giveResultText(c, s, out, s.driverName()) }},
		"cuGetErrorString":   anytime{func(c *call, s status, out ptr[text]) { giveResultText(c, s, out, s.driverText()) }},

		"cuDeviceGet": anytime{func(c *call, out ptr[device], d device) {
			requireDevices(d)
			out.set(c, d)
		}},
		"cuDeviceGetName": anytime{func(c *call, out ptr[byte], room int32, d device) {
			requireDevices(d)
			setText(c, out, room, c.options.GPU.ProductName())
		}},
		"cuDeviceGetUuid cuDeviceGetUuid_v2": anytime{func(c *call, out ptr[[16]byte], d device) {
			requireDevices(d)
			out.set(c, c.uuid())
		}},
		"cuDeviceTotalMem_v2": anytime{func(c *call, out ptr[int64], d device) {
			requireDevices(d)
			out.set(c, c.attribute(totalMemory))
		}},
		"cuDeviceComputeCapability": anytime{func(c *call, major, minor ptr[int32], d device) {
			giveAttributes(c, major, d, capabilityMajor)
			giveAttributes(c, minor, d, capabilityMinor)
		}},
		"cuDeviceGetProperties": anytime{func(c *call, out ptr[int32], d device) {
			giveAttributes(c, out, d, blockThreads, "MaxBlockDimX", "MaxBlockDimY", "MaxBlockDimZ", "MaxGridDimX",
				"MaxGridDimY", "MaxGridDimZ", "MaxSharedMemoryPerBlock", "TotalConstantMemory", "WarpSize", "MaxPitch",
				blockRegisters, "ClockRate", "TextureAlignment")
		}},
		"cuDeviceGetExecAffinitySupport": anytime{func(c *call, out ptr[int32], _ uint32, d device) {
			requireDevices(d)
			out.set(c, 0)
		}},
		"cuDeviceGetCount":        sameAs("cudaGetDeviceCount"),
		"cuDeviceGetAttribute":    sameAs("cudaDeviceGetAttribute"),
		"cuDeviceGetPCIBusId":     sameAs("cudaDeviceGetPCIBusId"),
		"cuDeviceGetByPCIBusId":   sameAs("cudaDeviceGetByPCIBusId"),
		"cuDeviceCanAccessPeer":   sameAs("cudaDeviceCanAccessPeer"),
		"cuDeviceGetP2PAttribute": sameAs("cudaDeviceGetP2PAttribute"),
	})
}

// plainName is the call's name without the suffix for the per-thread default stream.
func (c *call) plainName() string {
	name, _, _ := strings.Cut(c.name, "_pt")
	return name
}

func admitDriverCall(c *call, _ bool) {
	switch name := c.plainName(); name {
	case "cuInit", "cuDriverGetVersion", "cuGetErrorName", "cuGetErrorString", "cuGetProcAddress", "cuGetProcAddress_v2",
		"cuGetExportTable":
	default:
		require(c.initialized, errInitialization)
		if contextCalls[name] {
			c.liveContext()
		}
		c.refuseIfUnsafe()
	}
}

// admitRuntimeCall starts the driver and gives the thread the primary context, unless it has one.
func admitRuntimeCall(c *call, needsContext bool) {
	c.initialized = c.initialized || needsContext || !strings.HasPrefix(c.name, "__")
	if !needsContext {
		return
	}
	if c.currentContext() == nil || c.name == "cudaSetDevice" {
		c.setCurrent(c.primaryContext())
	}
	if current := c.currentContext(); current == c.primary {
		current.active, current.heldByRuntime = true, true
	} else {
		require(current.active, errContextDestroyed)
	}
	c.refuseIfUnsafe()
}

// driverResult replaces the statuses that only the runtime has.
func driverResult(code status) status {
	switch code {
	case errInvalidDeviceFunction:
		return errInvalidResourceHandle
	case errInvalidSymbol:
		return errSymbolNotFound
	}
	if code.driverName() == "" {
		return errInvalidValue
	}
	return code
}

// driverName returns "" for a number that is no CUresult.
func (s status) driverName() string {
	_, line, _ := strings.Cut("\n"+resultTable, "\n"+strconv.Itoa(int(s))+" ")
	name, _, _ := strings.Cut(line, "\n")
	return name
}

func (s status) driverText() string {
	if name, description := s.describe(); description != name {
		return description
	}
	return s.driverName()
}

func giveResultText(c *call, s status, out ptr[text], value string) {
	if s.driverName() == "" {
		out.set(c, 0)
		fail(errInvalidValue)
	}
	out.set(c, c.keepText(value))
}

func giveAttributes(c *call, out ptr[int32], d device, names ...attributeName) {
	requireDevices(d)
	var values []int32
	for _, name := range names {
		values = append(values, int32(c.attribute(name)))
	}
	out.set(c, values...)
}

// unsupported fails the call because of a feature that we lack, and names it.
func (c *call) unsupported(feature string) {
	c.warn("%s: warpsim does not support %s, so it returns %s", c.name, feature, errNotSupported)
	fail(errNotSupported)
}

// reject fails the call, and tells the user the reason, which a status alone would hide.
func (c *call) reject(code status, reason error) {
	c.warn("%s: %v", c.name, reason)
	fail(code)
}

// addToBoth adds calls that differ between the two APIs by their prefix alone, which the names here lack.
func addToBoth(more calls) {
	for names, h := range more {
		for name := range strings.FieldsSeq(names) {
			runtimeAPI.handlers["cuda"+name], driverAPI.handlers["cu"+name] = h, h
		}
	}
}

// addTwins gives the driver those calls of the runtime that differ by their prefix alone, which the names here lack.
func addTwins(names ...string) {
	for _, name := range names {
		driverAPI.handlers["cu"+name] = sameAs("cuda" + name)
	}
}
