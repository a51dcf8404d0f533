// Package outfile writes a file so that its name never holds half of it.
package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Write gives path what write produces. If that fails, path keeps what it held. A device or a pipe, which has
// nothing to keep, is written directly.
func Write(path string, write func(io.Writer) error) error {
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, 0o666, write)
	case err != nil:
		return err
	case existing.Mode().IsRegular():
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		return replace(path, existing.Mode().Perm(), write)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}

func replace(path string, permissions fs.FileMode, write func(io.Writer) error) error {
	folder, _ := filepath.Split(path)
	temporary := fmt.Sprintf("%s.warpsim-%016x.partial", folder, rand.Uint64())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(temporary) }()
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == temporary {
			return fmt.Errorf("cannot write %s: %w", path, failure.Err)
		}
		return err
	}
	return os.Rename(temporary, path)
}
