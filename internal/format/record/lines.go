package record

import (
	"bytes"
	"io"

	"jsieve/internal/platform/memory"
)

// lineReader yields the lines of a chunk.
type lineReader struct {
	chunk
	options *Options
	offset  int   // of the next line in data
	number  int64 // of the last line read
}

func newLineReader(c chunk, options *Options) lineReader {
	return lineReader{chunk: c, options: options, number: c.linesAbove}
}

// nextLine returns a line without its LF, or io.EOF.
func (l *lineReader) nextLine() ([]byte, error) {
	line := l.data[l.offset:]
	if len(line) == 0 {
		return nil, io.EOF
	}
	if end := bytes.IndexByte(line, '\n'); end >= 0 {
		line = line[:end]
		l.offset++
	}
	l.offset += len(line)
	l.number++
	if len(line) > l.options.MaxBytes {
		return nil, l.options.newTooLargeError()
	}
	return line, nil
}

// findLastLineEnd returns the offset after the last LF, or 0.
func findLastLineEnd(data []byte) int { return bytes.LastIndexByte(data, '\n') + 1 }

// appendGrowing is append for a record of unknown size. It quadruples the
// capacity where append adds a quarter, so reaching MaxBytes leaves little garbage.
func (o *Options) appendGrowing(dst, more []byte) []byte {
	if needed := len(dst) + len(more); needed > cap(dst) {
		capacity := 4 * needed
		if capacity > o.MaxBytes/4 {
			capacity = max(needed, o.MaxBytes+min(o.MaxBytes, 1<<20)) // with space for the append that exceeds the limit
		}
		dst = append(memory.Make[byte](0, capacity), dst...)
	}
	return append(dst, more...)
}

// newlineReader turns CRLF and CR into LF.
type newlineReader struct {
	input     io.Reader
	isAfterCR bool
}

func (n *newlineReader) Read(p []byte) (int, error) {
	size, err := n.input.Read(p)
	if size == 0 || !n.isAfterCR && bytes.IndexByte(p[:size], '\r') < 0 {
		return size, err
	}
	length := 0
	for rest := p[:size]; len(rest) > 0; {
		if n.isAfterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, n.isAfterCR = bytes.Cut(rest, []byte{'\r'})
		length += copy(p[length:], line)
		if n.isAfterCR {
			p[length] = '\n'
			length++
		}
	}
	return length, err
}
