package regex

import (
	"maps"
	"regexp/syntax"
	"slices"
	"unicode"
)

// A context is all that an assertion such as ^ or \b tests of an adjacent character.
type context uint8

const (
	atEdge context = iota // the start or end of the text
	atNewline
	atWord
	atOther
	contexts
)

// representative is a character that package syntax puts in the same context.
var representative = [contexts]rune{-1, '\n', 'a', ' '}

// A program is an NFA with its alphabet: the classes of characters that it
// cannot distinguish. Class 0 is the edge of the text.
type program struct {
	*syntax.Prog
	matchWords bool

	low     [0x800]int32 // the class of each one- and two-byte character
	starts  []rune       // the first character of each interval
	classes []int32      // the class of each interval
	sample  []rune       // a member of each class
	context []context    // of each class
}

func compile(tree *syntax.Regexp, matchWords bool) (*program, error) {
	prog, err := syntax.Compile(tree)
	if err != nil {
		return nil, err
	}
	p := &program{Prog: prog, matchWords: matchWords}
	sets, testsWords := p.listRuneSets()
	p.partition(sets)
	for _, r := range p.sample {
		switch {
		case r < 0:
			p.context = append(p.context, atEdge)
		case r == '\n':
			p.context = append(p.context, atNewline)
		case testsWords && isWordRune(r):
			p.context = append(p.context, atWord)
		default:
			p.context = append(p.context, atOther)
		}
	}
	return p, nil
}

// listRuneSets lists, as pairs of bounds, the distinct sets that the program tests.
func (p *program) listRuneSets() (sets [][]rune, testsWords bool) {
	sets, testsWords = [][]rune{{'\n', '\n'}}, p.matchWords
	single, seen := map[rune]bool{}, map[*rune]bool{}
	for _, inst := range p.Inst {
		switch {
		case inst.Op == syntax.InstEmptyWidth:
			testsWords = testsWords || syntax.EmptyOp(inst.Arg)&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0
		case len(inst.Rune) == 1:
			for _, r := range listCases(inst.Rune[0], syntax.Flags(inst.Arg)&syntax.FoldCase != 0) {
				single[r] = true
			}
		case len(inst.Rune) > 1 && !seen[&inst.Rune[0]]: // x{100} shares one slice
			seen[&inst.Rune[0]] = true
			sets = append(sets, inst.Rune)
		}
	}
	for _, r := range slices.Sorted(maps.Keys(single)) {
		sets = append(sets, []rune{r, r})
	}
	if testsWords {
		word, _ := syntax.Parse(wideOutsideClass[`\w`], syntax.Perl)
		sets = append(sets, word.Rune)
	}
	return sets, testsWords
}

// partition divides Unicode into intervals, and gives one class to those that lie
// in the same sets.
func (p *program) partition(sets [][]rune) {
	p.starts = []rune{0}
	for _, set := range sets {
		for i := 0; i < len(set); i += 2 {
			p.starts = append(p.starts, set[i], min(set[i+1]+1, unicode.MaxRune))
		}
	}
	slices.Sort(p.starts)
	p.starts = slices.Compact(p.starts)

	labels, unused := make([]int, len(p.starts)), 1
	for _, set := range sets {
		split := map[int]int{}
		for i := 0; i < len(set); i += 2 {
			for at, _ := slices.BinarySearch(p.starts, set[i]); at < len(labels) && p.starts[at] <= set[i+1]; at++ {
				if split[labels[at]] == 0 {
					split[labels[at]] = unused
					unused++
				}
				labels[at] = split[labels[at]]
			}
		}
	}
	p.sample = []rune{-1}
	classOf := map[int]int32{}
	for at, label := range labels {
		if classOf[label] == 0 {
			classOf[label] = int32(len(p.sample))
			p.sample = append(p.sample, p.starts[at])
		}
		p.classes = append(p.classes, classOf[label])
	}
	for r := range p.low {
		p.low[r] = p.searchClass(rune(r))
	}
}

func (p *program) getClass(r rune) int32 {
	if int(r) < len(p.low) {
		return p.low[r]
	}
	return p.searchClass(r)
}

func (p *program) searchClass(r rune) int32 {
	at, found := slices.BinarySearch(p.starts, r)
	if !found {
		at--
	}
	return p.classes[at]
}

// consumesRune reports whether inst matches r.
func consumesRune(inst *syntax.Inst, r rune) bool {
	return len(inst.Rune) > 0 && inst.MatchRune(r)
}
