package functional

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Comparing longer names is slow, and no one mistypes them by hand.
const maxSuggestedLength = 256

// Nearest returns ` (did you mean "x"?)` for the known name that is closest to a misspelt one, or "" if none is close.
// A known name that contains the given one, as a mangled C++ name does, is close.
func Nearest(name string, known []string) string {
	best, least := "", max(2, len(name)/3)+1
	folded := strings.ToLower(name)
	for _, candidate := range known {
		distance := least
		if max(len(name), len(candidate)) <= maxSuggestedLength {
			distance = levenshtein.ComputeDistance(folded, strings.ToLower(candidate))
		}
		if distance == 2 && sortedLetters(folded) == sortedLetters(candidate) {
			distance = 1 // two letters swapped are one slip
		}
		if len(name) > 2 && strings.Contains(candidate, name) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

func sortedLetters(name string) string { return string(slices.Sorted(slices.Values([]rune(name)))) }
