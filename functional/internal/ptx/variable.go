package ptx

import (
	"fmt"
	"math/bits"
	"slices"
)

// SpaceNamed returns the state space written as name without its dot.
func SpaceNamed(name string) (Space, bool) {
	index := slices.Index(spaceNames[Global:], name)
	return Global + Space(index), index >= 0
}

// variables reads a declaration up to its semicolon.
func (p *parser) variables() []*Variable {
	head := p.variableHead()
	list := p.enumerate(p.declarator(head))
	for p.accept(",") {
		list = append(list, p.enumerate(p.declarator(head))...)
	}
	p.expect(";")
	return list
}

// enumerate turns a range in memory into its variables, each of which needs an address of its own.
func (p *parser) enumerate(v *Variable) (list []*Variable) {
	if v.Range == 0 || v.Space == Reg {
		return []*Variable{v}
	}
	p.countRange(v.Pos, v.Name, v.Range, "variables")
	for i := range v.Range {
		one := *v
		one.Name, one.Range = fmt.Sprint(v.Name, i), 0
		list = append(list, &one)
	}
	return list
}

// variableHead reads what precedes the names: space, alignment, vector size and type.
func (p *parser) variableHead() Variable {
	v := Variable{Pos: p.token.Pos, Vector: 1, Count: 1}
	var ok bool
	if p.token.kind == dotWord {
		v.Space, ok = SpaceNamed(p.token.text[1:])
	}
	if !ok {
		p.unexpected("a declaration")
	}
	p.next()
	for pointee := false; p.token.kind == dotWord; {
		v.Managed = p.attributes() || v.Managed
		switch t := p.next(); t.text {
		case ".align":
			align := p.integer()
			if bits.OnesCount(uint(align)) != 1 {
				p.failAt(t.Pos, ".align needs a power of two")
			}
			if !pointee {
				v.Align = align
			}
		case ".v2", ".v4", ".v8":
			v.Vector = int(t.text[2] - '0')
		case ".texref", ".surfref", ".samplerref":
			v.Type, v.Opaque = B64, true
		case ".ptr":
			pointee = true
			_ = p.accept(".global") || p.accept(".shared") || p.accept(".const") || p.accept(".local")
		default:
			if t.kind != dotWord || TypeNamed(t.text[1:]) == NoType {
				p.failAt(t.Pos, t.String()+" is not a supported type")
			}
			if v.Type != NoType {
				p.failAt(t.Pos, "expected a name, found "+t.String())
			}
			v.Type = TypeNamed(t.text[1:])
		}
	}
	if v.Type == NoType {
		p.unexpected("a type")
	}
	v.Align = max(v.Align, v.Vector*v.Type.Bytes())
	return v
}

// attributes reads an .attribute directive, if there is one, and reports whether it says .managed.
func (p *parser) attributes() (managed bool) {
	if !p.accept(".attribute") {
		return false
	}
	p.expect("(")
	for depth := 1; depth > 0; p.next() {
		switch p.token.text {
		case "(":
			depth++
		case ")":
			depth--
		case ".managed":
			managed = true
		case "":
			p.unexpected(`")"`)
		}
	}
	return managed
}

func (p *parser) declarator(v Variable) *Variable {
	v.Pos = p.token.Pos
	v.Name = p.expectKind(word, "a name")
	if p.accept("<") {
		if v.Range = p.integer(); v.Range > maxRegisterRange {
			p.failAt(v.Pos,
				fmt.Sprintf("%s<%d> is too many registers: the limit is %d", v.Name, v.Range, maxRegisterRange))
		}
		p.expect(">")
	}
	var dims []int64
	known := int64(1)
	for p.accept("[") {
		size := uint64(0)
		if p.token.text != "]" {
			size = p.integral(p.expression(), "an array's size").Bits
		}
		p.checkSize(&v, size, known)
		p.expect("]")
		dims, known, v.Count = append(dims, int64(size)), known*max(int64(size), 1), v.Count*int64(size)
	}
	if v.Opaque && p.accept("=") {
		p.skipBraces()
	} else if p.accept("=") {
		if v.Vector > 1 {
			dims = append(dims, int64(v.Vector))
		}
		if items := p.initializer(&v, dims, 0); v.Count == 0 {
			p.checkSize(&v, uint64(items), known)
			v.Count = items * known
		}
	}
	return &v
}

// checkSize refuses a variable of rows*columns elements if that is too large. It has passed with one row.
func (p *parser) checkSize(v *Variable, rows uint64, columns int64) {
	if rows > maxVariableBytes/uint64(columns*int64(v.Vector*v.Type.Bytes())) {
		p.failAt(v.Pos, fmt.Sprintf("%s is too large: the limit is %d bytes", v.Name, int64(maxVariableBytes)))
	}
}

// initializer reads the values for the part of v that starts at index, and returns how many items its braces held.
func (p *parser) initializer(v *Variable, dims []int64, index int64) (items int64) {
	if len(dims) == 0 {
		v.Initial = append(v.Initial, p.initialValue(index))
		return 1
	}
	defer p.nest()()
	stride := int64(1)
	for _, size := range dims[1:] {
		stride *= size
	}
	if stride == 0 {
		p.failAt(v.Pos, "only the first size of "+v.Name+" may be left out")
	}
	for p.expect("{"); !p.accept("}"); items++ {
		if items > 0 {
			p.expect(",")
		}
		if dims[0] > 0 && items == dims[0] {
			p.failAt(p.token.Pos, v.Name+" has more initial values than elements")
		}
		p.initializer(v, dims[1:], index+items*stride)
	}
	return items
}

func (p *parser) initialValue(index int64) Initializer {
	value := Initializer{Pos: p.token.Pos, Index: index}
	if !p.atName() {
		if value.Value = p.expression(); !p.accept("(") {
			return value
		}
		defer p.nest()()
		mask := value.Value.Bits
		value = p.initialValue(index)
		value.ByteMask = mask
		p.expect(")")
		return value
	}
	if value.Symbol = p.next().text; value.Symbol == "generic" && p.accept("(") {
		value.Symbol, value.Generic = p.expectKind(word, "a variable"), true
		p.expect(")")
	}
	value.Value = p.offset()
	return value
}
