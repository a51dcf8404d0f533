package launchfile

import (
	"math"
	"math/big"

	"github.com/warpsim/warpsim/tracer/internal/element"
	"github.com/warpsim/warpsim/tracer/internal/jsontree"
)

// maxCount only keeps a buffer's size from overflowing. The device has the limit that matters.
const maxCount = math.MaxInt / 8

// Buffer is one of a launch file's buffers, in the device's memory.
type Buffer struct {
	Name string
	Data []byte

	address uint64
	element element.Type
	count   int
	symbol  bool
	// At most one of fill and file is set.
	fill element.Fill
	file *dataFile
	spec *jsontree.Value
}

func (l *loader) readBuffer(spec *jsontree.Value) *Buffer {
	spec.Allow("type", "count", "symbol", "values", "iota", "uniform", "bits", "seed", "file")
	b := &Buffer{Name: spec.Key, symbol: spec.Get("symbol").Flag(), spec: spec}
	b.element = readType(spec.Need("type"), spec.Need("type").Text())
	contents, seed := contentsOf(spec), spec.Get("seed")
	if seed != nil && spec.Get("uniform") == nil && spec.Get("bits") == nil {
		seed.Failf(`a seed goes with "uniform" or "bits"`)
	}
	if contents != nil && contents.Key == "file" {
		l.readFileBuffer(b, contents)
		return b
	}
	b.count = spec.Need("count").Int(1, maxCount)
	if contents != nil {
		b.fill = readFill(b.element, contents, seed.Wrapped())
	}
	return b
}

func readType(at *jsontree.Value, name string) element.Type {
	t, known := element.Lookup(name)
	if !known {
		at.Failf("unknown type %q%s", name, jsontree.Suggest(name, element.Names()))
	}
	return t
}

// contentsOf returns the member that gives a buffer's contents, or nil for zeros.
func contentsOf(spec *jsontree.Value) *jsontree.Value {
	var found *jsontree.Value
	for _, key := range []string{"values", "iota", "uniform", "bits", "file"} {
		member := spec.Get(key)
		if member == nil || key == "bits" && !member.Flag() {
			continue
		}
		if found != nil {
			member.Failf("%q and %q both give the contents; keep one", found.Key, key)
		}
		found = member
	}
	return found
}

func readFill(t element.Type, contents *jsontree.Value, seed uint64) element.Fill {
	switch contents.Key {
	case "bits":
		return element.Bits(t, seed)
	case "values":
		var pattern []byte
		for _, item := range contents.Items() {
			pattern = appendNumber(pattern, t, item)
		}
		if pattern == nil {
			contents.Failf("give at least one value")
		}
		return element.Repeat(t, pattern)
	}
	pair := contents.Items()
	switch {
	case len(pair) != 2:
		contents.Failf("expected two numbers, found %d", len(pair))
		return nil
	case contents.Key == "iota" && t.Float:
		return element.IotaFloats(t, pair[0].Float(), pair[1].Float())
	case contents.Key == "iota":
		return element.IotaIntegers(t, pair[0].Wrapped(), pair[1].Wrapped())
	case t.Float:
		return element.UniformFloats(t, pair[0].Float(), pair[1].Float(), seed)
	}
	if width := new(big.Int).Sub(pair[1].Whole(), pair[0].Whole()); !width.IsUint64() {
		contents.Failf("expected [lo, hi] with hi at least lo, and less than 2^64 above it")
	}
	return element.UniformIntegers(t, pair[0].Wrapped(), pair[1].Wrapped(), seed)
}

func appendNumber(data []byte, t element.Type, number *jsontree.Value) []byte {
	if t.Float {
		return t.AppendFloat(data, number.Float())
	}
	return t.AppendInteger(data, number.Wrapped())
}

func (l *loader) readFileBuffer(b *Buffer, name *jsontree.Value) {
	var err error
	if b.file, err = inspect(l.files, l.input(name), b.element); err != nil {
		name.Failf("%w", err)
		return
	}
	b.count = b.file.count
	if count := b.spec.Get("count"); count != nil && count.Int(1, maxCount) != b.count {
		count.Failf("%s holds %d elements, not %d", b.file.path, b.count, count.Whole())
	}
}

// place gives a buffer its memory.
func (l *loader) place(b *Buffer) {
	bytes := b.count * b.element.Bytes
	l.Buffers, l.named[b.Name] = append(l.Buffers, b), b
	if !b.symbol {
		memory, err := l.device.Allocate(b.Name, int64(bytes))
		if err != nil {
			b.spec.Failf("%w", err)
			return
		}
		b.address, b.Data = memory.Address, memory.Data[:bytes]
		return
	}
	switch variable, found := l.module.Variable(b.Name); {
	case !found:
		b.spec.Failf("%s has no .global or .const variable %q%s", l.PTX, b.Name,
			jsontree.Suggest(b.Name, l.module.VariableNames()))
	case len(variable.Data) < bytes:
		b.spec.Failf("%d bytes do not fit in the variable, which has %d", bytes, len(variable.Data))
	default:
		b.address, b.Data = variable.Address, variable.Data[:bytes]
	}
}

func (b *Buffer) write(jobs int) error {
	switch {
	case b.file != nil:
		if err := b.file.read(b.Data); err != nil {
			return b.spec.Errorf("%w", err)
		}
	case b.fill != nil:
		b.fill.Run(b.element, b.Data, jobs)
	case b.symbol:
		clear(b.Data) // the module may have given it a value
	}
	return nil
}
