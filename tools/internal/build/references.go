package build

import (
	"fmt"
	"slices"
	"strings"
)

// referenceError matches what nvcc says of a declaration such as `texture<float, 2> image;`, and the line that it quotes.
var referenceError = pattern(`(?m)^(.+)\((\d+)\): error[^:\n]*: (texture|surface) is not a template\s*\n(.*)`)

// declaredNames matches the names that follow a template's arguments.
var declaredNames = pattern(`>\s*(\w+(?:\s*,\s*\w+)*)\s*(?:[;(=]|$)`)

// explainReferences names the texture and surface references among nvcc's errors.
func explainReferences(diagnostics string) string {
	var lines []string
	for _, match := range referenceError().FindAllStringSubmatch(diagnostics, -1) {
		name := "this"
		if declared := declaredNames().FindStringSubmatch(match[4]); declared != nil {
			name = declared[1]
		}
		line := fmt.Sprintf("warpsim: %s:%s: %s is a %s reference\n", match[1], match[2], name, match[3])
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "") + "warpsim: CUDA 12 removed texture references and surface references, and no flag " +
		"brings them back: use cudaTextureObject_t and cudaSurfaceObject_t\n"
}
