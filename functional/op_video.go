package functional

import (
	"slices"
	"strings"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
)

var videoOperations = map[string]func(x, y int64) int64{
	"add":     func(x, y int64) int64 { return x + y },
	"sub":     func(x, y int64) int64 { return x - y },
	"absdiff": func(x, y int64) int64 { return max(x-y, y-x) },
	"avrg":    func(x, y int64) int64 { return (x + y + int64(bit(x+y >= 0))) >> 1 },
	"min":     func(x, y int64) int64 { return min(x, y) },
	"max":     func(x, y int64) int64 { return max(x, y) },
}

// videoForm is what the suffixes of a video instruction say about its first operation.
type videoForm struct {
	operate               func(x, y int64) int64
	result, first, second ptx.Type
	saturates             bool
}

func (b *builder) takeVideoForm(name string) videoForm {
	f := videoForm{operate: videoOperations[name]}
	if name != "set" {
		f.result, f.saturates = b.takeType(ptx.U32, ptx.S32), b.has("sat")
	}
	f.first = b.takeType(ptx.U32, ptx.S32)
	if name == "shl" || name == "shr" {
		f.second, f.operate = b.takeType(ptx.U32), videoShift(name == "shl", b.bitCount())
		return f
	}
	if f.second = b.takeType(ptx.U32, ptx.S32); name == "set" {
		f.result = f.first
		truth := b.takeComparison(ptx.S32)
		f.operate = func(x, y int64) int64 { return int64(bit(truth&(fp.Equal>>bit(x < y)<<bit(x > y)) != 0)) }
	}
	return f
}

func videoShift(left bool, count func(uint64) uint64) func(x, y int64) int64 {
	if left {
		return func(x, y int64) int64 { return x << count(uint64(y)) }
	}
	return func(x, y int64) int64 { return x >> count(uint64(y)) }
}

func (f videoForm) clamp(x int64, width int) int64 {
	if f.result.Signed() {
		return int64(clampSigned(x, width))
	}
	return int64(clampUnsigned(x, width))
}

// wordPart is a byte, a half or the whole of a word.
type wordPart struct{ start, width int }

var wordParts = map[string]wordPart{
	"": {0, 32}, "h0": {0, 16}, "h1": {16, 16}, "b0": {0, 8}, "b1": {8, 8}, "b2": {16, 8}, "b3": {24, 8},
}

func (p wordPart) of(word uint64, t ptx.Type) int64 {
	return int64(lowField(word>>p.start, p.width, t.Signed()))
}

func (p wordPart) replace(word uint64, x int64) uint64 {
	field := (uint64(1)<<p.width - 1) << p.start
	return word&^field | uint64(x)<<p.start&field
}

// selected takes an operand apart from the suffix that selects some of its bytes.
func (b *builder) selected(position int) (operand ptx.Operand, selector string) {
	if operand = b.operand(position); len(operand.Suffix) > 1 { // a single letter is an element of a vector
		selector, operand.Suffix = operand.Suffix, ""
	}
	return operand, selector
}

func (b *builder) partNamed(selector string) wordPart {
	part, known := wordParts[selector]
	if !known {
		b.refuse("operand %d can select .b0 to .b3, .h0 or .h1, but not .%s", b.position+1, selector)
	}
	return part
}

// videoSource takes a source with its selector and, where that is allowed, its minus sign.
func (b *builder) videoSource(position int, mayNegate bool) (v value, part wordPart, negated bool) {
	operand, selector := b.selected(position)
	negated, operand.Minus = operand.Minus && mayNegate, operand.Minus && !mayNegate
	return b.read(operand, ptx.B32), b.partNamed(selector), negated
}

// scalarVideo decodes vadd, vsub, vabsdiff, vmin, vmax, vshl, vshr and vset.
func scalarVideo(b *builder) {
	name := b.syntax.Opcode[1:]
	f, second := b.takeVideoForm(name), b.option("add", "min", "max")
	target, selector := b.selected(0)
	d, into := b.write(target, ptx.B32), b.partNamed(selector)
	x, xPart, _ := b.videoSource(1, false)
	y, yPart, _ := b.videoSource(2, false)
	if second != "" && selector != "" {
		b.refuse("a result cannot be both merged into .%s and combined by .%s", selector, second)
	}
	z := b.constant(f.result, 0)
	if second != "" || selector != "" {
		z = b.src(3, f.result)
	}
	saturate := f.scalarSaturation(name, into.width)
	wraps := name == "add" || name == "sub" || f.saturates && (name == "shl" || name == "shr")
	combine := secondVideoOperation(second, wraps, f.result)
	b.compute3(d, x, y, z, func(x, y, z uint64) uint64 {
		switch t := saturate(f.operate(xPart.of(x, f.first), yPart.of(y, f.second))); {
		case combine != nil:
			return combine(t, z)
		case selector == "h1": // the H100 takes the result's own high half
			return into.replace(z, t>>16)
		default:
			return into.replace(z, t)
		}
	})
}

