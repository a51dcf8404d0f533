package cuda

import "errors"

// settings are what a program can set for its context and read back. Only the stack and heap sizes change a result.
type settings struct {
	flags, cachePreference uint32
	limits                 map[limit]uint64
}

// limit is a cudaLimit, or a CUlimit.
type limit uint32

const (
	stackLimit limit = iota
	printfLimit
	heapLimit
	syncDepthLimit
	pendingLaunchLimit
	fetchGranularityLimit
	persistingL2Limit
)

const defaultStackBytes = 1024

// defaultLimit returns a limit that changes nothing here, and fails for one that the device lacks.
func (c *call) defaultLimit(which limit) uint64 {
	require(which <= persistingL2Limit, errInvalidValue)
	require(which != syncDepthLimit, errUnsupportedLimit)
	return map[limit]uint64{
		printfLimit: 8_650_752, pendingLaunchLimit: 2048, fetchGranularityLimit: 64,
		persistingL2Limit: uint64(c.ask("MaxPersistingL2CacheSize")) * 3 / 10,
	}[which]
}

const (
	lastCachePreference = 3
	deviceMapHost       = 8
)

func init() {
	runtimeAPI.add(calls{
		"cudaSetDeviceFlags": setDeviceFlags,
		"cudaGetDeviceFlags": func(c *call, out ptr[uint32]) { out.set(c, stateOf[settings](c.process).flags|deviceMapHost) },
		"cudaInitDevice": func(c *call, d device, deviceFlags, flagsAreValid uint32) {
			if requireDevices(d); flagsAreValid != 0 {
				setDeviceFlags(c, deviceFlags)
			}
		},
		"cudaDeviceSetLimit cudaThreadSetLimit":             setLimit,
		"cudaDeviceGetLimit cudaThreadGetLimit":             getLimit,
		"cudaDeviceSetCacheConfig cudaThreadSetCacheConfig": setCachePreference,
		"cudaDeviceGetCacheConfig cudaThreadGetCacheConfig": getCachePreference,
		// Banks have had four bytes since Kepler, whatever is asked for.
		"cudaDeviceSetSharedMemConfig": func(c *call, size uint32) { require(size <= 2, errInvalidValue) },
		"cudaDeviceGetSharedMemConfig": func(c *call, out ptr[uint32]) { out.set(c, 1) },
		// The model has no persisting lines, so there are none to reset.
		"cudaCtxResetPersistingL2Cache": func(*call) {},
	})
}

func setDeviceFlags(c *call, flags uint32) {
	const schedulingFlags, allFlags = 7, 0xff
	schedule := flags & schedulingFlags
	require(flags&^allFlags == 0 && schedule&(schedule-1) == 0, errInvalidValue)
	stateOf[settings](c.process).flags = flags
}

func setCachePreference(c *call, preference uint32) {
	require(preference <= lastCachePreference, errInvalidValue)
	stateOf[settings](c.process).cachePreference = preference
}

func getCachePreference(c *call, out ptr[uint32]) {
	out.set(c, stateOf[settings](c.process).cachePreference)
}

func setLimit(c *call, which limit, value uint64) {
	synchronizeDevice(c)
	var err error
	switch s := stateOf[settings](c.process); which {
	case stackLimit:
		err = c.idleDevice().SetStackBytes(int64(value))
	case heapLimit:
		const least, unit = 4 << 20, 64 << 10
		if err = errors.New("the heap keeps its size once a kernel that allocates has been launched"); !c.heapUsed {
			err = c.idleDevice().SetHeapBytes(int64(alignUp(min(max(value, least), 1<<60), unit)))
		}
	default:
		const coarsestFetch = 128
		c.defaultLimit(which)
		require(which != fetchGranularityLimit || value <= coarsestFetch, errInvalidValue)
		if s.limits == nil {
			s.limits = map[limit]uint64{}
		}
		s.limits[which] = value
	}
	if err != nil {
		c.warn("%s: %v", c.name, err)
		fail(errInvalidValue)
	}
}

func getLimit(c *call, out ptr[uint64], which limit) {
	value, known := stateOf[settings](c.process).limits[which]
	switch {
	case which == stackLimit:
		value = uint64(c.idleDevice().StackBytes())
	case which == heapLimit:
		value = uint64(c.idleDevice().HeapBytes())
	case !known:
		value = c.defaultLimit(which)
	}
	out.set(c, value)
}
