// Package sentence hashes sliding windows of sentences, lines or paragraphs, and
// cuts from a text the windows that occurred before.
//
// A segment is one sentence, line or paragraph. A window is Settings.Window
// consecutive segments. A gap is the white space between two segments.
package sentence

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"jsieve/internal/dedup"
	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/swar"
	"jsieve/internal/text"
	"jsieve/internal/text/ascii"
)

// MaxWindow bounds Settings.Window.
const MaxWindow = 100

// SegmentKind specifies what a text is split into.
type SegmentKind int

// The kinds of segment.
const (
	Sentences SegmentKind = iota
	Lines
	Paragraphs
)

// Settings say what is compared and what is cut.
type Settings struct {
	Segments SegmentKind
	// Window is the number of segments that must repeat together.
	Window int
	// Datatrove selects datatrove's sentences and words, ignores accents, treats
	// all numbers as equal, and joins the text around a cut as datatrove does.
	Datatrove bool
	// MinCutWords exempts a shorter repeat in the middle of running text.
	MinCutWords float64
	// WordVersion selects the words that are hashed. The caller passes a language
	// whose sentences are of the same version.
	WordVersion dedup.WordVersion
}

// Cutter holds the buffers for one goroutine.
type Cutter struct {
	Settings
	segmenter  text.Segmenter
	segments   []text.Span
	joined     []byte // the segments that are not yet hashed
	folded     []byte
	foldedEnds []uint32 // of the segments in folded
	scratch    [2][]byte
	wordHashes []uint64
	windows    []uint64
	newWindows []uint64 // the windows that first occur in this text
	repeats    []repeat
	edit       dedup.Edit
}

// listSegments yields the segments of t.
func (c *Cutter) listSegments(t []byte, language *text.Language, kind SegmentKind) iter.Seq[text.Span] {
	switch {
	case kind == Paragraphs:
		return text.Paragraphs(t)
	case kind == Lines && c.Datatrove:
		return listAllLines(t)
	case kind == Lines:
		return text.Lines(t)
	case c.Datatrove:
		return c.segmenter.TokenSentences(t, language)
	}
	return language.Sentences(t)
}

// listAllLines yields the lines of t, including the blank ones.
func listAllLines(t []byte) iter.Seq[text.Span] {
	return func(yield func(text.Span) bool) {
		var start uint32
		for line := range bytes.Lines(t) {
			if !yield(text.Span{Start: start, End: start + uint32(len(bytes.TrimRight(line, "\r\n")))}) {
				return
			}
			start += uint32(len(line))
		}
	}
}

// splitText sets c.segments to the segments of t.
func (c *Cutter) splitText(t []byte, language *text.Language) {
	c.segments = c.segments[:0]
	if c.Segments == Sentences && !c.Datatrove { // a direct call is inlined, and does not allocate
		for sentence := range language.Sentences(t) {
			c.addSegment(sentence)
		}
		return
	}
	c.listSegments(t, language, c.Segments)(c.addSegment)
}

func (c *Cutter) addSegment(segment text.Span) bool {
	c.segments = append(memory.Grow(c.segments, 1), segment)
	return true
}

// AppendHashes appends the hash of the window that starts at each segment. Case,
// punctuation and spacing do not count, and a window with no word matches nothing.
func (c *Cutter) AppendHashes(hashes []uint64, t []byte, language *text.Language) []uint64 {
	c.splitText(t, language)
	return c.appendWindows(hashes, t)
}

// appendWindows is AppendHashes for the text that was split last.
func (c *Cutter) appendWindows(hashes []uint64, t []byte) []uint64 {
	const maxFoldedSize = 16 << 10 // stays in cache
	if len(c.segments) < c.Window {
		return hashes
	}
	start := len(hashes)
	hashes = memory.Grow(hashes, len(c.segments))
	if bytes.IndexByte(t, separator) >= 0 {
		t = bytes.ReplaceAll(t, []byte{separator}, []byte{separator + 1})
	}
	for i, segment := range c.segments {
		c.joinSegment(segment.Of(t))
		if len(c.joined) >= maxFoldedSize || i == len(c.segments)-1 {
			c.foldJoined()
			hashes = c.appendSegmentHashes(hashes)
			c.joined, c.foldedEnds = c.joined[:0], c.foldedEnds[:0]
		}
	}
	// Each window's hash overwrites that of its first segment.
	windows := hashes[:len(hashes)-c.Window+1]
	for i := start; i < len(windows); i++ {
		var window, union uint64
		for _, segment := range hashes[i : i+c.Window] {
			window = text.Mix(window, segment)
			union |= segment
		}
		if union == 0 {
			window = dedup.NoHash
		}
		windows[i] = window
	}
	return windows
}

