// Package regex finds regular expressions in text, fast: a vector search for
// the bytes that every match must contain, then a lazily built DFA. The syntax is
// RE2's, but words are Unicode words, as they are in grep.
package regex

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"slices"
)

// Options are grep's -F, -i and -w.
type Options struct {
	Fixed, IgnoreCase, Word bool
}

// A Pattern is a compiled set of expressions. It is safe for concurrent use.
type Pattern struct {
	forward, backward *program
	needles           []needle // every match contains one of these; nil if nothing is known
	oneLine           bool     // no match contains a line break
}

// Compile returns a pattern that matches wherever one of the expressions does.
func Compile(expressions []string, o Options) (*Pattern, error) {
	flags := syntax.Perl &^ syntax.OneLine
	if o.IgnoreCase {
		flags |= syntax.FoldCase
	}
	// Every expression is parsed alone, so that an error quotes what was typed
	// and a stray parenthesis cannot affect the next one.
	var joined []byte
	for _, e := range slices.Sorted(slices.Values(expressions)) {
		if o.Fixed {
			e = regexp.QuoteMeta(e)
		} else if _, err := syntax.Parse(e, flags); err != nil {
			return nil, err
		}
		joined = append(joined, "(?:"+widenClasses(e)+")|"...)
	}
	// Parsed together and sorted, the words of a list share their prefixes.
	tree, err := syntax.Parse(string(joined)+`[^\x00-\x{10FFFF}]`, flags)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()

	p := &Pattern{needles: findRequiredNeedles(tree)}
	if p.forward, err = compile(tree, o.Word); err != nil {
		return nil, err
	}
	if p.backward, err = compile(reverseExpression(tree), o.Word); err != nil {
		return nil, err
	}
	p.oneLine = !slices.ContainsFunc(p.forward.Inst, func(i syntax.Inst) bool { return consumesRune(&i, '\n') })
	return p, nil
}

// A Matcher runs a Pattern. It caches DFA states, so each
// goroutine needs its own.
type Matcher struct {
	*Pattern
	search, toStart, toEnd *dfa
}

// Matcher returns a new matcher for p.
func (p *Pattern) Matcher() *Matcher {
	return &Matcher{Pattern: p, search: newDFA(p.forward, false), toStart: newDFA(p.backward, true), toEnd: newDFA(p.forward, true)}
}

// Match reports whether the pattern matches in text.
func (m *Matcher) Match(text []byte) bool {
	if m.needles == nil {
		return m.search.findFirstEnd(text, 0, len(text)) >= 0
	}
	if !m.oneLine {
		return containsAny(text, m.needles) && m.search.findFirstEnd(text, 0, len(text)) >= 0
	}
	for n := range m.needles {
		for from := 0; from < len(text); {
			hit := m.needles[n].index(text[from:])
			if hit < 0 {
				break
			}
			// A masked needle may match at a line break, which the DFA then rejects.
			hit += from
			start, end := from+bytes.LastIndexByte(text[from:hit], '\n')+1, len(text)
			if i := bytes.IndexByte(text[hit:], '\n'); i >= 0 {
				end = hit + i
			}
			if m.search.findFirstEnd(text, start, end) >= 0 {
				return true
			}
			from = end + 1
		}
	}
	return false
}

// Find returns the match in text[from:] that ends first, extended as far as
// possible to the left and then to the right.
func (m *Matcher) Find(text []byte, from int) (start, end int, ok bool) {
	if end = m.search.findFirstEnd(text, from, len(text)); end < 0 {
		return 0, 0, false
	}
	start = m.toStart.findLongestMatch(text, end, from)
	return start, m.toEnd.findLongestMatch(text, start, len(text)), true
}
