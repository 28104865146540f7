// Package glob looks up source and license names in tables of patterns.
//
// A pattern may hold * and ?. Matching ignores case, and treats all punctuation
// and spaces as equal, so "dziennik_ustaw*" matches "Dziennik Ustaw 2020".
package glob

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

// A Table gives a name the value of the most specific pattern that matches it:
// the one with the most literal characters, then the fewest stars.
type Table[V any] []entry[V]

type entry[V any] struct {
	pattern, original string
	value             V
}

// NewTable makes a table from patterns and their values.
func NewTable[V any](values map[string]V) Table[V] {
	var t Table[V]
	for pattern, v := range values {
		t = append(t, entry[V]{pattern: foldName(pattern), original: pattern, value: v})
	}
	slices.SortFunc(t, func(a, b entry[V]) int {
		starsA, starsB := strings.Count(a.pattern, "*"), strings.Count(b.pattern, "*")
		return cmp.Or(cmp.Compare(len(b.pattern)-starsB, len(a.pattern)-starsA),
			cmp.Compare(starsA, starsB), cmp.Compare(a.original, b.original))
	})
	return t
}

// NewSet makes a table in which each pattern is its own value.
func NewSet(patterns []string) Table[string] {
	values := map[string]string{}
	for _, p := range patterns {
		values[p] = p
	}
	return NewTable(values)
}

// Lookup returns the value for name, if any pattern matches it.
func (t Table[V]) Lookup(name string) (value V, ok bool) {
	name = foldName(name)
	for _, e := range t {
		// foldName leaves no character that could make a pattern malformed.
		if matched, _ := path.Match(e.pattern, name); matched {
			return e.value, true
		}
	}
	return value, false
}

// LookupOrDefault returns the value for name, or fallback if no pattern matches.
func (t Table[V]) LookupOrDefault(name string, fallback V) V {
	if v, ok := t.Lookup(name); ok {
		return v
	}
	return fallback
}

func foldName(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '*' || r == '?' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, s)
}

// A Cache memoizes a function of a name, without allocating on a hit. It is
// cleared at maxCacheEntries, which bounds its memory even if every document
// has a different name. It is not safe for concurrent use.
type Cache[V any] struct {
	Compute func(name string) V
	values  map[string]V
}

const maxCacheEntries = 4096

// Get returns Compute(name).
func (c *Cache[V]) Get(name []byte) V {
	v, ok := c.values[string(name)]
	if !ok {
		if c.values == nil || len(c.values) >= maxCacheEntries {
			c.values = map[string]V{}
		}
		v = c.Compute(string(name))
		c.values[string(name)] = v
	}
	return v
}
