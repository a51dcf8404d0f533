package cuda

import (
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// versionTable has lines of a CUDA version and the driver's functions that came with it. The rest are from CUDA 2.
//
//go:embed tables/versions.txt
var versionTable string

// revision is one of the signatures that a driver function has had, under the name that it is exported by.
type revision struct {
	export string
	since  int32
}

type driverExports struct {
	// revisions are by the name that programs ask for, oldest first.
	revisions map[string][]revision
	// perThread gives an export's form for the per-thread default stream.
	perThread map[string]string
}

var exports = sync.OnceValue(func() driverExports {
	since := map[string]int32{}
	for line := range strings.Lines(versionTable) {
		fields := strings.Fields(line)
		version, _ := strconv.Atoi(fields[0])
		for _, export := range fields[1:] {
			since[export] = int32(version)
		}
	}
	all := driverExports{map[string][]revision{}, map[string]string{}}
	for _, export := range slices.Sorted(strings.FieldsSeq(driverSymbols)) {
		if plain, _, perThread := strings.Cut(export, "_pt"); perThread {
			all.perThread[plain] = export
		} else {
			name, _, _ := strings.Cut(export, "_v")
			all.revisions[name] = append(all.revisions[name], revision{export, max(since[export], 2000)})
		}
	}
	return all
})

// lookupResult is a CUdriverProcAddressQueryResult.
type lookupResult uint32

const (
	symbolFound lookupResult = iota
	symbolUnknown
	symbolTooNew
)

func init() {
	driverAPI.add(calls{
		"cuGetProcAddress_v2": anytime{lookUpEntry},
		"cuGetProcAddress": anytime{func(c *call, name text, out ptr[uint64], version int32, flags uint64) {
			lookUpEntry(c, name, out, version, flags, 0)
			require(out.get(c) != 0, errSymbolNotFound)
		}},
		// NVIDIA's own libraries reach the driver through undocumented tables, and ask for those first.
		"cuGetExportTable": anytime{func(*call) error {
			return errors.New("the program holds a statically linked CUDA runtime, one older than CUDA 12, or a closed " +
				"library such as cuFFT, and those need NVIDIA's driver: link with nvcc -cudart shared, " +
				"or build through warpsim build")
		}},
	})
	runtimeAPI.add(calls{
		"cudaGetDriverEntryPointByVersion": anytime{lookUpEntry},
		"cudaGetDriverEntryPoint": anytime{func(c *call, name text, out ptr[uint64], flags uint64, result ptr[lookupResult]) {
			lookUpEntry(c, name, out, map[int]int32{12: 12080, 13: driverVersion}[c.library.major], flags, result)
		}},
	})
}

// lookUpEntry finds a driver function as it was in a version. One that we lack is found too, and refuses when called.
func lookUpEntry(c *call, name text, out ptr[uint64], version int32, flags uint64, result ptr[lookupResult]) {
	const defaultStream, perThreadStream = 0, 2
	require(flags <= perThreadStream && version <= driverVersion, errInvalidValue)
	export, outcome := chooseExport(name.get(c), version, flags == perThreadStream || flags == defaultStream && c.perThread)
	var address uint64
	if outcome == symbolFound {
		var err error
		address, err = c.connection.LookUp(driverSoname, export)
		must(err)
	}
	out.set(c, address)
	result.setIfGiven(c, outcome)
}

func chooseExport(name string, version int32, perThread bool) (string, lookupResult) {
	revisions := exports().revisions[name]
	if len(revisions) == 0 {
		return "", symbolUnknown
	}
	for _, r := range slices.Backward(revisions) {
		if r.since > version {
			continue
		}
		if twin := exports().perThread[r.export]; perThread && twin != "" {
			return twin, symbolFound
		}
		return r.export, symbolFound
	}
	return "", symbolTooNew
}
