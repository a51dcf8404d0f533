package functional_test

import (
	"strings"
	"testing"
)

// BenchmarkScalar reports the time of one warp instruction.
func BenchmarkScalar(b *testing.B) {
	const copies, passes = 16, 4096
	for _, instruction := range []string{
		"add.f32 %r6, %r3, %r4", "add.f16 %h3, %h1, %h2", "mul.bf16x2 %r6, %r3, %r4",
		"fma.rn.f16x2 %r6, %r3, %r4, %r5", "fma.rn.bf16 %h3, %h1, %h2, %h1", "max.f16x2 %r6, %r3, %r4",
		"cvt.f32.f16 %r6, %h1", "cvt.rn.f16.f32 %h3, %r3", "cvt.rn.bf16x2.f32 %r6, %r3, %r4", "cvt.f64.f32 %d2, %r3",
		"cvt.rn.f32.f64 %r6, %d1", "cvt.rn.f64.s32 %d2, %r3", "cvt.rni.s8.f32 %r6, %r3", "cvt.rn.f16x2.e4m3x2 %r6, %h1",
		"cvt.rn.satfinite.e4m3x2.f32 %h3, %r3, %r4", "neg.f64 %d2, %d1", "setp.lt.f16 %p2, %h1, %h2",
		"prmt.b32 %r6, %r3, %r4, %r5", "lop3.b32 %r6, %r3, %r4, %r5, 0xEA", "bfe.u32 %r6, %r3, 4, 8",
		"clz.b32 %r6, %r3", "div.u32 %r6, %r3, %r4", "rem.s32 %r6, %r3, %r4", "dp4a.s32.s32 %r6, %r3, %r4, %r5",
		"popc.b32 %r6, %r3", "setp.lt.s64 %p2, %d1, %out",
	} {
		b.Run(strings.Fields(instruction)[0], func(b *testing.B) {
			tr := trial{body: `mad.lo.u32 %r3, %i, 0x10003, 0x3F803C00; add.u32 %r4, %r3, 0x110011; add.u32 %r5, %r4, %i;
				mov.b32 {%h1, %h2}, %r3; mov.b64 %d1, {%r3, %r4}; mov.u32 %r7, 4096;
				again: ` + strings.Repeat(instruction+";", copies) + `
				sub.u32 %r7, %r7, 1; setp.ne.u32 %p1, %r7, 0; @%p1 bra again;`}
			for b.Loop() {
				tr.run(b)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*copies*passes), "ns/op")
		})
	}
}
