package record

import (
	"bytes"
	"errors"
	"io"
	"unicode"

	"jsieve/internal/jsonl"
)

// textReader reads plain text. Blank lines separate paragraphs, and those at
// either end of a document are removed.
type textReader struct {
	chunkedReader
	options *Options
	hasText bool
}

func newTextReader(input Input, options *Options) (Reader, error) {
	r := &textReader{options: options}
	r.chunks = newLineChunker(input, options)
	r.newPart = func(c chunk) jsonl.RecordReader {
		r.hasText = r.hasText || len(bytes.TrimLeftFunc(c.data, unicode.IsSpace)) > 0
		return &textPart{lineReader: newLineReader(c, options)}
	}
	switch options.Unit {
	case Line:
		r.findEnd = findLastLineEnd
	case Paragraph:
		r.findEnd = findLastParagraphEnd
	default:
		r.findEnd = func([]byte) int { return 0 }
	}
	return Reader{Parts: r}, nil
}

func (r *textReader) NextPart() (jsonl.RecordReader, error) {
	part, err := r.chunkedReader.NextPart()
	if errors.Is(err, io.EOF) && !r.hasText {
		r.options.Note("skipped, as it holds no text")
	}
	return part, err
}

// findLastParagraphEnd returns the offset after the last blank line, or 0.
func findLastParagraphEnd(data []byte) int {
	end := findLastLineEnd(data)
	for end > 0 {
		start := findLastLineEnd(data[:end-1])
		if isBlank(data[start:end]) {
			break
		}
		end = start
	}
	return end
}

type textPart struct {
	lineReader
	startLine int64
}

func (t *textPart) Line() int64 { return t.startLine }

func (t *textPart) Next(dst []byte) ([]byte, error) {
	text, err := t.nextText()
	if err != nil {
		return dst, err
	}
	if len(text) > t.options.MaxBytes {
		return dst, t.options.newTooLargeError()
	}
	if lineOffset, err := checkUTF8(text, encodingHint); err != nil {
		t.startLine += lineOffset
		return append(dst, text...), err
	}
	return append(appendRecordStart(dst, t.options.TextField, text), '}'), nil
}

// nextText returns the lines of the next document, from its first to its last that is not blank.
func (t *textPart) nextText() (line []byte, err error) {
	var start int
	for isBlank(line) {
		start = t.offset
		t.startLine = t.number + 1
		line, err = t.nextLine()
		if err != nil {
			return nil, err
		}
	}
	end := start + len(line)
	switch t.options.Unit {
	case Line:
	case Paragraph:
		for {
			lineStart := t.offset
			line, err = t.nextLine()
			if errors.Is(err, ErrTooLarge) {
				return nil, err
			}
			if isBlank(line) {
				break
			}
			end = lineStart + len(line)
		}
	default:
		t.offset = len(t.data)
		end = len(bytes.TrimRightFunc(t.data, unicode.IsSpace))
		trailingSpace, _, _ := bytes.Cut(t.data[end:], []byte{'\n'})
		end += len(trailingSpace)
	}
	return t.data[start:end], nil
}
