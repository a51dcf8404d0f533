// Package starter writes a launch file for a kernel, for its user to fill in.
package starter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/warpsim/warpsim/functional"
)

// The sizes let a first run stay in bounds, whether a kernel takes a number for a length or for a matrix's side.
const (
	threads      = 1024
	elements     = threads * threads
	blockThreads = 256
)

// Write returns the launch file of a kernel in the PTX file at a path.
func Write(ptx string, kernel *functional.Kernel) string {
	pointers := findPointers(kernel)
	var buffers, arguments []string
	for _, param := range kernel.Params {
		name := "arg" + fmt.Sprint(len(arguments))
		if !strings.Contains(param.Name, "_param_") {
			name = param.Name
		}
		pointer := func(offset int, name string) string {
			buffers = append(buffers, fmt.Sprintf("\n    %s: %s", quote(name), pointers[offset].buffer(len(buffers))))
			return quote(name)
		}
		switch {
		case param.Array:
			var members []string
			for at, size := 0, 0; at < param.Bytes; at += size {
				member := `{"u8": 0}`
				if size = 1; pointers[param.Offset+at] != nil {
					member, size = pointer(param.Offset+at, fmt.Sprint(name, "_", at)), 8
				} else if at+4 <= param.Bytes {
					member, size = `{"u32": 0}`, 4
				}
				members = append(members, member)
			}
			arguments = append(arguments, `{"struct": [`+strings.Join(members, ", ")+"]}")
		case pointers[param.Offset] != nil:
			arguments = append(arguments, pointer(param.Offset, name))
		default:
			arguments = append(arguments, number(param))
		}
	}
	attributes := kernel.Attributes()
	block := cmp.Or(attributes.RequiredBlock, functional.Dim{min(cmp.Or(attributes.MaxThreads, blockThreads), blockThreads), 1, 1})
	grid := cmp.Or(attributes.RequiredCluster, functional.Dim{max(threads/block.Count(), 1), 1, 1})
	return fmt.Sprintf(`{
  "ptx": %s,
  "buffers": {%s
  },
  "launches": [
    {
      "kernel": %s,
      "grid": %s,
      "block": %s,
      "shared": 0,
      "args": [%s]
    }
  ]
}
`, quote(ptx), strings.Join(buffers, ","), quote(kernel.Name), sizes(grid), sizes(block), strings.Join(arguments, ", "))
}

// buffer leaves integers zero, as they may be indices.
func (p *pointee) buffer(seed int) string {
	elementType, contents := cmp.Or(p.elementType, "u32"), ""
	if p.read && strings.Contains(elementType, "f") {
		contents = fmt.Sprintf(`, "uniform": [0, 1], "seed": %d`, seed)
	}
	return fmt.Sprintf(`{"type": "%s", "count": %d%s}`, elementType, elements, contents)
}

func number(param functional.Param) string {
	switch {
	case strings.Contains(param.Type, "f"):
		return "1.0"
	case param.Bytes == 1:
		return "1"
	}
	return fmt.Sprint(threads)
}

func sizes(d functional.Dim) string { return fmt.Sprintf("[%d, %d, %d]", d[0], d[1], d[2]) }

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always has an encoding
	return string(quoted)
}
