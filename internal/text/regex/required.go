package regex

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	maxNeedles   = 8  // each costs a pass over the text
	maxClassSize = 16 // a wider class gives too weak a mask
	minBits      = 6  // needles that match more often than this cost more than they save
)

// findRequiredNeedles returns needles, one of which occurs in
// every match of re, or nil if it finds none that are worth a search.
func findRequiredNeedles(re *syntax.Regexp) []needle {
	if set := findNeedles(re); estimateRarity(set) >= minBits {
		return set
	}
	return nil
}

// estimateRarity estimates, in bits, how rarely any of the needles occurs at a position.
func estimateRarity(set []needle) float64 {
	if len(set) == 0 {
		return 0
	}
	probability := 0.0
	for _, n := range set {
		probability += math.Exp2(-n.bits)
	}
	return -math.Log2(probability)
}

func findNeedles(re *syntax.Regexp) []needle {
	if re.Op == syntax.OpAlternate {
		var all []needle
		for _, sub := range re.Sub {
			if sub.Op == syntax.OpNoMatch || sub.Op == syntax.OpCharClass && len(sub.Rune) == 0 {
				continue
			}
			set := findNeedles(sub)
			all = append(all, set...)
			if set == nil || len(all) > maxNeedles {
				return nil
			}
		}
		return all
	}
	s := sequence{}
	s.add(re)
	s.endLiteral()
	return s.best
}

// A sequence walks a concatenation and keeps its rarest literal.
type sequence struct {
	literal []maskedByte
	best    []needle
}

func (s *sequence) add(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			s.add(sub)
		}
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			s.addOneOf(listCases(r, re.Flags&syntax.FoldCase != 0))
		}
	case syntax.OpCharClass:
		var members []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for r := re.Rune[i]; r <= re.Rune[i+1] && len(members) <= maxClassSize; r++ {
				members = append(members, r)
			}
		}
		s.addOneOf(members)
	case syntax.OpPlus:
		s.add(re.Sub[0])
		s.endLiteral()
	case syntax.OpAlternate:
		s.endLiteral()
		s.keepIfRarer(findNeedles(re))
	default:
		s.endLiteral()
	}
}

// addOneOf extends the literal by a character that is one of members, masking
// the bits in which they differ.
func (s *sequence) addOneOf(members []rune) {
	if len(members) == 0 || len(members) > maxClassSize || slices.ContainsFunc(members, func(r rune) bool {
		return !utf8.ValidRune(r) || utf8.RuneLen(r) != utf8.RuneLen(members[0])
	}) {
		s.endLiteral()
		return
	}
	for i, first := range []byte(string(members[0])) {
		var mask byte
		for _, r := range members {
			mask |= string(r)[i] ^ first
		}
		s.literal = append(s.literal, maskedByte{value: first | mask, mask: mask})
	}
}

func (s *sequence) endLiteral() {
	if len(s.literal) > 0 {
		s.keepIfRarer([]needle{newNeedle(s.literal)})
	}
	s.literal = nil
}

func (s *sequence) keepIfRarer(set []needle) {
	if estimateRarity(set) > estimateRarity(s.best) {
		s.best = set
	}
}
