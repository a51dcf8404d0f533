package ptx

import (
	"strconv"
	"strings"
)

// Label names a place in a function, or a list of branch or call targets.
type Label struct {
	// Index is the instruction that follows the label.
	Index   int
	Targets []string
}

// Symbol is what a name stands for. One of the pointers is set, or none if the name is unknown.
type Symbol struct {
	Variable *Variable
	// Index picks one register of a Variable with a Range.
	Index    int
	Function *Function
	Label    *Label
}

// Scope holds the names declared between one pair of braces.
type Scope struct {
	parent *Scope
	names  map[string]Symbol
	ranges map[string]*Variable
}

// Lookup finds a name in this scope or the nearest one around it.
func (s *Scope) Lookup(name string) Symbol {
	const longestIndex = 7 // the digits of maxRegisterRange
	digits := max(len(strings.TrimRight(name, "0123456789")), len(name)-longestIndex)
	for ; s != nil; s = s.parent {
		if symbol, ok := s.names[name]; ok {
			return symbol
		}
		// A range's own name may end in digits, so every split is a candidate.
		for split := digits; split < len(name); split++ {
			v := s.ranges[name[:split]]
			if v == nil || name[split] == '0' && split < len(name)-1 {
				continue
			}
			if index, err := strconv.Atoi(name[split:]); err == nil && index < v.Range {
				return Symbol{Variable: v, Index: index}
			}
		}
	}
	return Symbol{}
}

// declare reports whether the name was new to this scope.
func (s *Scope) declare(name string, symbol Symbol) bool {
	if v := symbol.Variable; v != nil && v.Range > 0 {
		if s.ranges == nil {
			s.ranges = map[string]*Variable{}
		}
		_, taken := s.ranges[name]
		s.ranges[name] = v
		return !taken
	}
	if s.names == nil {
		s.names = map[string]Symbol{}
	}
	_, taken := s.names[name]
	s.names[name] = symbol
	return !taken
}
