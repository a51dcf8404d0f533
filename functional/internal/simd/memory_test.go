package simd

import (
	"math/bits"
	"math/rand/v2"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

func randomAddresses(r *rand.Rand) (addresses Wide) {
	bases := []uint64{0, 1 << 31, 1<<32 - 64, r.Uint64(), r.Uint64() >> 32}
	distances := []uint64{0, 1, 4, 1<<64 - 16, r.Uint64N(4096), 1 << 25, reach, 1<<64 - reach, 1 << 32, r.Uint64()}
	base, stride := bases[r.IntN(len(bases))], distances[r.IntN(len(distances))]*r.Uint64N(2)
	for i := range addresses {
		addresses[i] = base + uint64(i)*stride
	}
	for range r.IntN(3) {
		addresses[r.IntN(Lanes)] += distances[r.IntN(len(distances))] - r.Uint64N(2)
	}
	return addresses
}

func expectedShape(addresses *Wide, mask uint32) Shape {
	s := Shape{Base: addresses[bits.TrailingZeros32(mask)], Linear: mask == fullMask}
	for i, address := range addresses {
		if distance := int64(address - s.Base); mask>>i&1 != 0 {
			if distance < -reach || distance >= reach {
				return Shape{Base: s.Base, Far: true}
			}
			s.Offsets[i] = int32(distance)
			s.Low, s.High, s.Bits = min(s.Low, s.Offsets[i]), max(s.High, s.Offsets[i]), s.Bits|uint32(distance)
			s.Linear = s.Linear && distance == int64(i)*int64(s.Offsets[1])
		}
	}
	if s.Linear {
		s.Stride = s.Offsets[1]
	}
	return s
}

func TestResolve(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		var got Shape // reused, so that a field that is left stale shows
		check := func(addresses *Wide, mask uint32) {
			if got.Far {
				got = Shape{Base: got.Base, Far: true}
			}
			if want := expectedShape(addresses, mask); got != want {
				t.Fatalf("%#x, mask %#x:\n got %+v\nwant %+v", addresses, mask, got, want)
			}
		}
		for range 100 {
			addresses, mask := randomAddresses(r), randomMask(r)
			got.Resolve64(&addresses, mask)
			check(&addresses, mask)
			var short Row
			for i := range short {
				short[i] = uint32(addresses[i])
				addresses[i] = uint64(short[i])
			}
			got.Resolve32(&short, mask)
			check(&addresses, mask)
		}
	})
}

// access moves some words of each lane between memory and a bank's rows or, if wide, its first Wide.
type access struct {
	name            string
	words           int
	wide            bool
	gather, scatter func(b *bank, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32)
}

func (b *bank) four() *[4]*Row { return &[4]*Row{&b.rows[0], &b.rows[1], &b.rows[2], &b.rows[3]} }

var accesses = []access{
	{"32", 1, false,
		func(b *bank, p unsafe.Pointer, o *[Lanes]int32, m uint32) { Gather32(&b.rows[0], p, o, m) },
		func(b *bank, p unsafe.Pointer, o *[Lanes]int32, m uint32) { Scatter32(&b.rows[0], p, o, m) }},
	{"64", 2, true,
		func(b *bank, p unsafe.Pointer, o *[Lanes]int32, m uint32) { Gather64(&b.wides[0], p, o, m) },
		func(b *bank, p unsafe.Pointer, o *[Lanes]int32, m uint32) { Scatter64(&b.wides[0], p, o, m) }},
	{"32x2", 2, false,
		func(b *bank, p unsafe.Pointer, o *[Lanes]int32, m uint32) {
			Gather32x2(&b.rows[0], &b.rows[1], p, o, m)
		},
		func(b *bank, p unsafe.Pointer, o *[Lanes]int32, m uint32) {
			Scatter32x2(&b.rows[0], &b.rows[1], p, o, m)
		}},
	{"32x4", 4, false,
		func(b *bank, p unsafe.Pointer, o *[Lanes]int32, m uint32) { Gather32x4(b.four(), p, o, m) },
		func(b *bank, p unsafe.Pointer, o *[Lanes]int32, m uint32) { Scatter32x4(b.four(), p, o, m) }},
}

