package crew

import "syscall"

// yield offers the core to any thread that has work, so that waiting costs little on a machine that is oversubscribed.
func yield() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
