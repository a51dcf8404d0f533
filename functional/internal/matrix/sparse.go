package matrix

import "fmt"

// MetadataError is a sparse A that has two numbers for the same place.
type MetadataError struct {
	// Lane holds the metadata, and Indices is its pair of two-bit fields.
	Lane    int
	Indices uint32
}

func (e *MetadataError) Error() string {
	return fmt.Sprintf("invalid sparsity metadata: %#04b puts two elements in the same place", e.Indices)
}

// metadataLanes returns how many of each four lanes hold metadata.
func (p *Plan) metadataLanes() int {
	if p.A.Bits() >= 16 {
		return p.ACount / 2
	}
	return p.ACount
}

// multiplySparse multiplies A's dense form. Zeros do not change a step, apart from rule.sparse.
func (u *Unit) multiplySparse(p *Plan) error {
	var dense [len(u.dense)]*Row
	for i := range dense {
		dense[i] = &u.dense[i]
	}
	if err := u.expand(p); err != nil {
		return err
	}
	if p.sequence == oneStep {
		u.decodeA(p, dense[:])
		u.multiplyRow(p, u.B[:], 0)
		return nil
	}
	// The two steps take alternate pairs of stored elements, which are now in alternate lanes.
	whole, total := u.dense, tileOf(&u.partial)
	u.partial = [4]Row{}
	u.decodeB(p, u.B[:])
	for step := range 2 {
		for i := range whole {
			for lane := step; lane < lanes; lane += 2 {
				u.dense[i][lane], u.dense[i][lane^1] = whole[i][lane], 0
			}
		}
		u.decodeA(p, dense[:])
		stepFloats(&total, &total, u.a[:p.groups], u.b[:p.groups], &p.rule)
	}
	u.addToPartial((*tile)(u.D[:]), (*tile)(u.C[:]))
	return nil
}

// expand turns each word of the stored A into two. Elements that are not stored become +0, and stored zeros -0.
func (u *Unit) expand(p *Plan) error {
	owner, width := int(p.Selector)*p.metadataLanes(), p.A.Bits()
	sign := uint32(1) << (width - 1)
	if p.A.Integer() {
		sign = 0
	}
	for register, stored := range u.A[:p.ACount] {
		along, half := register/2, register%2
		for lane, word := range stored {
			quad, q := lane&^3, lane%4
			holder, shift := quad+owner+along, 16*half+4*q
			if width < 16 {
				holder, shift = quad+owner+register, 8*q
			}
			indices := u.Metadata[holder] >> shift
			var spread uint64
			var valid bool
			switch width {
			case 32:
				spread, valid = uint64(markZero(word&^0x1FFF, sign))<<(indices&2*16), true
			case 16:
				spread, valid = spreadPair(word&0xFFFF, word>>16, indices, 16, sign)
			default:
				if spread, valid = spreadPair(word&0xFF, word>>8&0xFF, indices, 8, sign); valid {
					var high uint64
					indices >>= 4
					high, valid = spreadPair(word>>16&0xFF, word>>24, indices, 8, sign)
					spread |= high << 32
				}
			}
			if !valid {
				return &MetadataError{holder, indices & 15}
			}
			into := u.dense[2*(2*along+q/2)+half][quad+q%2*2:]
			into[0], into[1] = uint32(spread), uint32(spread>>32)
		}
	}
	return nil
}

func markZero(x, sign uint32) uint32 {
	if x == 0 {
		return sign
	}
	return x
}

// spreadPair puts two elements in two of four places. They may share a place if one is zero, as happens where a
// kernel fills the edge of a matrix, and its metadata, with zeros.
func spreadPair(x, y, indices, width, sign uint32) (spread uint64, valid bool) {
	first, second := indices&3*width, indices>>2&3*width
	if first != second {
		return uint64(markZero(x, sign))<<first | uint64(markZero(y, sign))<<second, true
	}
	if x&^sign == 0 {
		x, y = y, x
	}
	return uint64(markZero(x, sign)) << first, y&^sign == 0
}
