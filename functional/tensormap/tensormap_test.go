package tensormap_test

import (
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional/tensormap"
)

// The executor's tests compare the encodings and refusals with the driver's.

func TestReplacingTheAddressIsEncodingWithIt(t *testing.T) {
	tensor := tensormap.Tensor{
		Type: tensormap.F16, Address: 4096, Sizes: []uint64{8, 8, 8}, Strides: []uint64{256, 2048}, Interleave: 2,
	}
	box := []uint32{8, 1, 1}
	got, _ := tensormap.EncodeTiled(tensor, box)
	tensor.Address = 1<<45 + 32
	want, err := tensormap.EncodeTiled(tensor, box)
	if err != nil || got.ReplaceAddress(tensor.Address) != nil || got != want {
		t.Errorf("got %x, want %x (%v)", got, want, err)
	}
	for _, address := range []uint64{0, 4096 + 16} {
		if err := got.ReplaceAddress(address); err == nil || got != want {
			t.Errorf("the address %d gave %v and %x, want an error and no change", address, err, got)
		}
	}
}

func TestListsOfTheWrongLengthAreErrors(t *testing.T) {
	errorOf := func(_ tensormap.Map, err error) error { return err }
	cube := tensormap.Tensor{Address: 4096, Sizes: []uint64{16, 8, 8}, Strides: []uint64{16, 128}}
	short := cube
	short.ElementStrides = []uint32{1}
	for want, err := range map[string]error{
		"as many box sizes":       errorOf(tensormap.EncodeTiled(cube, []uint32{16})),
		"as many element strides": errorOf(tensormap.EncodeTiled(short, []uint32{16, 1, 1})),
		"from 1 to 5, not 0":      errorOf(tensormap.EncodeTiled(tensormap.Tensor{}, nil)),
		"corners with 2 fewer":    errorOf(tensormap.EncodeIm2col(cube, nil, []int32{0}, 16, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got: %v", want, err)
		}
	}
}
