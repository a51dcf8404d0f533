package cuda

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer/internal/record"
)

// function is a kernel, with what the program has set for it.
type function struct {
	kernel *functional.Kernel
	functional.Attributes
	// registers is the count in the program's machine code, or 0 if it has none. estimate stands in for it.
	registers, estimate int
	stackBytes          int
	// polls says that the kernel has a read that could see what the host writes while it runs.
	polls, allocates bool
	functionSettings
}

type functionSettings struct {
	mostDynamicShared                            int
	carveout, nonPortableClusters, clusterPolicy int32
}

const defaultSharedBytes = 48 << 10

func init() {
	runtimeAPI.add(calls{
		// The host's stub serves as a kernel's handle too, and is not decoded until it is used.
		"__cudaGetKernel cudaGetKernel cudaGetFuncBySymbol": anytime{func(c *call, out ptr[handle], stub handle) {
			require(c.stubs[stub].binary != nil, errInvalidDeviceFunction)
			out.set(c, stub)
		}},
		"cudaFuncGetAttributes": func(c *call, out ptr[functionAttributes], f handle) {
			out.set(c, c.describe(c.function(f)))
		},
		"cudaFuncSetAttribute": setFunctionAttribute,
		"cudaKernelSetAttributeForDevice": func(c *call, f handle, id, value int32, d device) {
			requireDevices(d)
			setFunctionAttribute(c, f, id, value)
		},
		"cudaFuncSetCacheConfig cudaFuncSetSharedMemConfig": func(c *call, f handle, preference uint32) {
			c.function(f)
			require(preference <= lastCachePreference, errInvalidValue)
		},
		"cudaFuncGetName": func(c *call, out ptr[text], f handle) { out.set(c, c.keepText(c.function(f).kernel.Name)) },
		"cudaFuncGetParamInfo": func(c *call, f handle, index uint64, offset, size ptr[uint64]) {
			params := c.function(f).kernel.Params
			require(index < uint64(len(params)), errInvalidValue)
			offset.set(c, uint64(params[index].Offset))
			size.setIfGiven(c, uint64(params[index].Bytes))
		},
	})
}

// function returns the kernel that a host stub or a handle names.
func (c *call) function(h handle) *function {
	if c.functions.objects[h] == nil {
		stub, found := c.stubs[h]
		require(h != 0, errInvalidDeviceFunction)
		require(found, errInvalidResourceHandle)
		f, err := c.newFunction(c.moduleOf(stub.binary), stub.name)
		must(err)
		f.functionSettings = cmp.Or(c.functionSettings[h], f.functionSettings)
		c.functions.put(h, f)
	}
	return c.functions.objects[h]
}

// newFunction decodes a kernel.
func (c *call) newFunction(m *module, name string) (*function, error) {
	c.idleDevice()
	c.linking = c
	kernel, err := m.Kernel(name)
	if err != nil {
		return nil, err
	}
	resources, _ := m.code.Resources(name)
	return &function{
		kernel: kernel, Attributes: kernel.Attributes(), registers: resources.Registers, stackBytes: resources.StackBytes,
		functionSettings: functionSettings{mostDynamicShared: max(defaultSharedBytes-kernel.SharedBytes, 0), carveout: -1},
		polls:            slices.ContainsFunc(kernel.Instructions, isPoll), allocates: slices.ContainsFunc(kernel.Instructions, isMalloc),
	}, nil
}

func isMalloc(instruction functional.Instruction) bool {
	return instruction.Class == functional.System && instruction.Op == "call" && strings.Contains(instruction.Text, "malloc")
}

func isPoll(instruction functional.Instruction) bool {
	has := func(modifier string) bool { return slices.Contains(instruction.Modifiers, modifier) }
	return !has("shared") && (instruction.Op == "atom" ||
		instruction.Op == "ld" && (has("volatile") || has("relaxed") || has("acquire") || has("cv")))
}

// registersFor returns the registers of a thread in a block of a given size. An estimate never forbids the block.
func (c *call) registersFor(f *function, threads int) int {
	if f.registers != 0 {
		return f.registers
	}
	if f.estimate == 0 {
		var err error
		f.estimate, err = c.options.GPU.Registers(record.Describe(f.kernel))
		must(err)
	}
	const unit = 8
	warps := int(alignUp(uint64(max(threads, f.MaxThreads, 1)), 4*tracefmt.Lanes))
	return min(f.estimate, int(c.ask(blockRegisters))/warps/unit*unit)
}

// mostThreads returns the largest block that a kernel can be launched with.
func (c *call) mostThreads(f *function) int {
	most := cmp.Or(f.RequiredBlock.Count(), f.MaxThreads, int(c.ask(blockThreads)))
	for f.registers != 0 && most > tracefmt.Lanes {
		query := tracefmt.Answer{Query: tracefmt.ActiveBlocks, Threads: most, Registers: f.registers}
		if blocks, _ := c.options.GPU.Answer(query); blocks > 0 {
			break
		}
		most = (most - 1) / tracefmt.Lanes * tracefmt.Lanes
	}
	return most
}

// functionAttributes is a cudaFuncAttributes, without the reserved fields at its end.
type functionAttributes struct {
	sharedBytes, constBytes, localBytes               uint64
	mostThreads, registers, ptxVersion, binaryVersion int32
	cacheGlobalsInL1, mostDynamicShared, carveout     int32
	clusterRequired                                   int32
	cluster                                           dim3
	clusterPolicy, nonPortableClusters, _             int32
}

func (c *call) describe(f *function) functionAttributes {
	local := f.LocalBytes
	if f.registers != 0 {
		local = f.stackBytes
	}
	size := f.RequiredCluster
	return functionAttributes{
		sharedBytes: uint64(f.kernel.SharedBytes), constBytes: uint64(f.ConstBytes), localBytes: uint64(local),
		mostThreads: int32(c.mostThreads(f)), registers: int32(c.registersFor(f, 0)), ptxVersion: int32(f.Target),
		binaryVersion:     int32(10*c.ask(capabilityMajor) + c.ask(capabilityMinor)),
		mostDynamicShared: int32(f.mostDynamicShared), carveout: f.carveout,
		clusterRequired: oneIf(f.ExplicitCluster), cluster: dim3{uint32(size[0]), uint32(size[1]), uint32(size[2])},
		clusterPolicy: f.clusterPolicy, nonPortableClusters: f.nonPortableClusters,
	}
}

// The settable attributes of a function, which have the same numbers in the driver.
const (
	dynamicSharedSetting = 8
	carveoutSetting      = 9
	clusterWidthSetting  = 11
	nonPortableSetting   = 14
	clusterPolicySetting = 15
)

func setFunctionAttribute(c *call, h handle, id, value int32) {
	switch f := c.function(h); id {
	case dynamicSharedSetting:
		require(value >= 0 && int64(value)+int64(f.kernel.SharedBytes) <= c.ask(optInShared), errInvalidValue)
		f.mostDynamicShared = int(value)
	case carveoutSetting:
		require(value >= -1 && value <= 100, errInvalidValue)
		f.carveout = value
	case clusterWidthSetting, clusterWidthSetting + 1, clusterWidthSetting + 2:
		require(f.kernel.Attributes().RequiredCluster == functional.Dim{}, errNotPermitted)
		require(value >= 0, errInvalidValue)
		f.RequiredCluster[id-clusterWidthSetting] = int(value)
	case nonPortableSetting:
		f.nonPortableClusters = oneIf(value != 0)
	case clusterPolicySetting:
		require(value >= 0 && value <= 2, errInvalidValue)
		f.clusterPolicy = value
	default:
		fail(errInvalidValue)
	}
}
