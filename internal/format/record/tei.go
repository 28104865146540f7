package record

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxXMLDepth is the nesting limit, the same as for JSON.
const maxXMLDepth = 100

const teiNamespace = "http://www.tei-c.org/ns/1.0"

// role is what an element means for the running text.
type role uint8

const (
	inline    role = iota
	block          // has lines of its own
	paragraph      // a block that is a document under the unit Paragraph
	note           // follows the block that it interrupts
	omitted        // not part of the reading text
)

var teiRoles = func() map[string]role {
	roles := map[string]role{"note": note}
	for r, names := range map[role]string{
		paragraph: "p ab head lg u list table castList titlePage opener closer trailer epigraph argument",
		block: "div div1 div2 div3 div4 div5 div6 div7 l item row label speaker sp castItem titlePart byline dateline salute signed docAuthor docImprint figure " +
			"docDate docEdition addrLine listBibl entry entryFree",
		omitted: "del fw figDesc desc binaryObject fs linkGrp spanGrp interpGrp timeline wit index",
	} {
		for name := range strings.FieldsSeq(names) {
			roles[name] = r
		}
	}
	return roles
}()

type teiElement struct {
	name       string
	role       role
	joinsRight bool // a token with no space after it
	childCount int
}

type teiReader struct {
	xml       *xml.Decoder
	input     tokenLimitReader
	options   *Options
	startLine int64
	open      []teiElement
	isTEI     bool

	hasText     bool
	isTokenized bool   // spaces between tokens are elements, so white space in a sentence is indentation
	justClosed  string // the element whose end tag was the last token

	// The numbers of open elements of each kind.
	textDepth, omittedDepth, noteDepth, paragraphDepth, sentenceDepth int

	id, title, author textBuilder
	field             *textBuilder // the header field being read
	fieldDepth        int
	body, notes       textBuilder
}

// newTEIReader reads the <text> of each <TEI> element, a block to a line. If the
// input was transcoded to UTF-8, the encoding that it declares no longer applies.
func newTEIReader(input Input, options *Options) (Reader, error) {
	t := &teiReader{options: options, input: tokenLimitReader{r: input.Reader, options: options}}
	t.xml = xml.NewDecoder(bufio.NewReaderSize(&t.input, readSize))
	t.xml.Entity = xml.HTMLEntity
	t.xml.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if input.IsTranscoded {
			return r, nil
		}
		declared, err := LookupEncoding(label)
		if err != nil {
			return nil, err
		}
		return declared.NewDecoder().Reader(r), nil
	}
	return Reader{Records: t}, nil
}

func (t *teiReader) Line() int64 { return t.startLine }

func (t *teiReader) Next(dst []byte) ([]byte, error) {
	for {
		if len(t.body.text) == 0 {
			line, _ := t.xml.InputPos()
			t.startLine = int64(line)
		}
		ended, err := t.readToken()
		if err != nil {
			line, _ := t.xml.InputPos()
			t.startLine = int64(line)
			return dst, err
		}
		if !ended || len(t.body.text) == 0 {
			continue
		}
		dst = appendRecordStart(dst, t.options.TextField, t.body.text)
		t.body.reset()
		t.hasText = true
		if t.options.Unit == File {
			dst = appendField(dst, "id", t.id.text)
		} else {
			dst = appendField(dst, "tei_id", t.id.text)
		}
		dst = appendField(appendField(dst, "title", t.title.text), "author", t.author.text)
		return append(dst, '}'), nil
	}
}

// readToken reads one token, and reports whether a document ends with it.
func (t *teiReader) readToken() (ended bool, err error) {
	t.input.used = 0
	token, err := t.xml.Token()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return false, explainXMLError(syntax.Msg)
	}
	if errors.Is(err, io.EOF) && !t.isTEI {
		return false, errors.New("not TEI: the file has no <TEI> element")
	}
	if errors.Is(err, io.EOF) && !t.hasText {
		t.options.Note("skipped, as it holds no <text>")
	}
	switch token := token.(type) {
	case xml.StartElement:
		return t.enterElement(token)
	case xml.EndElement:
		return t.leaveElement(), nil
	case xml.CharData:
		t.justClosed = ""
		out := t.getDestination()
		if out == nil || t.isIndentation(token) {
			break
		}
		if len(out.text)+len(token) > t.options.MaxBytes {
			return false, t.options.newTooLargeError()
		}
		out.write(token, t.options)
	}
	return false, err
}

func explainXMLError(message string) error {
	if message == "invalid UTF-8" {
		return errors.New(message + encodingHint)
	}
	if entity, ok := strings.CutPrefix(message, "invalid character entity "); ok && strings.HasSuffix(entity, ";") && entity[1] != '#' {
		return fmt.Errorf("the entity %s needs the file's DTD, which is not read; xmllint --noent --loaddtd expands it", entity)
	}
	return errors.New("not well-formed XML: " + message)
}

// isIndentation reports whether character data is only there to indent the markup.
func (t *teiReader) isIndentation(data []byte) bool {
	switch t.open[len(t.open)-1].name {
	case "choice":
		return true
	case "c":
		t.isTokenized = t.isTokenized || string(data) == " "
		return false
	}
	return t.isTokenized && t.sentenceDepth > 0 && isBlank(data) && bytes.IndexByte(data, '\n') >= 0
}

// getDestination returns where character data goes now, or nil.
func (t *teiReader) getDestination() *textBuilder {
	switch {
	case t.omittedDepth > 0:
		return nil
	case t.textDepth == 0:
		return t.field
	case t.noteDepth > 0:
		return &t.notes
	}
	return &t.body
}

