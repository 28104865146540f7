package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"jsieve/internal/jsonl"
)

// IsJSONLines distinguishes one object a line from an array or an indented object, both
// of which also have the suffix .json. It consumes nothing.
func IsJSONLines(r *bufio.Reader) bool {
	var first byte
	for n := 1; ; n++ {
		head, err := r.Peek(n)
		if err != nil {
			return first != '['
		}
		switch c := head[n-1]; {
		case c == '\n' && first == '{':
			return false
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
		case first == 0 && (c == '[' || c == '{'):
			first = c
		default:
			return first != '[' || c != '{' && c != '"' && c != ']'
		}
	}
}

// StartsWithSingleLineObject reports whether the first object is on one line, with
// no other object after it there. It consumes up to about limit bytes.
func StartsWithSingleLineObject(r *bufio.Reader, limit int) bool {
	var v valueScanner
	for isPartialLine := true; isPartialLine && limit > 0; {
		chunk, err := r.ReadSlice('\n')
		limit -= len(chunk)
		isPartialLine = errors.Is(err, bufio.ErrBufferFull)
		if !v.done {
			chunk = chunk[v.scan(chunk):]
		}
		if v.depth > 0 && v.lines > 0 || bytes.HasPrefix(bytes.TrimSpace(chunk), []byte{'{'}) {
			return false
		}
	}
	return true
}

// jsonReader finds where values begin and end; the line parser validates
// their content. encoding/json's Decoder would reject Python's NaN, and buffers
// a value of any size.
type jsonReader struct {
	r          *bufio.Reader
	options    *Options
	line       int64
	startLine  int64
	inArray    bool
	needsComma bool // before the next element
}

// newJSONReader reads arrays of objects or of strings, and sequences of objects, in any layout.
func newJSONReader(input Input, options *Options) (Reader, error) {
	return Reader{Records: &jsonReader{r: bufio.NewReaderSize(input.Reader, readSize), options: options, line: 1}}, nil
}

func (j *jsonReader) Line() int64 { return j.startLine }

func (j *jsonReader) Next(dst []byte) ([]byte, error) {
	for {
		j.startLine = j.line
		c, err := j.r.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && j.inArray:
			return dst, errors.New("the file ends inside the JSON array")
		case err != nil:
			return dst, err
		case c == '\n':
			j.line++
		case c == ' ' || c == '\t' || c == '\r':
		case c == '[' && !j.inArray:
			j.inArray = true
			j.needsComma = false
		case c == ']' && j.inArray:
			j.inArray = false
		case c == ',' && j.inArray && j.needsComma:
			j.needsComma = false
		case j.inArray && j.needsComma:
			return dst, fmt.Errorf("found %q where the JSON array needs a comma", c)
		case c == ',' || c == '}' || !j.inArray && c != '{':
			return dst, fmt.Errorf("found %q where a JSON object should begin", c)
		default:
			j.needsComma = true
			if err := j.r.UnreadByte(); err != nil {
				return dst, err
			}
			if c != '"' {
				return j.appendValue(dst)
			}
			dst = append(jsonl.AppendString(append(dst, '{'), j.options.TextField), ':')
			dst, err = j.appendValue(dst)
			if err != nil {
				return dst, err
			}
			return append(dst, '}'), nil
		}
	}
}

// appendValue copies one value, with spaces for the line breaks between tokens.
func (j *jsonReader) appendValue(dst []byte) ([]byte, error) {
	var v valueScanner
	begin := len(dst)
	for !v.done {
		if _, err := j.r.Peek(1); errors.Is(err, io.EOF) {
			return dst, errors.New("the file ends inside a JSON value")
		} else if err != nil {
			return dst, err
		}
		chunk, _ := j.r.Peek(j.r.Buffered())
		chunk = chunk[:v.scan(chunk)]
		if len(dst)-begin+len(chunk) > j.options.MaxBytes {
			return dst[:begin], j.options.newTooLargeError()
		}
		if len(dst) == begin {
			dst = append(dst, chunk...)
		} else {
			dst = j.options.appendGrowing(dst, chunk)
		}
		_, _ = j.r.Discard(len(chunk)) // cannot fail: the bytes are buffered
	}
	j.line += v.lines
	if lineBreaks := countLines(dst[begin:]); lineBreaks > 0 {
		j.line += lineBreaks
		return dst, jsonl.Badf(`a JSON string holds a line break that is not written as \n`)
	}
	return dst, nil
}

// valueScanner follows one JSON value across chunks.
type valueScanner struct {
	depth                   int
	lines                   int64
	inString, escaped, done bool
}

// scan returns how much of chunk belongs to the value.
func (v *valueScanner) scan(chunk []byte) int {
	for i := 0; i < len(chunk); i++ {
		if v.inString {
			i = v.skipString(chunk, i)
			if i < len(chunk) && v.depth == 0 {
				v.done = true
				return i + 1
			}
			continue
		}
		switch c := chunk[i]; c {
		case '"':
			v.inString = true
		case '{', '[':
			v.depth++
		case '}', ']', ',':
			if v.depth == 0 { // after a number or a literal
				v.done = true
				return i
			}
			if c != ',' {
				v.depth--
				if v.depth == 0 {
					v.done = true
					return i + 1
				}
			}
		case '\n':
			v.lines++
			chunk[i] = ' '
		case '\r':
			chunk[i] = ' '
		}
	}
	return len(chunk)
}

// skipString returns the index of the closing quotation mark, or len(chunk).
func (v *valueScanner) skipString(chunk []byte, i int) int {
	for {
		if v.escaped {
			if i == len(chunk) {
				return i
			}
			v.escaped = false
			i++
		}
		end := len(chunk)
		if n := bytes.IndexByte(chunk[i:], '"'); n >= 0 {
			end = i + n
		}
		backslashes := 0
		for end-backslashes > i && chunk[end-backslashes-1] == '\\' {
			backslashes++
		}
		v.escaped = backslashes%2 == 1
		if !v.escaped {
			v.inString = end == len(chunk)
			return end
		}
		i = end
	}
}
