package compatibility_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/warpsim/warpsim/"

func TestGoAPI(t *testing.T) {
	listing, err := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", module+"...").Output()
	must(t, err)
	var facts []string
	for line := range strings.Lines(string(listing)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if len(words) < 3 || words[1] == "main" || slices.Contains(strings.Split(words[0], "/"), "internal") {
			continue
		}
		export := func(string) (io.ReadCloser, error) { return os.Open(words[2]) }
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", export).Import(words[0])
		must(t, err)
		api := apiList{prefix: strings.TrimPrefix(words[0], module), seen: map[*types.Named]bool{}}
		for _, name := range pkg.Scope().Names() {
			api.object(pkg.Scope().Lookup(name))
		}
		facts = append(facts, api.lines...)
	}
	keepsPromises(t, "api.txt", facts)
}

// apiList has a line for each thing that a package lets its users write, through types from internal packages too.
type apiList struct {
	prefix string
	lines  []string
	seen   map[*types.Named]bool
}

func (a *apiList) add(words ...string) {
	a.lines = append(a.lines, strings.TrimSpace(a.prefix+": "+strings.Join(words, " ")))
}

func (a *apiList) object(object types.Object) {
	if !object.Exported() {
		return
	}
	switch object := object.(type) {
	case *types.Const:
		a.add("const", object.Name(), a.spell(object.Type()))
	case *types.TypeName:
		a.add("type", object.Name(), a.spell(object.Type()))
	default:
		a.add(object.Name(), a.spell(object.Type()))
	}
}

// spell leaves out the names of parameters, which are no promise, and lists the members of our types as it meets them.
func (a *apiList) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		a.members(t)
	case *types.Pointer:
		return "*" + a.spell(t.Elem())
	case *types.Slice:
		return "[]" + a.spell(t.Elem())
	case *types.Signature:
		return fmt.Sprintf("func(%s) (%s)", a.spellAll(t.Params(), t.Variadic()), a.spellAll(t.Results(), false))
	}
	return types.TypeString(types.Unalias(t), (*types.Package).Name)
}

func (a *apiList) spellAll(tuple *types.Tuple, variadic bool) string {
	var list []string
	for v := range tuple.Variables() {
		list = append(list, a.spell(v.Type()))
	}
	if variadic {
		list = append(list, "...")
	}
	return strings.Join(list, ", ")
}

func (a *apiList) members(t *types.Named) {
	pkg := t.Obj().Pkg()
	if a.seen[t] || pkg == nil || pkg.Path() != module+a.prefix && !strings.Contains(pkg.Path(), "/internal/") {
		return
	}
	a.seen[t] = true
	name := t.Obj().Name()
	switch under := t.Underlying().(type) {
	case *types.Struct:
		for i := range under.NumFields() {
			if field := under.Field(i); field.Exported() {
				a.add(name+"."+field.Name(), a.spell(field.Type()), jsonName(under.Tag(i)))
			}
		}
	case *types.Interface: // one line, as a new method breaks those who implement it
		var methods []string
		for method := range under.Methods() {
			methods = append(methods, method.Name()+" "+a.spell(method.Type()))
		}
		a.add(name, "interface", strings.Join(methods, "; "))
	default:
		a.add(name, "is", a.spell(under))
	}
	for method := range t.Methods() {
		if method.Exported() {
			a.add(name+"."+method.Name(), a.spell(method.Type()))
		}
	}
}
