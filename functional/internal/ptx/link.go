package ptx

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// declared is what linking needs to know of a variable or a function.
type declared struct {
	Pos
	name    *string
	linkage linkage
	defined bool
}

func (s Symbol) declared() declared {
	if f := s.Function; f != nil {
		return declared{f.Pos, &f.Name, f.linkage, f.Defined()}
	}
	v := s.Variable
	return declared{v.Pos, &v.Name, v.linkage, !v.Extern}
}

func (m *Module) symbols(yield func(Symbol) bool) {
	for _, v := range m.Variables {
		if !yield(Symbol{Variable: v}) {
			return
		}
	}
	for _, f := range m.Functions {
		if !yield(Symbol{Function: f}) {
			return
		}
	}
}

// Link joins files into one module, and changes them so that their names lead to its symbols. A static name that is
// taken gets its file's number after an @. A name that no file defines stays a declaration.
func Link(files ...*Module) (*Module, error) {
	if len(files) == 0 {
		return nil, errors.New("there is no PTX to load")
	}
	first := files[0]
	linked := &Module{
		File: first.File, Version: first.Version, Target: first.Target, AddressBits: first.AddressBits,
		SourceFiles: map[int]string{}, Globals: &Scope{},
	}
	for _, file := range files {
		if file.AddressBits != first.AddressBits {
			return nil, fmt.Errorf("%s has %d-bit addresses, but %s has %d-bit ones",
				file.File, file.AddressBits, first.File, first.AddressBits)
		}
		for symbol := range file.symbols {
			if err := linked.export(symbol); err != nil {
				return nil, err
			}
		}
	}
	for number, file := range files {
		linked.adopt(file, number+1)
	}
	for _, file := range files {
		for name, symbol := range file.Globals.names {
			file.Globals.names[name] = linked.Globals.names[*symbol.declared().name]
		}
		file.resolveInitializers(file.Variables)
	}
	return linked, nil
}

// export offers a symbol as the meaning of its name in all files.
func (m *Module) export(symbol Symbol) error {
	offered := symbol.declared()
	if offered.linkage == static {
		return nil
	}
	if earlier, taken := m.Globals.names[*offered.name]; taken {
		switch held := earlier.declared(); {
		case (symbol.Function == nil) != (earlier.Function == nil),
			symbol.Variable != nil && symbol.Variable.Space != earlier.Variable.Space:
			return offered.Errorf("%s is declared as something else at %s:%d", *offered.name, held.FileName(), held.Line)
		case !offered.defined:
			return nil
		case !held.defined || offered.linkage > held.linkage:
		case offered.linkage == visible:
			return offered.Errorf("%s was already defined at %s:%d", *offered.name, held.FileName(), held.Line)
		case offered.linkage != common || held.linkage != common || symbol.Function != nil,
			symbol.Variable.Size() <= earlier.Variable.Size():
			return nil
		}
	}
	m.Globals.declare(*offered.name, symbol)
	return nil
}

// adopt adds a file's static symbols, those of its others that count, and its source files.
func (m *Module) adopt(file *Module, number int) {
	for symbol := range file.symbols {
		own := symbol.declared()
		if own.linkage == static {
			if _, taken := m.Globals.names[*own.name]; taken {
				*own.name = fmt.Sprintf("%s@%d", *own.name, number)
			}
			m.Globals.declare(*own.name, symbol)
		}
		switch winner := m.Globals.names[*own.name]; {
		case winner != symbol:
			if v := symbol.Variable; v != nil {
				winner.Variable.Align = max(winner.Variable.Align, v.Align)
			}
		case symbol.Function != nil:
			symbol.Function.Number, m.Functions = len(m.Functions), append(m.Functions, symbol.Function)
		default:
			m.Variables = append(m.Variables, symbol.Variable)
		}
	}
	file.firstSource = m.firstSource
	for _, index := range slices.Sorted(maps.Keys(file.SourceFiles)) {
		m.SourceFiles[file.firstSource+index], m.firstSource = file.SourceFiles[index], file.firstSource+index+1
	}
}

// resolveInitializers gives the symbols in initial values the names that they have after linking.
func (m *Module) resolveInitializers(variables []*Variable) {
	for _, v := range variables {
		for i := range v.Initial {
			if symbol, known := m.Globals.names[v.Initial[i].Symbol]; known {
				v.Initial[i].Symbol = *symbol.declared().name
			}
		}
	}
}
