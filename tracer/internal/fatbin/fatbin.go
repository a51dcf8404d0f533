// Package fatbin finds the PTX in what a CUDA program hands to its runtime or driver, and reads from the machine code
// beside it what the PTX cannot say.
package fatbin

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/warpsim/warpsim/functional"
)

// newestPTX is the last architecture whose instructions the executor has.
const newestPTX = 90

// ErrNoPTX is in the error for code that has no PTX which the GPU can run.
var ErrNoPTX = errors.New("no PTX")

// Target is a GPU's compute capability.
type Target struct{ Major, Minor int }

func (t Target) architecture() uint32 { return uint32(10*t.Major + t.Minor) }

// Code is a module's code for one GPU.
type Code struct {
	// PTX has the files to link.
	PTX      []functional.Source
	ptxBytes uint64
	// cubins each read their resources when first asked.
	cubins []func() map[string]Resources
}

// Read chooses the code for a GPU from the images of one module, each a fat binary's container, a cubin or PTX text.
// After separate compilation those are the linked container and then one for each file. The result refers to the
// images. The name is used in messages, and with a number for each file after the first.
func Read(name string, gpu Target, images ...[]byte) (*Code, error) {
	code := new(Code)
	var found []string
	for _, image := range images {
		entries, err := entriesOf(image, gpu)
		if err == nil {
			err = code.add(name, gpu, entries)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, e := range entries {
			found = append(found, e.String())
		}
	}
	if len(code.PTX) > 0 || len(found) == 0 && len(images) > 0 {
		return code, nil
	}
	slices.Sort(found)
	wanted := min(gpu.architecture(), newestPTX)
	return nil, fmt.Errorf("%s has %w for compute capability %d.%d, only code for %s, and warpsim runs PTX: "+
		"build it with -gencode arch=compute_%d,code=compute_%[6]d as well (with clang, --cuda-include-ptx=all)",
		name, ErrNoPTX, gpu.Major, gpu.Minor, strings.Join(slices.Compact(found), ", "), wanted)
}

func entriesOf(image []byte, gpu Target) ([]entry, error) {
	bare := entry{entryHeader{Kind: kindPTX, Architecture: gpu.architecture()}, image}
	switch {
	case bytes.HasPrefix(image, []byte(containerMagic)):
		return readContainer(image)
	case bytes.HasPrefix(image, []byte(elf.ELFMAG)):
		architecture, err := cubinArchitecture(image)
		bare.Kind, bare.Architecture = kindCubin, architecture
		return []entry{bare}, err
	}
	return []entry{bare}, nil
}

func (c *Code) add(name string, gpu Target, entries []entry) error {
	if cubin, ok := best(entries, kindCubin, gpu); ok {
		c.cubins = append(c.cubins, sync.OnceValue(cubin.resources))
	}
	chosen, ok := best(entries, kindPTX, gpu)
	if !ok {
		return nil
	}
	// A container that was put together from several objects has an entry for each.
	entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		return e.Kind != kindPTX || e.rank() != chosen.rank() || !e.suits(gpu)
	})
	for _, e := range entries {
		size := e.unpackedBytes()
		if size > maxUnpackedBytes-c.ptxBytes {
			return fmt.Errorf("the code for %v is too large: the limit is %d MiB for a module's PTX", e, maxUnpackedBytes>>20)
		}
		c.ptxBytes += size
	}
	for _, e := range entries {
		text, err := e.unpack()
		if err != nil {
			return err
		}
		source := functional.Source{File: name, Text: bytes.TrimRight(text, "\x00")}
		if len(c.PTX) > 0 {
			source.File = fmt.Sprintf("%s#%d", name, len(c.PTX)+1)
		}
		c.PTX = append(c.PTX, source)
	}
	return nil
}

func best(entries []entry, kind uint16, gpu Target) (chosen entry, ok bool) {
	for _, e := range entries {
		if e.Kind == kind && e.suits(gpu) && (!ok || e.rank() > chosen.rank()) {
			chosen, ok = e, true
		}
	}
	return chosen, ok
}

// suits follows the driver: PTX runs on any later GPU, and machine code and family PTX on those of the same major.
func (e entry) suits(gpu Target) bool {
	switch {
	case e.Flags&flagArchSpecific != 0:
		return e.Architecture == gpu.architecture()
	case (e.Kind == kindCubin || e.Flags&flagFamily != 0) && int(e.Architecture/10) != gpu.Major:
		return false
	}
	return e.Architecture <= gpu.architecture()
}

// rank prefers newer and more specific code, but PTX that is too new for the executor comes last.
func (e entry) rank() int {
	rank := 2 * int(e.Architecture)
	if e.Flags&(flagArchSpecific|flagFamily) != 0 {
		rank++
	}
	if e.Kind == kindPTX && e.Architecture > newestPTX {
		return -rank
	}
	return rank
}

// Resources returns what a kernel takes in the program's own machine code for the GPU, if it has any.
func (c *Code) Resources(kernel string) (Resources, bool) {
	for _, cubin := range c.cubins {
		if r := cubin()[kernel]; r.Registers > 0 {
			return r, true
		}
	}
	return Resources{}, false
}
