package tracetext

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/warpsim/warpsim/tracefmt"
)

// elementType returns the kind ('f', 's', 'u' or 'b') and size of the elements of a lane's data. What is not plainly a
// number is bits, in words where it has any.
func elementType(in *tracefmt.Instruction, laneBytes int) (kind byte, bytes int) {
	if len(in.Types) > 0 && len(in.Types[0]) > 1 {
		kind = in.Types[0][0]
		size, _ := strconv.Atoi(in.Types[0][1:])
		if (size == 8 || size == 16 || size == 32 || size == 64) && laneBytes%(size/8) == 0 {
			if kind != 's' && kind != 'u' && (kind != 'f' || size < 32) {
				kind = 'b'
			}
			return kind, size / 8
		}
	}
	if laneBytes%4 == 0 {
		return 'b', 4
	}
	return 'b', 1
}

// Value writes one lane's data in the instruction's type. A vector is in braces.
func Value(in *tracefmt.Instruction, data string) string {
	kind, bytes := elementType(in, len(data))
	var elements []string
	for ; data != ""; data = data[bytes:] {
		var word [8]byte
		copy(word[:], data[:bytes])
		elements = append(elements, element(kind, bytes, binary.LittleEndian.Uint64(word[:])))
	}
	if len(elements) == 1 {
		return elements[0]
	}
	return "{" + strings.Join(elements, ",") + "}"
}

// Number is Value, with what bits would be as floating-point numbers, as compilers load and store those untyped.
func Number(in *tracefmt.Instruction, data string) string {
	kind, bytes := elementType(in, len(data))
	if kind != 'b' || bytes < 4 {
		return Value(in, data)
	}
	float := fmt.Sprint("f", 8*bytes)
	return fmt.Sprintf("%s (%s as %s)", Value(in, data), Value(&tracefmt.Instruction{Types: []string{float}}, data), float)
}

func element(kind byte, bytes int, bits uint64) string {
	switch kind {
	case 'u':
		return strconv.FormatUint(bits, 10)
	case 's':
		return strconv.FormatInt(int64(bits<<(64-8*bytes))>>(64-8*bytes), 10)
	case 'f':
		value := math.Float64frombits(bits)
		if bytes == 4 {
			value = float64(math.Float32frombits(uint32(bits)))
		}
		if !math.IsNaN(value) {
			return strconv.FormatFloat(value, 'g', -1, 8*bytes)
		}
		return fmt.Sprintf("NaN(%#x)", bits)
	}
	return fmt.Sprintf("%#0*x", 2*bytes, bits)
}

// values writes the data of an access, a value for each active lane.
func (p printer) values(in *tracefmt.Instruction, laneBytes int, data string) {
	if data == "" {
		return
	}
	p.printf("  values")
	for ; data != ""; data = data[laneBytes:] {
		p.printf(" %s", Value(in, data[:laneBytes]))
	}
}
