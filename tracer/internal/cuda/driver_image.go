package cuda

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/warpsim/warpsim/tracer/internal/fatbin"
)

const (
	wrapperMagic   = "\xb1\x43\x62\x46"
	containerMagic = "\x50\xed\x55\xba"
	mostImageBytes = 1 << 31
)

// readImage reads code whose size only its content tells: a fat binary or its wrapper, a cubin, or PTX text.
func (c *call) readImage(at ptr[byte]) [][]byte {
	switch string(at.list(c, 4)) {
	case wrapperMagic:
		return ptr[fatWrapper](at).get(c).containers(c)
	case containerMagic:
		size, err := fatbin.ContainerBytes(at.list(c, fatbin.ContainerHeaderBytes))
		if err != nil {
			c.reject(errInvalidImage, err)
		}
		return [][]byte{c.readBytes(at, uint64(size))}
	case elf.ELFMAG:
		h := ptr[elf.Header64](at).get(c)
		size := max(h.Shoff+uint64(h.Shnum)*uint64(h.Shentsize), h.Phoff+uint64(h.Phnum)*uint64(h.Phentsize))
		return [][]byte{c.readBytes(at, max(size, uint64(binary.Size(h))))}
	}
	return [][]byte{[]byte(text(at).get(c))}
}

func (c *call) readBytes(at ptr[byte], size uint64) []byte {
	require(size > 0 && size <= mostImageBytes, errInvalidValue)
	(at + ptr[byte](size-1)).get(c) // a wild size fails before it takes memory
	data := make([]byte, size)
	must(c.memory.Read(uint64(at), data))
	return data
}

// programPath returns how we reach a file that the program names.
func (p *process) programPath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return fmt.Sprintf("/proc/%d/cwd/%s", p.memory.PID, path)
}

func (c *call) readImageFile(path string) []byte {
	info, err := os.Stat(c.programPath(path))
	require(!errors.Is(err, fs.ErrNotExist), errFileNotFound)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > mostImageBytes) {
		c.reject(errInvalidImage, fmt.Errorf("%s is not a plain file of at most 2 GiB", path))
	}
	data, err := os.ReadFile(c.programPath(path))
	if err != nil {
		c.reject(errFileNotFound, fmt.Errorf("%s: %w", path, errors.Unwrap(err)))
	}
	return data
}

func isText(image []byte) bool {
	return !bytes.HasPrefix(image, []byte(containerMagic)) && !bytes.HasPrefix(image, []byte(elf.ELFMAG))
}

// jitOptions are a compilation's options. All but the logs and the time tune machine code, which we do not make.
type jitOptions struct {
	// slots are the addresses of the options' values, some of which are results.
	slots             map[jitOption]ptr[uint64]
	infoLog, errorLog jitLog
	start             time.Time
}

type jitLog struct {
	buffer ptr[byte]
	room   uint32
	size   ptr[uint64]
}

// jitOption is a CUjit_option.
type jitOption uint32

const (
	jitWallTime      jitOption = 2
	jitInfoLog       jitOption = 3
	jitErrorLog      jitOption = 5
	jitSymbolCount   jitOption = 19
	jitLinkTimeCode  jitOption = 20
	jitOptionsInCUDA jitOption = 35
)

func (c *call) readOptions(count uint32, ids ptr[jitOption], values ptr[uint64]) jitOptions {
	o := jitOptions{slots: map[jitOption]ptr[uint64]{}, start: time.Now()}
	for i, id := range ids.list(c, uint64(count)) {
		require(id < jitOptionsInCUDA, errInvalidValue)
		o.slots[id] = values + ptr[uint64](8*i)
	}
	value := func(id jitOption) uint64 {
		if o.slots[id] == 0 {
			return 0
		}
		return o.slots[id].get(c)
	}
	if uint32(value(jitSymbolCount)) != 0 || uint32(value(jitLinkTimeCode)) != 0 {
		c.unsupported("CU_JIT_GLOBAL_SYMBOL_NAMES and CU_JIT_LTO")
	}
	// The option for a log's size follows that for its buffer.
	log := func(id jitOption) jitLog { return jitLog{ptr[byte](value(id)), uint32(value(id + 1)), o.slots[id+1]} }
	o.infoLog, o.errorLog = log(jitInfoLog), log(jitErrorLog)
	return o
}

func (l jitLog) write(c *call, message string) {
	if l.buffer != 0 && l.room > 0 {
		setText(c, l.buffer, int32(min(l.room, 1<<30)), message)
		l.size.set(c, uint64(min(len(message), int(l.room)-1)))
	}
}

// finish gives the program the outcome of a compilation, and fails with the status if there is an error.
func (o jitOptions) finish(c *call, code status, err error) {
	ptr[float32](o.slots[jitWallTime]).setIfGiven(c, float32(time.Since(o.start).Seconds()*1000))
	o.infoLog.write(c, "")
	if err == nil {
		o.errorLog.write(c, "")
		return
	}
	o.errorLog.write(c, err.Error())
	if errors.Is(err, fatbin.ErrNoPTX) {
		code = errNoCodeForGPU
	}
	c.reject(code, err)
}
