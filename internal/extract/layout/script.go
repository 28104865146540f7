package layout

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/extract/dom"
)

const (
	// maxScriptBytes is the longest superscript or subscript. A longer one is small print.
	maxScriptBytes = 40
	// maxScriptDepth limits how often the text of nested scripts is rewritten.
	maxScriptDepth = 3
)

// formatScript rewrites the text of the <sup> or <sub> that ends here, so that
// it does not merge with its base: 10^6, x_{i+1}, H₂O, a footnote's [3].
func (w *walker) formatScript(index int32, start int) {
	page := w.page
	if start < w.runStart || start >= len(page.Text) {
		return
	}
	if page.Text[start] <= ' ' && page.Text[start] > MathMarker { // a space or a line break before the script
		start++
	}
	if bytes.ContainsFunc(page.Text[start:], unicode.IsControl) {
		return
	}
	script := append(w.tex[:0], page.Text[start:]...)
	w.tex = script
	text := page.Text[:start]
	base, _ := utf8.DecodeLastRune(text)
	isSuperscript := w.tree.Nodes[index].Tag == dom.Sup
	isNumber := len(bytes.TrimLeft(script, "0123456789")) == 0
	operator := byte('_')
	if isSuperscript {
		operator = '^'
	}
	switch {
	case len(script) > maxScriptBytes:
		text = append(append(bytes.TrimSuffix(text, []byte(" ")), ' '), script...)
		w.separate(wordBoundary)
	case script[0] == '[' || !bytes.ContainsFunc(script, isAlphanumeric) && !isCharge(script), isSuperscript && isSuffix(base, script):
		text = append(text, script...)
	case isSuperscript && w.followsLink:
		text = append(append(append(text, '['), script...), ']')
	case isNumber && !isSuperscript:
		for _, digit := range script {
			text = utf8.AppendRune(text, '₀'+rune(digit-'0'))
		}
	case (isNumber || utf8.RuneCount(script) == 1) && !w.isFollowedByWord(index):
		text = append(append(text, operator), script...)
	default:
		text = append(append(append(text, operator, '{'), script...), '}')
	}
	page.Text = text
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isCharge reports whether script is the sign of an ion.
func isCharge(script []byte) bool {
	return string(script) == "+" || string(script) == "-" || string(script) == "−"
}

// isSuffix reports whether a superscript is part of its word, as in 1st, XIXe and Mme.
func isSuffix(base rune, script []byte) bool {
	switch string(script) {
	case "st", "nd", "rd", "th", "er", "re", "ère", "ème", "me", "lle", "º", "ª":
		return true
	case "e", "o", "a":
		return unicode.IsDigit(base) || base == 'I' || base == 'V' || base == 'X'
	}
	return false
}

// isFollowedByWord reports whether a letter or digit directly follows an element.
func (w *walker) isFollowedByWord(index int32) bool {
	nodes := w.tree.Nodes
	next := int(nodes[index].Next)
	if next < len(nodes) && nodes[next].Tag != dom.Text && !nodes[next].Tag.IsBlock() && nodes[next].Tag != dom.Br {
		next++
	}
	if next >= len(nodes) || nodes[next].Tag != dom.Text || w.separator >= space {
		return false
	}
	first, _ := utf8.DecodeRune(w.tree.Bytes(nodes[next].Span))
	return isAlphanumeric(first)
}
