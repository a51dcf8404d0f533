package policy

import "math/bits"

// MaxWays is the most lines of a cache set.
const MaxWays = 16

// Replacement picks the line that leaves a full set. Each set keeps one word for it, which starts as zero.
type Replacement interface {
	// Touch returns the word after a way was hit, or filled while the set had room.
	Touch(word uint64, way int) uint64
	// Replace returns the way to evict, and the word after it is filled again.
	Replace(word uint64, ways int) (way int, next uint64)
}

// Replacements are the choices of l1.replacement and l2.replacement.
var Replacements = Table[Replacement]{"lru": leastRecent{}, "fifo": firstIn{}, "random": random{}}

// leastRecent lists the ways in the word's nibbles, the most recently used lowest. The list is stored as its
// difference from 0, 1, 2..., so that a zero word is a valid one.
type leastRecent struct{}

const (
	waysInOrder = 0xfedcba9876543210
	nibbleOnes  = 0x1111111111111111
)

func (leastRecent) Touch(word uint64, way int) uint64 {
	list := word ^ waysInOrder
	differs := list ^ uint64(way)*nibbleOnes
	top := bits.TrailingZeros64((differs - nibbleOnes) &^ differs & (8 * nibbleOnes))
	return toFront(list, uint64(way), uint(top))
}

func (leastRecent) Replace(word uint64, ways int) (int, uint64) {
	list, top := word^waysInOrder, uint(4*ways-1)
	way := list >> ((top - 3) % 64) & 15
	return int(way), toFront(list, way, top)
}

// toFront moves the way whose nibble ends at bit top to the head of the list, and returns the word.
func toFront(list, way uint64, top uint) uint64 {
	moved := uint64(2)<<(top%64) - 1
	return (list&^moved | list<<4&moved | way) ^ waysInOrder
}

// firstIn evicts the ways in turn, which is the order that they were filled in.
type firstIn struct{}

func (firstIn) Touch(word uint64, _ int) uint64 { return word }

func (firstIn) Replace(word uint64, ways int) (int, uint64) {
	return int(word), (word + 1) % uint64(ways)
}

// random draws from a linear congruential generator in the word.
type random struct{}

func (random) Touch(word uint64, way int) uint64 { return word + uint64(way) }

func (random) Replace(word uint64, ways int) (int, uint64) {
	word = word*6364136223846793005 + 1442695040888963407
	way, _ := bits.Mul64(word, uint64(ways))
	return int(way), word
}
