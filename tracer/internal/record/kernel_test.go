package record

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// enumerations returns the names of a package's iota constants, by type and in order. It reads the source, so that a
// constant added to one package alone cannot be missed.
func enumerations(t *testing.T, folder string) map[string][]string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	found := map[string][]string{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.CONST {
				addEnumeration(found, group.Specs)
			}
		}
	}
	return found
}

func addEnumeration(found map[string][]string, specs []ast.Spec) {
	first := specs[0].(*ast.ValueSpec)
	kind, typed := first.Type.(*ast.Ident)
	if !typed {
		return
	}
	if start, ok := first.Values[0].(*ast.Ident); !ok || start.Name != "iota" {
		return
	}
	for i, spec := range specs {
		if constant := spec.(*ast.ValueSpec); i == 0 || constant.Values == nil {
			// The executor's ConstSpace is the trace's Constant.
			name := strings.TrimSuffix(strings.Replace(constant.Names[0].Name, "ConstSpace", "Constant", 1), "Space")
			found[kind.Name] = append(found[kind.Name], name)
		}
	}
}

func TestEnumerationsAreNumberedAlike(t *testing.T) {
	executor, trace := enumerations(t, "../../../functional"), enumerations(t, "../../../tracefmt")
	for _, kind := range []string{"Class", "OperandKind", "Space", "Direction", "ArrivalKind", "TransferKind"} {
		if len(executor[kind]) == 0 {
			t.Errorf("the executor has no enumeration %s", kind)
		}
		if !slices.Equal(executor[kind], trace[kind]) {
			t.Errorf("%s is %v in the executor and %v in the trace", kind, executor[kind], trace[kind])
		}
	}
}
