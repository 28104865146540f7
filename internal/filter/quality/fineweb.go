package quality

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
)

type hashedLine struct {
	hash  uint64
	chars int
}

// measureFineWeb follows datatrove's FineWebQualityFilter, which does not trim
// a line: one that ends in a full stop and a space is not punctuated. The default
// definitions trim it, so that CRLF changes nothing.
func (m *Analyzer) measureFineWeb(doc []byte) {
	m.lines = m.lines[:0]
	var punctuated, short, newlines, allChars int
	for line := range bytes.Lines(doc) {
		line, hasNewline := bytes.CutSuffix(line, []byte("\n"))
		newlines += branchless.BoolToInt(hasNewline)
		trimmed := bytes.TrimSpace(line)
		if !m.options.Datatrove {
			line = trimmed
		}
		chars := text.CountChars(line)
		allChars += chars
		if len(trimmed) == 0 {
			continue
		}
		last, _ := utf8.DecodeLastRune(line)
		punctuated += branchless.BoolToInt(unicode.Is(unicode.Sentence_Terminal, last))
		short += branchless.BoolToInt(chars <= m.options.ShortLineLength)
		m.lines = append(m.lines, hashedLine{hash: xxhash.Sum64(line), chars: chars})
	}
	slices.SortFunc(m.lines, func(a, b hashedLine) int { return cmp.Compare(a.hash, b.hash) })
	repeatedChars := 0
	for i := 1; i < len(m.lines); i++ {
		if m.lines[i] == m.lines[i-1] {
			repeatedChars += m.lines[i].chars
		}
	}
	s := &m.signals
	s.PunctLinesRatio = computeRatio(punctuated, len(m.lines))
	s.ShortLinesRatio = computeRatio(short, len(m.lines))
	s.DupLineCharRatio = computeRatio(repeatedChars, allChars)
	s.NewlineWordRatio = computeRatio(newlines, s.tokens)
}
