package tokenizer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"unicode/utf8"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"

	"github.com/tidwall/gjson"
)

// unigram finds the segmentation whose tokens have the best total score.
type unigram struct {
	trie         trie
	scores       []float64 // by id
	unknown      uint32
	unknownScore float64
	fallback     *[256]uint32
}

// unknownPenalty is how far below the worst token SentencePiece scores an unknown character.
const unknownPenalty = 10

func parseUnigram(spec *modelSpec) (_ model, err error) {
	m, tokens := &unigram{scores: spec.scores}, spec.tokens
	if len(m.scores) == 0 {
		return nil, errors.New(`"vocab" is empty or not a list`)
	}
	if len(tokens) >= noID {
		return nil, newUnsupportedError("a vocabulary of %d or more tokens", noID)
	}
	if spec.settings["unk_id"].Type == gjson.Null {
		return nil, newUnsupportedError("Unigram without unk_id")
	}
	m.unknown, err = parseID(spec.settings["unk_id"])
	if err != nil || int(m.unknown) >= len(tokens) {
		return nil, errors.New("unk_id is not in the vocabulary")
	}
	const maxScore = 1e100 // so that no sum is infinite
	if id := slices.IndexFunc(m.scores, func(score float64) bool { return !(math.Abs(score) < maxScore) }); id >= 0 {
		return nil, fmt.Errorf("token %.40q has the score %g; expected a magnitude below %g", tokens[id], m.scores[id], maxScore)
	}
	m.unknownScore = slices.Min(m.scores) - unknownPenalty
	m.trie, err = newTrie(len(tokens), func(t *trie) {
		for id, token := range tokens {
			const ahead = 4
			t.prefetchNodes(tokens[min(id+ahead, len(tokens)-1)])
			t.insert(root, token, uint32(id))
		}
	})
	if err != nil {
		return nil, err
	}
	if spec.settings["byte_fallback"].Bool() {
		m.fallback = getFallbackIDs(m)
	}
	return m, nil
}

func (m *unigram) releaseLoadData() {}

func (m *unigram) excludeTokens(ids idSet) { m.trie.remove(ids) }

func (m *unigram) countTokens() int { return len(m.scores) }

func (m *unigram) findID(token string) uint32 {
	if id, size := m.trie.findLongestPrefix([]byte(token)); size == len(token) && size > 0 {
		return id
	}
	return noID
}

// path is the best way found to cover a piece up to some character. Its parts are integers so that
// choosing the better of two compiles to conditional moves.
type path struct {
	score uint64 // the bits of a float64
	last  uint64 // where its last token starts, and the id
}

func (p path) getStart() uint32 { return uint32(p.last >> 32) }
func (p path) getID() uint32    { return uint32(p.last) }

// lattice is the working memory of a unigram.
type lattice struct {
	paths    []path // the best to each position
	edges    []match
	cursors  []uint32
	checksum uint64
}

func (m *unigram) appendPiece(b *batch, piece []byte) { b.addChars(piece) }

func (m *unigram) encode(b *batch) []uint32 {
	l := &b.lattice
	l.paths = memory.Resize(l.paths, len(b.symbols)+1)
	fill(l.paths, path{score: math.Float64bits(math.Inf(-1))})
	for _, bound := range b.bounds {
		l.paths[bound+1].score = 0
	}
	for from := 1; from < len(b.symbols); from += 2 * batchSymbols { // in parts, for a very long piece
		m.relaxEdges(l.paths, m.listEdges(b, from, min(from+2*batchSymbols, len(b.symbols))))
	}
	width := 1
	if m.fallback != nil {
		width = utf8.UTFMax
	}
	sparseIDs := b.newSparseIDs(width)
	for i := range len(b.bounds) - 1 {
		for first, end := b.getSpan(i); end > first; {
			last := l.paths[end]
			start := last.getStart()
			sparseIDs[int(start)*width] = last.getID()
			if last.getID() == m.unknown {
				sparseIDs[int(start)*width] = noID
				for start > first && l.paths[start].getID() == m.unknown { // Unknown neighbors are one token.
					start = l.paths[start].getStart()
				}
				m.writeUnknown(sparseIDs[int(start)*width:][:0], b.symbols[start:end], b)
			}
			end = start
		}
	}
	return sparseIDs
}

// writeUnknown writes the ids for unknown characters into the unused capacity of output.
func (m *unigram) writeUnknown(output, chars []uint32, b *batch) {
	b.token = b.token[:0]
	for _, r := range chars {
		b.token = utf8.AppendRune(b.token, rune(r))
	}
	if _, isEncoded := appendFallback(output, b.token, m.fallback); !isEncoded {
		output[:1][0] = m.unknown
	}
}

// listEdges returns the tokens that start at the positions in [from, to), in the order of their starts. A
// character that is no token has an edge with noID.
func (m *unigram) listEdges(b *batch, from, to int) []match {
	l, s := &b.lattice, &b.search
	chars := b.symbols[from:to]
	probes, n := setLength(s.probes, len(chars)), 0
	for i, char := range chars {
		probes[n] = root.probe(uint32(from+i), char)
		n += branchless.BoolToInt(char != noID)
	}
	s.probes = probes[:n]
	matches := m.trie.findAll(b.symbols, s)
	l.cursors, l.edges = memory.Resize(l.cursors, len(chars)), memory.Resize(l.edges, len(chars)+len(matches))
	return l.sort(matches, chars, uint32(from), m.scores)
}

// sort is a counting sort in which each character has a first edge, for its own token to overwrite.
func (l *lattice) sort(matches []match, chars []uint32, from uint32, scores []float64) []match {
	cursors, edges := l.cursors, l.edges
	singles := sort.Search(len(matches), func(i int) bool { return matches[i].end-matches[i].start > 1 })
	clear(cursors)
	l.checksum += countStarts(cursors, matches[singles:], from, scores)
	total := uint32(0)
	for i, char := range chars {
		start := from + uint32(i)
		edges[total] = match{start: start, end: start + 1, id: noID}
		cursors[i], total = total, total+cursors[i]+uint32(branchless.BoolToInt(char != noID))
	}
	for _, token := range matches[:singles] {
		edges[cursors[token.start-from]].id = token.id
	}
	for i := singles; i < len(matches); i++ {
		cursor := &cursors[matches[i].start-from]
		*cursor++
		edges[*cursor] = matches[i]
	}
	return edges[:total]
}

// countStarts also loads the scores, since a loop this short has many loads in flight at once. The
// result only keeps the compiler from dropping them.
//
//go:noinline
func countStarts(counts []uint32, matches []match, from uint32, scores []float64) (checksum uint64) {
	for i := range matches {
		counts[matches[i].start-from]++
		checksum += math.Float64bits(scores[matches[i].id])
	}
	return checksum
}

// relaxEdges extends the best paths by edges. Of two equally good paths the earlier stays.
func (m *unigram) relaxEdges(paths []path, edges []match) {
	scores := m.scores
	for _, edge := range edges {
		id, score := m.unknown, m.unknownScore
		if int(edge.id) < len(scores) {
			id, score = edge.id, scores[edge.id]
		}
		score += math.Float64frombits(paths[edge.start].score)
		best, candidate := paths[edge.end], path{score: math.Float64bits(score), last: uint64(edge.start)<<32 | uint64(id)}
		if score > math.Float64frombits(best.score) {
			best = candidate
		}
		paths[edge.end] = best
	}
}
