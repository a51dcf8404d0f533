package tracefmt

import (
	"os"
	"reflect"
	"regexp"
	"testing"
)

func TestTheManualNamesEveryStoredKey(t *testing.T) {
	manual, err := os.ReadFile("../docs/trace-format.md")
	must(t, err)
	var visit func(stored reflect.Type)
	visit = func(stored reflect.Type) {
		switch stored.Kind() {
		case reflect.Pointer, reflect.Slice:
			visit(stored.Elem())
		case reflect.Struct:
			for field := range stored.Fields() {
				if field.Tag.Get("msgpack") == "-" {
					continue
				}
				if !field.Anonymous && !regexp.MustCompile("[`{ ]"+field.Name+"[`},:]").Match(manual) {
					t.Errorf("docs/trace-format.md lacks the key %s of %s", field.Name, stored.Name())
				}
				visit(field.Type)
			}
		default:
		}
	}
	visit(reflect.TypeFor[storedKernel]())
	visit(reflect.TypeFor[storedLog]())
	visit(reflect.TypeFor[storedIndex]())
}
