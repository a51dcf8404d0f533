//go:build !linux

package crew

import "runtime"

func yield() { runtime.Gosched() }
