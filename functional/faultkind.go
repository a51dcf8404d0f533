package functional

import "strings"

// FaultKind is a fault's family, as a GPU would tell it from others.
type FaultKind uint8

// The kinds of fault.
const (
	OtherFault FaultKind = iota
	IllegalAddress
	MisalignedAddress
	AssertionFailed
	Trapped
	IllegalInstruction
	InvalidAddressSpace
	InvalidCall
	StackOverflow
	Deadlock
)

// faultKinds has each kind's CUDA error, and the words that its causes start with.
var faultKinds = [...]struct {
	cudaError int
	causes    []string
}{
	OtherFault:          {719, nil},
	IllegalAddress:      {700, []string{"null pointer", "invalid address", "out of bounds", "use after free"}},
	MisalignedAddress:   {716, []string{"misaligned address"}},
	AssertionFailed:     {710, []string{"assertion"}},
	Trapped:             {719, []string{"the kernel executed a trap"}},
	IllegalInstruction:  {715, []string{"there is no barrier", "a barrier's thread count", "a matrix instruction", "wgmma"}},
	InvalidAddressSpace: {717, []string{"read-only memory", "an mbarrier must be in", "the rows of a matrix must be in"}},
	InvalidCall:         {718, []string{"call through", "the branch index"}},
	StackOverflow:       {700, []string{"stack overflow"}},
	Deadlock:            {702, []string{"deadlock", "still running"}},
}

// Kind returns the fault's family.
func (f *Fault) Kind() FaultKind {
	for kind, described := range faultKinds {
		for _, cause := range described.causes {
			if strings.HasPrefix(f.Cause, cause) {
				return FaultKind(kind)
			}
		}
	}
	return OtherFault
}

// CUDAError returns the code that the runtime and driver APIs have for the kind. A deadlock is a launch's time-out.
func (k FaultKind) CUDAError() int { return faultKinds[k].cudaError }
