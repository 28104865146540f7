package shingle

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/dedup"
	"jsieve/internal/text"
)

// unitReader lists the units of a text in the form in which they are compared.
type unitReader struct {
	version   dedup.WordVersion
	segmenter text.Segmenter
	// folded holds one piece of the text at a time, small enough to stay in cache.
	folded []byte
	split  []text.Span
}

// listUnits yields batches of units, as spans of r.folded, with their weights. The
// weights are nil if every unit of the batch is an entire word.
func (r *unitReader) listUnits(t []byte) iter.Seq2[[]text.Span, []uint8] {
	const pieceSize = 16 << 10
	return func(yield func([]text.Span, []uint8) bool) {
		for rest := t; len(rest) > 0; {
			end := min(pieceSize, len(rest))
			if space := bytes.IndexByte(rest[end:], ' '); space >= 0 {
				end += space
			} else {
				end = len(rest)
			}
			if !r.yieldPiece(rest[:end], yield) {
				return
			}
			rest = rest[end:]
		}
	}
}

func (r *unitReader) yieldPiece(piece []byte, yield func([]text.Span, []uint8) bool) bool {
	if r.version == dedup.WordVersion1 {
		r.folded = text.AppendLower(r.folded[:0], piece)
		for words := range r.segmenter.Spans(r.folded) {
			if !yield(r.splitVersion1(words), nil) {
				return false
			}
		}
		return true
	}
	r.folded = text.AppendComparisonForm(r.folded[:0], piece)
	for units := range r.segmenter.Units(r.folded) {
		if !yield(units, r.segmenter.Weights()) {
			return false
		}
	}
	return true
}

// splitVersion1 applies word definition 1: in a word that starts or ends with a
// character from U+3000 up, each Han or kana character is a word of its own.
func (r *unitReader) splitVersion1(words []text.Span) []text.Span {
	const firstLeadByte = 0xE3 // of U+3000
	isHanOrKana := func(c rune) bool {
		return c >= 0x3000 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana)
	}
	r.split = r.split[:0]
	for _, word := range words {
		rest := word.Of(r.folded)
		if max(rest[0], rest[max(len(rest)-3, 0)]) < firstLeadByte {
			r.split = append(r.split, word)
			continue
		}
		for len(rest) > 0 {
			size := bytes.IndexFunc(rest, isHanOrKana)
			if size < 0 {
				size = len(rest)
			} else if size == 0 {
				_, size = utf8.DecodeRune(rest)
			}
			start := word.End - uint32(len(rest))
			r.split = append(r.split, text.Span{Start: start, End: start + uint32(size)})
			rest = rest[size:]
		}
	}
	return r.split
}
