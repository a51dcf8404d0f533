package examples_test

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tools/internal/examples"
)

// half reads element i of finite f16 data.
func half(data []byte, i int) float64 {
	bits := int(binary.LittleEndian.Uint16(data[2*i:]))
	exponent := bits >> 10 & 31
	return float64(1-bits>>15*2) * math.Ldexp(float64(bits&1023+min(exponent, 1)<<10), max(exponent, 1)-25)
}

func TestTensorCoreProductsAreRight(t *testing.T) {
	const n = 1024
	for _, name := range []string{"wmma", "hopper"} {
		workload, err := examples.Open(name, functional.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := workload.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		a, _ := workload.Buffer("a")
		b, _ := workload.Buffer("b")
		c, _ := workload.Buffer("c")
		// A prime step comes to every row and column, and to each thread block many times.
		for i := 0; i < n*n; i += 509 {
			want := 0.0
			for k := range n {
				want += half(a, i/n*n+k) * half(b, i%n*n+k)
			}
			if got := math.Float32frombits(binary.LittleEndian.Uint32(c[4*i:])); !(math.Abs(float64(got)-want) < 1e-3) {
				t.Fatalf("%s: element (%d, %d) is %v, want %v", name, i/n, i%n, got, want)
			}
		}
		if err := workload.Close(); err != nil {
			t.Error(err)
		}
	}
}
