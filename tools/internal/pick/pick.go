// Package pick finds metrics by name, by pattern and by meaning.
package pick

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/warpsim/warpsim/timing"
)

// Search returns the metrics whose name, unit or meaning holds every word. In a word, * stands for any text.
func Search(all []timing.Metric, words []string) (found []timing.Metric, err error) {
	found = slices.Clone(all)
	for _, word := range strings.Fields(strings.Join(words, " ")) {
		pattern, err := regexp.Compile("(?i)" + wildcards(word))
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(m timing.Metric) bool {
			return !pattern.MatchString(m.Name + "\n" + m.Unit + "\n" + m.Meaning)
		})
	}
	if len(found) == 0 {
		query := strings.Join(words, " ")
		return nil, fmt.Errorf("no metric's name or meaning has %q; the nearest are %s", query, nearest(all, query))
	}
	return found, nil
}

// Select returns the metrics that lists name, each once and in the order asked for. An item of a list is a name, with or
// without its suffixes, or a pattern with * and ?. A whole list may be "regex:" and an expression. No lists select all.
func Select(all []timing.Metric, lists []string) (chosen []timing.Metric, err error) {
	if len(lists) == 0 {
		return all, nil
	}
	for _, list := range lists {
		items := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
		if strings.HasPrefix(list, "regex:") || len(items) == 0 {
			items = []string{list}
		}
		for _, item := range items {
			matches, err := match(all, item)
			if err != nil {
				return nil, err
			}
			for _, metric := range matches {
				if !slices.Contains(chosen, metric) {
					chosen = append(chosen, metric)
				}
			}
		}
	}
	return chosen, nil
}

func match(all []timing.Metric, item string) (matches []timing.Metric, err error) {
	if at := slices.IndexFunc(all, func(m timing.Metric) bool { return m.Name == item }); at >= 0 {
		return all[at : at+1], nil
	}
	expression, isRegex := strings.CutPrefix(item, "regex:")
	if !isRegex {
		expression = "^" + wildcards(item) + `($|\.)`
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	for _, metric := range all {
		if pattern.MatchString(metric.Name) {
			matches = append(matches, metric)
		}
	}
	if matches == nil {
		return nil, fmt.Errorf("no metric matches %q; did you mean %s? warpsim metrics WORD searches them",
			item, nearest(all, item))
	}
	return matches, nil
}

func wildcards(pattern string) string {
	return strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
}

// nearest ranks names by how well the text fits the whole name, or some part of it.
func nearest(all []timing.Metric, text string) string {
	const shown, longest = 3, 100
	text = strings.ToLower(strings.Trim(text[:min(len(text), longest)], "*"))
	distances, names := map[string]int{}, []string{}
	for _, metric := range all {
		name := metric.Name
		distances[name], names = levenshtein.ComputeDistance(text, name), append(names, name)
		for start := 0; start+len(text) <= len(name); start++ {
			distances[name] = min(distances[name], 1+levenshtein.ComputeDistance(text, name[start:start+len(text)]))
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(distances[a]-distances[b], len(a)-len(b)) })
	return strings.Join(names[:min(len(names), shown)], ", ")
}
