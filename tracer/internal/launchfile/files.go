package launchfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Files is where a launch file and what it names are kept: FS, or the host's file system if that is nil.
type Files struct{ FS fs.FS }

// Beside returns the path of name, which is absolute or relative to the folder of file.
func (f Files) Beside(file, name string) string {
	if f.FS != nil {
		return path.Join(path.Dir(file), name)
	}
	if filepath.IsAbs(name) {
		return name
	}
	folder, _ := filepath.Split(file)
	return folder + name // Join would cancel a ".." against a symbolic link
}

func (f Files) open(name string) (fs.File, error) {
	if f.FS != nil {
		return f.FS.Open(name)
	}
	return os.Open(name)
}

func (f Files) stat(name string) (fs.FileInfo, error) {
	if f.FS != nil {
		return fs.Stat(f.FS, name)
	}
	return os.Stat(name)
}

// regularSize refuses pipes and devices, as opening or reading one can take for ever.
func (f Files) regularSize(name string) (int64, error) {
	info, err := f.stat(name)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is not a regular file", name)
	}
	return info.Size(), nil
}

// Read returns the bytes of a file or pipe that holds at most limit.
func (f Files) Read(name string, limit int64) ([]byte, error) {
	data, err := f.readStart(name, limit+1)
	if int64(len(data)) > limit {
		return nil, tooLarge(name, limit)
	}
	return data, err
}

// ReadRegular returns the bytes of a regular file that holds at most limit.
func (f Files) ReadRegular(name string, limit int64) ([]byte, error) {
	size, err := f.regularSize(name)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, tooLarge(name, limit)
	}
	return f.readStart(name, size)
}

func (f Files) readStart(name string, bytes int64) ([]byte, error) {
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, bytes))
}

func tooLarge(name string, limit int64) error {
	return fmt.Errorf("%s is too large: the limit is %d MiB", name, limit>>20)
}
