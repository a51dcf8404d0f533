// Command gen writes the AVX2 form of package simd. Run it with go generate in that package.
//
// The assembly takes operation codes and field offsets from go_asm.h, so it follows the Go declarations by name.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"

	. "github.com/mmcloughlin/avo/build"
)

// Avo cannot declare a function that is private to its file, so such names carry a prefix until they are printed.
const private = "private_"

var (
	privateText = regexp.MustCompile(`// func ` + private + `.*\n(?://.*\n)*TEXT ·` + private + `(\w+)`)
	includes    = regexp.MustCompile(`#include "textflag.h"`)
	avx512      = regexp.MustCompile(`AVX512|\b[XY](1[6-9]|[23]\d)\b`)
)

func main() {
	ConstraintExpr("!purego")
	integerKernels()
	predicateKernels()
	bitKernels()
	floatKernels()
	formatKernels()
	approximationKernels()
	interpreter()
	shapes()
	gathers()
	scatters()
	fills()
	runs()
	prefetch()
	permute()
	Generate()
	if err := complete(flag.Lookup("out").Value.String()); err != nil {
		log.Fatal(err)
	}
}

// complete adds what avo cannot express to the file that it wrote.
func complete(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if found := avx512.Find(text); found != nil {
		return fmt.Errorf("%s needs more than AVX2: %s", path, found)
	}
	declarations, err := os.ReadFile("../op.go")
	if err != nil {
		return err
	}
	text = privateText.ReplaceAll(text, []byte("TEXT $1<>"))
	text = includes.ReplaceAll(text, []byte("#include \"go_asm.h\"\n$0"))
	return os.WriteFile(path, append(text, dispatchTables(declarations)...), 0o644)
}
