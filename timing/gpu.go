package timing

import (
	"math"

	"github.com/warpsim/warpsim/timing/internal/config"
)

// GPU is a machine to simulate. It comes from Load, and is read and changed by the names of its keys. A copy is
// independent of the original.
type GPU struct {
	// Name is the preset's or the file's, and stands in reports.
	Name string

	model config.GPU
}

// Key is one setting of a GPU.
type Key struct {
	Name string `json:"name"`
	// Value is in a form that Set accepts. A size carries its own suffix, such as "50MiB"; other numbers are in Unit.
	Value string `json:"value"`
	Unit  string `json:"unit,omitempty"`
	// Origin is "documented" by the maker, "measured" by a microbenchmark, "fitted" to measurements, or "user".
	Origin      string `json:"origin"`
	Description string `json:"description"`
}

// Figure is a quantity that follows from a GPU's keys.
type Figure struct {
	Name        string  `json:"name"`
	Value       float64 `json:"value"`
	Unit        string  `json:"unit,omitempty"`
	Description string  `json:"description"`
}

// Product is what a GPU says of itself when a program asks.
type Product struct {
	// Name is the maker's, such as "NVIDIA H100 80GB HBM3".
	Name string `json:"name"`
	// Major and Minor are the compute capability.
	Major int `json:"major"`
	Minor int `json:"minor"`
	// Memory is the bytes of device memory.
	Memory int64 `json:"memory"`
	// Checked is set for an unchanged preset whose results were compared with the hardware's.
	Checked bool `json:"checked"`
}

// Presets returns the names of the built-in GPUs.
func Presets() []string { return config.Presets() }

// Load returns the preset of that name, or else reads a TOML file. A file names a preset as its base, and holds the
// keys that differ.
func Load(name string) (*GPU, error) {
	model, err := config.Load(name)
	if err != nil {
		return nil, err
	}
	return &GPU{model.Name, *model}, nil
}

// Keys lists every key, section by section.
func (g *GPU) Keys() (keys []Key) {
	for _, k := range g.model.Keys() {
		keys = append(keys, Key{k.Name, k.Value, k.Unit, string(k.Origin), k.Description})
	}
	return keys
}

// Set changes one key. A number may carry a unit, as in "6MiB" or "1.5GHz".
func (g *GPU) Set(key, value string) error { return g.model.Set(key, value) }

// Validate checks the keys together.
func (g *GPU) Validate() error { return g.model.Validate() }

// Notes says where a valid GPU is simulated with a value other than the one that was set, or has no use for one.
func (g *GPU) Notes() []string { return g.model.Notes() }

// Geometry returns the sets, capacities, peak rates and idle latencies that follow from a valid GPU's keys.
func (g *GPU) Geometry() (figures []Figure) {
	for _, figure := range g.model.Geometry() {
		figures = append(figures, Figure(figure))
	}
	return figures
}

// Number returns the value of a key or of a figure of Geometry, in its unit. It is NaN if no number has that name.
func (g *GPU) Number(name string) float64 {
	if value, isNumber := g.model.Number(name); isNumber {
		return value
	}
	for _, figure := range g.model.Geometry() {
		if figure.Name == name {
			return figure.Value
		}
	}
	return math.NaN()
}

// Product returns the GPU's name, compute capability and memory size.
func (g *GPU) Product() Product { return Product(g.model.Product()) }
