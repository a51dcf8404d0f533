package ptx

import (
	"fmt"
	"slices"
)

type bodyParser struct {
	parser
	body     Body
	source   []SourceLine
	noUnroll bool
	// inlinedAt remembers each source position's chain of calls, since a .loc names only the innermost.
	inlinedAt map[SourceLine][]SourceLine
}

// Body parses the function's code. It must be Defined.
func (f *Function) Body() (body *Body, err error) {
	defer catch(&err)
	p := bodyParser{parser: parser{lexer: *f.body}, inlinedAt: map[SourceLine][]SourceLine{}}
	scope := &Scope{parent: f.in.Globals}
	for _, v := range slices.Concat(f.Returns, f.Params) {
		p.declare(scope, v.Pos, v.Name, Symbol{Variable: v})
	}
	p.block(scope)
	f.in.resolveInitializers(p.body.Variables)
	return &p.body, nil
}

func (p *bodyParser) declare(scope *Scope, pos Pos, name string, symbol Symbol) {
	if !scope.declare(name, symbol) {
		p.failAt(pos, name+" is declared twice")
	}
}

func (p *bodyParser) block(parent *Scope) {
	defer p.nest()()
	scope := &Scope{parent: parent}
	for p.expect("{"); !p.accept("}"); {
		switch {
		case p.token.text == "{":
			p.block(scope)
		case p.accept(";"):
		case p.accept(".loc"):
			p.location()
		case p.accept(".pragma"):
			p.noUnroll = p.pragma() || p.noUnroll
		case p.token.kind == dotWord:
			p.localDeclaration(scope)
		default:
			p.statement(scope)
		}
	}
}

func (p *bodyParser) localDeclaration(scope *Scope) {
	extern := p.accept(".extern")
	if extern && p.token.text == ".func" {
		f := p.signature(visible)
		if p.expect(";"); scope.Lookup(f.Name).Function == nil {
			p.declare(scope, f.Pos, f.Name, Symbol{Function: f})
		}
		return
	}
	for _, v := range p.variables() {
		v.Extern = extern
		p.declare(scope, v.Pos, v.Name, Symbol{Variable: v})
		p.body.Variables = append(p.body.Variables, v)
	}
}

func (p *bodyParser) sourceLine() SourceLine {
	return SourceLine{p.module.firstSource + p.integer(), p.integer(), p.integer()}
}

func (p *bodyParser) location() {
	p.source = []SourceLine{p.sourceLine()}
	for p.accept(",") {
		if p.accept("inlined_at") {
			call := p.sourceLine()
			p.source = append(append(p.source, call), p.inlinedAt[call]...)
			continue
		}
		p.expect("function_name")
		p.next()
		p.offset()
	}
	p.inlinedAt[p.source[0]] = p.source[1:min(len(p.source), maxNesting)]
}

func (p *bodyParser) statement(scope *Scope) {
	in := Instruction{Pos: p.token.Pos, Scope: scope, Source: p.source, NoUnroll: p.noUnroll}
	start := p.token.offset
	if p.accept("@") {
		in.Guard = &Operand{Not: p.accept("!")}
		in.Guard.Name = p.expectKind(word, "a predicate")
	}
	in.Opcode = p.expectKind(word, "an instruction")
	if in.Guard == nil && p.accept(":") {
		p.declare(scope, in.Pos, in.Opcode, Symbol{Label: p.label()})
		return
	}
	for p.token.kind == dotWord {
		in.Modifiers = append(in.Modifiers, p.take()[1:])
	}
	p.inCall = in.Opcode == "call"
	in.Operands = p.operands(";")
	in.Text = oneLine(p.text[start : p.lastEnd-1])
	p.body.Instructions, p.noUnroll = append(p.body.Instructions, in), false
}

func (p *bodyParser) label() *Label {
	label := &Label{Index: len(p.body.Instructions)}
	switch {
	case p.accept(".branchtargets") || p.accept(".calltargets"):
		for more := true; more; more = p.accept(",") {
			label.Targets = append(label.Targets, p.targets()...)
		}
		p.expect(";")
	case p.accept(".callprototype"):
		for !p.accept(";") {
			if p.token.kind == endOfFile {
				p.unexpected(`";"`)
			}
			p.next()
		}
	}
	return label
}

// targets reads a name, or the n that "name<n>" stands for.
func (p *parser) targets() (names []string) {
	pos, name := p.token.Pos, p.expectKind(word, "a name")
	if !p.accept("<") {
		return []string{name}
	}
	count := p.integer()
	p.countRange(pos, name, count, "labels")
	for i := range count {
		names = append(names, fmt.Sprint(name, i))
	}
	p.expect(">")
	return names
}

func (p *parser) operands(closer string) []Operand {
	defer p.nest()()
	var list []Operand
	for !p.accept(closer) {
		if len(list) > 0 && !p.accept(",") {
			p.unexpected(`"," or "` + closer + `"`)
		}
		operand := p.operand()
		if p.accept("|") {
			operand = Operand{Kind: Pair, Items: []Operand{operand, p.operand()}}
		}
		list = append(list, operand)
	}
	return list
}

func (p *parser) atName() bool { return p.token.kind == word && p.token.text != "WARP_SZ" }

func (p *parser) operand() Operand {
	switch {
	case p.accept("{"):
		return Operand{Kind: Vector, Items: p.operands("}")}
	case p.accept("["):
		pos := p.token.Pos
		items := p.operands("]")
		if len(items) == 0 || items[0].Kind > Literal || items[0].Not || items[0].Minus || items[0].Value.IsFloat() {
			p.failAt(pos, "an address needs a name or a number")
		}
		p.accept(".unified")
		address := items[0]
		address.Kind, address.Items = Address, items[1:]
		return address
	case p.atName():
		return p.named(Operand{})
	case p.token.kind == number:
		return Operand{Kind: Literal, Value: p.expression()}
	}
	// One token cannot tell "!p" from "!0", nor a list of arguments from an expression in brackets.
	bookmark := p.lexer
	switch opener := p.take(); {
	case opener == "(" && (p.inCall || p.atName() || p.token.text == ")"):
		defer func(was bool) { p.inCall = was }(p.inCall)
		p.inCall = false
		return Operand{Kind: List, Items: p.operands(")")}
	case (opener == "!" || opener == "-") && p.atName():
		return p.named(Operand{Not: opener == "!", Minus: opener == "-"})
	}
	p.lexer = bookmark
	return Operand{Kind: Literal, Value: p.expression()}
}

func (p *parser) named(operand Operand) Operand {
	if operand.Name = p.take(); p.accept("[") {
		operand.Kind, operand.Items = Element, p.operands("]")
		return operand
	}
	if p.token.kind == dotWord {
		operand.Suffix = p.take()[1:]
	}
	operand.Value = p.offset()
	return operand
}

// offset reads the signed constant that may follow a name.
func (p *parser) offset() Constant {
	if p.token.text == "+" || p.token.text == "-" {
		return p.integral(p.expression(), "an offset")
	}
	return Constant{}
}
