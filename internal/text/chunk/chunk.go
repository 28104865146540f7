// Package chunk cuts text into pieces of bounded size at the most natural boundary: a
// sentence end, else a line end, else a word boundary, else a character boundary.
package chunk

import (
	"bytes"
	"cmp"
	"errors"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/text"
)

// ErrLimitTooSmall means that one character makes more tokens than a chunk may have.
var ErrLimitTooSmall = errors.New("a single character has more tokens than the chunk limit")

// Chunker holds the limits of a chunk, both of which apply. It serves one goroutine.
type Chunker struct {
	MaxChars int
	// CountTokens, if set, counts a piece as the model will see it.
	CountTokens func(piece []byte) int
	MaxTokens   int
	// Overlap is the most that a chunk repeats of the previous one: in tokens if CountTokens is
	// set, else in characters.
	Overlap int

	segmenter text.Segmenter
	starts    []int // candidates for the start of an overlap
}

// Split calls emit with each chunk of document. Only the white space around the chunks is lost, and
// a blank document has none.
func (c *Chunker) Split(document []byte, language *text.Language, emit func(chunk []byte)) error {
	rest := bytes.TrimSpace(document)
	overlapBytes := 0 // the length of the prefix of rest that has been emitted
	for len(rest) > 0 {
		end, err := c.findEnd(rest, overlapBytes, language)
		if err != nil {
			return err
		}
		next := overlapBytes // If no new text fits after the overlap, the overlap is dropped.
		if end > overlapBytes {
			emit(rest[:end])
			next = end
			if c.Overlap > 0 && end < len(rest) {
				next = c.findOverlapStart(rest, end, language)
			}
		}
		end = max(end, overlapBytes)
		trimmed := bytes.TrimLeftFunc(rest[next:], unicode.IsSpace)
		overlapBytes = max(0, len(trimmed)-len(rest[end:]))
		rest = trimmed
	}
	return nil
}

// findEnd returns the end of the first chunk of rest. It is after minEnd, unless nothing fits there.
func (c *Chunker) findEnd(rest []byte, minEnd int, language *text.Language) (int, error) {
	limit := len(rest)
	if limit > c.MaxChars {
		limit = text.CharsEnd(rest, c.MaxChars)
	}
	if c.CountTokens == nil {
		return c.findCut(rest, minEnd, limit, language), nil
	}
	_, firstCharEnd := utf8.DecodeRune(rest)
	for limit = max(c.estimateLimit(rest[:limit]), firstCharEnd); ; {
		// Only a count of the chunk itself is exact, as tokens can span the estimate's steps.
		end := c.findCut(rest, minEnd, limit, language)
		if end <= minEnd || c.CountTokens(rest[:end]) <= c.MaxTokens {
			return end, nil
		}
		if end == firstCharEnd {
			return 0, ErrLimitTooSmall
		}
		limit = max(findCharStart(rest, end-1-end/32), firstCharEnd)
	}
}

// estimateLimit finds how much of rest fits in MaxTokens by adding up the counts of
// steps that shorten as the remaining token count falls, so that most text is counted once.
func (c *Chunker) estimateLimit(rest []byte) int {
	const bytesPerToken = 3 // on the low side, since a step too far is wasted work
	prefixEnd, remainingTokens, maxStep := 0, c.MaxTokens, len(rest)
	for prefixEnd < len(rest) {
		end := findStepEnd(rest, prefixEnd, min(max(remainingTokens, 1)*bytesPerToken, maxStep))
		if tokens := c.CountTokens(rest[prefixEnd:end]); tokens <= remainingTokens {
			prefixEnd = end
			remainingTokens -= tokens
			continue
		}
		maxStep = min(end-prefixEnd, maxStep) / 2
		if maxStep == 0 || end == findStepEnd(rest, prefixEnd, 1) {
			return cmp.Or(prefixEnd, end) // a first word that is too long is for findEnd to shorten
		}
	}
	return prefixEnd
}

// findStepEnd returns the end of a step of about size bytes: before a space if one is near.
func findStepEnd(rest []byte, start, size int) int {
	const maxLookahead = 24
	end := min(start+size, len(rest))
	if n := bytes.IndexAny(rest[end:min(end+maxLookahead, len(rest))], " \n"); n >= 0 {
		return end + n
	}
	if end+maxLookahead >= len(rest) {
		return len(rest)
	}
	for end < len(rest) && !utf8.RuneStart(rest[end]) {
		end++
	}
	return end
}

func findCharStart(rest []byte, i int) int {
	for i > 0 && !utf8.RuneStart(rest[i]) {
		i--
	}
	return i
}
