package fileio

import (
	"bufio"
	"io"
	"sync/atomic"
)

// memberReader decompresses a sequence of members. At each boundary between
// members it uses the result of a prefetch task that started exactly there, and
// otherwise decodes the next member itself. So the content and the errors are
// the same with and without prefetching.
type memberReader struct {
	compression Compression
	input       *countingReader
	buffered    *bufio.Reader // reads input
	err         error

	decoder     memberDecoder // nil between members
	memberStart int64         // the offset of the current member
	memberSize  int64         // its decompressed bytes so far

	prefetcher prefetcher
	prefetched []byte // the unread part of the last task's result
	limits     atomic.Pointer[prefetchLimits]
	isParallel atomic.Bool
}

func newMemberReader(compression Compression, input *countingReader, buffered *bufio.Reader) *memberReader {
	return &memberReader{
		compression: compression,
		input:       input,
		buffered:    buffered,
		prefetcher:  prefetcher{compression: compression, decoders: decoderPools[compression], file: input.file, fileSize: input.size},
	}
}

func (m *memberReader) getOffset() int64 { return m.input.offset - int64(m.buffered.Buffered()) }

func (m *memberReader) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && m.err == nil {
		switch {
		case len(m.prefetched) > 0:
			n = copy(p, m.prefetched)
			m.prefetched = m.prefetched[n:]
		case m.decoder != nil:
			n, m.err = m.readMember(p)
		default:
			m.err = m.startMember()
		}
	}
	return n, m.err
}

func (m *memberReader) readMember(p []byte) (int, error) {
	n, err := m.decoder.Read(p)
	m.memberSize += int64(n)
	if m.memberSize > m.prefetcher.getOutputLimit() {
		m.isParallel.Store(false)
	}
	if err != io.EOF { //nolint:errorlint // as io.Reader specifies
		return n, err
	}
	m.releaseDecoder()
	m.prefetcher.recordMember(m.getOffset()-m.memberStart, m.memberSize)
	return n, nil
}

func (m *memberReader) startMember() error {
	if limits := m.limits.Load(); limits != nil && m.input.file != nil {
		if task := m.prefetcher.take(m.getOffset(), limits); task != nil {
			m.isParallel.Store(true)
			m.prefetched = task.output
			m.buffered.Reset(m.input)
			return m.input.seek(task.end)
		}
	}
	next, err := m.buffered.Peek(1)
	// gzip and Python accept the zero padding that tape and block devices add.
	for ; err == nil && next[0] == 0 && m.compression == Gzip; next, err = m.buffered.Peek(1) {
		_, _ = m.buffered.Discard(1) // it was just peeked
	}
	if err != nil {
		return err
	}
	if next[0] == '\n' {
		if line, _ := m.buffered.Peek(1 + len(abortPrefix)); IsAbortLine(line[1:]) {
			return ErrUpstreamFailed
		}
	}
	if m.compression == Zstd && isAtDictionary(m.buffered) {
		m.prefetcher.discardTasks()
		m.prefetcher.decoders, err = readDictionary(m.buffered)
		return err
	}
	m.memberStart, m.memberSize = m.getOffset(), 0
	m.decoder = m.prefetcher.decoders.Get()
	return toUnexpectedEOF(m.decoder.start(m.buffered))
}

func (m *memberReader) releaseDecoder() {
	m.prefetcher.decoders.Put(m.decoder)
	m.decoder = nil
}
