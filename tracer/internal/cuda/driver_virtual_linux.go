package cuda

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// newMemoryFile returns zeroed memory whose pages cost nothing until they are touched.
func newMemoryFile(size int64) (*os.File, error) {
	descriptor, err := unix.MemfdCreate("warpsim", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), "device memory")
	if err := file.Truncate(size); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// mapFiles returns the memory of neighbouring mappings in one piece.
func mapFiles(run []*mapping) ([]byte, error) {
	start := run[0].address
	data, err := unix.Mmap(-1, 0, int(run[len(run)-1].end()-start), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	for _, m := range run {
		_, err := unix.MmapPtr(int(m.memory.file.Fd()), 0, unsafe.Pointer(&data[m.address-start]), uintptr(m.size),
			unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_FIXED)
		if err != nil {
			return nil, errors.Join(err, unmapFiles(data))
		}
	}
	return data, nil
}

func unmapFiles(data []byte) error { return unix.Munmap(data) }
