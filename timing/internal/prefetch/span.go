//go:build (amd64 || arm64) && !purego

package prefetch

import "unsafe"

//go:noescape
func span(p unsafe.Pointer, bytes uintptr)
