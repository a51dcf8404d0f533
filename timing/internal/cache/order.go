package cache

// order lists a set's ways in its nibbles, with the next to leave highest. The list is stored as its difference from
// 0, 1, 2..., so that a zero order is a valid one.
type order uint64

const (
	waysInOrder = 0xfedcba9876543210
	nibbleOnes  = 0x1111111111111111
)

// through returns the nibbles of a list up to and with the one that holds a way.
func through(list order, way int) order {
	differs := list ^ order(way)*nibbleOnes
	tops := (differs - nibbleOnes) &^ differs & (8 * nibbleOnes)
	return tops ^ (tops - 1)
}

func (o order) toFront(way int) order {
	list := o ^ waysInOrder
	moved := through(list, way)
	return (list&^moved | list<<4&moved | order(way)) ^ waysInOrder
}

func (o order) toBack(way, ways int) order {
	list, last := o^waysInOrder, uint(4*ways-4)%64
	moved := (16<<last - 1) &^ (through(list, way) >> 4)
	return (list&^moved | list>>4&moved&^(15<<last) | order(way)<<last) ^ waysInOrder
}

func (o order) last(ways int) int { return int((o ^ waysInOrder) >> (uint(4*ways-4) % 64) & 15) }
