package mojibake

import (
	"math/bits"
	"unicode/utf8"

	"jsieve/internal/platform/swar"
)

// scopeSummary is what one pass over a document, line or word finds. A pair is a
// lead character and a trail character of one code page, side by side.
type scopeSummary struct {
	pairCounts    [len(codePages)]int
	pairPages     pageSet // the code pages with any pair
	nonASCIICount int
	hasEastAsian  bool
}

// summarizeScope takes eight bytes at a time, and decodes only the characters
// that may end a pair or be the first East Asian one.
func summarizeScope(text []byte) (s scopeSummary) {
	// A character that starts with this byte, or a higher one, is in no pair.
	const firstEastAsianLead = 0xE0 | firstEastAsian>>12
	table := getRoleTable()
	var previousWord uint64
	var previous rune
	previousEnd := 0
	for offset := 0; offset < len(text); offset += swar.Size {
		word := swar.Load(text, offset)
		starts := word & (word << 1) & swar.HighBits // of the non-ASCII characters
		s.nonASCIICount += bits.OnesCount64(starts)
		highStarts := starts & (word&^swar.HighBits + (0x100-firstEastAsianLead)*swar.Ones)
		selected := starts &^ highStarts & (word<<8 | previousWord>>56)
		if !s.hasEastAsian {
			selected |= highStarts
		}
		previousWord = word
		for ; selected != 0; selected &= selected - 1 {
			start := offset + swar.FindFirst(selected)
			if start != previousEnd {
				previous, _ = utf8.DecodeLastRune(text[:start])
			}
			current, size := utf8.DecodeRune(text[start:])
			pages := findPairPages(table, previous, current)
			s.pairPages |= pages
			for ; pages != 0; pages &= pages - 1 {
				s.pairCounts[bits.TrailingZeros32(uint32(pages))]++
			}
			s.hasEastAsian = s.hasEastAsian || firstEastAsian <= current && current < 0xFFF0
			previous, previousEnd = current, start+size
		}
	}
	return s
}

// findCandidatePages returns the code pages in which the scope has enough pairs to be conclusive.
func (s *scopeSummary) findCandidatePages(sequencesPerUnmatched int) (candidates pageSet) {
	for pages := s.pairPages; pages != 0; pages &= pages - 1 {
		index := bits.TrailingZeros32(uint32(pages))
		if pairCount := s.pairCounts[index]; s.nonASCIICount <= pairCount*utf8.UTFMax+pairCount/sequencesPerUnmatched {
			candidates |= 1 << index
		}
	}
	return candidates
}
