package cuda

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/warpsim/warpsim/tracefmt"
)

func init() {
	driverAPI.add(calls{
		"cuLaunchKernel cuLaunchCooperativeKernel": launchByDriver,
		"cuLaunchKernelEx": func(c *call, given ptr[launchConfig], h handle, list ptr[ptr[byte]], extra ptr[uint64]) {
			f := c.function(h)
			c.submitConfigured(driverConfig(c, given), f, c.readEitherArguments(f, list, extra))
		},

		"cuFuncGetAttribute": getFunctionAttribute,
		"cuKernelGetAttribute": func(c *call, out ptr[int32], id uint32, f handle, d device) {
			requireDevices(d)
			getFunctionAttribute(c, out, id, f)
		},
		"cuFuncSetAttribute": sameAs("cudaFuncSetAttribute"),
		"cuKernelSetAttribute": func(c *call, id, value int32, f handle, d device) {
			requireDevices(d)
			setFunctionAttribute(c, f, id, value)
		},
		"cuFuncSetCacheConfig cuKernelSetCacheConfig": sameAs("cudaFuncSetCacheConfig"),
		"cuFuncSetSharedMemConfig":                    sameAs("cudaFuncSetSharedMemConfig"),
		"cuFuncGetName cuKernelGetName":               sameAs("cudaFuncGetName"),
		"cuFuncGetParamInfo cuKernelGetParamInfo":     sameAs("cudaFuncGetParamInfo"),
		"cuFuncLoad": func(c *call, f handle) { c.function(f) },
		"cuFuncIsLoaded": func(c *call, out ptr[int32], f handle) {
			c.function(f)
			out.set(c, 1)
		},

		"cuOccupancyMaxActiveBlocksPerMultiprocessor":          maxActiveBlocks,
		"cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags": maxActiveBlocks,
		"cuOccupancyAvailableDynamicSMemPerBlock":              availableSharedBytes,
		"cuOccupancyMaxPotentialBlockSize":                     bestBlockSize,
		"cuOccupancyMaxPotentialBlockSizeWithFlags":            bestBlockSize,
		"cuOccupancyMaxActiveClusters": func(c *call, out ptr[int32], f handle, config ptr[launchConfig]) {
			out.set(c, int32(c.activeClusters(c.function(f), driverConfig(c, config).shape(c))))
		},
		"cuOccupancyMaxPotentialClusterSize": func(c *call, out ptr[int32], f handle, config ptr[launchConfig]) {
			out.set(c, int32(c.largestCluster(c.function(f), driverConfig(c, config).shape(c))))
		},
	})
}

// driverConfig reads a CUlaunchConfig, which has padding where the runtime's has the high half of sharedBytes.
func driverConfig(c *call, given ptr[launchConfig]) launchConfig {
	config := given.get(c)
	config.sharedBytes = uint64(uint32(config.sharedBytes))
	return config
}

func launchByDriver(c *call, h handle, gridX, gridY, gridZ, blockX, blockY, blockZ, shared uint32, s handle,
	list ptr[ptr[byte]], extra ptr[uint64],
) {
	f := c.function(h)
	size := shape{
		grid: dim3{gridX, gridY, gridZ}.dim(), block: dim3{blockX, blockY, blockZ}.dim(), sharedBytes: uint64(shared),
		cooperative: strings.Contains(c.name, "Cooperative"),
	}
	if size.cooperative {
		extra = 0 // that call has no such parameter
	}
	c.submit(c.stream(s), c.newLaunch(f, size, c.readEitherArguments(f, list, extra)))
}

// readEitherArguments takes a kernel's arguments from a list of pointers, or from the buffer that extra describes.
func (c *call) readEitherArguments(f *function, list ptr[ptr[byte]], extra ptr[uint64]) []byte {
	const end, bufferPointer, bufferSize = 0, 1, 2
	if extra == 0 {
		return c.readArguments(f, list)
	}
	require(list == 0, errInvalidValue)
	var buffer ptr[byte]
	var size uint64
	for ; extra.get(c) != end; extra += 16 {
		switch pair := extra.list(c, 2); pair[0] {
		case bufferPointer:
			buffer = ptr[byte](pair[1])
		case bufferSize:
			size = ptr[uint64](pair[1]).get(c)
		default:
			fail(errInvalidValue)
		}
	}
	// A structure's padding at the end may make the buffer longer than the parameters.
	params := make([]byte, f.kernel.ParamBytes)
	if size == 0 && len(params) > 0 || size > alignUp(uint64(len(params)), 16) {
		c.reject(errInvalidValue, fmt.Errorf("%s takes %d bytes of arguments, and gets %d", f.kernel.Name, len(params), size))
	}
	copy(params, buffer.list(c, min(size, uint64(len(params)))))
	return params
}

// getFunctionAttribute takes a CUfunction_attribute.
func getFunctionAttribute(c *call, out ptr[int32], id uint32, h handle) {
	a := c.describe(c.function(h))
	values := []int32{
		a.mostThreads, int32(a.sharedBytes), int32(a.constBytes), int32(a.localBytes), a.registers, a.ptxVersion,
		a.binaryVersion, a.cacheGlobalsInL1, a.mostDynamicShared, a.carveout, a.clusterRequired,
		int32(a.cluster[0]), int32(a.cluster[1]), int32(a.cluster[2]), a.nonPortableClusters, a.clusterPolicy,
	}
	require(id < uint32(len(values)), errInvalidValue)
	out.set(c, values[id])
}

// bestBlockSize finds the largest block that gives an SM the most threads. sharedFor, if given, is the program's
// function from a block's size to its dynamic shared memory.
func bestBlockSize(c *call, grid, block ptr[int32], h handle, sharedFor, shared uint64, limit int32) {
	require(limit >= 0, errInvalidValue)
	f := c.function(h)
	most := c.mostThreads(f)
	most = min(cmp.Or(int(limit), most), most)
	var best tracefmt.Answer
	for aligned := int(alignUp(uint64(most), tracefmt.Lanes)); aligned > 0; aligned -= tracefmt.Lanes {
		threads := min(aligned, most)
		if sharedFor != 0 {
			shared = c.callProgram(sharedFor, uint64(threads))
		}
		answer := c.occupancy(tracefmt.ActiveBlocks, f, threads, shared, 0)
		if answer.Value*int64(threads) > best.Value*int64(best.Threads) {
			best = answer
		}
	}
	if best.Value > 0 {
		c.told(best)
	}
	grid.set(c, int32(best.Value*c.attribute(multiprocessors)))
	block.set(c, int32(best.Threads))
}

// callProgram runs a function of the program on the calling thread. Other calls go on meanwhile.
func (c *call) callProgram(function uint64, arguments ...uint64) uint64 {
	c.mutex.Unlock()
	result, err := c.connection.Call(c.answer, function, arguments...)
	c.mutex.Lock()
	must(err)
	return result
}
