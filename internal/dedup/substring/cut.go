package substring

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/dedup"
	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// Cut removes from t the windows in matches, which AppendHashes numbered. A run of
// overlapping windows is one cut, which shrinks to the word boundaries within it.
func (c *Cutter) Cut(t []byte, matches []dedup.Match) (dedup.Edit, error) {
	c.findAnchors(t)
	if n := len(matches); n > 0 && matches[n-1].Index >= len(c.anchors) {
		return dedup.Edit{}, dedup.ErrHashCount
	}
	c.edit.Cuts = c.edit.Cuts[:0]
	for len(matches) > 0 {
		start := int(c.anchors[matches[0].Index])
		end, count := start, 0
		for ; count < len(matches) && int(c.anchors[matches[count].Index]) <= end; count++ {
			end = int(c.anchors[matches[count].Index]) + c.windowSize
		}
		if span := shrinkToWords(t, start, end); span.Len() > 0 {
			c.edit.Cuts = append(c.edit.Cuts, dedup.Cut{Span: span, WordCount: c.segmenter.EstimateWords(span.Of(t)), Matches: matches[:count]})
		}
		matches = matches[count:]
	}
	if len(c.edit.Cuts) == 0 {
		return dedup.Edit{}, nil
	}
	c.edit.Text = appendRemainder(memory.Grow(c.edit.Text[:0], len(t)), t, c.edit.Cuts)
	return c.edit, nil
}

// shrinkToWords returns the largest span within t[start:end] that starts and ends
// at word boundaries, without white space at its ends.
func shrinkToWords(t []byte, start, end int) text.Span {
	for start < end && !isWordBoundary(t, start) {
		start++
	}
	for start < end && !isWordBoundary(t, end) {
		end--
	}
	start = end - len(bytes.TrimLeftFunc(t[start:end], unicode.IsSpace))
	end = start + len(bytes.TrimRightFunc(t[start:end], unicode.IsSpace))
	return text.Span{Start: uint32(start), End: uint32(end)}
}

// isWordBoundary reports whether a cut may start or end at offset: next to white
// space, or before a letter of a script without spaces, or after its full stop.
func isWordBoundary(t []byte, offset int) bool {
	if offset == 0 || offset == len(t) {
		return true
	}
	if !utf8.RuneStart(t[offset]) {
		return false
	}
	before, _ := utf8.DecodeLastRune(t[:offset])
	after, _ := utf8.DecodeRune(t[offset:])
	return unicode.IsSpace(before) || unicode.IsSpace(after) || before == '。' || text.IsUnspaced(after) && startsUnit(t, offset)
}

// startsUnit reports whether the segmenter starts an n-gram unit at offset, so
// that a cut does not split a Thai cluster or a Burmese syllable.
func startsUnit(t []byte, offset int) bool {
	const contextSize = 24 // a unit boundary depends only on the adjacent characters
	start := max(offset-contextSize, 0)
	var segmenter text.Segmenter
	for units := range segmenter.Units(t[start:min(offset+contextSize, len(t))]) {
		for _, unit := range units {
			if start+int(unit.Start) == offset {
				return true
			}
		}
	}
	return false
}

// appendRemainder appends t without cuts. The white space around a cut is replaced
// with the widest break in or around it, so that two paragraphs are never joined.
func appendRemainder(dst, t []byte, cuts []dedup.Cut) []byte {
	base, start := len(dst), 0
	var separator []byte
	for _, cut := range cuts {
		kept := bytes.TrimRightFunc(t[start:cut.Start], unicode.IsSpace)
		if len(kept) > 0 {
			dst = append(append(dst, separator...), kept...)
			separator = nil
		}
		next := len(t) - len(bytes.TrimLeftFunc(t[cut.End:], unicode.IsSpace))
		if len(dst) > base {
			separator = selectWidest(separator, t[start+len(kept):cut.Start], t[cut.End:next], findWidestBreak(cut.Of(t)))
		}
		start = next
	}
	if start < len(t) {
		dst = append(append(dst, separator...), t[start:]...)
	}
	return dst
}

// findWidestBreak returns a paragraph break if passage has one, else a line break
// if it has one, else nothing.
func findWidestBreak(passage []byte) []byte {
	for _, separator := range []string{"\r\n\r\n", "\n\n", "\r\n", "\n"} {
		if index := bytes.Index(passage, []byte(separator)); index >= 0 {
			return passage[index:][:len(separator)]
		}
	}
	return nil
}

// selectWidest returns the first non-empty gap with the most line breaks.
func selectWidest(gaps ...[]byte) (widest []byte) {
	for _, gap := range gaps {
		if len(widest) == 0 || bytes.Count(gap, []byte{'\n'}) > bytes.Count(widest, []byte{'\n'}) {
			widest = gap
		}
	}
	return widest
}
