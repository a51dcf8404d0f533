package matrix

import (
	"fmt"
	"slices"
)

// Role is a matrix's part in a product.
type Role uint8

// The roles. An Accumulator is C or D.
const (
	RoleA Role = iota
	RoleB
	Accumulator
)

// Fragment is a matrix that wmma loads or stores. In memory it is lines, which are rows or columns, a stride apart.
type Fragment struct {
	Role Role
	Shape
	Type        Type
	ColumnMajor bool
}

// Check returns an error unless wmma has such a fragment.
func (f Fragment) Check() error {
	var shapes []Shape
	for _, k := range kinds {
		allowed := k.inputs
		if f.Role == Accumulator {
			allowed = k.accumulators
		}
		for _, shape := range k.shapes[WMMA] {
			if slices.Contains(allowed, f.Type) && !slices.Contains(shapes, shape) {
				shapes = append(shapes, shape)
			}
		}
	}
	switch {
	case len(shapes) == 0:
		return fmt.Errorf("this matrix cannot be .%v", f.Type)
	case !slices.Contains(shapes, f.Shape):
		return fmt.Errorf("the shape for .%v must be %s", f.Type, listed(shapes))
	case f.Type.Bits() < 8 && f.ColumnMajor != (f.Role == RoleB):
		return fmt.Errorf("a .%v matrix must be .row for A, and .col for B", f.Type)
	}
	return nil
}

func (f Fragment) size() (rows, columns int) {
	return [...]int{f.M, f.K, f.M}[f.Role], [...]int{f.K, f.N, f.N}[f.Role]
}

// LineLength returns the elements in a line, which is the default stride.
func (f Fragment) LineLength() int {
	rows, columns := f.size()
	if f.ColumnMajor {
		return rows
	}
	return columns
}

// Registers returns how many registers the fragment has, and how many of those are not repeats of the first ones.
func (f Fragment) Registers() (all, distinct int) {
	rows, columns := f.size()
	if distinct = registerCount(rows*columns, f.Type); f.Type == F16 && f.Role != Accumulator {
		return repeatedCount, distinct
	}
	return distinct, distinct
}

// position returns the row and column of a lane's element.
func (f Fragment) position(lane, element int) (row, column int) {
	g, q, swapped := lane/4, lane%4, f.M == 8 && f.N == 32
	if f.Role == Accumulator {
		row, column = g+element&2*4, 2*q+element&1
		if f.M == 16 {
			return row, column + element/4*8
		}
		if row += element / 4 * 16; swapped {
			return column, row
		}
		return row, column
	}
	packed, depth := max(1, 32/f.Type.Bits()), registerCount(8*f.K, f.Type)
	register, halves := element/packed, 1
	if (f.Role == RoleA) != swapped && f.M*f.N > 64 {
		halves = 2
	}
	across := g + 8*(register%halves+register/(halves*depth)*halves)
	k := (register/halves%depth*4+q)*packed + element%packed
	if f.Role == RoleA {
		return across, k
	}
	return k, across
}

// Place is a position in memory: a line, and a byte within it.
type Place struct{ Line, Byte uint32 }

func (f Fragment) place(lane, element int) Place {
	line, within := f.position(lane, element)
	if f.ColumnMajor {
		line, within = within, line
	}
	return Place{uint32(line), uint32(within * f.Type.Bits() / 8)}
}

// Piece is one of the machine instructions that load or store a fragment.
type Piece struct {
	// It moves Count registers from First on. If Bytes is 1, it moves byte Part of one.
	First, Count, Part int
	// Bytes is the size of each lane's access.
	Bytes  int
	Places [lanes]Place
	// ByRows is set if it is an ldmatrix, for which eight lanes per register give an address.
	ByRows bool
	// Transposed is set if each register is the transpose of what is in memory.
	Transposed bool
}

// Pieces returns the accesses that ptxas makes of the fragment for sm_90.
func (f Fragment) Pieces(shared bool) (pieces []Piece) {
	_, registers := f.Registers()
	width := f.Type.Bits()
	packed, adjacent := max(1, 32/width), f.place(0, 0).Line == f.place(0, 1).Line
	switch {
	case width >= 32 && f.Role == Accumulator && adjacent:
		return f.elementPieces(registers, 2)
	case width >= 32, width == 8 && !adjacent:
		return f.elementPieces(registers*packed, 1)
	}
	piece := Piece{Count: 1, Bytes: 4, Transposed: !adjacent, ByRows: shared && f.Role != Accumulator}
	if piece.ByRows {
		piece.Count, piece.Bytes = min(registers, max(width/4, 1)), ChunkBytes
	}
	for ; piece.First < registers; piece.First += piece.Count {
		for lane := range lanes {
			register, line, word := piece.First, lane/4, lane%4
			if piece.ByRows {
				register, line, word = piece.First+lane/8%piece.Count, lane%8, 0
			}
			corner := f.place(0, register*packed)
			piece.Places[lane] = Place{corner.Line + uint32(line), corner.Byte + 4*uint32(word)}
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// elementPieces has each lane move its own elements, some together.
func (f Fragment) elementPieces(elements, together int) (pieces []Piece) {
	packed := max(1, 32/f.Type.Bits())
	for i := 0; i < elements; i += together {
		piece := Piece{First: i / packed, Count: together, Part: i % packed, Bytes: together * f.Type.Bits() / 8}
		for lane := range lanes {
			piece.Places[lane] = f.place(lane, i)
		}
		pieces = append(pieces, piece)
	}
	return pieces
}
