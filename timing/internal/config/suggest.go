package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestKey is more than any key has. What is longer is cut, so that neither the search nor the message grows.
const longestKey = 64

// unknownKey says what a name that is no key is likely to stand for.
func unknownKey(key string) error {
	key = key[:min(len(key), longestKey)]
	typed := strings.ToLower(key)
	if at := slices.IndexFunc(figures, func(f figure) bool { return f.name == typed }); at >= 0 {
		return fmt.Errorf("%s is not a key: it follows from %s", typed, figures[at].from)
	}
	var near []string
	least := 2 * longestKey
	for _, f := range fields() {
		switch d := distance(typed, f.name); {
		case d < least:
			least, near = d, []string{fmt.Sprintf("%q", f.name)}
		case d == least && len(near) < 3:
			near = append(near, fmt.Sprintf("%q", f.name))
		}
	}
	if least > max(len(typed), 6) {
		return fmt.Errorf("unknown key %q; warpsim gpus h100 lists the keys", key)
	}
	return fmt.Errorf("unknown key %q; did you mean %s?", key, strings.Join(near, " or "))
}

// distance is twice the edits between two names. It is low too where a key is named in part or in the wrong section.
func distance(typed, key string) int {
	edits := 2 * levenshtein.ComputeDistance(typed, key)
	leaf := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	switch {
	case len(typed) > 3 && strings.Contains(key, typed):
		return min(edits, 3)
	case leaf(typed) == leaf(key):
		return min(edits, 5)
	}
	return edits
}
