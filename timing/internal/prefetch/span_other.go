//go:build !(amd64 || arm64) || purego

package prefetch

import "unsafe"

func span(unsafe.Pointer, uintptr) {}
