package stream

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"jsieve/internal/jsonl"
)

// recordReader collects the records of another format into batches.
type recordReader struct {
	input        jsonl.RecordReader
	name         string
	maxLineBytes int
	pool         *batchPool
	// isReady, if set, reports whether input.Next would return without blocking.
	isReady func() bool
}

func (r *recordReader) fill(b *batch) error {
	// A reader grows the buffer itself, so a batch that lost its buffer to the
	// list of large ones takes one back instead of growing another.
	if b.data == nil {
		b.data = r.pool.takeLarge(r.pool.targetSize)
	}
	b.data = r.pool.grow(b.data, r.pool.targetSize)
	for len(b.data) < r.pool.targetSize && len(b.records) < r.pool.maxRecords {
		if r.isReady != nil && len(b.records) > 0 && !r.isReady() {
			break
		}
		data, err := r.input.Next(b.data)
		next := record{start: len(b.data), end: len(data), line: r.input.Line()}
		if err != nil {
			bad, ok := errors.AsType[*jsonl.BadRecord](err)
			if !ok {
				return addLocation(err, r.name, next.line)
			}
			next.err = bad.Cause
		}
		if next.end-next.start > r.maxLineBytes {
			return newLineTooLongError(r.name, next.line, r.maxLineBytes)
		}
		b.data = data
		b.addRecord(next)
	}
	return nil
}

// isEOF is false for a wrapped io.EOF, which is a format's report of truncation.
func isEOF(err error) bool { return err == io.EOF } //nolint:errorlint // see above

// addLocation prefixes err with the name and, if it is positive, the line,
// unless err names the source already.
func addLocation(err error, name string, line int64) error {
	switch {
	case err == nil || isEOF(err) || strings.HasPrefix(err.Error(), name+":"):
		return err
	case line > 0:
		return fmt.Errorf("%s:%d: %w", name, line, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// pipeRecords reads the records of a pipe on a goroutine of its own. A format's
// reader can block in the middle of a record, so this is the only way to know
// that the input has paused, and that the records so far should be flushed.
type pipeRecords struct {
	maxQueuedBytes int

	mu      sync.Mutex
	changed sync.Cond
	filling batch // guarded by mu; a record's err is whatever Next returned

	draining  batch
	nextIndex int // in draining
	line      int64
}

func newPipeRecords(input jsonl.RecordReader, p *pass) *pipeRecords {
	r := &pipeRecords{maxQueuedBytes: p.batches.targetSize}
	r.changed.L = &r.mu
	go func() {
		defer p.recoverPanic()
		r.readAll(input)
	}()
	return r
}

func (r *pipeRecords) readAll(input jsonl.RecordReader) {
	var data []byte
	var err error
	for err == nil || errors.As(err, new(*jsonl.BadRecord)) {
		data, err = input.Next(data[:0])
		r.mu.Lock()
		for len(r.filling.data) > r.maxQueuedBytes {
			r.changed.Wait()
		}
		start := len(r.filling.data)
		r.filling.data = append(r.filling.data, data...)
		r.filling.addRecord(record{start: start, end: start + len(data), line: input.Line(), err: err})
		r.mu.Unlock()
		r.changed.Signal()
	}
}

// refill reports whether a record is available, after waiting for one if wait is set.
func (r *pipeRecords) refill(wait bool) bool {
	if r.nextIndex < len(r.draining.records) {
		return true
	}
	r.mu.Lock()
	for wait && len(r.filling.records) == 0 {
		r.changed.Wait()
	}
	r.draining, r.filling = r.filling, batch{data: r.draining.data[:0], records: r.draining.records[:0]}
	r.nextIndex = 0
	r.mu.Unlock()
	r.changed.Signal()
	return len(r.draining.records) > 0
}

func (r *pipeRecords) isReady() bool { return r.refill(false) }

func (r *pipeRecords) Line() int64 { return r.line }

func (r *pipeRecords) Next(dst []byte) ([]byte, error) {
	r.refill(true)
	next := r.draining.records[r.nextIndex]
	r.nextIndex++
	r.line = next.line
	return append(dst, r.draining.data[next.start:next.end]...), next.err
}
