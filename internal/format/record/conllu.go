package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// sentence is one CoNLL-U sentence, with the comments that precede it.
type sentence struct {
	line            int64
	text            []byte
	id              []byte
	documentID      []byte
	paragraphID     []byte
	startsDocument  bool
	startsParagraph bool
	noSpaceAfter    bool  // its last token has SpaceAfter=No
	paragraphBreaks []int // the indexes of the later tokens that have NewPar=Yes
}

// segment is the part of a sentence that lies in one paragraph: usually all of it.
type segment struct {
	text            []byte
	startsSentence  bool
	startsParagraph bool
}

// conlluReader reads the text of a treebank. Sentences are joined by a space,
// unless the first ends with SpaceAfter=No, and paragraphs by a line break.
// "# newdoc" starts a document, and "# newpar" or NewPar=Yes a paragraph.
type conlluReader struct {
	chunks    *chunker
	lines     lineReader
	options   *Options
	startLine int64

	sentence sentence
	segments []segment // of sentence, not yet in a document
	forms    []byte    // the sentence as built from its tokens
	tokens   []span    // of forms
	text     []byte
	id       []byte
}

// span is a range of offsets.
type span struct{ start, end int }

func newCoNLLUReader(input Input, options *Options) (Reader, error) {
	return Reader{Records: &conlluReader{chunks: newLineChunker(input, options), options: options}}, nil
}

func (c *conlluReader) Line() int64 { return c.startLine }

func (c *conlluReader) Next(dst []byte) ([]byte, error) {
	c.text = c.text[:0]
	for {
		hasSpace := !c.sentence.noSpaceAfter
		if len(c.segments) == 0 {
			err := c.readSentence()
			if errors.Is(err, io.EOF) && len(c.text) > 0 {
				break
			}
			if err != nil {
				c.startLine = c.lines.number
				return dst, err
			}
		}
		next := c.segments[0]
		if len(c.text) > 0 && c.startsRecord(next) {
			break
		}
		c.segments = c.segments[1:]
		switch {
		case len(c.text) == 0:
			c.startLine = c.sentence.line
			c.id = append(c.id[:0], c.getID(next)...)
		case next.startsParagraph:
			c.text = append(c.text, '\n')
		case hasSpace:
			c.text = append(c.text, ' ')
		}
		if len(c.text)+len(next.text) > c.options.MaxBytes {
			return dst, c.options.newTooLargeError()
		}
		c.text = c.options.appendGrowing(c.text, next.text)
	}
	for _, field := range [...][]byte{c.text, c.id} {
		if _, err := checkUTF8(field, encodingHint); err != nil {
			return append(dst, c.text...), err
		}
	}
	dst = appendRecordStart(dst, c.options.TextField, c.text)
	return append(appendField(dst, "id", c.id), '}'), nil
}

func (c *conlluReader) startsRecord(next segment) bool {
	return next.startsSentence && (c.sentence.startsDocument || c.options.Unit == Line) ||
		next.startsParagraph && c.options.Unit == Paragraph
}

// getID returns the id of a record that begins with first.
func (c *conlluReader) getID(first segment) []byte {
	switch {
	case !first.startsSentence:
		return nil
	case c.options.Unit == Line:
		return c.sentence.id
	case c.options.Unit == Paragraph:
		return c.sentence.paragraphID
	}
	return c.sentence.documentID
}

func (c *conlluReader) nextLine() ([]byte, error) {
	if c.lines.offset == len(c.lines.data) {
		next, err := c.chunks.nextChunk(findLastLineEnd)
		if err != nil {
			return nil, err
		}
		c.lines.Close()
		c.lines = newLineReader(next, c.options)
	}
	return c.lines.nextLine()
}

