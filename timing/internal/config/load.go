package config

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

//go:embed presets
var presets embed.FS

// Presets returns the names of the built-in GPUs.
func Presets() []string {
	files, _ := fs.Glob(presets, "presets/*.toml") // the pattern is valid
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".toml"))
	}
	return names
}

// Load returns the preset of that name, or else reads a TOML file.
func Load(name string) (*GPU, error) {
	if g, found, err := preset(name); found {
		return g, err
	}
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("GPU %q is neither a file nor a preset (%s)", name, strings.Join(Presets(), ", "))
	} else if err != nil {
		return nil, err
	}
	return parse(name, text)
}

func preset(name string) (g *GPU, found bool, err error) {
	file := strings.ToLower(name) + ".toml"
	text, err := presets.ReadFile("presets/" + file)
	if err != nil {
		return nil, false, nil
	}
	g, err = parse(file, text)
	return g, true, err
}

// table is a TOML table as the library decodes it.
type table = map[string]any

func parse(path string, text []byte) (*GPU, error) {
	var document table
	if err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &document); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	g, err := build(document)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	g.Name = strings.TrimSuffix(filepath.Base(path), ".toml")
	return g, nil
}

func build(document table) (*GPU, error) {
	g := &GPU{}
	if base, named := document["base"]; named {
		var found bool
		var err error
		if g, found, err = preset(fmt.Sprint(base)); err != nil {
			return nil, err
		} else if !found {
			return nil, fmt.Errorf("base: %q is not a preset (%s)", fmt.Sprint(base), strings.Join(Presets(), ", "))
		}
		g.product.Checked = false
		delete(document, "base")
	}
	if product, given := document["product"].(table); given {
		if err := g.product.apply(product); err != nil {
			return nil, err
		}
		delete(document, "product")
	}
	if core, named := document["core"]; named {
		if err := g.applyCore(fmt.Sprint(core)); err != nil {
			return nil, err
		}
		delete(document, "core")
	}
	if err := g.apply("", document); err != nil {
		return nil, err
	}
	for _, f := range fields() {
		if g.origins[f.name] == "" {
			return nil, fmt.Errorf("%s is missing; set every key, or start the file with base = %q", f.name, Presets()[0])
		}
	}
	if p := g.Product(); p.Name == "" || p.Major == 0 || p.Memory == 0 {
		return nil, errors.New("a file without a base needs product.name, product.capability and product.memory")
	}
	return g, g.Validate()
}

// applyCore sets the keys that describe the SM of an architecture.
func (g *GPU) applyCore(name string) error {
	text, err := presets.ReadFile("presets/cores/" + name + ".toml")
	if err != nil {
		return fmt.Errorf("core: %q is not a built-in SM", name)
	}
	var document table
	if err := toml.Unmarshal(text, &document); err != nil {
		return err
	}
	return g.apply("", document)
}

// apply sets the keys of a table. A value stands alone, or in a table with its origin.
func (g *GPU) apply(prefix string, section table) error {
	for _, name := range slices.Sorted(maps.Keys(section)) {
		var err error
		if inner, isTable := section[name].(table); !isTable {
			err = g.set(prefix+name, textOf(section[name]), User)
		} else if inner["value"] != nil {
			err = g.applyMarked(prefix+name, inner)
		} else {
			err = g.apply(prefix+name+".", inner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *GPU) applyMarked(key string, marked table) error {
	origin := Origin(textOf(marked["origin"]))
	if len(marked) != 2 || !slices.Contains([]Origin{Documented, Measured, Fitted, User}, origin) {
		return fmt.Errorf("%s: a table must hold a value and an origin: documented, measured or fitted", key)
	}
	return g.set(key, textOf(marked["value"]), origin)
}

// textOf writes a decoded value as it would be given to Set.
func textOf(value any) string { return strings.Trim(fmt.Sprint(value), "[]") }
