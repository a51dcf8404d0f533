package tracer

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
)

// Save writes each buffer's bytes to the file <name>.bin in dir, which it creates if need be. A character that the
// system refuses in a file's name becomes % and its code. Nothing is written outside dir, whatever the name.
func (w *Workload) Save(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	folder := saveFolder{root: root, saved: map[string][]savedFile{}}
	for _, buffer := range w.file.Buffers {
		if err := folder.write(buffer.Name, buffer.Data); err != nil {
			return fmt.Errorf("saving buffer %q in %s: %w", buffer.Name, dir, err)
		}
	}
	return nil
}

type saveFolder struct {
	root *os.Root
	// saved is keyed by the file's name in lower case, as many file systems ignore case.
	saved map[string][]savedFile
}

type savedFile struct {
	buffer string
	info   fs.FileInfo
}

func (f saveFolder) write(buffer string, data []byte) error {
	name := fileName(buffer, runtime.GOOS)
	key := strings.ToLower(name)
	for _, earlier := range f.saved[key] {
		if info, err := f.root.Stat(name); err == nil && os.SameFile(info, earlier.info) {
			return fmt.Errorf("%s already holds buffer %q; rename one of the two", name, earlier.buffer)
		}
	}
	if err := f.root.WriteFile(name, data, 0o666); err != nil {
		return err
	}
	info, err := f.root.Stat(name)
	f.saved[key] = append(f.saved[key], savedFile{buffer, info})
	return err
}

func fileName(buffer, system string) string {
	var name strings.Builder
	for _, r := range buffer {
		if r == '/' || r == 0 || system == "windows" && (r < ' ' || strings.ContainsRune(`\:*?"<>|`, r)) {
			fmt.Fprintf(&name, "%%%02X", r)
		} else {
			name.WriteRune(r)
		}
	}
	return name.String() + ".bin"
}