func (t *teiReader) enterElement(start xml.StartElement) (ended bool, err error) {
	if len(t.open) == maxXMLDepth {
		return false, fmt.Errorf("XML nests deeper than %d", maxXMLDepth)
	}
	e := teiElement{name: start.Name.Local, role: teiRoles[start.Name.Local]}
	parent := &teiElement{}
	if len(t.open) > 0 {
		parent = &t.open[len(t.open)-1]
	}
	// A corpus keeps its header, taxonomies and lists of people in files of their own.
	t.isTEI = t.isTEI || start.Name.Space == teiNamespace || e.name == "teiCorpus"
	if e.name == "s" {
		t.sentenceDepth++
	}
	switch {
	case parent.name == "choice":
		// One reading is enough: the source's own, whether it is first or second.
		if parent.childCount > 0 || e.name == "corr" || e.name == "reg" || e.name == "expan" {
			e.role = omitted
		} else {
			parent.childCount++
		}
	case (parent.name == "app" || parent.name == "rdgGrp") && (e.name == "lem" || e.name == "rdg" || e.name == "rdgGrp"):
		// The lemma comes first. Where an edition has none, its first reading is the text.
		parent.childCount++
		if parent.childCount > 1 {
			e.role = omitted
		}
	case e.name == "stage" && (parent.name == "sp" || parent.name == "body" || strings.HasPrefix(parent.name, "div")),
		parent.name == "u" && e.name == "seg", parent.name == "listBibl" && e.role == inline:
		e.role = block
	case e.name == "S": // the space of the Slovene reference corpora
		t.isTokenized = true
	case e.name == "TEI" || e.name == "TEI.2":
		t.isTEI = true
		t.isTokenized = false
		t.title.reset()
		t.author.reset()
		t.id.text = append(t.id.text[:0], getAttribute(start, "id")...)
	case e.name == "text":
		t.textDepth++
	case parent.name == "titleStmt" && e.name == "title" && len(t.title.text) == 0:
		t.field = &t.title
		t.fieldDepth = len(t.open)
		t.title.reset()
	case parent.name == "titleStmt" && e.name == "author" && len(t.author.text) == 0:
		t.field = &t.author
		t.fieldDepth = len(t.open)
		t.author.reset()
	}
	if out := t.getDestination(); out != nil {
		join := getAttribute(start, "join")
		e.joinsRight = join == "right" || join == "both"
		switch {
		case join == "left" || join == "both", getAttribute(start, "break") == "no":
			out.join()
		case separatesWords(e.name), impliesSpace(e.name) && impliesSpace(t.justClosed):
			out.separate(' ')
		}
	}
	t.justClosed = ""
	ended = t.crossTag(e.role, +1)
	t.open = append(t.open, e)
	return ended, nil
}

// separatesWords reports whether an element never occurs inside a word.
func separatesWords(name string) bool {
	switch name {
	case "lb", "cb", "cell", "space", "S", "pause", "vocal", "kinesic", "incident", "sense", "def":
		return true
	}
	return false
}

// impliesSpace reports whether two such elements in a row have a space between them.
func impliesSpace(name string) bool { return name == "s" || name == "forename" || name == "surname" }

func (t *teiReader) leaveElement() (ended bool) {
	e := t.open[len(t.open)-1]
	t.justClosed = e.name
	t.open = t.open[:len(t.open)-1]
	if out := t.getDestination(); out != nil && e.joinsRight {
		out.join()
	}
	if len(t.open) == t.fieldDepth {
		t.field = nil
	}
	if e.name == "s" {
		t.sentenceDepth--
	}
	if e.name != "text" {
		return t.crossTag(e.role, -1)
	}
	t.endBlock()
	t.textDepth--
	return t.textDepth == 0
}

// crossTag handles a start tag (+1) or an end tag (-1), and reports whether that ends a document.
func (t *teiReader) crossTag(r role, direction int) bool {
	switch {
	case r == omitted:
		t.omittedDepth += direction
	case r == note:
		t.noteDepth += direction
		t.notes.separate('\n')
	case r == inline || t.omittedDepth > 0 || t.textDepth == 0:
	case t.noteDepth > 0:
		t.notes.separate('\n')
	default:
		t.endBlock()
		outermost := t.paragraphDepth == 0
		if r == paragraph {
			t.paragraphDepth += direction
			outermost = outermost || t.paragraphDepth == 0
		}
		return t.options.Unit == Line || t.options.Unit == Paragraph && outermost
	}
	return false
}

func (t *teiReader) endBlock() {
	if len(t.notes.text) > 0 {
		if len(t.body.text) > 0 {
			t.body.text = append(t.body.text, '\n')
		}
		t.body.text = append(t.body.text, t.notes.text...)
		t.notes.reset()
	}
	t.body.separate('\n')
}

func getAttribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// tokenLimitReader bounds one XML token, which the decoder would buffer without limit.
type tokenLimitReader struct {
	r       io.Reader
	options *Options
	used    int
}

func (b *tokenLimitReader) Read(p []byte) (int, error) {
	// The decoder doubles its buffer, so a token costs up to four times its size.
	if limit := max(b.options.MaxBytes/4, readSize); b.used > limit {
		return 0, fmt.Errorf("%w: over %d bytes without an XML tag (--max-line-bytes raises the limit)", ErrTooLarge, limit)
	}
	n, err := b.r.Read(p)
	b.used += n
	return n, err
}
