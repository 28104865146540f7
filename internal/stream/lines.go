package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"jsieve/internal/fileio"
)

// lineReader cuts JSONL into batches.
type lineReader struct {
	input        io.Reader
	name         string
	isLive       bool
	maxLineBytes int
	pool         *batchPool

	nextLine, nextOffset int64
	targetSize           int // less than the pool's at first, and if lines are so short that maxRecords applies

	// pending[pendingOffset:] was read, but is not in a batch yet. err follows it.
	pending       []byte
	pendingOffset int
	err           error
}

func (r *lineReader) read(p []byte) (n int, err error) {
	if r.pendingOffset < len(r.pending) {
		n = copy(p, r.pending[r.pendingOffset:])
		r.pendingOffset += n
		return n, nil
	}
	if r.err == nil {
		n, r.err = r.input.Read(p)
	}
	return n, r.err
}

// unread returns the end of the last batch's data to the input.
func (r *lineReader) unread(data []byte) {
	if r.pendingOffset < len(r.pending) { // then all of the batch came from pending
		r.pendingOffset -= len(data)
		return
	}
	r.pending = append(r.pending[:0], data...)
	r.pendingOffset = 0
}

// fill reads complete lines into b: about targetSize bytes from a file, and from
// a pipe as many as have arrived.
func (r *lineReader) fill(b *batch) (err error) {
	b.line, b.offset = r.nextLine, r.nextOffset
	b.data, err = r.readData(b.data)
	if b.line == 1 {
		if err := checkFormat(b.data); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	consumed, lineCount := b.splitLines(r.pool.maxRecords, r.maxLineBytes)
	rest := b.data[consumed:]
	b.data = b.data[:consumed]
	r.nextLine += lineCount
	r.nextOffset += int64(consumed)
	r.targetSize = r.pool.targetSize
	if len(b.records) > 0 {
		// Aim slightly below maxRecords, so that little is read and then unread.
		r.targetSize = min(r.targetSize, consumed/len(b.records)*r.pool.maxRecords*7/8)
	}
	switch {
	case len(b.records) == r.pool.maxRecords:
		err = nil // read returns it again after the rest
	case fileio.IsAbortLine(rest):
		return fileio.WrapPathError(r.name, fileio.ErrUpstreamFailed)
	case len(rest) > r.maxLineBytes:
		return newLineTooLongError(r.name, r.nextLine, r.maxLineBytes)
	}
	r.unread(rest)
	return err
}

func (r *lineReader) readData(data []byte) (_ []byte, err error) {
	hasLine := false
	for err == nil {
		if !hasLine && len(data) > r.maxLineBytes || hasLine && (r.isLive || len(data) >= r.targetSize) {
			break
		}
		size := r.targetSize - len(data)
		if size <= 0 { // the first line is longer than a batch
			size = r.pool.targetSize
		}
		data = r.pool.grow(data, size+1)
		var n int
		n, err = r.read(data[len(data):][:size])
		hasLine = hasLine || bytes.IndexByte(data[len(data):][:n], '\n') >= 0
		data = data[:len(data)+n]
	}
	if err == io.EOF { //nolint:errorlint // as io.Reader specifies
		data = append(data, '\n') // the last line may lack one
	}
	return data, err
}

func newLineTooLongError(name string, line int64, maxLineBytes int) error {
	return fmt.Errorf("%s:%d: the line is longer than %d bytes (--max-line-bytes raises the limit)", name, line, maxLineBytes)
}

// checkFormat rejects a file whose every line would be bad, so that --skip-bad
// does not turn it into an empty success.
func checkFormat(start []byte) error {
	for _, known := range [...][2]string{
		{"PAR1", "Parquet"}, {"\xfd7zXZ", "xz"}, {"BZh", "bzip2"}, {"\xff\xfe", "UTF-16"}, {"\xfe\xff", "UTF-16"},
	} {
		if bytes.HasPrefix(start, []byte(known[0])) {
			return fmt.Errorf("this is %s, not JSONL (jconvert reads it)", known[1])
		}
	}
	firstLine, _, _ := bytes.Cut(start, []byte{'\n'})
	if bytes.Contains(firstLine, []byte("}\r{")) { // no JSON string can hold a CR
		return errors.New("the lines end in CR alone, and JSONL needs LF (jconvert --from json reads it)")
	}
	return nil
}