// hashesUnits reports whether the segmenter's comparison form and units are hashed,
// rather than lower-cased words.
func (c *Cutter) hashesUnits() bool { return !c.Datatrove && c.WordVersion != dedup.WordVersion1 }

// separator ends each segment in c.joined. In a text it is first replaced by another control
// character, which changes no word.
const separator = 1

// joinSegment appends a segment to c.joined. Folding many short segments in one call is faster.
func (c *Cutter) joinSegment(segment []byte) {
	if c.Datatrove {
		c.scratch[0] = text.AppendUnaccented(c.scratch[0][:0], segment)
		c.scratch[1] = appendWithZeroedNumbers(c.scratch[1][:0], c.scratch[0])
		segment = c.scratch[1]
	}
	c.joined = append(append(c.joined, segment...), separator)
	c.foldedEnds = append(c.foldedEnds, uint32(len(c.joined)))
}

// foldJoined sets c.folded to c.joined in the form that is compared, with a line break for each separator.
func (c *Cutter) foldJoined() {
	if c.hashesUnits() {
		c.folded = text.AppendComparisonForm(c.folded[:0], c.joined)
	} else {
		c.folded = text.AppendLower(c.folded[:0], c.joined)
	}
	// Folding rarely changes a length, and so rarely moves a separator.
	if slices.ContainsFunc(c.foldedEnds, func(end uint32) bool { return int(end) > len(c.folded) || c.folded[end-1] != separator }) {
		end := 0
		for i := range c.foldedEnds {
			end += bytes.IndexByte(c.folded[end:], separator) + 1
			c.foldedEnds[i] = uint32(end)
		}
	}
	for _, end := range c.foldedEnds {
		c.folded[end-1] = '\n'
	}
}

// appendSegmentHashes appends a hash of the words of each segment in c.folded, or
// 0 for one with no words.
func (c *Cutter) appendSegmentHashes(hashes []uint64) []uint64 {
	ends := c.foldedEnds
	var sum uint64
	addWords := func(words []text.Span) {
		c.wordHashes = text.HashSpans(c.wordHashes[:0], c.folded, words)
		localEnds, localSum := ends, sum // in registers
		for i, hash := range c.wordHashes[:len(words)] {
			for ; words[i].Start >= localEnds[0]; localEnds = localEnds[1:] {
				hashes = append(hashes, localSum)
				localSum = 0
			}
			localSum = localSum*0x9e3779b97f4a7c15 + hash
		}
		ends, sum = localEnds, localSum
	}
	if c.hashesUnits() {
		for units := range c.segmenter.Units(c.folded) {
			addWords(units)
		}
	} else {
		for words := range c.segmenter.Spans(c.folded) {
			addWords(words)
		}
	}
	for range ends {
		hashes = append(hashes, sum)
		sum = 0
	}
	return hashes
}

// appendWithZeroedNumbers appends t with every number, integer or decimal, as "0".
func appendWithZeroedNumbers(dst, t []byte) []byte {
	skipDigits := func(offset int) int {
		for offset < len(t) && ascii.IsDigit(t[offset]) {
			offset++
		}
		return offset
	}
	copied := 0
	for offset := 0; offset < len(t); offset++ {
		// Skip, eight at a time, the bytes that are not digits.
		for ; offset+8 < len(t); offset += 8 {
			if digits := swar.MatchRange(binary.LittleEndian.Uint64(t[offset:]), '0', '9'); digits != 0 {
				offset += swar.FindFirst(digits)
				break
			}
		}
		if t[offset]-'0' >= 10 {
			continue
		}
		dst = append(append(dst, t[copied:offset]...), '0')
		offset = skipDigits(offset)
		if offset < len(t) && (t[offset] == '.' || t[offset] == ',') && skipDigits(offset+1) > offset+1 {
			offset = skipDigits(offset + 1)
		}
		copied = offset
	}
	return append(dst, t[copied:]...)
}
