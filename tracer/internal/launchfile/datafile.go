package launchfile

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/warpsim/warpsim/tracer/internal/element"
)

// dataFile is a raw or NumPy file that holds a buffer's contents.
type dataFile struct {
	files        Files
	path         string
	headerBytes  int64
	count, bytes int // of elements
	bigEndian    bool
	// fortranShape is set if the first index varies fastest.
	fortranShape []int
}

// inspect checks that a file holds elements of t's size, and counts them.
func inspect(files Files, name string, t element.Type) (*dataFile, error) {
	size, err := files.regularSize(name)
	if err != nil {
		return nil, err
	}
	f := &dataFile{files: files, path: name, count: int(size) / t.Bytes, bytes: t.Bytes}
	if strings.EqualFold(path.Ext(name), ".npy") {
		if err := f.inspectNumPy(size); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	} else if int(size)%t.Bytes != 0 {
		return nil, fmt.Errorf("%s has %d bytes, which is not a whole number of %s elements", name, size, t.Name)
	}
	if f.count == 0 {
		return nil, fmt.Errorf("%s holds no elements", name)
	}
	return f, nil
}

func (f *dataFile) inspectNumPy(size int64) error {
	header, err := f.readHeader()
	if err != nil {
		return err
	}
	dtype := strings.Trim(header.Descr.Type, `'"`)
	bytes, err := strconv.Atoi(dtype[min(2, len(dtype)):])
	if err != nil || !strings.Contains("biufV", dtype[1:2]) && dtype[:2] != "<c" {
		return fmt.Errorf("the dtype %.40q is not a plain number", dtype)
	}
	if bytes != f.bytes {
		return fmt.Errorf("its elements (%s) have %d bytes, and the buffer's type has %d", dtype, bytes, f.bytes)
	}
	held := int(size-f.headerBytes) / bytes
	f.count, f.bigEndian = 1, dtype[0] == '>'
	for _, length := range header.Descr.Shape {
		if length < 0 || f.count > 0 && length > held/f.count {
			return fmt.Errorf("the file is cut short: its shape is %v, and it holds %d elements",
				header.Descr.Shape, held)
		}
		f.count *= length
	}
	if header.Descr.Fortran {
		f.fortranShape = header.Descr.Shape
	}
	return nil
}

func (f *dataFile) readHeader() (header npy.Header, err error) {
	const maxHeaderBytes = 1 << 17
	file, err := f.files.open(f.path)
	if err != nil {
		return header, err
	}
	defer func() {
		_ = file.Close()
		if recover() != nil { // npy indexes out of range on a damaged header
			err = errors.New("its NumPy header is damaged")
		}
	}()
	counted := io.LimitedReader{R: file, N: maxHeaderBytes}
	reader, err := npy.NewReader(&counted)
	if err != nil {
		return header, fmt.Errorf("cannot read its NumPy header: %w", err)
	}
	f.headerBytes = maxHeaderBytes - counted.N
	return reader.Header, nil
}

// read fills data with the elements, little-endian and in C order.
func (f *dataFile) read(data []byte) error {
	file, err := f.files.open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if _, err = io.CopyN(io.Discard, file, f.headerBytes); err == nil {
		_, err = io.ReadFull(file, data)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", f.path, err)
	}
	if f.bigEndian {
		for item := range slices.Chunk(data, f.bytes) {
			slices.Reverse(item)
		}
	}
	if len(f.fortranShape) > 1 {
		transpose(data, slices.Clone(data), f.fortranShape, f.bytes, f.bytes)
	}
	return nil
}

// transpose copies an array from Fortran order, where its first index moves by stride bytes, into C order.
func transpose(to, from []byte, shape []int, stride, bytes int) {
	if len(shape) == 0 {
		copy(to, from[:bytes])
		return
	}
	slab := len(to) / shape[0]
	for i := range shape[0] {
		transpose(to[i*slab:][:slab], from[i*stride:], shape[1:], stride*shape[0], bytes)
	}
}
