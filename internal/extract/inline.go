package extract

import (
	"bytes"
	"slices"

	"jsieve/internal/extract/layout"
	"jsieve/internal/platform/swar"
	"jsieve/internal/text/ascii"
)

// inlineContext is the kind of block that text is written into. Markdown has other special characters in each.
type inlineContext uint8

const (
	inParagraph inlineContext = iota
	inHeading
	inCell
)

// writeInline writes the text of a block or a cell, and resolves its markers.
func (r *renderer) writeInline(text []byte, context inlineContext) {
	isLineStart := context == inParagraph
	for len(text) > 0 {
		end := findControl(text)
		if r.isMarkdown {
			r.writeEscaped(text[:end], context, isLineStart)
		} else {
			r.output = append(r.output, text[:end]...)
		}
		if end == len(text) {
			return
		}
		marker := text[end]
		text = text[end+1:]
		isLineStart = marker == '\n'
		if isLineStart {
			r.startLine()
			continue
		}
		var span []byte
		span, text, _ = bytes.Cut(text, []byte{marker})
		switch {
		case !r.isMarkdown:
			r.output = append(r.output, span...)
		case marker == layout.MathMarker:
			r.writeFormula(span, context)
		default:
			r.writeCodeSpan(span, context)
		}
	}
}

// findControl returns the offset of the first marker or line feed, or len(text).
func findControl(text []byte) int {
	offset := 0
	for count := swar.Size; count == swar.Size; offset += count { // the padding of the last word ends the loop
		count = swar.FindFirst(swar.MatchRange(swar.Load(text, offset), 0, ' '-1))
	}
	return offset
}

func isWordByte(c byte) bool { return ascii.IsLetter(c) || ascii.IsDigit(c) || c >= 0x80 }

// getByte returns text[index], or a space outside text.
func getByte(text []byte, index int) byte {
	if index < 0 || index >= len(text) {
		return ' '
	}
	return text[index]
}

func startsHTMLTag(text []byte, index int) bool {
	next := getByte(text, index+1)
	return text[index] == '<' && (ascii.IsLetter(next) || next == '/' || next == '!' || next == '?')
}

// writeEscaped writes text so that Markdown reads none of it as markup. It escapes
// only where a character would have an effect, and leaves TeX in the text as it is.
func (r *renderer) writeEscaped(text []byte, context inlineContext, isLineStart bool) {
	markerIndex := -1
	if isLineStart {
		markerIndex = findBlockMarker(text)
	}
	r.output = slices.Grow(r.output, 2*len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '$' || c == '\\' {
			if length := measureFormula(text[i:]); length > 0 {
				r.writeFormula(text[i:i+length], context)
				i += length - 1
				continue
			}
		}
		if i == markerIndex || !isWordByte(c) && c != ' ' && isInlineMarkup(text, i, context) {
			r.output = append(r.output, '\\')
		}
		r.output = append(r.output, c)
	}
}

// findBlockMarker returns the offset of the character that would make a line a
// heading, a quotation, a list item or a rule, or -1.
func findBlockMarker(line []byte) int {
	rest := bytes.TrimLeft(line, "0123456789")
	if len(rest) == 0 {
		return -1
	}
	isBeforeSpace := getByte(rest, 1) == ' '
	if digitCount := len(line) - len(rest); digitCount > 0 {
		if (rest[0] == '.' || rest[0] == ')') && isBeforeSpace {
			return digitCount
		}
		return -1
	}
	switch c := line[0]; c {
	case '>':
		return 0
	case '#', '-', '+', '*', '=', '|', ':':
		if isBeforeSpace || getByte(line, 1) == c || getByte(line, 1) == '-' {
			return 0
		}
	}
	return -1
}

func isInlineMarkup(text []byte, index int, context inlineContext) bool {
	previous, next := getByte(text, index-1), getByte(text, index+1)
	switch text[index] {
	case '`':
		return true
	case '*':
		return previous != ' ' || next != ' '
	case '_':
		return !isWordByte(previous) || !isWordByte(next) && next != '{'
	case '~':
		return previous == '~' || next == '~'
	case '\\':
		return !isWordByte(next)
	case '<':
		return startsHTMLTag(text, index)
	case ']':
		return next == '(' || next == ':'
	case '&':
		name := text[index+1 : min(index+33, len(text))]
		end := bytes.IndexAny(name, "; &")
		return end > 0 && name[end] == ';'
	case '|':
		return context == inCell
	case '#':
		return context == inHeading && previous == ' ' && (next == ' ' || next == '#')
	}
	return false
}

// maxFormulaBytes limits the search for a closing delimiter.
const maxFormulaBytes = 1000

// measureFormula returns the length of the delimited TeX that text starts with, or 0.
// MathJax and KaTeX find such formulas when the page is displayed.
func measureFormula(text []byte) int {
	text = text[:min(len(text), maxFormulaBytes)]
	var closing string
	switch string(text[:min(len(text), 2)]) {
	case `\(`:
		closing = `\)`
	case `\[`:
		closing = `\]`
	case "$$":
		closing = "$$"
	default:
		end := bytes.IndexByte(text[1:], '$') + 1
		if text[0] == '$' && end > 1 && text[1] != ' ' && text[end-1] != ' ' && bytes.ContainsAny(text[:end], `\^_`) {
			return end + 1
		}
		return 0
	}
	end := bytes.Index(text[2:], []byte(closing))
	if end < 0 {
		return 0
	}
	return end + 4
}

// writeFormula writes TeX. A space, which TeX ignores, keeps it from forming an HTML tag or a link.
func (r *renderer) writeFormula(tex []byte, context inlineContext) {
	for i, c := range tex {
		if c == '|' && context == inCell {
			r.output = append(r.output, '\\')
		}
		r.output = append(r.output, c)
		if startsHTMLTag(tex, i) || c == ']' && getByte(tex, i+1) == '(' {
			r.output = append(r.output, ' ')
		}
	}
}

func (r *renderer) writeCodeSpan(code []byte, context inlineContext) {
	delimiterLength := findLongestBacktickRun(code) + 1
	padding := ""
	if delimiterLength > 1 {
		padding = " "
	}
	if context == inCell {
		code = bytes.ReplaceAll(code, []byte("|"), []byte(`\|`))
	}
	r.writeBackticks(delimiterLength)
	r.output = append(append(append(r.output, padding...), code...), padding...)
	r.writeBackticks(delimiterLength)
}

func (r *renderer) writeBackticks(count int) {
	for range count {
		r.output = append(r.output, '`')
	}
}

func findLongestBacktickRun(text []byte) (longest int) {
	length := 0
	for _, c := range text {
		length++
		if c != '`' {
			length = 0
		}
		longest = max(longest, length)
	}
	return longest
}