// readSentence takes the text from "# text =", or else from the word forms.
func (c *conlluReader) readSentence() error {
	s := &c.sentence
	*s = sentence{text: s.text[:0], id: s.id[:0], documentID: s.documentID[:0], paragraphID: s.paragraphID[:0]}
	c.forms = c.forms[:0]
	c.tokens = c.tokens[:0]
	rangeEnd := 0
	for {
		line, err := c.nextLine()
		isSentenceEnd := errors.Is(err, io.EOF) || err == nil && isBlank(line)
		if isSentenceEnd && (len(c.tokens) > 0 || len(s.text) > 0) {
			c.splitSegments()
			return nil
		}
		if err != nil {
			return err
		}
		if isBlank(line) {
			continue
		}
		if s.line == 0 {
			s.line = c.lines.number
		}
		if line[0] == '#' {
			s.parseComment(line[1:])
			continue
		}
		if columnCount := bytes.Count(line, []byte{'\t'}) + 1; columnCount != 10 {
			return fmt.Errorf("a CoNLL-U word line has 10 columns with tabs between them, and this has %d", columnCount)
		}
		rangeEnd = c.addToken(line, rangeEnd)
		if len(c.forms) > c.options.MaxBytes {
			return c.options.newTooLargeError()
		}
	}
}

func (s *sentence) parseComment(line []byte) {
	key, value, _ := bytes.Cut(line, []byte{'='})
	value = bytes.TrimSpace(value)
	switch string(bytes.TrimSpace(key)) {
	case "text":
		s.text = append(s.text[:0], value...)
	case "sent_id":
		s.id = append(s.id[:0], value...)
	case "newdoc", "newdoc id", "newdoc_id":
		s.startsDocument = true
		s.documentID = append(s.documentID[:0], value...)
	case "newpar", "newpar id", "newpar_id":
		s.startsParagraph = true
		s.paragraphID = append(s.paragraphID[:0], value...)
	}
}

// addToken adds the surface form of a word line. A range such as 1-2 replaces
// its words, up to the one numbered rangeEnd; an empty node such as 3.1 has no form.
func (c *conlluReader) addToken(line []byte, rangeEnd int) (newRangeEnd int) {
	id, rest, _ := bytes.Cut(line, []byte{'\t'})
	form, _, _ := bytes.Cut(rest, []byte{'\t'})
	if _, last, isRange := bytes.Cut(id, []byte{'-'}); isRange {
		rangeEnd, _ = strconv.Atoi(string(last))
	} else if bytes.IndexByte(id, '.') >= 0 {
		return rangeEnd
	} else if number, err := strconv.Atoi(string(id)); err == nil && number <= rangeEnd {
		return rangeEnd
	}
	s := &c.sentence
	s.noSpaceAfter = false
	for attribute := range bytes.SplitSeq(line[bytes.LastIndexByte(line, '\t')+1:], []byte{'|'}) {
		switch string(bytes.TrimSpace(attribute)) {
		case "SpaceAfter=No":
			s.noSpaceAfter = true
		case "NewPar=Yes":
			if len(c.tokens) == 0 {
				s.startsParagraph = true
			} else {
				s.paragraphBreaks = append(s.paragraphBreaks, len(c.tokens))
			}
		}
	}
	c.tokens = append(c.tokens, span{start: len(c.forms), end: len(c.forms) + len(form)})
	c.forms = append(c.forms, form...)
	if !s.noSpaceAfter {
		c.forms = append(c.forms, ' ')
	}
	return rangeEnd
}

// splitSegments divides the sentence at the tokens that start a paragraph.
func (c *conlluReader) splitSegments() {
	s := &c.sentence
	if len(s.text) == 0 {
		s.text = append(s.text, c.forms...)
	}
	current := segment{startsSentence: true, startsParagraph: s.startsParagraph}
	start := 0
	offset := 0
	breaks := s.paragraphBreaks
	for index := 0; len(breaks) > 0; index++ {
		form := c.forms[c.tokens[index].start:c.tokens[index].end]
		distance := bytes.Index(s.text[offset:], form)
		if distance < 0 { // "# text" does not match the tokens
			break
		}
		offset += distance
		if index == breaks[0] {
			current.text = bytes.TrimSpace(s.text[start:offset])
			c.segments = append(c.segments, current)
			current = segment{startsParagraph: true}
			start = offset
			breaks = breaks[1:]
		}
		offset += len(form)
	}
	current.text = bytes.TrimSpace(s.text[start:])
	c.segments = append(c.segments, current)
}
