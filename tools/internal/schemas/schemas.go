// Package schemas gives editors JSON Schemas of the files that users write.
package schemas

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/timing"
)

//go:embed launch.json
var launch []byte

// Kinds are the files that have a schema.
var Kinds = []string{"launch", "gpu", "study"}

// Of returns the schema of one of the Kinds. Those that hold a GPU's keys are made from the keys themselves.
func Of(kind string) ([]byte, error) {
	gpu, err := timing.Load(timing.Presets()[0])
	if err != nil {
		return nil, err
	}
	var root *schema
	switch kind {
	case "launch":
		return launch, nil
	case "gpu":
		root = gpuSchema(gpu.Keys())
	case "study":
		root = studySchema(gpu.Keys())
	default:
		return nil, fmt.Errorf("there is no schema of %q: the kinds are %s", kind, strings.Join(Kinds, ", "))
	}
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "warpsim "+kind+" file"
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      *bool              `json:"additionalProperties,omitempty"`
}

func value(description string, types ...string) *schema {
	return &schema{Description: description, Type: types}
}

func texts(description string) *schema {
	return &schema{Description: description, Type: []string{"array"}, Items: value("", "string")}
}

func table(properties map[string]*schema) *schema {
	return &schema{Type: []string{"object"}, Properties: properties, Others: new(false)}
}

// keyTable has a property for each key, both under its dotted name and in the tables that the dots stand for.
func keyTable(keys []timing.Key, marked bool) *schema {
	root := table(map[string]*schema{})
	for _, key := range keys {
		setting := value(key.Description, "string", "number", "boolean", "array")
		if key.Unit != "" {
			setting.Description += " (" + key.Unit + ")"
		}
		if marked {
			origin := &schema{Enum: []string{"documented", "measured", "fitted", "user"}}
			setting.Properties = map[string]*schema{"value": value(key.Description, setting.Type...), "origin": origin}
			setting.Type, setting.Others = append(setting.Type, "object"), new(false)
		}
		for section, name := root, key.Name; ; {
			section.Properties[name] = setting
			first, rest, nested := strings.Cut(name, ".")
			if !nested {
				break
			}
			if section.Properties[first] == nil {
				section.Properties[first] = table(map[string]*schema{})
			}
			section, name = section.Properties[first], rest
		}
	}
	return root
}

func gpuSchema(keys []timing.Key) *schema {
	root := keyTable(keys, true)
	root.Properties["base"] = &schema{Description: "the preset that this file changes", Enum: timing.Presets()}
	root.Properties["core"] = value("the built-in SM that this GPU has", "string")
	root.Properties["product"] = table(map[string]*schema{
		"name":       value("the name that programs are told", "string"),
		"capability": value("the compute capability", "number", "string"),
		"memory":     value("the size of device memory (bytes)", "number", "string"),
		"checked":    value("whether the file was compared with the hardware", "boolean"),
	})
	return root
}

func studySchema(keys []timing.Key) *schema {
	vary := keyTable(keys, false)
	vary.Properties[sweep.GPUKey] = value("presets and GPU files", "string", "array")
	return table(map[string]*schema{
		"traces":   texts("the traces to replay, relative to this file"),
		"gpu":      value("the preset or GPU file that points start from", "string"),
		"set":      keyTable(keys, false),
		"vary":     vary,
		"random":   value("how many points to draw from the grid", "integer"),
		"seed":     value("the seed of the sample", "integer"),
		"cold":     value("whether to empty the caches before each launch", "boolean"),
		"baseline": value("the point that speed-ups are measured against", "string"),
		"cost":     value("a formula of keys and metrics, for the Pareto front", "string"),
		"metrics":  texts("names or patterns of the metrics to write"),
	})
}
