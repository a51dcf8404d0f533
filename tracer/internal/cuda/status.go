package cuda

import (
	"cmp"
	_ "embed"
	"strconv"
	"strings"
)

// status is a cudaError_t. The driver's CUresult has the same number for nearly every meaning that both have.
type status uint32

const (
	errInvalidValue                status = 1
	errMemoryAllocation            status = 2
	errInitialization              status = 3
	errInvalidConfiguration        status = 9
	errInvalidPitchValue           status = 12
	errInvalidSymbol               status = 13
	errInvalidChannelDescriptor    status = 20
	errInvalidMemcpyDirection      status = 21
	errInvalidFilterSetting        status = 26
	errInvalidNormSetting          status = 27
	errDevicesUnavailable          status = 46
	errInvalidDeviceFunction       status = 98
	errInvalidDevice               status = 101
	errUnsupportedLimit            status = 215
	errPeerAccessUnsupported       status = 217
	errInvalidResourceHandle       status = 400
	errSymbolNotFound              status = 500
	errNotReady                    status = 600
	errLaunchOutOfResources        status = 701
	errPeerAccessNotEnabled        status = 705
	errHostMemoryAlreadyRegistered status = 712
	errHostMemoryNotRegistered     status = 713
	errCooperativeLaunchTooLarge   status = 720
	errNotPermitted                status = 800
	errNotSupported                status = 801
	errInvalidClusterSize          status = 912
	errUnknown                     status = 999
)

// statusTable has a line for each status: its number, its name and, if we can return it, the text that programs print.
//
//go:embed tables/errors.txt
var statusTable string

func (s status) describe() (name, description string) {
	_, line, found := strings.Cut("\n"+statusTable, "\n"+strconv.Itoa(int(s))+" ")
	if !found {
		return "unrecognized error code", "unrecognized error code"
	}
	line, _, _ = strings.Cut(line, "\n")
	name, description, _ = strings.Cut(line, " ")
	return name, cmp.Or(description, name)
}

func (s status) Error() string {
	name, _ := s.describe()
	return name
}

func init() {
	runtimeAPI.add(calls{
		"cudaGetErrorName": anytime{func(c *call, s status) text { return c.keepText(s.Error()) }},
		"cudaGetErrorString": anytime{func(c *call, s status) text {
			_, description := s.describe()
			return c.keepText(description)
		}},
		"cudaPeekAtLastError": anytime{peekAtLastError},
		"cudaGetLastError": anytime{func(c *call) uint32 {
			defer func() { c.lastError = 0 }()
			return peekAtLastError(c)
		}},
	})
}

func peekAtLastError(c *call) uint32 { return uint32(c.lastError) }
