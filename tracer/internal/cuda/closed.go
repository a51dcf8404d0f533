package cuda

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/warpsim/warpsim/tracer/internal/standin"
)

// cuBLAS, cuBLASLt and cuDNN have kernels that we cannot run. Programs often set them up and never compute with them,
// so handles, descriptors and settings work, and any other call ends the run.
var (
	//go:embed tables/cublas.txt
	cublasSymbols string
	//go:embed tables/cublaslt.txt
	cublasLtSymbols string
	//go:embed tables/cudnn.txt
	cudnnSymbols string
)

func init() {
	// Most of cuBLAS has a twin with 64-bit sizes.
	wide := strings.Join(strings.Fields(cublasSymbols), "_64 ") + "_64"
	addClosedLibrary("libcublas", cublasSymbols+wide, cublasAPI(), 12, 13)
	addClosedLibrary("libcublasLt", cublasLtSymbols, cublasLtAPI(), 12, 13)
	addClosedLibrary("libcudnn", cudnnSymbols, cudnnAPI(), 9)
}

func addClosedLibrary(name, symbols string, a *api, versions ...int) {
	for i, version := range versions {
		soname := fmt.Sprintf("%s.so.%d", name, version)
		l := library{Library: standin.Library{Soname: soname, Version: soname, Symbols: symbols}, api: a, major: version}
		if i == len(versions)-1 {
			l.Aliases = []string{name + ".so"}
		}
		libraries = append(libraries, l)
	}
}

// closedStatuses are a library's own numbers for what can go wrong here.
type closedStatuses struct{ notInitialized, invalidValue, executionFailed status }

// newClosedAPI returns a family of calls that the runtime's helpers can serve, as their statuses are translated.
func newClosedAPI(name string, statuses closedStatuses) *api {
	return &api{
		handlers: calls{},
		// A status would not do: many programs ignore it, and would go on with a result that was never computed.
		refuse: func(*call) error {
			return errors.New(name + "'s kernels are closed machine code, which warpsim cannot run: it can only create " +
				"handles and change their settings. CUTLASS has open GEMM and convolution kernels that do run: see " +
				"docs/projects.md. To keep the launches before this call, use --stop-after")
		},
		translate: func(s status) status {
			switch s {
			case errNoHandle, errInitialization:
				return statuses.notInitialized
			case errInvalidValue, errInvalidPitchValue, errInvalidResourceHandle:
				return statuses.invalidValue
			}
			return statuses.executionFailed
		},
	}
}

// errNoHandle is for a library's handle that was never created, or has been destroyed.
const errNoHandle status = 201

// closedHandle holds the settings of a library's handle, by their names in its calls. Each starts as 0.
type closedHandle struct{ settings map[string]uint64 }

func closedHandles(c *call) *handles[closedHandle] { return stateOf[handles[closedHandle]](c.process) }

func settingsOf(c *call, h handle) map[string]uint64 {
	require(closedHandles(c).objects[h] != nil, errNoHandle)
	return closedHandles(c).get(h).settings
}

func createClosedHandle(c *call, out ptr[handle]) {
	out.set(c, closedHandles(c).add(c, &closedHandle{map[string]uint64{}}))
}

// destroyClosedHandle accepts a handle that cudaDeviceReset has already taken.
func destroyClosedHandle(c *call, h handle) {
	require(h != 0, errNoHandle)
	delete(closedHandles(c).objects, h)
}

// addSettings adds the calls that set and get some settings of type T.
func addSettings[T uint32 | uint64](a *api, prefix string, names ...string) {
	for _, name := range names {
		a.add(calls{
			prefix + "Set" + name: func(c *call, h handle, value T) { settingsOf(c, h)[name] = uint64(value) },
			prefix + "Get" + name: func(c *call, h handle, out ptr[T]) { out.set(c, T(settingsOf(c, h)[name])) },
		})
	}
}

// addDescriptors accepts the calls that create and change descriptors, given patterns for their names. Only a refused
// call would read a descriptor, so it holds nothing. The patterns are compiled when needed, to keep start-up short.
func addDescriptors(a *api, create, change string) {
	compile := sync.OnceValues(func() (_, _ *regexp.Regexp) { return regexp.MustCompile(create), regexp.MustCompile(change) })
	refuse := a.refuse
	a.refuse = func(c *call) error {
		if creates, changes := compile(); creates.MatchString(c.name) {
			createDescriptor(c, ptr[handle](c.request.Registers[0]))
		} else if !changes.MatchString(c.name) {
			return refuse(c)
		}
		return nil
	}
}

func createDescriptor(c *call, out ptr[handle]) { out.set(c, new(handles[struct{}]).add(c, nil)) }

// getClosedProperty gives a library's version, which is its soname's followed by zeros.
func getClosedProperty(c *call, part uint32, out ptr[int32]) {
	require(part < 3, errInvalidValue)
	out.set(c, oneIf(part == 0)*int32(c.library.major))
}

func closedVersion(c *call) int32 { return int32(c.library.major) * 10000 }

// statusNamer returns a handler that names a library's statuses.
func statusNamer(prefix string, names map[uint32]string) handler {
	return anytime{func(c *call, s uint32) text {
		if names[s] == "" {
			return c.keepText(prefix + strconv.Itoa(int(s)))
		}
		return c.keepText(prefix + names[s])
	}}
}
