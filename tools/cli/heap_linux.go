package cli

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages has the start of the Go heap lie on huge pages, which spares a replay most of its page faults and TLB
// misses. The runtime has no setting for that, but it uses the lowest free pages first, and those keep their advice.
func useHugePages() {
	const heapBytes = 128 << 20
	_ = unix.Madvise(make([]byte, heapBytes), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
