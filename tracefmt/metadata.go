package tracefmt

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// storedKernel is a kernel record. Source lines are a sorted list, as a map would be written in random order.
type storedKernel struct {
	Kernel  Kernel
	Sources []storedSource
}

type storedSource struct {
	Path  string
	Lines []storedLine
}

type storedLine struct {
	Number int
	Text   string
}

// storedLog is what the program did since the previous log record. If it has a launch, that is the last operation.
// It follows the launch's chunks, so every launch found in a file is whole.
type storedLog struct {
	GPU     string
	Answers []Answer
	// Operations have distances in their After.
	Operations []Operation
	Launch     *storedLaunch
}

type storedLaunch struct {
	// Like, if not 0, is one more than the index of an earlier launch that has the kernel and Launch.
	Like                int
	KernelOffset        int64
	Launch              Launch
	Buffers             bufferChange
	Chunks, ValueChunks []chunkPlace
}

// chunkPlace locates the chunk that holds the thread blocks from the previous chunk's End up to its own.
type chunkPlace struct {
	End    int
	Offset int64
}

// storedIndex is the last record.
type storedIndex struct {
	Logs   []int64
	Digest []byte
}

type metadata interface {
	storedKernel | storedLog | storedIndex
}

func storeKernel(kernel *Kernel) *storedKernel {
	stored := &storedKernel{Kernel: *kernel}
	for _, file := range kernel.SourceFiles {
		source := storedSource{Path: file.Path}
		for _, number := range slices.Sorted(maps.Keys(file.Lines)) {
			source.Lines = append(source.Lines, storedLine{number, file.Lines[number]})
		}
		stored.Sources = append(stored.Sources, source)
	}
	return stored
}

func (s *storedKernel) kernel() *Kernel {
	kernel := s.Kernel
	for _, source := range s.Sources {
		file := SourceFile{Path: source.Path}
		if len(source.Lines) > 0 {
			file.Lines = map[int]string{}
		}
		for _, line := range source.Lines {
			file.Lines[line.Number] = line.Text
		}
		kernel.SourceFiles = append(kernel.SourceFiles, file)
	}
	return &kernel
}

func writeMetadata[T metadata](w *Writer, kind recordKind, value *T) (offset int64, err error) {
	var content bytes.Buffer
	encoder := msgpack.NewEncoder(&content)
	encoder.SetOmitEmpty(true)
	encoder.UseCompactInts(true)
	if err := encoder.Encode(value); err != nil {
		return 0, err
	}
	return w.writeRecord(kind, content.Bytes())
}

func readMetadata[T metadata](s source, kind recordKind, offset int64) (*T, error) {
	content, _, err := s.record(kind, offset)
	if err != nil {
		return nil, err
	}
	value := new(T)
	if err = checkShape(msgpack.NewDecoder(bytes.NewReader(content)), 0); err == nil {
		err = msgpack.Unmarshal(content, value)
	}
	if err != nil {
		return nil, damaged("the record at byte %d cannot be decoded: %q", offset, err)
	}
	return value, nil
}

const (
	maxNesting  = 16
	maxElements = 1 << 22
)

// checkShape walks one value, because the decoder allocates whatever an array claims and recurses without limit.
func checkShape(decoder *msgpack.Decoder, depth int) error {
	code, err := decoder.PeekCode()
	if err != nil {
		return err
	}
	var elements int
	switch {
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		elements, err = decoder.DecodeArrayLen()
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		elements, err = decoder.DecodeMapLen()
		elements *= 2
	case msgpcode.IsExt(code):
		return errors.New("it has an extension type")
	default:
		return decoder.Skip()
	}
	if depth > maxNesting || elements > maxElements {
		return errors.New("it is nested too deeply or has too long a list")
	}
	for ; elements > 0 && err == nil; elements-- {
		err = checkShape(decoder, depth+1)
	}
	return err
}
