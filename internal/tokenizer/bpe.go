package tokenizer

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// bpe starts from bytes or characters and joins neighbors, the pair of lowest rank first.
type bpe struct {
	vocabulary
	merges       mergeTable
	byteLevel    bool
	common       [0x530]uint32 // the ids of bytes, or else of the characters of European text
	fallback     *[256]uint32
	unknown      uint32
	fuseUnknown  bool
	ignoreMerges bool // a piece that is a token is not merged
}

// byteChars holds the printable character that represents each byte in a byte-level vocabulary.
var byteChars = func() (chars [256]rune) {
	nextSubstitute := rune(256)
	for b := range chars {
		chars[b] = rune(b)
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			chars[b] = nextSubstitute
			nextSubstitute++
		}
	}
	return chars
}()

func parseBPE(spec *modelSpec, byteLevel bool) (model, error) {
	for _, key := range []string{"dropout", "continuing_subword_prefix", "end_of_word_suffix"} {
		if spec.settings[key].Num != 0 || spec.settings[key].Str != "" {
			return nil, newUnsupportedError("BPE with %s", key)
		}
	}
	v, err := newVocabulary(spec)
	if err != nil {
		return nil, err
	}
	m := &bpe{vocabulary: v, byteLevel: byteLevel, unknown: noID, fuseUnknown: spec.settings["fuse_unk"].Bool(), ignoreMerges: spec.settings["ignore_merges"].Bool()}
	if token := spec.settings["unk_token"]; token.Type == gjson.String {
		m.unknown = v.findID(token.Str)
	}
	for r := range m.common {
		m.common[r] = v.findID(string(rune(r)))
		if byteLevel && r < len(byteChars) {
			m.common[r] = v.findID(string(byteChars[r]))
		}
	}
	if !byteLevel && spec.settings["byte_fallback"].Bool() {
		m.fallback = getFallbackIDs(m)
	}
	if len(spec.merges) >= noID {
		return nil, newUnsupportedError("a list of %d or more merges", noID)
	}
	merges := make([]merge, len(spec.merges))
	predictedIndex := 0
	for rank, pair := range spec.merges {
		left, right := pair[0], pair[1]
		next := merge{left: v.findID(left), right: v.findID(right)}
		// The tokens that merges make are usually listed in the same order, and are the slowest to look up.
		if joined := left + right; predictedIndex < len(v) && len(v) == len(spec.tokens) && spec.tokens[predictedIndex] == joined {
			next.joined = spec.ids[predictedIndex]
		} else {
			next.joined = v.findID(joined)
		}
		predictedIndex = int(next.joined) + 1
		if max(next.left, next.right, next.joined) == noID {
			return nil, fmt.Errorf("merge %d, %.40q, uses a token that is not in the vocabulary", rank, left+" "+right)
		}
		merges[rank] = next
	}
	m.merges, err = newMergeTable(merges)
	if err != nil {
		return nil, err
	}
	m.indexBytes()
	return m, nil
}

func (m *bpe) indexBytes() {
	if ids := (*[noByte]uint32)(m.common[:]); m.byteLevel && !slices.Contains(ids[:], noID) {
		m.merges.indexBytes(ids)
	}
}

func (m *bpe) releaseLoadData() {
	if m.byteLevel && !m.ignoreMerges {
		m.vocabulary = nil
	}
}

func (m *bpe) excludeTokens(ids idSet) {
	// A slice is faster than the map for the hundreds of thousands of look-ups that follow.
	isExcluded := make([]bool, noID+1)
	for id := range ids {
		isExcluded[id] = true
	}
	maps.DeleteFunc(m.vocabulary, func(_ string, id uint32) bool { return isExcluded[id] })
	for i, id := range m.common {
		if isExcluded[id] && !m.byteLevel {
			m.common[i] = noID
		}
	}
	if !slices.ContainsFunc(m.merges.joined, func(id uint32) bool { return isExcluded[id] }) {
		return
	}
	for i, slot := range m.merges.slots {
		if slot != freeSlot && isExcluded[m.merges.joined[slot&noRank]] {
			m.merges.slots[i] = freeSlot
		}
	}
	m.indexBytes()
}

func (m *bpe) encode(b *batch) []uint32 {
	m.merges.apply(b)
	return b.symbols
}

func (m *bpe) appendPiece(b *batch, piece []byte) {
	if m.ignoreMerges {
		token := piece
		if m.byteLevel {
			token = b.token[:0]
			for _, c := range piece {
				token = utf8.AppendRune(token, byteChars[c])
			}
			b.token = token
		}
		if id, ok := m.vocabulary[string(token)]; ok {
			b.symbols = append(b.symbols, id)
			return
		}
	}
	if m.byteLevel {
		symbols, highest := b.symbols[len(b.symbols):][:len(piece)], uint32(0)
		for i, c := range piece {
			symbols[i] = m.common[c]
			highest = max(highest, symbols[i])
		}
		if highest != noID {
			b.symbols = b.symbols[:len(b.symbols)+len(piece)]
			return
		}
	}
	b.symbols = m.appendSymbols(b.symbols, piece)
}

// appendSymbols appends the id of each byte or character. One that has none is encoded as byte
// tokens, or else is unknown, or else is omitted.
func (m *bpe) appendSymbols(ids []uint32, piece []byte) []uint32 {
	afterUnknown := false
	for i, size := 0, 1; i < len(piece); i += size {
		r := rune(piece[i])
		if !m.byteLevel {
			r, size = utf8.DecodeRune(piece[i:])
		}
		var id uint32
		if int(r) < len(m.common) {
			id = m.common[r]
		} else {
			id = m.findID(string(piece[i : i+size]))
		}
		known := id != noID
		if known {
			ids = append(ids, id)
		} else {
			ids, known = appendFallback(ids, piece[i:i+size], m.fallback)
		}
		if !known && m.unknown != noID && (!afterUnknown || !m.fuseUnknown) {
			ids = append(ids, m.unknown)
		}
		afterUnknown = !known
	}
	return ids
}
