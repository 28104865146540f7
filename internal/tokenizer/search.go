package tokenizer

import "jsieve/internal/platform/branchless"

// probe is a search for the tokens that start at one position of a batch.
type probe struct {
	hash        uint64 // of the prefix that it is about to look for
	slot, start uint32 // the slot is that of the prefix before
}

func (c cursor) probe(start, char uint32) probe {
	return probe{hash: extendHash(c.hash, rune(char)), slot: uint32(c.slot), start: start}
}

// match is a token and the characters that it covers.
type match struct{ start, end, id uint32 }

// search is the working memory of findAll.
type search struct {
	probes  []probe
	matches []match
}

// findAll consumes s.probes and returns every token that they find in chars, the shorter first.
func (t *trie) findAll(chars []uint32, s *search) []match {
	probes, matches := s.probes, s.matches[:0]
	for depth := 0; len(probes) > 0; depth++ {
		matches = setLength(matches, len(matches)+len(probes))
		first := len(matches) - len(probes)
		active, found := descend(t, probes, chars[depth:], uint32(depth+1), matches[first:])
		probes, matches = probes[:active], matches[:first+found]
	}
	s.probes, s.matches = probes, matches
	return matches
}

// descendPortable moves each probe on by a character. It keeps the probes that can go further, lists the
// tokens reached, and returns the number of both.
func descendPortable(t *trie, probes []probe, chars []uint32, size uint32, matches []match) (active, found int) {
	for _, p := range probes {
		slot, n := t.findChild(t.computeHomeSlot(p.hash), uint64(p.slot), rune(chars[p.start]))
		if n.link == 0 {
			continue
		}
		matches[found] = match{start: p.start, end: p.start + size, id: n.getID()}
		found += branchless.BoolToInt(n.getID() != noID)
		next := rune(chars[p.start+1])
		probes[active] = probe{hash: extendHash(p.hash, next), slot: uint32(slot), start: p.start}
		active += branchless.BoolToInt(n.children&computeChildBit(next) != 0)
	}
	return active, found
}