// scalarSaturation returns what .sat does on the H100, which is often not what the manual says.
func (f videoForm) scalarSaturation(name string, width int) func(int64) int64 {
	switch {
	case !f.saturates:
		return func(t int64) int64 { return t }
	case name == "shl" || name == "shr":
		return func(t int64) int64 { return f.clamp(int64(lowField(uint64(t), 34, true)), 32) }
	case width < 32:
		return func(t int64) int64 { return int64(min(uint64(t), uint64(f.clamp(1<<32, width)))) }
	case f.result.Signed():
		return func(t int64) int64 { return f.clamp(t, 32) }
	}
	return func(t int64) int64 { return max(t, 0) }
}

// secondVideoOperation returns .add, .min, .max or nil. If it wraps, the first result is compared as an s32.
func secondVideoOperation(second string, wraps bool, result ptx.Type) func(t int64, z uint64) uint64 {
	switch second {
	case "":
		return nil
	case "add":
		return func(t int64, z uint64) uint64 { return uint64(t) + z }
	}
	wantsMax := second == "max"
	return func(t int64, z uint64) uint64 {
		if wraps {
			t = int64(int32(t))
		}
		return either(less(uint64(t), z, result) == wantsMax, z, uint64(t))
	}
}

// videoMultiplyAdd decodes vmad. The H100 takes each source as an s32, once its type has extended a byte or half.
func videoMultiplyAdd(b *builder) {
	f, plusOne := b.takeVideoForm("mad"), b.has("po")
	scale := map[string]int{"shr7": 7, "shr15": 15}[b.option("shr7", "shr15")]
	d := b.dst(0, ptx.B32)
	x, xPart, minusX := b.videoSource(1, !plusOne)
	y, yPart, minusY := b.videoSource(2, !plusOne)
	z, zPart, minusZ := b.videoSource(3, !plusOne && minusX == minusY)
	if zPart.width < 32 {
		b.refuse("operand 4 must be a whole word")
	}
	if f.result = ptx.U32; f.first.Signed() || f.second.Signed() || minusX != minusY || minusZ {
		f.result = ptx.S32
	}
	b.compute3(d, x, y, z, func(x, y, z uint64) uint64 {
		product := int64(int32(xPart.of(x, f.first))) * int64(int32(yPart.of(y, f.second)))
		if minusX != minusY {
			product = -product
		}
		addend := zPart.of(z, ptx.S32)
		if minusZ {
			addend = -addend
		}
		sum := product + addend + int64(bit(plusOne))
		t := int64(either(f.result.Signed(), uint64(sum>>scale), uint64(sum)>>scale))
		if f.saturates {
			t = f.clamp(t, 32)
		}
		return uint64(t)
	})
}

// packedVideo decodes the video instructions on two halves or four bytes.
func packedVideo(b *builder) {
	opcode := b.syntax.Opcode
	f, count := b.takeVideoForm(opcode[1:len(opcode)-1]), int(opcode[len(opcode)-1]-'0')
	accumulates, width := !f.saturates && b.has("add"), 32/count
	target, selector := b.selected(0)
	d, written := b.write(target, ptx.B32), b.partsNamed(selector, count, 0, true)
	var sources [2]value
	var parts [2][]wordPart
	for i := range sources {
		operand, selector := b.selected(1 + i)
		sources[i], parts[i] = b.read(operand, ptx.B32), b.partsNamed(selector, count, i*count, false)
	}
	b.compute3(d, sources[0], sources[1], b.src(3, ptx.B32), func(x, y, z uint64) uint64 {
		for _, into := range written {
			i, both := into.start/width, y<<32|x
			t := f.operate(parts[0][i].of(both, f.first), parts[1][i].of(both, f.second))
			if f.saturates {
				t = f.clamp(t, width)
			}
			z = either(accumulates, z+uint64(t), into.replace(z, t))
		}
		return z
	})
}

// partsNamed returns the parts that a selector such as b3210 lists, last first. A source's names each of its parts
// among those of both sources, and a mask names any of the result's. Without one they count up from first.
func (b *builder) partsNamed(selector string, count, first int, isMask bool) (parts []wordPart) {
	width, letter, limit := 32/count, map[int]string{2: "h", 4: "b"}[count], 2*count>>bit(isMask)
	if selector == "" {
		for i := range count {
			parts = append(parts, wordPart{(first + i) * width, width})
		}
		return parts
	}
	digits, valid := strings.CutPrefix(selector, letter)
	for _, digit := range slices.Backward([]byte(digits)) {
		part := wordPart{int(digit-'0') * width, width}
		valid = valid && int(digit-'0') < limit && (!isMask || !slices.Contains(parts, part))
		parts = append(parts, part)
	}
	if !valid || !isMask && len(parts) != count {
		b.refuse("operand %d cannot select .%s", b.position+1, selector)
	}
	return parts
}
