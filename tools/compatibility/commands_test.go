package compatibility_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/diff"
)

func TestCommandsAndFlags(t *testing.T) {
	_, commands, _ := bytes.Cut(warpsim(t, "--help"), []byte("COMMANDS:"))
	commands, _, _ = bytes.Cut(commands, []byte("\n\n"))
	var facts []string
	for _, command := range regexp.MustCompile(`(?m)^ +([a-z]+)  `).FindAllSubmatch(commands, -1) {
		name := string(command[1])
		facts = append(facts, name)
		_, options, _ := bytes.Cut(warpsim(t, name, "--help"), []byte("OPTIONS:"))
		for _, spellings := range regexp.MustCompile(`(?m)^ +(-.*?)  `).FindAllSubmatch(options, -1) {
			for _, flag := range regexp.MustCompile(`-[-a-z]+`).FindAll(spellings[1], -1) {
				facts = append(facts, name+" "+string(flag))
			}
		}
	}
	keepsPromises(t, "flags.txt", facts)
}

func TestPresetsAndKeys(t *testing.T) {
	var facts []string
	for _, preset := range timing.Presets() {
		facts = append(facts, "preset "+preset)
	}
	for _, key := range smallGPU(t).Keys() {
		facts = append(facts, strings.TrimSpace("key "+key.Name+" "+key.Unit))
	}
	keepsPromises(t, "keys.txt", facts)
}

func TestJSONFields(t *testing.T) {
	trace, rows := filepath.Join(released, "streams.trace"), filepath.Join(t.TempDir(), "rows.jsonl")
	warpsim(t, "sweep", "--vary", "sm.count=8", "--metrics", "gpc__cycles_elapsed.max", "--jsonl", rows, "--store", t.TempDir(), trace)
	firstRow, _, _ := bytes.Cut(readFile(t, rows), []byte("\n"))
	facts := fieldsOfType("diff", reflect.TypeFor[diff.Result]())
	for name, text := range map[string][]byte{
		"replay":   warpsim(t, "replay", "--json", trace),
		"gpus":     warpsim(t, "gpus", "--json", "h100"),
		"metrics":  warpsim(t, "metrics", "--json"),
		"validate": warpsim(t, "validate", "--json", "../corpus/ordering/grid_barrier"),
		"sweep":    firstRow,
	} {
		facts = append(facts, fieldsOfText(name, text)...)
	}
	keepsPromises(t, "json.txt", facts)
}

func fieldsOfText(path string, text json.RawMessage) (paths []string) {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case json.Unmarshal(text, &members) == nil:
		for name, member := range members {
			paths = append(paths, fieldsOfText(path+"/"+name, member)...)
		}
	case json.Unmarshal(text, &items) == nil:
		for _, item := range items {
			paths = append(paths, fieldsOfText(path+"[]", item)...)
		}
	default:
		paths = []string{path}
	}
	return paths
}

// fieldsOfType serves where no one output has every field.
func fieldsOfType(path string, t reflect.Type) (paths []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return fieldsOfType(path, t.Elem())
	case reflect.Slice:
		return fieldsOfType(path+"[]", t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if name := jsonName(string(field.Tag)); name != "" {
				paths = append(paths, fieldsOfType(path+"/"+name, field.Type)...)
			} else if field.Anonymous {
				paths = append(paths, fieldsOfType(path, field.Type)...)
			}
		}
		return paths
	default:
		return []string{path}
	}
}

func jsonName(tag string) string {
	name, _, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ",")
	return strings.TrimPrefix(name, "-")
}
