package dom

import (
	"bytes"
	"encoding/binary"

	"jsieve/internal/platform/swar"
	"jsieve/internal/text/ascii"
)

// Span is a range of bytes in a page's source.
type Span struct{ Start, End int32 }

func newSpan(start, end int) Span { return Span{Start: int32(start), End: int32(end)} }

type attribute struct {
	key         uint64 // see getNameKey
	name, value Span
}

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	textToken
	spaceToken // text that is white space only
	startTagToken
	endTagToken
)

// maxAttributes is the number of attributes of one tag that are kept.
const maxAttributes = 256

// tokenizer follows the tokenization states of the HTML standard. It skips
// comments and doctypes, and does not decode character references.
type tokenizer struct {
	source   []byte
	position int

	// The current token.
	span          Span // the text, or the tag's name
	tag           Tag
	isSelfClosing bool
	attributes    []attribute
}

// The classes of a byte inside a tag.
const (
	isSpace = 1 << iota
	endsTagName
	endsAttributeName
	endsUnquotedValue
)

var byteClasses = func() (classes [256]uint8) {
	for _, c := range " \t\n\f\r" {
		classes[c] = isSpace | endsTagName | endsAttributeName | endsUnquotedValue
	}
	classes['>'] = endsTagName | endsAttributeName | endsUnquotedValue
	classes['/'] = endsTagName | endsAttributeName
	classes['='] = endsAttributeName
	return classes
}()

// findClass returns the offset of the first byte of a class, or len(source).
func findClass(source []byte, position int, class uint8) int {
	for uint(position) < uint(len(source)) && byteClasses[source[position]]&class == 0 {
		position++
	}
	return position
}

func skipSpaces(source []byte, position int) int {
	for uint(position) < uint(len(source)) && byteClasses[source[position]]&isSpace != 0 {
		position++
	}
	return position
}

// findByte returns the offset of the first c from position on, or len(source).
func findByte(source []byte, position int, c byte) int {
	distance := bytes.IndexByte(source[position:], c)
	if distance < 0 {
		return len(source)
	}
	return position + distance
}

// startsMarkup reports whether the "<" at position starts a tag or a comment.
func startsMarkup(source []byte, position int) bool {
	if position+1 >= len(source) {
		return false
	}
	c := source[position+1]
	return ascii.IsLetter(c) || c == '/' && position+2 < len(source) || c == '!' || c == '?'
}

func (t *tokenizer) readToken() tokenKind {
	source := t.source
	for t.position < len(source) {
		start := t.position
		if source[start] != '<' || !startsMarkup(source, start) {
			return t.readText(start)
		}
		switch c := source[start+1]; {
		case ascii.IsLetter(c):
			return t.readTag(start+1, startTagToken)
		case c == '/' && ascii.IsLetter(source[start+2]):
			return t.readTag(start+2, endTagToken)
		case bytes.HasPrefix(source[start:], []byte("<!--")):
			t.position = skipComment(source, start)
		default: // a doctype or a bogus comment
			t.position = min(findByte(source, start, '>')+1, len(source))
		}
	}
	return endOfInput
}

func (t *tokenizer) readText(start int) tokenKind {
	source := t.source
	end := start
	for count := swar.Size; count == swar.Size; end += count { // indentation is most of the text of a page
		word := swar.Load(source, end)
		count = swar.CountLeading(swar.MatchRange(word, '\t', '\r') | swar.MatchRange(word, ' ', ' '))
	}
	kind := spaceToken
	for end < len(source) && (source[end] != '<' || !startsMarkup(source, end)) {
		kind = textToken
		end = findByte(source, end+1, '<')
	}
	t.span = newSpan(start, end)
	t.position = end
	return kind
}

// skipComment returns the offset after the comment whose "<!--" is at start.
func skipComment(source []byte, start int) int {
	for end := findByte(source, start+4, '>'); end < len(source); end = findByte(source, end+1, '>') {
		// The dashes of "<!--" count for "-->", but not for "--!>".
		if string(source[end-2:end]) == "--" || end >= start+7 && string(source[end-3:end]) == "--!" {
			return end + 1
		}
	}
	return len(source)
}

