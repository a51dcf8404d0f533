// Package examples holds the built-in inputs: for each, a CUDA source, its PTX and a launch file.
package examples

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer"
)

//go:generate ./compile.sh

//go:embed inputs
var embedded embed.FS

func inputs() fs.FS {
	folder, _ := fs.Sub(embedded, "inputs") // fails only for a malformed name
	return folder
}

// Names lists the examples.
func Names() []string {
	names, _ := fs.Glob(inputs(), "*.json") // fails only for a malformed pattern
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".json")
	}
	return names
}

// Open sets an example up.
func Open(name string, options functional.Options) (*tracer.Workload, error) {
	if names := Names(); !slices.Contains(names, name) {
		return nil, fmt.Errorf("no example is named %q%s; the examples are %s",
			name, functional.Nearest(name, names), strings.Join(names, ", "))
	}
	return tracer.OpenFS(inputs(), name+".json", options)
}
