package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/warpsim/warpsim/tools/internal/tracetext"
	"github.com/warpsim/warpsim/tracefmt"
)

// bufferTable finds addresses among a launch's buffers.
type bufferTable struct {
	list   []tracefmt.Buffer
	latest *tracefmt.Buffer
}

// find returns the buffer that holds an address or ends at it, as a pointer may, or nil.
func (t *bufferTable) find(address uint64) *tracefmt.Buffer {
	if b := t.latest; b != nil && address-b.Address < b.Bytes {
		return b
	}
	i, found := slices.BinarySearchFunc(t.list, address, func(b tracefmt.Buffer, address uint64) int {
		return cmp.Compare(b.Address, address)
	})
	if !found {
		i--
	}
	if i < 0 || address-t.list[i].Address > t.list[i].Bytes {
		return nil
	}
	t.latest = &t.list[i]
	return t.latest
}

func (t *bufferTable) has(buffer tracefmt.Buffer) bool {
	found := t.find(buffer.Address)
	return found != nil && *found == buffer
}

// describe writes a global address as a buffer and an offset.
func (t *bufferTable) describe(address uint64) string {
	if buffer := t.find(address); buffer != nil {
		return fmt.Sprintf("%s+%#x", tracetext.Printable(buffer.Name), address-buffer.Address)
	}
	return fmt.Sprintf("global %#x", address)
}

// placement says which global addresses of the two traces are the same place. Buffers correspond by name in launch
// files, whose author chose the names, and otherwise from the first access that has the same offset in both.
type placement struct {
	namesCount bool
	tables     [sides]bufferTable
	// unmoved is set if the traces have the same buffers at the same addresses.
	unmoved bool
	// partners holds the other trace's buffer for each that has one, and latest the last pair found in it.
	partners [sides]map[tracefmt.Buffer]tracefmt.Buffer
	latest   [sides]*tracefmt.Buffer
}

func sameSlice(a, b []tracefmt.Buffer) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

func (p *placement) update(a, b []tracefmt.Buffer) {
	if p.partners[0] == nil {
		p.partners = [...]map[tracefmt.Buffer]tracefmt.Buffer{{}, {}}
	} else if sameSlice(a, p.tables[0].list) && sameSlice(b, p.tables[1].list) {
		return
	}
	p.tables, p.unmoved = [...]bufferTable{{list: a}, {list: b}}, slices.Equal(a, b)
	for side, partners := range p.partners {
		maps.DeleteFunc(partners, func(own, other tracefmt.Buffer) bool {
			return !p.tables[side].has(own) || !p.tables[1-side].has(other)
		})
	}
	if !p.namesCount || p.unmoved {
		return
	}
	named := map[string]tracefmt.Buffer{}
	for _, buffer := range a {
		named[buffer.Name] = buffer
	}
	for _, buffer := range b {
		if other, found := named[buffer.Name]; found {
			p.bind(other, buffer)
		}
	}
}

// bind makes partners of two buffers, unless either has another. It reports whether they are partners.
func (p *placement) bind(a, b tracefmt.Buffer) bool {
	if partner, bound := p.partners[0][a]; bound {
		return partner == b
	}
	if _, bound := p.partners[1][b]; bound {
		return false
	}
	p.partners[0][a], p.partners[1][b] = b, a
	return true
}

// same reports whether a global address in A and one in B are the same place.
func (p *placement) same(a, b uint64) bool {
	if p.unmoved {
		return a == b
	}
	x, y := p.tables[0].find(a), p.tables[1].find(b)
	if x == nil || y == nil {
		return x == y && a == b
	}
	if a-x.Address != b-y.Address {
		return false
	}
	if pair := [...]*tracefmt.Buffer{x, y}; pair != p.latest {
		if !p.bind(*x, *y) {
			return false
		}
		p.latest = pair
	}
	return true
}

// inA returns the address in A of a global address in one of the traces, if its buffer has a counterpart there.
func (p *placement) inA(side int, address uint64) (uint64, bool) {
	buffer := p.tables[side].find(address)
	if p.unmoved || buffer == nil {
		return address, true
	}
	partner, bound := p.partners[side][*buffer]
	if side == 0 {
		return address, bound
	}
	return partner.Address + address - buffer.Address, bound && address-buffer.Address < partner.Bytes
}

// sameData compares two lanes' data, in which pointers to the same place are equal.
func (p *placement) sameData(a, b string) bool {
	if a == b || p.unmoved || len(a)%8 != 0 {
		return a == b
	}
	for at := 0; at < len(a); at += 8 {
		if x, y := word(a[at:]), word(b[at:]); x != y && !p.same(x, y) {
			return false
		}
	}
	return true
}
