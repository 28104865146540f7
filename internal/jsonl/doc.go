package jsonl

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

const metadataKey = "metadata"

// Doc is one parsed line and the edits made to it. Everything that it returns
// is borrowed from the line or the Parser, and lives until Parser.Reset.
type Doc struct {
	parser     *Parser
	line       []byte
	top        []member
	metadata   []member // empty unless "metadata" is an object
	text       []byte
	hasText    bool
	decoded    []byte
	hasDecoded bool

	textEdited bool
	edits      []edit
}

// member locates one `"key": value` in the line.
type member struct {
	key                    []byte // decoded
	start, valueStart, end int
}

// Parser owns the memory of the documents that it has parsed since Reset.
type Parser struct {
	TextField string
	// DecodedField, if set, names another top-level string to decode while parsing. See Doc.Decoded.
	DecodedField string

	top, metadata []member
	texts         []byte
	editValues    []byte
}

// Reset invalidates the documents parsed so far and reuses their memory.
func (p *Parser) Reset() {
	p.top, p.metadata, p.texts, p.editValues = p.top[:0], p.metadata[:0], p.texts[:0], p.editValues[:0]
}

// ErrNotObject is the error of a line that does not start with "{".
var ErrNotObject = errors.New("not a JSON object")

// EncodingError locates the first byte that is not UTF-8.
type EncodingError struct{ Offset int }

func (e *EncodingError) Error() string { return fmt.Sprintf("invalid UTF-8 at byte %d", e.Offset+1) }

// CheckUTF8 returns an *EncodingError unless data is valid UTF-8.
func CheckUTF8(data []byte) error {
	if isUTF8(data) {
		return nil
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size <= 1 {
			return &EncodingError{Offset: offset}
		}
		offset += size
	}
}

// Parse validates line, which must be UTF-8 (see CheckUTF8), and makes d its
// document. A missing text is not an error here: see Doc.CheckText.
func (p *Parser) Parse(d *Doc, line []byte) error {
	d.parser, d.line, d.edits = p, line, d.edits[:0]
	d.top, d.metadata, d.text, d.hasText, d.textEdited = nil, nil, nil, false, false
	d.decoded, d.hasDecoded = nil, false
	s := scanner{line: line}
	if s.peek() != '{' {
		return ErrNotObject
	}
	top := p.parseObject(&s, d, &p.top, 1)
	s.peek()
	if s.pos < len(line) {
		s.fail("more follows the object")
	}
	if s.err != nil {
		return s.err
	}
	d.top = top
	return nil
}

// parseObject reads the document (at depth 1) or its metadata into members.
// On short documents this loop is most of a command's time, so it has a fast path
// for common formatting, and leaves the rest to the scanner.
func (p *Parser) parseObject(s *scanner, d *Doc, members *[]member, depth int) []member {
	if !s.open('}') {
		return nil
	}
	line, list, first := s.line, *members, len(*members)
	for pos := s.pos; ; {
		m := member{start: pos}
		if end := findPlainStringEnd(line, pos); end > 0 && at(line, end) == ':' {
			m.key, pos = line[pos+1:end-1], end+1
			if at(line, pos) == ' ' {
				pos++
			}
		} else {
			s.pos = pos
			s.peek()
			m.start = s.pos
			m.key = s.key()
			pos = s.pos
		}
		if at(line, pos) <= ' ' {
			s.pos = pos
			s.peek()
			pos = s.pos
		}
		m.valueStart, s.pos = pos, pos
		switch {
		case depth == 1 && string(m.key) == p.TextField:
			d.text, d.hasText = p.parseString(s)
		case depth == 1 && string(m.key) == p.DecodedField && p.DecodedField != "":
			d.decoded, d.hasDecoded = p.parseString(s)
		case depth == 1 && string(m.key) == metadataKey:
			d.metadata = nil
			if at(line, pos) == '{' {
				d.metadata = p.parseObject(s, d, &p.metadata, 2)
			} else {
				s.value(depth)
			}
		default:
			if end := findPlainStringEnd(line, pos); end > 0 {
				s.pos = end
			} else if !s.number() {
				s.value(depth)
			}
		}
		pos = s.pos
		m.end = pos
		list = append(list, m)
		if at(line, pos) == ',' {
			pos++
			if at(line, pos) == ' ' {
				pos++
			}
		} else if s.next('}') {
			pos = s.pos
		} else {
			*members = list
			return list[first:]
		}
	}
}