// readTag reads the tag whose name is at start. A tag that the input truncates is dropped.
func (t *tokenizer) readTag(start int, kind tokenKind) tokenKind {
	source := t.source
	key, position := readName(source, start, endsTagName)
	t.span = newSpan(start, position)
	t.tag = lookUpTag(key)
	t.attributes = t.attributes[:0]
	t.isSelfClosing = false
	for position < len(source) {
		c := source[position]
		if byteClasses[c]&endsTagName != 0 {
			position++
			if c == '>' {
				t.position = position
				return kind
			}
			t.isSelfClosing = c == '/'
			continue
		}
		t.isSelfClosing = false
		nameStart := position
		key, nameEnd := readName(source, position, endsAttributeName)
		var valueStart, valueEnd int
		if nameEnd+1 < len(source) && string(source[nameEnd:nameEnd+2]) == `="` {
			valueStart = nameEnd + 2
			valueEnd = findByte(source, valueStart, '"')
			position = valueEnd + 1
		} else {
			valueStart, valueEnd, position = readValue(source, nameEnd)
		}
		if len(t.attributes) < maxAttributes {
			t.attributes = append(t.attributes, attribute{})
			a := &t.attributes[len(t.attributes)-1]
			a.key = key
			a.name = newSpan(nameStart, nameEnd)
			a.value = newSpan(valueStart, valueEnd)
		}
	}
	t.position = len(source)
	return endOfInput
}

// readName returns the key and the end of the name at start, which has at least one byte.
func readName(source []byte, start int, terminator uint8) (key uint64, end int) {
	if start+2*swar.Size < len(source) {
		// The fast path is for a name of lowercase letters and hyphens, shorter than two words.
		first, second := binary.LittleEndian.Uint64(source[start:]), binary.LittleEndian.Uint64(source[start+swar.Size:])
		length := swar.CountLeading(swar.MatchRange(first, 'a', 'z') | swar.MatchRange(first, '-', '-'))
		if length > 0 && byteClasses[source[start+length]]&terminator != 0 {
			return swar.Truncate(first, length), start + length
		}
		if length == swar.Size {
			length = swar.CountLeading(swar.MatchRange(second, 'a', 'z') | swar.MatchRange(second, '-', '-'))
			if end := start + swar.Size + length; byteClasses[source[end]]&terminator != 0 {
				return first*hashMultiplier ^ swar.Truncate(second, length), end
			}
		}
	}
	end = findClass(source, start+1, terminator)
	return getNameKey(source, start, end), end
}

// readValue returns the range of the value that follows an attribute's name, which
// is empty if there is none, and the position after it.
func readValue(source []byte, nameEnd int) (start, end, next int) {
	next = skipSpaces(source, nameEnd)
	if next == len(source) || source[next] != '=' {
		return nameEnd, nameEnd, next
	}
	start = skipSpaces(source, next+1)
	if start < len(source) && (source[start] == '"' || source[start] == '\'') {
		end = findByte(source, start+1, source[start])
		return start + 1, end, end + 1
	}
	end = findClass(source, start, endsUnquotedValue)
	return start, end, end
}

// findAttribute returns the value of an attribute of the current tag.
func (t *tokenizer) findAttribute(name string) (value Span, exists bool) {
	key := toNameKey(name)
	for i := range t.attributes {
		if t.attributes[i].key == key {
			return t.attributes[i].value, true
		}
	}
	return Span{}, false
}

// hasTagName reports whether the complete tag name at position is name.
func hasTagName(source []byte, position int, name string) bool {
	end := position + len(name)
	return end < len(source) && hasPrefixFold(source[position:], name) && byteClasses[source[end]]&endsTagName != 0
}

// readRawText reads the content of the raw-text element that has just started,
// up to its end tag.
func (t *tokenizer) readRawText() Span {
	source := t.source
	start := t.position
	name := tagDefinitions[t.tag].name
	position := findByte(source, start, '<')
	for position+1 < len(source) {
		if source[position+1] == '/' && t.tag != Plaintext && hasTagName(source, position+2, name) {
			t.position = position
			return newSpan(start, position)
		}
		if source[position+1] == '!' && t.tag == Script && bytes.HasPrefix(source[position:], []byte("<!--")) {
			position = skipEscapedScript(source, position+2)
		} else {
			position++
		}
		position = findByte(source, position, '<')
	}
	t.position = len(source)
	return newSpan(start, len(source))
}

// skipEscapedScript returns where a comment inside a script ends: at "-->", or
// at a "</script" that does not match a "<script" of the comment.
func skipEscapedScript(source []byte, position int) int {
	isNested := false
	for ; position+2 < len(source); position++ {
		switch c := source[position]; {
		case c == '-' && source[position+1] == '-' && source[position+2] == '>':
			return position
		case c != '<':
		case hasTagName(source, position+1, "script"):
			isNested = true
		case source[position+1] == '/' && hasTagName(source, position+2, "script"):
			if !isNested {
				return position
			}
			isNested = false
		}
	}
	return len(source)
}
