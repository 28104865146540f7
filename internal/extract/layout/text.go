package layout

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/extract/dom"
	"jsieve/internal/platform/swar"
)

// separator is what comes between two runs of text. Of several, the greatest applies.
type separator uint8

const (
	noSeparator separator = iota
	// elementBoundary is between two adjacent inline elements. Style sheets often
	// separate those, so it is a space where the characters suggest two words.
	elementBoundary
	// wordBoundary is a space, except next to punctuation that attaches to a word.
	wordBoundary
	space
	lineBreak
)

func (w *walker) separate(s separator) { w.separator = max(w.separator, s) }

// breakLine handles <br>. Two in sequence separate paragraphs.
func (w *walker) breakLine() {
	switch kind := w.top().Kind; {
	case kind == Code:
		w.addCode([]byte("\n"))
	case kind != Paragraph:
		w.separate(space)
	case w.separator == lineBreak:
		w.endBlock()
	default:
		w.separate(lineBreak)
	}
}

// getSpaceSize returns the size of the white space or control character that
// text starts with, or 0.
func getSpaceSize(text []byte) int {
	switch c := text[0]; {
	case c <= ' ':
		return 1
	case c == 0xc2 && len(text) > 1 && text[1] == 0xa0: // no-break space
		return 2
	case c >= 0xe2 && c <= 0xe3:
		if r, size := utf8.DecodeRune(text); unicode.IsSpace(r) {
			return size
		}
	}
	return 0
}

// getInvisibleSize returns the size of the soft hyphen, zero-width space or
// byte-order mark that text starts with, or 0.
func getInvisibleSize(text []byte) int {
	if r, size := utf8.DecodeRune(text); r == 0xad || r == 0x200b || r == 0xfeff {
		return size
	}
	return 0
}

// mayBeSpace marks the first bytes of the characters that appendCollapsed changes.
var mayBeSpace = func() (table [256]bool) {
	for c := range table {
		table[c] = c <= ' ' || c == 0xc2 || c == 0xe2 || c == 0xe3 || c == 0xef
	}
	return table
}()

// trimLeft removes white space and invisible characters, and reports whether there was white space.
func trimLeft(text []byte) (trimmed []byte, hasSpace bool) {
	for len(text) > 0 && mayBeSpace[text[0]] {
		if text[0] <= ' ' {
			hasSpace = true
			text = text[min(swar.CountLeading(swar.MatchRange(swar.Load(text, 0), 0, ' ')), len(text)):]
			continue
		}
		size := getSpaceSize(text)
		if size > 0 {
			hasSpace = true
		} else {
			size = getInvisibleSize(text)
		}
		if size == 0 {
			break
		}
		text = text[size:]
	}
	return text, hasSpace
}

func trimSpace(text []byte) []byte {
	text, _ = trimLeft(text)
	return bytes.TrimRightFunc(text, func(r rune) bool { return r <= ' ' || unicode.IsSpace(r) })
}

// appendCollapsed appends text with each run of white space as one space, and
// without invisible characters.
func appendCollapsed(dst, text []byte) []byte {
	length := len(dst)
	dst = slices.Grow(dst, len(text))[:length+len(text)]
	for i := 0; i < len(text); {
		if run := copyPlainText(dst[length:], text[i:]); run > 0 {
			length += run
			i += run
			continue
		}
		rest, hasSpace := trimLeft(text[i:])
		switch {
		case hasSpace:
			dst[length] = ' '
			length++
		case len(rest) == len(text)-i:
			dst[length] = text[i]
			length++
			rest = rest[1:]
		}
		i = len(text) - len(rest)
	}
	return dst[:length]
}

// copyPlainText copies a prefix of text that collapsing does not change, and returns its length.
func copyPlainText(dst, text []byte) int {
	dst = dst[:len(text)]
	i := 0
	for ; i+swar.Size < len(text); i += swar.Size {
		word := binary.LittleEndian.Uint64(text[i:])
		binary.LittleEndian.PutUint64(dst[i:], word)
		next := binary.LittleEndian.Uint64(text[i+1:])
		isPlain := swar.MatchRange(word, '!', 0x7f) | swar.MatchRange(word, ' ', ' ')&swar.MatchRange(next, '!', 0x7f)
		if isPlain != swar.HighBits {
			i += swar.CountLeading(isPlain)
			break
		}
	}
	for ; i < len(text); i++ {
		c := text[i]
		if mayBeSpace[c] && (c != ' ' || i+1 == len(text) || mayBeSpace[text[i+1]]) {
			return i
		}
		dst[i] = c
	}
	return len(text)
}

