package cuda

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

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
	sources := slices.Concat(l.sources, code.PTX)
	if outcome, undefined, err := c.tryLink(sources); !undefined { // a later input may define it
		l.options.finish(c, outcome, err)
	}
	l.sources = sources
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
	outcome, _, err := c.tryLink(l.sources)
	l.options.finish(c, outcome, err)
	image := fatbin.Pack(c.target(), l.sources)
	address, err := c.connection.Keep(image)
	must(err)
	out.setIfGiven(c, address)
	size.setIfGiven(c, uint64(len(image)))
}

// tryLink returns the first fault in some sources, and whether it is a name that none of them defines.
func (c *call) tryLink(sources []functional.Source) (code status, undefined bool, err error) {
	m, err := c.linkModule(&fatbin.Code{PTX: sources})
	if err == nil {
		defer c.unload(m)
		err = m.firstInvalidKernel()
	}
	if err == nil {
		return 0, false, nil
	}
	message := err.Error()
	undefined = strings.Contains(message, "does not define") || strings.Contains(message, "is not defined")
	if undefined || strings.Contains(message, "already defined at") {
		return errInvalidSource, undefined, err
	}
	return errInvalidPTX, false, err
}
