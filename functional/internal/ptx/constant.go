package ptx

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// ConstantKind is the type that PTX gives a constant expression.
type ConstantKind uint8

// The kinds of constant. Single is only ever a 0f literal, whose bits are kept as written.
const (
	Signed ConstantKind = iota
	Unsigned
	Double
	Single
)

// Constant is the value of a constant expression.
type Constant struct {
	Kind ConstantKind
	Bits uint64
}

// IsFloat reports whether the constant was written as a floating-point number.
func (c Constant) IsFloat() bool { return c.Kind >= Double }

// Float returns the constant's value as a number.
func (c Constant) Float() float64 {
	switch c.Kind {
	case Signed:
		return float64(int64(c.Bits))
	case Unsigned:
		return float64(c.Bits)
	case Single:
		return float64(math.Float32frombits(uint32(c.Bits)))
	}
	return math.Float64frombits(c.Bits)
}

func double(v float64) Constant { return Constant{Double, math.Float64bits(v)} }

func truth(holds bool) Constant {
	if holds {
		return Constant{Bits: 1}
	}
	return Constant{}
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (p *parser) expression() Constant {
	defer p.nest()()
	condition := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	p.integral(condition, "a condition")
	chosen := p.expression()
	p.expect(":")
	other := p.expression()
	if condition.Bits == 0 {
		chosen, other = other, chosen
	}
	if chosen.Kind == Signed && other.Kind == Unsigned {
		chosen.Kind = Unsigned
	}
	return chosen
}

// integral returns c, which was just read, if it is an integer.
func (p *parser) integral(c Constant, what string) Constant {
	if c.IsFloat() {
		p.failAt(p.token.Pos, what+" must be an integer")
	}
	return c
}

func (p *parser) binary(loosest int) Constant {
	left := p.unary()
	for p.token.kind == punctuation && precedence[p.token.text] >= loosest {
		operator := p.next()
		left = p.apply(operator, left, p.binary(precedence[operator.text]+1))
	}
	return left
}

func (p *parser) unary() Constant {
	if p.token.kind == number {
		return p.literal()
	}
	defer p.nest()()
	switch {
	case p.accept("WARP_SZ"):
		return Constant{Bits: 32}
	case p.accept("+"):
		return p.unary()
	case p.accept("-"):
		return negate(p.unary())
	case p.accept("!"):
		return truth(p.integral(p.unary(), "the operand of !").Bits == 0)
	case p.accept("~"):
		return Constant{Unsigned, ^p.integral(p.unary(), "the operand of ~").Bits}
	case !p.accept("("):
		p.unexpected("an operand")
	}
	if p.token.text == ".u64" || p.token.text == ".s64" {
		kind := Signed
		if p.next().text == ".u64" {
			kind = Unsigned
		}
		p.expect(")")
		return Constant{kind, p.integral(p.unary(), "the operand of a cast").Bits}
	}
	value := p.expression()
	p.expect(")")
	return value
}

func negate(c Constant) Constant {
	switch c.Kind {
	case Double:
		c.Bits ^= 1 << 63
	case Single:
		c.Bits ^= 1 << 31
	default:
		c.Bits = -c.Bits
	}
	return c
}

func (p *parser) literal() Constant {
	t := p.next()
	text := strings.ToLower(t.text)
	var c Constant
	var err error
	switch {
	case strings.HasPrefix(text, "0f") && len(text) == 10:
		c.Kind = Single
		c.Bits, err = strconv.ParseUint(text[2:], 16, 32)
	case strings.HasPrefix(text, "0d") && len(text) == 18:
		c.Kind = Double
		c.Bits, err = strconv.ParseUint(text[2:], 16, 64)
	case !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".e"):
		var v float64
		v, err = strconv.ParseFloat(text, 64)
		c = double(v)
	default:
		digits, unsigned := strings.CutSuffix(text, "u")
		if c.Bits, err = strconv.ParseUint(digits, 0, 64); unsigned || c.Bits > math.MaxInt64 {
			c.Kind = Unsigned
		}
	}
	// Go's own spellings, 1_000 and 0o17, are not PTX.
	if err != nil || strings.ContainsAny(text, "_o") {
		p.failAt(t.Pos, t.String()+" is not a number that fits in 64 bits")
	}
	return c
}

func compare(operator string, order int) (Constant, bool) {
	holds, ok := map[string]bool{
		"==": order == 0, "!=": order != 0, "<": order < 0, ">": order > 0, "<=": order <= 0, ">=": order >= 0,
	}[operator]
	return truth(holds), ok
}

func (p *parser) apply(operator token, a, b Constant) Constant {
	if a.IsFloat() || b.IsFloat() {
		return p.applyToFloats(operator, a.Float(), b.Float())
	}
	kind, x, y := max(a.Kind, b.Kind), a.Bits, b.Bits
	switch operator.text {
	case "+":
		return Constant{kind, x + y}
	case "-":
		return Constant{kind, x - y}
	case "*":
		return Constant{kind, x * y}
	case "/", "%":
		switch {
		case y == 0:
			p.failAt(operator.Pos, "a constant expression divides by zero")
		case operator.text == "%":
			return Constant{Signed, x % y}
		case kind == Signed:
			return Constant{kind, uint64(int64(x) / int64(y))}
		}
		return Constant{kind, x / y}
	case "<<":
		return Constant{a.Kind, x << uint32(y)}
	case ">>":
		if a.Kind == Signed {
			return Constant{Signed, uint64(int64(x) >> uint32(y))}
		}
		return Constant{Unsigned, x >> uint32(y)}
	case "&":
		return Constant{Unsigned, x & y}
	case "|":
		return Constant{Unsigned, x | y}
	case "^":
		return Constant{Unsigned, x ^ y}
	case "&&":
		return truth(x != 0 && y != 0)
	case "||":
		return truth(x != 0 || y != 0)
	}
	order := cmp.Compare(x, y)
	if kind == Signed {
		order = cmp.Compare(int64(x), int64(y))
	}
	result, _ := compare(operator.text, order)
	return result
}

func (p *parser) applyToFloats(operator token, x, y float64) Constant {
	switch operator.text {
	case "+":
		return double(x + y)
	case "-":
		return double(x - y)
	case "*":
		return double(x * y)
	case "/":
		return double(x / y)
	}
	result, ok := compare(operator.text, cmp.Compare(x, y))
	if !ok {
		p.failAt(operator.Pos, operator.String()+" needs integers")
	}
	if math.IsNaN(x) || math.IsNaN(y) {
		return truth(operator.text == "!=")
	}
	return result
}
