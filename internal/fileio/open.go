// Package fileio opens, decompresses and compresses files, writes outputs
// atomically, and propagates a failure to the later commands of a pipe.
package fileio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
)

// Stdio is the path that represents standard input or output.
const Stdio = "-"

// readBufferSize is the size of the buffer between a file and its decompressor.
const readBufferSize = 64 << 10

// BytesRead counts the bytes that all Readers took from their files, before
// decompression. It drives the progress bar.
var BytesRead atomic.Int64

// Reader is the content of a file, decompressed if it is gzip or zstd. Its
// errors name the file.
type Reader struct {
	// Live is set for a pipe or terminal, where a read can block indefinitely.
	Live bool
	// DetectAbort makes Read fail with ErrUpstreamFailed at an abort line. It is
	// set for a Live file. A caller that applies IsAbortLine itself can clear it.
	DetectAbort bool

	name        string
	source      io.ReadCloser
	content     io.Reader
	compression Compression
	members     *memberReader // nil unless the content is compressed
	scanner     abortScanner
	abortErr    error
}

// DisplayName is how messages name an input path.
func DisplayName(path string) string {
	if path == Stdio {
		return "stdin"
	}
	return path
}

// Open opens path, or standard input for Stdio. The first bytes, not the
// suffix, determine whether it is compressed.
func Open(path string) (*Reader, error) {
	file := os.Stdin
	if path != Stdio {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, WrapPathError(path, err)
		}
	}
	r := &Reader{name: DisplayName(path), source: file}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		r.Live, r.DetectAbort = true, true
		growPipe(file)
		declareCopyingReader(file)
		return r.start(&countingReader{source: file}, readBufferSize)
	}
	input := &countingReader{source: file, file: file, size: info.Size()}
	if path == Stdio {
		if input.offset, err = file.Seek(0, io.SeekCurrent); err != nil {
			return nil, WrapPathError(r.name, err)
		}
	}
	// A directory may hold a million small files, so the buffer is no larger than the file.
	return r.start(input, int(min(readBufferSize, max(info.Size(), 1<<10))))
}

// OpenStream is Open for content that is not in a local file. The Reader closes source.
func OpenStream(name string, source io.ReadCloser) (*Reader, error) {
	r := &Reader{name: name, source: source}
	return r.start(&countingReader{source: source}, readBufferSize)
}

// start detects the compression. It closes r if that fails.
func (r *Reader) start(input *countingReader, bufferSize int) (*Reader, error) {
	// Large reads bypass this buffer, so plain input is not copied twice.
	buffered := bufio.NewReaderSize(input, bufferSize)
	r.content = buffered
	var err error
	r.compression, err = detectCompression(buffered)
	if errors.Is(err, io.EOF) {
		r.compression = CompressionOf(r.name)
		if r.compression == Plain {
			return r, nil
		}
	}
	if err != nil {
		r.Close()
		return nil, r.wrapError(err)
	}
	if r.compression != Plain {
		r.members = newMemberReader(r.compression, input, buffered)
		r.content = r.members
	}
	return r, nil
}

// IsPlain reports whether Open would read file without decompressing it.
func IsPlain(file io.ReaderAt) bool {
	const headerSize = 16
	compression, err := detectCompression(bufio.NewReaderSize(io.NewSectionReader(file, 0, headerSize), headerSize))
	return err == nil && compression == Plain
}

func detectCompression(r *bufio.Reader) (Compression, error) {
	magic, err := r.Peek(2)
	switch {
	case err != nil:
		return Plain, err
	case string(magic) == gzipMagic[:2]:
		return Gzip, nil
	case string(magic) == zstdMagic[:2]:
		return Zstd, nil
	case magic[0]&0xf0 == 0x50 && magic[1] == 0x2a: // pzstd starts with a skippable frame
		if magic, _ = r.Peek(4); isSkippableFrame(magic) {
			return Zstd, nil
		}
	}
	return Plain, nil
}

func (r *Reader) Read(p []byte) (int, error) {
	if r.abortErr != nil {
		return 0, r.abortErr
	}
	n, err := r.content.Read(p)
	if r.DetectAbort {
		if length, found := r.scanner.scan(p[:n]); found {
			r.abortErr = WrapPathError(r.name, ErrUpstreamFailed)
			return length, r.abortErr
		}
	}
	if err != nil && err != io.EOF { //nolint:errorlint // as io.Reader specifies
		err = r.wrapError(err)
	}
	return n, err
}

// DecodeInParallel lets r decompress gzip members or zstd frames ahead of Read,
// on up to workerCount goroutines and in about memoryBudget bytes. It has no
// effect on other files or on pipes, and is safe to call during a Read.
func (r *Reader) DecodeInParallel(workerCount int, memoryBudget int64) {
	if r.members != nil {
		r.members.limits.Store(&prefetchLimits{workerCount: workerCount, memoryBudget: memoryBudget})
	}
}

// IsDecodingSerially reports whether Read itself is decompressing the content.
func (r *Reader) IsDecodingSerially() bool { return r.members != nil && !r.members.isParallel.Load() }

func (r *Reader) wrapError(err error) error {
	if failed, ok := errors.AsType[*readError](err); ok {
		return WrapPathError(r.name, failed.cause)
	}
	switch {
	case errors.Is(err, ErrUpstreamFailed):
		return WrapPathError(r.name, err)
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return fmt.Errorf("%s: the %s data is truncated", r.name, r.compression)
	}
	return fmt.Errorf("%s: the %s data is corrupt: %w", r.name, r.compression, err)
}

// Close releases the file. Standard input stays open.
func (r *Reader) Close() error {
	if r.source == os.Stdin {
		return nil
	}
	return r.source.Close()
}

// WrapPathError formats a failed file operation as "name: cause", without the
// system call or a temporary path.
func WrapPathError(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// readError distinguishes a failed read from an error of the decompressor above it.
type readError struct{ cause error }

func (e *readError) Error() string { return e.cause.Error() }

// countingReader tracks the offset in its source, and adds to BytesRead.
type countingReader struct {
	source io.Reader
	offset int64
	file   *os.File // the source, if it is a regular file
	size   int64    // of file
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.offset += int64(n)
	BytesRead.Add(int64(n))
	if err != nil && err != io.EOF { //nolint:errorlint // as io.Reader specifies
		err = &readError{cause: err}
	}
	return n, err
}

func (c *countingReader) seek(offset int64) error {
	BytesRead.Add(offset - c.offset)
	c.offset = offset
	if _, err := c.file.Seek(offset, io.SeekStart); err != nil {
		return &readError{cause: err}
	}
	return nil
}