// eachWord pairs the registers of an access with their indices in memory, lane by lane.
func (a access) eachWord(b *bank, offsets *[Lanes]int32, mask uint32, f func(register *uint32, index int)) {
	for i, offset := range offsets {
		for w := range a.words * int(mask>>i&1) {
			register := &b.rows[w][i]
			if a.wide {
				register = &(*[2]uint32)(unsafe.Pointer(&b.wides[0][i]))[w]
			}
			f(register, int(offset/4)+w)
		}
	}
}

// randomOffsets stays within 512 bytes of the base in active lanes, and points the others far outside any buffer.
func randomOffsets(r *rand.Rand, mask uint32) (offsets [Lanes]int32) {
	group, step := 1<<r.IntN(5), r.Int32N(3)*4
	for i := range offsets {
		if offsets[i] = r.Int32N(128)*4 - 256; i%group != 0 {
			offsets[i] = offsets[i-1] + step
		}
	}
	offsets[r.IntN(Lanes)] ^= 4 * r.Int32N(2)
	eachLane(^mask, func(i int) { offsets[i] = -reach })
	return offsets
}

func TestGatherAndScatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		const middle = 128
		for round := range 40 {
			a, mask := accesses[round%len(accesses)], randomMask(r)*uint32(min(round/4, 1))
			var memory [2 * middle]uint32
			for i := range memory {
				memory[i] = r.Uint32()
			}
			got := &randomMachine(r).registers
			want, wantMemory, base := *got, memory, unsafe.Pointer(&memory[middle])

			offsets := randomOffsets(r, mask)
			a.scatter(got, base, &offsets, mask)
			a.eachWord(&want, &offsets, mask, func(register *uint32, i int) { wantMemory[middle+i] = *register })
			if memory != wantMemory {
				t.Fatalf("Scatter%s to %d with mask %#x is wrong", a.name, offsets, mask)
			}

			offsets = randomOffsets(r, mask)
			a.gather(got, base, &offsets, mask)
			a.eachWord(&want, &offsets, mask, func(register *uint32, i int) { *register = memory[middle+i] })
			if *got != want {
				t.Fatalf("Gather%s from %d with mask %#x is wrong", a.name, offsets, mask)
			}
		}
	})
}

func TestShortCutsAgreeWithGatherAndScatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		var addresses, row Row
		var memory [4 * Lanes]uint32
		stride, mask := 4*r.Uint32N(3), randomMask(r)
		for i := range addresses {
			addresses[i], row[i], memory[r.IntN(len(memory))] = uint32(i)*stride, r.Uint32(), r.Uint32()
		}
		addresses[r.IntN(Lanes)] += 4 * r.Uint32N(2)
		var shape Shape
		shape.Resolve32(&addresses, mask)
		got, want, wantMemory := row, row, memory
		Load32(&got, unsafe.Pointer(&memory[shape.Base/4]), &shape, mask)
		Gather32(&want, unsafe.Pointer(&memory[shape.Base/4]), &shape.Offsets, mask)
		Store32(&row, unsafe.Pointer(&memory[shape.Base/4]), &shape, mask)
		Scatter32(&row, unsafe.Pointer(&wantMemory[shape.Base/4]), &shape.Offsets, mask)
		if got != want || memory != wantMemory {
			t.Fatalf("they differ for %d with mask %#x", addresses, mask)
		}
	})
}

func TestPermuteInPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := &randomMachine(drawRandom(t)).registers.rows
		before := rows[0]
		Permute(&rows[0], &rows[0], &rows[1])
		for i, source := range rows[1] {
			if rows[0][i] != before[source%Lanes] {
				t.Fatalf("lane %d is not lane %d", i, source%Lanes)
			}
		}
	})
}

func TestFill(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		got, value, mask := &randomMachine(r).registers, r.Uint64(), randomMask(r)
		want := *got
		for i := range Lanes {
			if mask>>i&1 != 0 {
				want.rows[1][i], want.wides[1][i] = uint32(value), value
			}
		}
		Fill32(&got.rows[1], uint32(value), mask)
		Fill64(&got.wides[1], value, mask)
		if *got != want {
			t.Fatalf("filling with mask %#x is wrong", mask)
		}
	})
}
