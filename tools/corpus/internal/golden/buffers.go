package golden

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npz"
)

// sampleSize is how many elements of a large output h100.npz holds.
const sampleSize = 4096

type launchFile struct {
	Buffers map[string]struct {
		Type  string `json:"type"`
		Count int    `json:"count"`
	} `json:"buffers"`
}

// output is what the H100 left in one buffer.
type output struct {
	rule    Rule
	element elementType
	count   int
	whole   bool
	sha256  string
	stored  []byte // all the elements, or a sample of them
}

// CheckBuffers judges the buffers that `warpsim exec --save` wrote to a folder.
func (c Case) CheckBuffers(folder string) error {
	outputs, err := c.outputs()
	if err != nil {
		return err
	}
	var wrong []error
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		got, err := os.ReadFile(filepath.Join(folder, savedName(name)))
		if err == nil {
			err = outputs[name].check(got)
		}
		if err != nil {
			wrong = append(wrong, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(wrong...)
}

var refusedByWindows = regexp.MustCompile(`[:*?"<>|]`)

// savedName is the file that `--save` writes a buffer to.
func savedName(buffer string) string {
	if runtime.GOOS == "windows" {
		buffer = refusedByWindows.ReplaceAllStringFunc(buffer, func(s string) string { return fmt.Sprintf("%%%X", s) })
	}
	return buffer + ".bin"
}

func (c Case) outputs() (map[string]output, error) {
	launch, err := readJSON[launchFile](c.LaunchFile())
	if err != nil {
		return nil, err
	}
	measured, err := c.measurements()
	if err != nil {
		return nil, err
	}
	archive, err := npz.Open(filepath.Join(c.Dir, "h100.npz"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	outputs := map[string]output{}
	for name, rule := range c.Outputs {
		buffer := launch.Buffers[name]
		element, known := elementTypes[buffer.Type]
		if !known || buffer.Count == 0 {
			return nil, fmt.Errorf("%s: output %q needs a type and a count", c.LaunchFile(), name)
		}
		stored, err := arrayBytes(archive, name)
		if err != nil {
			return nil, err
		}
		outputs[name] = output{rule, element, buffer.Count, c.Whole, measured.SHA256[name], stored}
	}
	return outputs, nil
}

// arrayBytes returns an array's data undecoded: NaN payloads count, and NumPy has no bf16 or fp8.
func arrayBytes(archive *npz.Reader, name string) ([]byte, error) {
	file, err := archive.Open(name + ".npy")
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if _, err := npy.NewReader(file); err != nil { // reads just the header
		return nil, err
	}
	return io.ReadAll(file)
}

func (o output) check(got []byte) error {
	if fmt.Sprintf("%x", sha256.Sum256(got)) == o.sha256 {
		return nil
	}
	if size := o.count * o.element.size; len(got) != size {
		return fmt.Errorf("%d bytes, not %d", len(got), size)
	}
	indexes := storedIndexes(o.count, o.whole)
	if stored := len(o.stored) / o.element.size; stored != len(indexes) {
		return fmt.Errorf("h100.npz holds %d elements, not %d", stored, len(indexes))
	}
	var wrong []int
	for i, index := range indexes {
		if !o.rule.allows(o.element, o.element.at(got, index), o.element.at(o.stored, i)) {
			wrong = append(wrong, i)
		}
	}
	if len(wrong) > 0 {
		first := indexes[wrong[0]]
		return fmt.Errorf("%d of %d stored elements differ, first [%d] %#x, H100 %#x",
			len(wrong), len(indexes), first, o.element.at(got, first), o.element.at(o.stored, wrong[0]))
	}
	if o.rule.exact() {
		return errors.New("differs outside the stored elements")
	}
	return nil
}

// storedIndexes lists the elements that measure.py keeps of a buffer; it mirrors kept in launchfile.py.
func storedIndexes(count int, whole bool) []int {
	const sampleSeed = 7
	var indexes []int
	if whole || count <= sampleSize {
		for i := range count {
			indexes = append(indexes, i)
		}
		return indexes
	}
	for i := range uint64(sampleSize) {
		indexes = append(indexes, int(splitMix(sampleSeed, i)%uint64(count)))
	}
	slices.Sort(indexes)
	return indexes
}

func splitMix(seed, i uint64) uint64 {
	z := seed + (i+1)*0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}
