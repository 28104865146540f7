package quality

import (
	"bytes"
	"slices"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
)

// minProseWords is the number of words that a text must have outside its code
// and formulas for those to be exempt from the rules.
const minProseWords = 20

// removeCodeAndMath returns doc without its Markdown code and TeX formulas, which
// the rules for prose do not apply to, and the word count of all of doc. If it
// removes nothing, it returns doc and 0.
func (m *Analyzer) removeCodeAndMath(doc []byte) (prose []byte, totalWords int) {
	if openerTables.indexCandidate(doc) == len(doc) {
		return doc, 0
	}
	m.prose = appendProse(m.prose[:0], doc)
	if len(m.prose) == len(doc) || m.segmenter.EstimateWords(m.prose) < minProseWords {
		return doc, 0
	}
	return m.prose, m.segmenter.EstimateWords(doc)
}

// delimiters are the openers and closers of code and formulas. An opener comes
// before any that is a prefix of it.
var delimiters = [...]struct {
	opener, closer string
	isInline       bool // it ends on the line on which it starts
}{
	{opener: "```", closer: "```"},
	{opener: "~~~", closer: "~~~"},
	{opener: "`", closer: "`", isInline: true},
	{opener: "$$", closer: "$$"},
	{opener: "$", closer: "$", isInline: true},
	{opener: `\[`, closer: `\]`},
	{opener: `\(`, closer: `\)`},
	{opener: `\begin{equation`, closer: `\end{equation`},
	{opener: `\begin{align`, closer: `\end{align`},
	{opener: `\begin{eqnarray`, closer: `\end{eqnarray`},
	{opener: `\begin{gather`, closer: `\end{gather`},
	{opener: `\begin{multline`, closer: `\end{multline`},
	{opener: `\begin{verbatim`, closer: `\end{verbatim`},
}

// openerTables find the first two bytes of the openers.
var openerTables = newPairTables([][2]string{{"`", ""}, {"$", ""}, {"~", "~"}, {`\`, "["}, {`\`, "("}, {`\`, "b"}})

// appendProse appends doc with a space in place of each piece of code or formula.
func appendProse(dst, doc []byte) []byte {
	dst = slices.Grow(dst, len(doc))
	var isUnclosed [len(delimiters)]bool // keeps the time linear
	copied := 0
	for offset := 0; offset < len(doc); offset++ {
		offset += openerTables.indexCandidate(doc[offset:])
		if size := measureDelimited(doc, offset, &isUnclosed); size > 0 {
			dst = append(append(dst, doc[copied:offset]...), ' ')
			copied = offset + size
			offset = copied - 1
		}
	}
	return append(dst, doc[copied:]...)
}

// measureDelimited returns the size of the code or formula at doc[start:], or 0.
func measureDelimited(doc []byte, start int, isUnclosed *[len(delimiters)]bool) int {
	const maxInlineSize = 400
	for i, delimiter := range &delimiters {
		body, found := bytes.CutPrefix(doc[start:], []byte(delimiter.opener))
		if !found || isUnclosed[i] {
			continue
		}
		isFence := len(delimiter.opener) == 3
		if isFence && !startsLine(doc, start) {
			return 0
		}
		if delimiter.isInline {
			body = body[:min(len(body), maxInlineSize)]
		}
		size := bytes.Index(body, []byte(delimiter.closer))
		if size < 0 && delimiter.opener == "```" {
			return len(doc) - start // as in CommonMark, and in a truncated page
		}
		if size < 0 {
			isUnclosed[i] = !delimiter.isInline
			return 0
		}
		end := start + len(delimiter.opener) + size + len(delimiter.closer)
		if delimiter.isInline && !isInlineSpan(doc[:start], body[:size], doc[end:], delimiter.opener == "$") {
			return 0
		}
		// "$$" also rates a price, and "~~~" also separates sections. A formula has no
		// blank line, and a fence of tildes has no more tildes after it.
		if isFence && delimiter.opener[0] == '~' && (body[0] == '~' || bytes.HasPrefix(body, []byte("\n\n"))) ||
			delimiter.opener == "$$" && (size == 0 || bytes.Contains(body[:size], []byte("\n\n"))) {
			return 0
		}
		return end - start
	}
	return 0
}

func startsLine(doc []byte, offset int) bool {
	const maxIndent = 16
	before := bytes.TrimRight(doc[max(offset-maxIndent, 0):offset], " \t")
	return len(before) == 0 || before[len(before)-1] == '\n'
}

// isInlineSpan distinguishes inline code and formulas from backticks used as apostrophes,
// and from the dollar signs of prices and of scripts.
func isInlineSpan(before, body, after []byte, isMath bool) bool {
	isWordByte := func(c byte) bool { return c < 0x80 && text.ClassOf(rune(c))&(text.Letter|text.Digit) != 0 }
	switch {
	case len(body) == 0, bytes.Count(body, []byte("\n")) > branchless.BoolToInt(isMath):
		return false
	case !isMath:
		return len(before) == 0 || !isWordByte(before[len(before)-1])
	case len(after) > 0 && isWordByte(after[0]) && !bytes.HasPrefix(after, []byte("th")):
		return false
	}
	isPadded := body[0] == ' ' || body[len(body)-1] == ' '
	return !bytes.ContainsAny(body, `"#`) && (!isPadded || bytes.ContainsAny(body, `\^`))
}