// parseString decodes the next value if it is a string, and otherwise skips it.
func (p *Parser) parseString(s *scanner) (content []byte, isString bool) {
	if at(s.line, s.pos) != '"' {
		s.value(1)
		return nil, false
	}
	start := len(p.texts)
	p.texts = s.decode(p.texts)
	return p.texts[start:len(p.texts):len(p.texts)], true
}

// MissingTextError lists the fields of a document that has no text field.
type MissingTextError struct {
	Field   string
	Present []string
}

func (e *MissingTextError) Error() string {
	const shown = 20
	switch n := len(e.Present); {
	case n == 0:
		return fmt.Sprintf("no field %q: the object is empty", e.Field)
	case n > shown:
		return fmt.Sprintf("no field %q among %s and %d more", e.Field, strings.Join(e.Present[:shown], ", "), n-shown)
	}
	return fmt.Sprintf("no field %q among %s", e.Field, strings.Join(e.Present, ", "))
}

// HasText reports whether the text field is present and is a string.
func (d *Doc) HasText() bool { return d.hasText }

// AssumeText makes Text return text for a document that has no text field. Unlike
// SetText, it is not an edit.
func (d *Doc) AssumeText(text []byte) { d.text = text }

// CheckText returns an error unless the text field is there and is a string.
func (d *Doc) CheckText() error {
	if d.hasText {
		return nil
	}
	missing := &MissingTextError{Field: d.parser.TextField}
	for key := range d.Members() {
		if string(key) == missing.Field {
			return fmt.Errorf("field %q is not a string", missing.Field)
		}
		missing.Present = append(missing.Present, fmt.Sprintf("%.40q", key))
	}
	return missing
}

// Line returns the line as it was read.
func (d *Doc) Line() []byte { return d.line }

// Text returns the decoded text, or what SetText was last given.
func (d *Doc) Text() []byte { return d.text }

// Decoded returns the input's content of Parser.DecodedField, and whether that is a string.
func (d *Doc) Decoded() (content []byte, isString bool) {
	if d.parser.DecodedField == d.parser.TextField {
		return d.text, d.hasText
	}
	return d.decoded, d.hasDecoded
}

// ID returns the top-level "id".
func (d *Doc) ID() Value { return d.Top("id") }

// Field looks name up under "metadata", then at the top level. A null under
// "metadata" hides nothing.
func (d *Doc) Field(name string) Value {
	if v := d.Metadata(name); v.Exists() {
		return v
	}
	return d.Top(name)
}

// Top returns a top-level field.
func (d *Doc) Top(name string) Value { return d.lookUp(d.top, TopLevel, name) }

// Metadata returns a field under "metadata".
func (d *Doc) Metadata(name string) Value { return d.lookUp(d.metadata, InMetadata, name) }

func (d *Doc) lookUp(members []member, scope Scope, name string) Value {
	if e := findEdit(d.edits, scope, name); e != nil {
		return e.value
	}
	return d.findMember(members, name)
}

// findMember returns the value that the input line has for name.
func (d *Doc) findMember(members []member, name string) Value {
	for i := len(members) - 1; i >= 0; i-- {
		if m := &members[i]; string(m.key) == name {
			return d.line[m.valueStart:m.end]
		}
	}
	return nil
}

// Members yields the top-level fields as they were read.
func (d *Doc) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		for _, m := range d.top {
			if !yield(m.key, d.line[m.valueStart:m.end]) {
				return
			}
		}
	}
}
