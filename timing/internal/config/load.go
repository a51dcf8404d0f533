package config

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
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

// maxFileBytes is several times a file that sets and explains every key.
const maxFileBytes = 64 << 10

// Load returns the preset of that name, or else reads a TOML file.
func Load(name string) (*GPU, error) {
	if g, found, err := preset(name); found {
		return g, err
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("GPU %q is neither a file nor a preset (%s)", name, strings.Join(Presets(), ", "))
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return parse(name, text, fromUsersBase)
}

func preset(name string) (g *GPU, found bool, err error) {
	file := strings.ToLower(name) + ".toml"
	text, err := presets.ReadFile("presets/" + file)
	if err != nil {
		return nil, false, nil
	}
	g, err = parse(file, text, fromCoreOrBase)
	return g, true, err
}

// table is a TOML table as the library decodes it.
type table = map[string]any

func decode(path string, text []byte) (document table, err error) {
	switch {
	case len(text) > maxFileBytes:
		return nil, fmt.Errorf("%s is too large for a GPU file: the limit is %s", path, formatBytes(maxFileBytes))
	case bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff}):
		return nil, fmt.Errorf("%s is in UTF-16; save it as UTF-8", path)
	}
	err = toml.Unmarshal(bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), "\x00"), &document)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("%s:%d: %w%s", path, line, err, quotingAdvice(text, line))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return document, nil
}

// quotingAdvice explains the commonest errors of syntax, if a line has one.
func quotingAdvice(text []byte, line int) string {
	lines := strings.Split(string(text), "\n")
	if strings.ContainsAny(lines[min(line, len(lines))-1], "\u00a0“”‘’") {
		return "; the line has a no-break space or a curly quote, as text from a web page may"
	}
	parts := regexp.MustCompile(`^\s*([\w.]+)\s*=\s*([\d.]+ ?[a-zA-Z/]{2,}|[a-z][\w-]*)\s*(#.*)?$`).
		FindStringSubmatch(lines[min(line, len(lines))-1])
	if parts == nil || parts[2] == "true" || parts[2] == "false" {
		return ""
	}
	return fmt.Sprintf("; write %s = %q", parts[1], parts[2])
}

// parse builds a GPU. start gives the one that the document changes, and takes out the entries that name it.
func parse(path string, text []byte, start func(document table) (*GPU, error)) (*GPU, error) {
	document, err := decode(path, text)
	if err != nil {
		return nil, err
	}
	g, err := start(document)
	if err == nil {
		err = g.change(document)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	g.Name = strings.TrimSuffix(filepath.Base(path), ".toml")
	return g, nil
}

func fromUsersBase(document table) (*GPU, error) {
	if product, _ := document["product"].(table); product["checked"] != nil {
		return nil, errors.New("product.checked: only a preset says that it was checked against hardware")
	}
	return fromBase(document)
}

// fromBase returns the preset that a file names. A user's file must name one, so that it stays whole as keys are added.
func fromBase(document table) (*GPU, error) {
	base, named := document["base"].(string)
	if !named {
		return nil, fmt.Errorf(`the file must start with a line such as base = "h100", which names one of %s`,
			strings.Join(Presets(), ", "))
	}
	delete(document, "base")
	g, found, err := preset(base)
	if !found {
		return nil, fmt.Errorf("base: %q is not a preset (%s)", base, strings.Join(Presets(), ", "))
	} else if err != nil {
		return nil, err
	}
	g.product.Checked = false
	return g, nil
}

// fromCoreOrBase also lets a preset start from the keys that describe an SM.
func fromCoreOrBase(document table) (*GPU, error) {
	name, named := document["core"].(string)
	if !named {
		return fromBase(document)
	}
	delete(document, "core")
	path := "presets/cores/" + name + ".toml"
	text, err := presets.ReadFile(path)
	if err != nil {
		return nil, err
	}
	core, err := decode(path, text)
	if err != nil {
		return nil, err
	}
	g := &GPU{}
	return g, g.apply("", core, map[string]bool{})
}

func (g *GPU) change(document table) error {
	if product, given := document["product"].(table); given {
		before := g.product
		if err := g.product.apply(product); err != nil {
			return err
		}
		delete(document, "product")
		if before.Major != 0 && (before.Major != g.product.Major || before.Minor != g.product.Minor) {
			for key := range g.origins { // what is known of one architecture is only an estimate for another
				g.origins[key] = Fitted
			}
		}
	}
	if err := g.apply("", document, map[string]bool{}); err != nil {
		return err
	}
	return g.Validate()
}

// apply sets the keys of a table. A value stands alone, or in a table with its origin. seen holds the keys so far, as
// TOML takes "sm.count" in quotes for another key than sm.count.
func (g *GPU) apply(prefix string, section table, seen map[string]bool) error {
	for _, name := range slices.Sorted(maps.Keys(section)) {
		key, value, origin := prefix+name, section[name], User
		inner, isTable := value.(table)
		if isTable && isSection(key) {
			if err := g.apply(key+".", inner, seen); err != nil {
				return err
			}
			continue
		}
		if _, known := fieldNamed(key); !known {
			if isTable && len(inner) > 0 && inner["value"] == nil {
				key += "." + slices.Min(slices.Collect(maps.Keys(inner)))
			}
			return unknownKey(key)
		}
		if isTable {
			value, origin = inner["value"], Origin(textOf(inner["origin"]))
			if value == nil || len(inner) != 2 || !slices.Contains([]Origin{Documented, Measured, Fitted, User}, origin) {
				return fmt.Errorf("%s: a table must hold a value and an origin: documented, measured or fitted", key)
			}
		}
		if seen[key] {
			return fmt.Errorf("%s is set twice", key)
		}
		seen[key] = true
		if err := g.set(key, textOf(value), origin); err != nil {
			return err
		}
	}
	return nil
}

// textOf writes a decoded value as it would be given to Set.
func textOf(value any) string { return strings.Trim(fmt.Sprint(value), "[]") }
