package chunk

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"jsieve/internal/text"
)

// findCut returns where to end a chunk of at most limit bytes. It is after minEnd, unless there is
// nothing but white space between minEnd and limit.
func (c *Chunker) findCut(rest []byte, minEnd, limit int, language *text.Language) int {
	if limit == len(rest) {
		return limit
	}
	// A line break may only be wrapping, so it is taken just to avoid a very short chunk.
	lineEnd := 0
	for end, kind := range language.BreaksBefore(rest, limit) {
		if end <= minEnd || lineEnd > 0 && end < limit/4 {
			break
		}
		if kind == text.SentenceBreak {
			return end
		}
		lineEnd = max(lineEnd, end)
	}
	if lineEnd > 0 {
		return lineEnd
	}
	_, nextSize := utf8.DecodeRune(rest[limit:])
	lastSpace := max(0, bytes.LastIndexFunc(rest[:limit+nextSize], unicode.IsSpace))
	wordEnd := len(bytes.TrimSpace(rest[:lastSpace]))
	if wordEnd <= minEnd || wordEnd < limit/2 {
		if end := c.findUnspacedCut(rest, max(lastSpace, minEnd), limit); end > 0 {
			return end
		}
	}
	if wordEnd > minEnd || minEnd > 0 && lastSpace >= minEnd {
		return wordEnd
	}
	// A grapheme cluster, such as a flag, is not divided if it fits.
	end := 0
	for clusters := graphemes.FromBytes(rest[:limit+nextSize]); clusters.Next() && clusters.End() <= limit; {
		end = clusters.End()
	}
	if end == 0 {
		return limit
	}
	return end
}

// unitLookahead is how many bytes after an offset can decide whether a unit starts there.
const unitLookahead = 32

// findUnspacedCut returns a boundary in (start, limit] next to a unit of a script without spaces,
// or 0. It is the last one after punctuation in the second half of the chunk, or else the last one.
func (c *Chunker) findUnspacedCut(rest []byte, start, limit int) int {
	window := rest[start:]
	if end := limit - start + unitLookahead; end < len(window) {
		window = window[:findCharStart(window, end)]
	}
	lastCut, clauseCut := 0, 0
	previousEnd, isPreviousUnspaced := 0, false
	for units := range c.segmenter.Units(window) {
		for _, unit := range units {
			isUnspaced := text.UnitWeight(window[unit.Start:unit.End]) != text.WordWeight
			cut := start + len(bytes.TrimRightFunc(window[:unit.Start], isOpening))
			if previousEnd > 0 && cut <= limit && (isUnspaced || isPreviousUnspaced) {
				lastCut = cut
				if cut > start+previousEnd && cut >= limit/2 {
					clauseCut = cut
				}
			}
			previousEnd = int(unit.End)
			isPreviousUnspaced = isUnspaced
		}
	}
	return len(bytes.TrimSpace(rest[:cmp.Or(clauseCut, lastCut)]))
}

// isOpening reports whether r is a bracket or quote that belongs to the word after it.
func isOpening(r rune) bool { return unicode.In(r, unicode.Ps, unicode.Pi) }

// findOverlapStart returns the start of the longest suffix of the chunk rest[:end] that is within
// c.Overlap and starts a sentence, or else a word, or else, in a chunk of one word, a grapheme
// cluster. It returns end if there is none, and never 0.
func (c *Chunker) findOverlapStart(rest []byte, end int, language *text.Language) int {
	chunk := rest[:end]
	c.starts = c.starts[:0]
	for sentenceEnd, kind := range language.BreaksBefore(rest, end) {
		if kind == text.SentenceBreak && sentenceEnd > 0 && sentenceEnd < end {
			c.starts = append(c.starts, sentenceEnd)
		}
	}
	slices.Reverse(c.starts)
	if start := c.selectOverlapStart(chunk); start < end {
		return start
	}
	c.starts = c.starts[:0]
	for units := range c.segmenter.Units(chunk) {
		for _, unit := range units {
			start := len(bytes.TrimRightFunc(chunk[:unit.Start], isOpening))
			previous, _ := utf8.DecodeLastRune(chunk[:start])
			if start > 0 && (unicode.IsSpace(previous) || text.UnitWeight(chunk[unit.Start:unit.End]) != text.WordWeight) {
				c.starts = append(c.starts, start)
			}
		}
	}
	if len(c.starts) == 0 {
		for clusters := graphemes.FromBytes(chunk); clusters.Next() && clusters.End() < end; {
			c.starts = append(c.starts, clusters.End())
		}
	}
	return c.selectOverlapStart(chunk)
}

// selectOverlapStart returns the first of c.starts whose suffix of chunk is within c.Overlap, or len(chunk).
func (c *Chunker) selectOverlapStart(chunk []byte) int {
	measure := c.CountTokens
	if measure == nil {
		measure = utf8.RuneCount
	}
	index := sort.Search(len(c.starts), func(i int) bool { return measure(bytes.TrimSpace(chunk[c.starts[i]:])) <= c.Overlap })
	if index == len(c.starts) {
		return len(chunk)
	}
	return c.starts[index]
}
