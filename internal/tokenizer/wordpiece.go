package tokenizer

import (
	"fmt"
	"strings"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"
)

// wordPiece repeatedly takes the longest matching token. A word that it cannot finish is one unknown.
type wordPiece struct {
	vocabulary
	trie     trie
	unknown  uint32
	maxChars int
}

func parseWordPiece(spec *modelSpec) (model, error) {
	v, err := newVocabulary(spec)
	if err != nil {
		return nil, err
	}
	m := &wordPiece{vocabulary: v, unknown: v.findID(spec.settings["unk_token"].Str), maxChars: int(spec.settings["max_input_chars_per_word"].Int())}
	if m.unknown == noID {
		return nil, fmt.Errorf("unk_token %q is not in the vocabulary", spec.settings["unk_token"].Str)
	}
	if m.maxChars <= 0 {
		return nil, newUnsupportedError("WordPiece without max_input_chars_per_word")
	}
	prefix := spec.settings["continuing_subword_prefix"].Str
	m.trie, err = newTrie(len(v), func(t *trie) {
		for i, token := range spec.tokens {
			t.insert(root, token, spec.ids[i])
			if inner, ok := strings.CutPrefix(token, prefix); ok {
				t.insert(innerRoot, inner, spec.ids[i])
			}
		}
	})
	return m, err
}

func (m *wordPiece) releaseLoadData() { m.vocabulary = nil }

func (m *wordPiece) excludeTokens(ids idSet) { m.trie.remove(ids) }

func (m *wordPiece) appendPiece(b *batch, piece []byte) {
	start := len(b.symbols)
	b.addChars(piece)
	if len(b.symbols)-start > m.maxChars {
		b.symbols = append(b.symbols[:start], noChar)
	}
}

// noChar is in no token.
const noChar = noID - 1

func (m *wordPiece) encode(b *batch) []uint32 {
	chars, sparseIDs, s := b.symbols, b.newSparseIDs(1), &b.search
	b.longest.ends = memory.Resize(b.longest.ends, len(chars))
	ends, starts := b.longest.ends, b.longest.starts[:0]
	for _, bound := range b.bounds[:len(b.bounds)-1] {
		starts = append(starts, bound+1)
	}
	b.longest.starts = starts
	for from := root; len(starts) > 0; from = innerRoot {
		for _, start := range starts {
			s.probes = append(s.probes, from.probe(start, chars[start]))
		}
		for _, token := range m.trie.findAll(chars, s) { // The longest comes last.
			sparseIDs[token.start], ends[token.start] = token.id, token.end
		}
		pendingCount := 0
		for _, start := range starts {
			if sparseIDs[start] == noID {
				m.replaceWithUnknown(chars, sparseIDs, start)
				continue
			}
			starts[pendingCount] = ends[start]
			pendingCount += branchless.BoolToInt(chars[ends[start]] != noID)
		}
		starts = starts[:pendingCount]
	}
	return sparseIDs
}

// replaceWithUnknown replaces the tokens of the word that continues at position at with one unknown.
func (m *wordPiece) replaceWithUnknown(chars, sparseIDs []uint32, at uint32) {
	for ; chars[at] != noID; at-- {
		sparseIDs[at] = noID
	}
	sparseIDs[at+1] = m.unknown
}

// longestMatches is the working memory of a wordPiece.
type longestMatches struct {
	starts []uint32 // where each pending word continues
	ends   []uint32 // of the token at each position
}
