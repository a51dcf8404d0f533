package cuda

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/fatbin"
)

// linker is a CUlinkState. What it makes in place of a cubin is a fat binary of all its PTX, which the program may
// load, or save and load in a later run.
type linker struct {
	options jitOptions
	sources []functional.Source
}

// linkInput is a CUjitInputType.
type linkInput uint32

const (
	ptxInput    linkInput = 1
	objectInput linkInput = 3
	lastInput   linkInput = 5
)

func init() {
	addContextCalls(calls{
		"cuLinkCreate cuLinkCreate_v2": func(c *call, count uint32, ids ptr[jitOption], values ptr[uint64], out ptr[handle]) {
			out.set(c, c.links.add(c, &linker{options: c.readOptions(count, ids, values)}))
		},
	})
	driverAPI.add(calls{
		"cuLinkAddData cuLinkAddData_v2": func(c *call, h handle, kind linkInput, data ptr[byte], size uint64, name text) {
			l, given := c.links.get(h), ""
			if name != 0 {
				given = name.get(c)
			}
			l.add(c, kind, cmp.Or(given, fmt.Sprint("input ", len(l.sources)+1)), c.readBytes(data, size))
		},
		"cuLinkAddFile cuLinkAddFile_v2": func(c *call, h handle, kind linkInput, path text) {
			c.links.get(h).add(c, kind, path.get(c), c.readImageFile(path.get(c)))
		},
		"cuLinkComplete": completeLink,
		"cuLinkDestroy":  func(c *call, h handle) { c.links.remove(h) },
	})
}

func (l *linker) add(c *call, kind linkInput, name string, image []byte) {
	require(kind <= lastInput, errInvalidValue)
	if kind > objectInput {
		c.unsupported("linking archives and NVVM code")
	}
	var err error
	switch kind {
	case ptxInput:
		image, _, _ = bytes.Cut(image, []byte{0})
	case objectInput:
		image, err = deviceCodeOf(name, image)
		l.options.finish(c, errInvalidImage, err)
	}
	code, err := fatbin.Read(name, c.target(), image)
	l.options.finish(c, errInvalidImage, err)
	l.sources = append(l.sources, code.PTX...)
}

// deviceCodeOf returns the fat binary in an object file of the host.
func deviceCodeOf(name string, object []byte) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, fmt.Errorf("%s is not an object file: %w", name, err)
	}
	section := cmp.Or(file.Section("__nv_relfatbin"), file.Section(".nv_fatbin"))
	if section == nil {
		return nil, fmt.Errorf("%s has no device code", name)
	}
	return section.Data()
}

func completeLink(c *call, h handle, out, size ptr[uint64]) {
	l := c.links.get(h)
	require(len(l.sources) > 0, errInvalidValue)
	image := fatbin.Pack(c.target(), l.sources)
	l.options.finish(c, errInvalidPTX, c.tryLink(image))
	address, err := c.connection.Keep(image)
	must(err)
	out.setIfGiven(c, address)
	size.setIfGiven(c, uint64(len(image)))
}

// tryLink finds names that are undefined or defined twice.
func (c *call) tryLink(image []byte) error {
	m, _, err := c.compile("linked input", [][]byte{image})
	if err != nil {
		return err
	}
	defer c.unload(m)
	if len(image) > eagerBytes {
		return nil
	}
	return m.firstInvalidKernel()
}
