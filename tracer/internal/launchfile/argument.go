package launchfile

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/element"
	"github.com/warpsim/warpsim/tracer/internal/jsontree"
)

func (l *loader) packArguments(launch *jsontree.Value, kernel *functional.Kernel) []byte {
	args := launch.Get("args").Items()
	if len(args) != len(kernel.Params) {
		launch.Need("args").Failf("kernel %s needs one argument for each parameter: it takes %d, and %d are given",
			kernel.Name, len(kernel.Params), len(args))
		return nil
	}
	params := make([]byte, kernel.ParamBytes)
	for i, param := range kernel.Params {
		var data []byte
		if args[i].Kind == jsontree.Number {
			data = packDeclared(args[i], param)
		} else {
			data, _ = l.pack(args[i])
		}
		padded := args[i].Kind == jsontree.Object && args[i].Get("struct") != nil
		if len(data) > param.Bytes || len(data) < param.Bytes && !padded {
			args[i].Failf("the argument has %d bytes, and the parameter %s has %d", len(data), param.Name, param.Bytes)
		}
		copy(params[param.Offset:][:param.Bytes], data)
	}
	return params
}

// packDeclared packs a bare number in its parameter's type.
func packDeclared(number *jsontree.Value, param functional.Param) []byte {
	name := param.Type
	if bits, untyped := strings.CutPrefix(name, "b"); untyped && name != "bf16" {
		name = "u" + bits
		if number.WrittenAsFloat() {
			name = "f" + bits
		}
	}
	t, known := element.Lookup(name)
	if !known || t.Bytes != param.Bytes {
		number.Failf(`the parameter %s is %d bytes of .%s: name the type, as in {"f16": 1.5} or {"struct": [...]}`,
			param.Name, param.Bytes, param.Type)
	}
	return packNumber(t, number)
}

// packNumber accepts an integer that fits as either signed or unsigned, since compilers declare an int as .u32.
func packNumber(t element.Type, number *jsontree.Value) []byte {
	if !t.Float {
		whole := number.Whole()
		if whole.BitLen() > 8*t.Bytes || whole.Cmp(big.NewInt(-1<<(8*t.Bytes-1))) < 0 {
			number.Failf("%d does not fit in %d bits", whole, 8*t.Bytes)
		}
	}
	return appendNumber(nil, t, number)
}

// pack returns the bytes and the alignment of an argument that says its own type.
func (l *loader) pack(arg *jsontree.Value) (data []byte, alignment int) {
	switch {
	case arg.Kind == jsontree.String:
		return l.packAddress(l.buffer(arg).address)
	case arg.Kind == jsontree.Number:
		arg.Failf(`a number in a struct names its type, as in {"s32": 4}`)
		return nil, 1
	case arg.Kind != jsontree.Object:
		arg.Failf("expected a buffer's name, a number or an object, found %s", arg.Kind)
		return nil, 1
	case arg.Get("buffer") != nil:
		arg.Allow("buffer", "offset")
		offset := arg.Get("offset").Int(math.MinInt, math.MaxInt)
		return l.packAddress(l.buffer(arg.Get("buffer")).address + uint64(offset))
	}
	arg.Allow(append(element.Names(), "buffer", "offset", "struct", "tensormap")...)
	if len(arg.Members()) != 1 {
		arg.Failf(`expected one key: a type, "struct", "tensormap" or "buffer"`)
		return nil, 1
	}
	member := arg.Members()[0]
	switch member.Key {
	case "struct":
		return l.packStruct(member)
	case "tensormap":
		return l.packTensorMap(member)
	}
	t := readType(member, member.Key)
	return packNumber(t, member), t.Bytes
}

func (l *loader) packAddress(address uint64) (data []byte, alignment int) {
	bytes := l.module.AddressBits / 8
	return binary.LittleEndian.AppendUint64(nil, address)[:bytes], bytes
}

func (l *loader) packStruct(members *jsontree.Value) (data []byte, alignment int) {
	alignment = 1
	for _, member := range members.Items() {
		part, partAlignment := l.pack(member)
		data, alignment = append(pad(data, partAlignment), part...), max(alignment, partAlignment)
	}
	return pad(data, alignment), alignment
}

func pad(data []byte, alignment int) []byte {
	return append(data, make([]byte, -len(data)&(alignment-1))...)
}

// buffer returns the buffer that a value names, or else complains and returns an empty one.
func (l *loader) buffer(name *jsontree.Value) *Buffer {
	if buffer, found := l.named[name.Text()]; found {
		return buffer
	}
	var known []string
	for _, buffer := range l.Buffers {
		known = append(known, buffer.Name)
	}
	name.Failf("no buffer is named %q%s", name.Text(), jsontree.Suggest(name.Text(), known))
	return &Buffer{}
}
