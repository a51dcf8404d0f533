//go:build !linux

package cli

// inForeground matters only to programs, which need Linux.
func inForeground() bool { return false }
