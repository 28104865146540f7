package tokenizer

import (
	"math/bits"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"
)

const (
	// maxShortWord is the most symbols that fit in a word, between its two ends.
	maxShortWord = 62
	// A candidate is the rank of a pair, and in positionBits its position in the batch. Of two candidates, the smaller merges first.
	positionBits = 32 - idBits
	maxPosition  = 1<<positionBits - 1
	noCandidate  = noRank << positionBits
	_            = uint(maxPosition - batchSymbols - maxShortWord)
	// chooseStep is how many candidates chooseMerges may read at once, and so past the end.
	chooseStep = 24
)

// word is a short piece that is being merged.
type word struct {
	liveMask    uint64 // from start on, a bit for each symbol that is left, and for the noIDs around them
	start, size uint16 // from the noID before it
	best        uint32 // the candidate to merge next
}

// rankQuery is a pending look-up of a pair's rank. It holds the pair above the pair's position.
type rankQuery uint64

func newRankQuery(left, right uint32, position int) rankQuery {
	return rankQuery(packPair(left, right)<<positionBits | uint64(position))
}

// mergeScratch is the working memory of a mergeTable.
type mergeScratch struct {
	candidates []uint32 // for the pair that starts at each symbol
	words      []word
	queries    []rankQuery
	tree       []uint64
}

// apply merges the symbols of a batch in place. A symbol that is merged away becomes noID.
func (t *mergeTable) apply(b *batch) {
	s, symbols := &b.mergeScratch, b.symbols
	s.queries, s.words = setLength(s.queries, maxPosition), s.words[:0]
	s.candidates = setLength(s.candidates, maxPosition+chooseStep)
	last := uint32(0) // Only the last piece of a batch can lie beyond maxPosition.
	for i := range len(b.bounds) - 1 {
		if start, end := b.getSpan(i); end-start > maxShortWord {
			t.applyLong(symbols[start:end], s)
		} else {
			s.words = append(s.words, word{liveMask: 4<<(end-start) - 1, start: uint16(start - 1), size: uint16(end - start + 1)})
			last = end
		}
	}
	queries := s.queries[:0]
	if t.bytePairs != nil {
		t.bytePairs.lookUp(symbols[:last+1], s.candidates)
	} else {
		for i := range last {
			queries = append(queries, newRankQuery(symbols[i], symbols[i+1], int(i)))
		}
	}
	for words := s.words; len(words) > 0; {
		lookUpRanks(t, queries, s.candidates)
		words = words[:chooseMerges(words, s.candidates)]
		queries = s.queries[:2*len(words)]
		mergeOnce(words, t.joined, symbols, s.candidates, queries)
	}
}

// lookUpRanksPortable sets the candidates that queries refer to. No two have the same position.
func lookUpRanksPortable(t *mergeTable, queries []rankQuery, candidates []uint32) {
	for _, q := range queries {
		candidates[q&maxPosition] = t.findRank(uint64(q>>positionBits))<<positionBits | uint32(q&maxPosition)
	}
}

// chooseMergesPortable finds the leftmost pair of the lowest rank in each word. It keeps the words
// that have one, and returns their number.
func chooseMergesPortable(words []word, candidates []uint32) (kept int) {
	for _, w := range words {
		w.best = noCandidate
		for _, candidate := range candidates[w.start:][:w.size] {
			w.best = min(w.best, candidate)
		}
		words[kept] = w
		kept += branchless.BoolToInt(w.best < noCandidate)
	}
	return kept
}

// mergeOncePortable makes the best merge of each word, and queries the two new pairs.
func mergeOncePortable(words []word, joined, symbols, candidates []uint32, queries []rankQuery) {
	for i := range words {
		w := &words[i]
		at, id := int(w.best&maxPosition), joined[w.best>>positionBits]
		bit := (at - int(w.start)) & 63
		// after has a bit for each live symbol to the right of the pair's left symbol. Its lowest is the
		// right symbol, which is removed, and its second lowest is the new right neighbor.
		after := w.liveMask >> bit &^ 1
		removed, next := at+bits.TrailingZeros64(after), at+bits.TrailingZeros64(after&(after-1))
		previous := int(w.start) + bits.Len64(w.liveMask&(1<<bit-1)) - 1
		w.liveMask &^= after & -after << bit
		symbols[at] = id
		symbols[removed] = noID
		candidates[removed] = noCandidate
		queries[2*i] = newRankQuery(symbols[previous], id, previous)
		queries[2*i+1] = newRankQuery(id, symbols[next], at)
	}
}

// applyLong keeps the rank of the pair at each position in a tournament tree, whose root is the
// leftmost pair of the lowest rank.
func (t *mergeTable) applyLong(symbols []uint32, s *mergeScratch) {
	n := len(symbols)
	s.tree = memory.Resize(s.tree, 2*n)
	tree := s.tree
	const none = noRank << 32
	for i := range n - 1 {
		tree[n+i] = uint64(t.findRank(packPair(symbols[i], symbols[i+1])))<<32 | uint64(i)
	}
	tree[2*n-1] = none
	for i := n - 1; i > 0; i-- {
		tree[i] = min(tree[2*i], tree[2*i+1])
	}
	set := func(i int, rank uint32) {
		node := n + i
		tree[node] = uint64(rank)<<32 | uint64(i)
		for ; node > 1; node /= 2 {
			best := min(tree[node], tree[node^1])
			if tree[node/2] == best {
				break
			}
			tree[node/2] = best
		}
	}
	// Gaps are no longer than a token.
	findNextSymbol := func(i int) int {
		for i++; i < n && symbols[i] == noID; i++ {
		}
		return i
	}
	for tree[1] < none {
		i, id := int(uint32(tree[1])), t.joined[tree[1]>>32]
		removed := findNextSymbol(i)
		symbols[i], symbols[removed] = id, noID
		set(removed, noRank)
		if next := findNextSymbol(removed); next < n {
			set(i, t.findRank(packPair(id, symbols[next])))
		} else {
			set(i, noRank)
		}
		if previous := i - 1; i > 0 {
			for symbols[previous] == noID {
				previous--
			}
			set(previous, t.findRank(packPair(symbols[previous], id)))
		}
	}
}
