package lower

import (
	"slices"
	"strings"
)

// stepOf returns the largest part of a product that one instruction of the target does.
func (l *lowering) stepOf(o *op, p Product) Product {
	step := p
	switch arch := l.target.Architecture; {
	case arch < turing:
		// Four quarters of the warp each do a part of an 8 by 8 by 4 product, in steps of two registers.
		step.M, step.N, step.K = 8, 8*32/p.Accumulator.Bits(), 4
	case o.Op == "wmma" && p.M*p.N > 64:
		if step.M, step.N = 16, 8; p.Input == TF32 {
			step.K = 4
		} else if arch < ampere {
			step.K = 8
		}
	}
	return step
}

// addendCount returns how many registers hold C in mma or wmma.mma. Its type, the last, may differ from the result's.
func addendCount(o *op) int {
	switch d, c := o.Types[0], o.Types[len(o.Types)-1]; {
	case d == "f32" && c == "f16":
		return len(o.dst) / 2
	case d == "f16" && c == "f32":
		return len(o.dst) * 2
	}
	return len(o.dst)
}

// expandProduct makes the code of mma or wmma.mma.
func (l *lowering) expandProduct(o *op, code *[]inst) {
	p := productOf(o)
	sources := l.sources(o, false)
	extra := 0
	if p.Sparse {
		extra = 2
	}
	c := max(0, len(sources)-extra-addendCount(o))
	addends := sources[c:][:addendCount(o)]
	factors := slices.Concat(sources[:c], sources[c+len(addends):])
	quads := o.Op == "mma" && p.Input == F16 && p.M == 8
	switch arch := l.target.Architecture; {
	case quads && arch >= ampere:
		l.multiplyWithoutTensorCores(o, code, factors, addends)
		return
	case quads:
		p.M, p.N = 16, 16
	case arch >= hopper && (p.Input == FP8 || p.Input == Int4 || p.Input == Bit && o.has("xor")):
		l.multiplyWidened(o, code, p, factors, addends)
		return
	}
	step := l.stepOf(o, p)
	tiles := max(1, p.M*p.N/(step.M*step.N))
	sums := make([][]int32, tiles)
	for k := 0; k < p.K; k += step.K {
		for t := range tiles {
			dst := part(o.dst, t, tiles)
			if k == 0 {
				sums[t] = part(addends, t, tiles)
			}
			if k+step.K < p.K {
				dst = l.temporariesLike(dst)
			}
			l.multiply(o, code, step, dst, factors, sums[t])
			sums[t] = dst
		}
	}
}

// part returns the ith of n equal parts.
func part(registers []int32, i, n int) []int32 {
	return registers[i*len(registers)/n : (i+1)*len(registers)/n]
}

func (l *lowering) temporariesLike(registers []int32) []int32 {
	like := l.numbers.take(len(registers))
	for _, r := range registers {
		like = append(like, l.newRegister(l.registers[r].words))
	}
	return like
}

var multiplyOpcodes = [...]string{
	F16: "HMMA", BF16: "HMMA", TF32: "HMMA", FP8: "QMMA", F32: "HMMA", F64: "DMMA",
	Int8: "IMMA", Int4: "IMMA", Bit: "BMMA", Int32: "IMMA",
}

func (l *lowering) multiply(o *op, code *[]inst, step Product, dst, factors, addends []int32) {
	in := l.add(o, code, named(multiplyOpcodes[step.Input]), dst, slices.Concat(factors, addends)...)
	in.detail = l.productIndex(step)
}

// multiplyWidened does a product of a type that Hopper's mma lacks as two of a wider type, and then adds C.
func (l *lowering) multiplyWidened(o *op, code *[]inst, p Product, factors, addends []int32) {
	step, adder := p, "IADD3.3"
	var unpack []string
	switch p.Input {
	case FP8:
		step.Input, step.K, unpack, adder = F16, p.K/2, []string{"F2FP"}, "FADD"
		if p.Accumulator == F16 {
			adder = "HADD2"
		}
	case Int4:
		step.Input, step.K = Int8, p.K/2
		unpack = strings.Fields("IMAD.SHL SHF LOP3 IMAD.SHL SHF LOP3 IMAD.SHL SHF LOP3 IMAD.SHL SHF LOP3 LOP3 LOP3 LOP3")
	}
	var sums []int32
	for half := range 2 {
		wide := slices.Clone(factors)
		if p.Input == Bit && half == 0 {
			unpack = []string{"LOP3"}
		} else if p.Input == Bit {
			unpack = nil
		}
		for i, r := range wide {
			// An operand that several products share is unpacked once.
			key := placeKey{code: opAlias, value: operand{register: r, bits: uint64(half)}}
			if r == None || len(unpack) == 0 {
				continue
			}
			shares := p.Input == FP8 && l.isStable(key.value)
			if wide[i] = l.find(o.block, key); wide[i] == None || !shares {
				wide[i] = l.chain(o, code, r, unpack...)
				l.placed[key] = append(l.placed[key], placement{o.block, wide[i]})
			}
		}
		next := l.temporariesLike(o.dst)
		l.multiply(o, code, step, next, wide, sums)
		sums = next
	}
	for i := range min(len(o.dst), len(addends)) {
		l.add(o, code, named(adder), o.dst[i:i+1], sums[i], addends[i])
	}
}

// multiplyWithoutTensorCores is the subroutine that stands in for Volta's m8n8k4 on later GPUs.
func (l *lowering) multiplyWithoutTensorCores(o *op, code *[]inst, factors, addends []int32) {
	const shuffles, outputs, depth = 12, 8, 4
	if len(factors) == 0 || len(addends) == 0 {
		return
	}
	for _, r := range slices.Concat(factors, addends) {
		l.chain(o, code, r, "MOV")
	}
	l.chain(o, code, None, "MOV")
	l.add(o, code, named("CALL"), nil)
	lane := l.chain(o, code, None, "S2R", "LOP3", "LOP3", "LOP3")
	var halves []int32
	for i := range shuffles {
		from := lane
		if i%2 == 0 {
			from = l.chain(o, code, lane, "IADD3")
		}
		pair := l.temporary(o, code, "SHFL", factors[i%len(factors)], from)
		halves = append(halves, l.temporary(o, code, "HADD2.F32", pair), l.temporary(o, code, "HADD2.F32", pair))
	}
	for i := range outputs {
		sum := int32(None)
		for k := range depth {
			sum = l.temporary(o, code, "FFMA", sum, halves[i%2*depth+k], halves[(2+i/2)*depth+k])
		}
		dst := o.dst[i*len(o.dst)/outputs:][:1]
		addend := addends[i*len(addends)/outputs]
		if len(o.dst) < outputs {
			sum = l.temporary(o, code, "FADD", sum, l.temporary(o, code, "HADD2.F32", addend))
			if i%2 == 1 {
				l.add(o, code, named("F2FP"), dst, sum)
			}
			continue
		}
		l.add(o, code, named("FADD"), dst, sum, addend)
	}
	l.add(o, code, named("RET"), nil)
	for i, r := range o.dst {
		l.add(o, code, opMOV, o.dst[i:i+1], r)
	}
}