func (w *walker) addText(node *dom.Node) {
	f := w.top()
	if node.Flags&dom.Blank != 0 && f.Kind != Code {
		w.separate(space)
		return
	}
	text := w.tree.Bytes(node.Span)
	if node.Flags&dom.Literal == 0 && bytes.IndexByte(text, '&') >= 0 {
		w.decoded = dom.AppendDecoded(w.decoded[:0], text)
		text = w.decoded
	}
	if f.Kind == Code {
		w.addCode(text)
		return
	}
	trimmed, hasSpace := trimLeft(text)
	if hasSpace {
		w.separate(space)
	}
	if len(trimmed) == 0 {
		return
	}
	isLinked := node.Flags&dom.Linked != 0
	if isLinked && w.separator == elementBoundary && w.followsLink {
		w.separator = wordBoundary
	}
	isIndented := f.isCode && w.separator == lineBreak && w.isBlockOpen
	w.beginRun(trimmed)
	page := w.page
	if f.isCode && !w.isCodeOpen {
		page.Text = append(page.Text, CodeMarker)
		w.isCodeOpen = true
	}
	if isIndented { // code outside <pre> is indented with no-break spaces
		for range bytes.Count(text[:len(text)-len(trimmed)], []byte("\u00a0")) {
			page.Text = append(page.Text, ' ')
		}
	}
	start := len(page.Text)
	page.Text = appendCollapsed(page.Text, trimmed)
	if last := len(page.Text) - 1; page.Text[last] == ' ' {
		page.Text = page.Text[:last]
		w.separator = space
	}
	w.followsLink = isLinked
	w.block.EndsWithLink = isLinked
	if isLinked {
		w.block.LinkBytes += int32(len(page.Text) - start)
	}
	if f.isEmphasized {
		w.block.EmphasisBytes += int32(len(page.Text) - start)
	}
}

// beginRun writes what is pending before the non-empty text next.
func (w *walker) beginRun(next []byte) {
	page := w.page
	if !w.isBlockOpen {
		w.startBlock()
	}
	switch {
	case w.cellMarkers > 0:
		for ; w.cellMarkers > 0; w.cellMarkers-- {
			page.Text = append(page.Text, CellMarker)
		}
	case w.separator == lineBreak:
		w.closeCode()
		page.Text = append(page.Text, '\n')
	case w.separator == space, w.separator != noSeparator && needsSpace(page.Text, next, w.separator):
		page.Text = append(page.Text, ' ')
	}
	w.separator = noSeparator
	w.followsElement = false
}

// needsSpace decides an elementBoundary or a wordBoundary.
func needsSpace(before, after []byte, boundary separator) bool {
	last, _ := utf8.DecodeLastRune(before)
	first, _ := utf8.DecodeRune(after)
	isWordEnd := unicode.In(last, unicode.L, unicode.M, unicode.N)
	if !isWordEnd && !unicode.In(last, unicode.Terminal_Punctuation, unicode.Pe) && last != '%' {
		return false
	}
	if boundary == wordBoundary {
		return unicode.In(first, unicode.L, unicode.N, unicode.Sc, unicode.Ps)
	}
	switch {
	case unicode.IsUpper(first):
		return !unicode.IsUpper(last) // a drop cap can start a word in capitals
	case unicode.IsDigit(first):
		return unicode.IsLower(last)
	case unicode.IsLower(first):
		return unicode.IsDigit(last)
	}
	return unicode.Is(unicode.Sc, first) && !unicode.IsDigit(last)
}

func (w *walker) closeCode() {
	if w.isCodeOpen {
		w.page.Text = append(w.page.Text, CodeMarker)
		w.isCodeOpen = false
	}
}

// addCode adds preformatted text. Until the block has a visible character, only
// the indentation of its first line is kept, in walker.indentation.
func (w *walker) addCode(text []byte) {
	page := w.page
	if !w.isBlockOpen {
		visible, _ := trimLeft(text)
		blank := text[:len(text)-len(visible)]
		if lineEnd := bytes.LastIndexAny(blank, "\r\n"); lineEnd >= 0 {
			w.indentation = w.indentation[:0]
			blank = blank[lineEnd+1:]
		}
		w.indentation = appendCode(w.indentation, blank)
		if len(visible) == 0 {
			return
		}
		w.startBlock()
		page.Text = append(page.Text, w.indentation...)
		text = visible
	}
	page.Text = appendCode(page.Text, text)
}

// appendCode appends text with line feeds as line ends, no-break spaces as
// spaces, and no control characters other than tabs.
func appendCode(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == 0xc2 && i+1 < len(text) && text[i+1] == 0xa0:
			dst = append(dst, ' ')
			i++
		case c >= ' ' || c == '\n' || c == '\t':
			dst = append(dst, c)
		case c == '\r' && (i+1 == len(text) || text[i+1] != '\n'):
			dst = append(dst, '\n')
		}
	}
	return dst
}

// endCodeLine handles the boundary of a block-level element inside preformatted text.
func (w *walker) endCodeLine() {
	if text := w.page.Text; w.isBlockOpen && text[len(text)-1] != '\n' {
		w.page.Text = append(text, '\n')
	}
}
