//go:build !linux

package cuda

import (
	"errors"
	"os"
)

// CUDA programs run on Linux only.

func newMemoryFile(int64) (*os.File, error) { return nil, errors.ErrUnsupported }
func mapFiles([]*mapping) ([]byte, error)   { return nil, errors.ErrUnsupported }
func unmapFiles([]byte) error               { return errors.ErrUnsupported }
