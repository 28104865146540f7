package record

import (
	"bytes"
	"errors"
	"io"

	"jsieve/internal/jsonl"
	"jsieve/internal/platform/memory"
)

// chunkSize is the size at which a chunk ends, at its next record boundary. It
// is a variable so that tests can make many chunks of a small input.
var chunkSize = 512 << 10

// readSize is the least capacity that is offered to one read.
const readSize = 64 << 10

// maxRecycledBytes is the size of the largest buffer that is kept for reuse.
const maxRecycledBytes = 4 << 20

// chunk is a run of complete records, which owns its buffer.
type chunk struct {
	data       []byte
	linesAbove int64
	buffer     *[]byte
}

var chunkBuffers = memory.FreeList[*[]byte]{New: func() *[]byte { return new([]byte) }}

// Close recycles the buffer, unless a very large record has grown it.
func (c *chunk) Close() error {
	if c.buffer != nil && cap(*c.buffer) <= maxRecycledBytes {
		chunkBuffers.Put(c.buffer)
	}
	c.buffer = nil
	c.data = nil
	return nil
}

// MemorySize lets the engine bound the chunks that are read ahead.
func (c *chunk) MemorySize() int64 { return int64(cap(c.data)) }

// chunker splits an input into chunks. It reads straight into the buffer that a
// chunk then takes over, so only the incomplete record at its end is copied.
type chunker struct {
	input   io.Reader
	isLive  bool
	options *Options

	pending    []byte  // read, and not yet in a chunk; a suffix of buffer's content
	buffer     *[]byte // nil until the first read
	linesAbove int64   // above pending
	err        error   // of the last read; it is not retried
}

func newChunker(input Input, options *Options) *chunker {
	return &chunker{input: input.Reader, isLive: input.IsLive, options: options}
}

// newLineChunker returns a chunker for which CRLF and CR become LF.
func newLineChunker(input Input, options *Options) *chunker {
	return &chunker{input: &newlineReader{input: input.Reader}, isLive: input.IsLive, options: options}
}

// readMore extends pending by one read, and reports false if the input has ended.
// It never overwrites pending data, so slices of that stay valid.
func (c *chunker) readMore() bool {
	if c.err != nil {
		return false
	}
	if c.buffer == nil {
		c.buffer = chunkBuffers.Get()
		c.pending = (*c.buffer)[:0]
	}
	length := len(c.pending)
	if cap(c.pending)-length < readSize {
		if length > 0 || cap(*c.buffer) < readSize {
			*c.buffer = memory.MakeBuffer[byte](c.getGrownCapacity())
		}
		c.pending = append((*c.buffer)[:0], c.pending...)
	}
	end := min(cap(c.pending), max(chunkSize+readSize/2, length+readSize))
	var n int
	n, c.err = c.input.Read(c.pending[length:end])
	c.pending = c.pending[:length+n]
	return true
}

// getGrownCapacity keeps the buffer of a small file small, and doubles that of a very large record.
func (c *chunker) getGrownCapacity() int {
	length := len(c.pending)
	if length < readSize {
		return 2 * readSize
	}
	return max(chunkSize, length+min(length, max(c.options.MaxBytes-length, length/8))) + 2*readSize
}

// isEOF reports whether pending is the remainder of an input that ended normally.
func (c *chunker) isEOF() bool { return c.err == io.EOF } //nolint:errorlint // as io.Reader specifies

// discard drops the first n bytes of pending.
func (c *chunker) discard(n int) {
	c.linesAbove += countLines(c.pending[:n])
	c.pending = c.pending[n:]
}

// cut returns the first n bytes of pending as a chunk.
func (c *chunker) cut(n int) chunk {
	result := chunk{data: c.pending[:n], linesAbove: c.linesAbove, buffer: c.buffer}
	c.discard(n)
	remainder := c.pending
	c.buffer = nil
	c.pending = nil
	if len(remainder) > 0 {
		c.buffer = chunkBuffers.Get()
		*c.buffer = append((*c.buffer)[:0], remainder...)
		c.pending = *c.buffer
	}
	return result
}

// nextChunk returns the next chunk, or io.EOF. findEnd returns the offset after
// the last complete record of its argument, or 0 if there is none.
func (c *chunker) nextChunk(findEnd func([]byte) int) (chunk, error) {
	searchAt := chunkSize // doubles after each failed search, which keeps the time linear
	for {
		length := len(c.pending)
		if c.isEOF() && length > 0 {
			return c.cut(length), nil
		}
		if length >= searchAt || c.err != nil || c.isLive && length < chunkSize || length > c.options.MaxBytes {
			if end := findEnd(c.pending); end > 0 {
				return c.cut(end), nil
			}
			searchAt = max(searchAt, 2*length)
		}
		if length > c.options.MaxBytes {
			return chunk{}, c.options.newTooLargeError()
		}
		if !c.readMore() {
			return chunk{}, c.err
		}
	}
}

// failedPart is a part that reports an error at a line.
type failedPart struct {
	err  error
	line int64
}

func (f failedPart) Next(dst []byte) ([]byte, error) { return dst, f.err }
func (f failedPart) Line() int64                     { return f.line }

// failAtPending ends the input with an error that is located at the first pending line that is not empty.
func (c *chunker) failAtPending(err error) failedPart {
	c.discard(len(c.pending) - len(bytes.TrimLeft(c.pending, "\n")))
	c.pending = nil
	c.err = io.EOF
	return failedPart{err: err, line: c.linesAbove + 1}
}

// chunkedReader is the jsonl.PartReader of a format whose chunks are independent.
type chunkedReader struct {
	chunks  *chunker
	findEnd func([]byte) int
	newPart func(chunk) jsonl.RecordReader
}

func (r *chunkedReader) NextPart() (jsonl.RecordReader, error) {
	next, err := r.chunks.nextChunk(r.findEnd)
	if errors.Is(err, ErrTooLarge) {
		return r.chunks.failAtPending(err), nil
	}
	if err != nil {
		return nil, err
	}
	return r.newPart(next), nil
}
