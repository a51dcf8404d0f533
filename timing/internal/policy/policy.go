// Package policy holds the choices that a GPU makes by name: which warp issues, which line is evicted and where an
// address lives. A built-in policy keeps no state, so one value serves every SM and every thread.
package policy

import (
	"maps"
	"slices"
)

// Table holds the policies of one kind by name.
type Table[P any] map[string]P

// Names returns the names in order.
func (t Table[P]) Names() []string { return slices.Sorted(maps.Keys(t)) }
