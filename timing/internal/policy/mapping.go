package policy

import "math/bits"

// Mapping spreads consecutive pieces of memory over hardware.
type Mapping interface {
	// Place returns which of the units holds a piece, and which of that unit's parts: a slice and a set, or a
	// channel and a bank.
	Place(piece uint64, units, parts int) (unit, part int)
}

// Mappings are the choices of l2.mapping and dram.mapping.
var Mappings = Table[Mapping]{"hash": Hash{}, "linear": linear{}, "xor": folded{}}

// Hash multiplies by the golden ratio, which spreads runs and power-of-two strides evenly over any number of units.
type Hash struct{}

// Place implements Mapping.
func (Hash) Place(piece uint64, units, parts int) (unit, part int) {
	whole, fraction := bits.Mul64(piece*0x9e3779b97f4a7c15, uint64(units))
	inner, _ := bits.Mul64(fraction, uint64(parts))
	return int(whole), int(inner)
}

// linear deals pieces out in turn, so a stride that shares a factor with the units leaves some of them idle.
type linear struct{}

func (linear) Place(piece uint64, units, parts int) (unit, part int) {
	return int(piece % uint64(units)), int(piece / uint64(units) % uint64(parts))
}

// folded is linear after the higher bits of a piece's number are XORed into the lower, as simple hardware does it.
type folded struct{}

func (folded) Place(piece uint64, units, parts int) (unit, part int) {
	return linear{}.Place(piece^piece>>5^piece>>10^piece>>15^piece>>20, units, parts)
}
