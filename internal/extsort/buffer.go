package extsort

import (
	"io"
	"slices"
)

const bufferSize = 256 << 10

// Buffer batches small writes. It retains its first error, which Flush returns.
type Buffer struct {
	w       io.Writer
	pending []byte
	flushed int64
	err     error
}

// NewBuffer returns a Buffer that writes to w.
func NewBuffer(w io.Writer) *Buffer { return &Buffer{w: w} }

// Extend appends n bytes, which the caller fills before its next call.
func (b *Buffer) Extend(n int) []byte {
	if len(b.pending)+n > cap(b.pending) {
		b.ensureCapacity(n)
	}
	start := len(b.pending)
	b.pending = b.pending[:start+n]
	return b.pending[start:]
}

func (b *Buffer) ensureCapacity(n int) {
	if len(b.pending)+n > bufferSize {
		_ = b.Flush() // b.err retains the error
	}
	b.pending = slices.Grow(b.pending, n)
}

func (b *Buffer) Write(p []byte) (int, error) {
	return copy(b.Extend(len(p)), p), b.err
}

// Size returns how many bytes were written.
func (b *Buffer) Size() int64 { return b.flushed + int64(len(b.pending)) }

// Err returns the first error so far.
func (b *Buffer) Err() error { return b.err }

// Flush writes what is pending.
func (b *Buffer) Flush() error {
	if b.err == nil && len(b.pending) > 0 {
		_, b.err = b.w.Write(b.pending)
	}
	b.flushed += int64(len(b.pending))
	b.pending = b.pending[:0]
	return b.err
}

// File is temporary storage that is deleted when it is closed.
type File interface {
	io.WriteCloser
	io.ReaderAt
}

// Scratch is a Buffer that can be read while it is written. It opens its file
// only when it exceeds bufferSize, so small jobs never write to disk. Reads may
// be concurrent with each other, but not with a write.
type Scratch struct {
	Buffer
	file lazyFile
}

// NewScratch returns an empty Scratch that gets its file from open.
func NewScratch(open func() (File, error)) *Scratch {
	s := &Scratch{file: lazyFile{open: open}}
	s.w = &s.file
	return s
}

// ReadAt implements io.ReaderAt.
func (s *Scratch) ReadAt(p []byte, off int64) (n int, err error) {
	if s.err != nil {
		return 0, s.err
	}
	if off < s.flushed {
		n, err = s.file.ReadAt(p[:min(int64(len(p)), s.flushed-off)], off)
		if err != nil {
			return n, err
		}
	}
	if start := off + int64(n) - s.flushed; start >= 0 && start < int64(len(s.pending)) {
		n += copy(p[n:], s.pending[start:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Run returns what was written from byte offset on, as a run.
func (s *Scratch) Run(offset int64) Run {
	return Run{Data: s, Offset: offset, Len: (s.Size() - offset) / RecordSize}
}

// Section returns a reader of all that was written.
func (s *Scratch) Section() *io.SectionReader { return io.NewSectionReader(s, 0, s.Size()) }

// Close releases the disk space.
func (s *Scratch) Close() {
	if s.file.File != nil {
		s.file.Close()
	}
}

type lazyFile struct {
	File
	open func() (File, error)
}

func (f *lazyFile) Write(p []byte) (int, error) {
	if f.File == nil {
		file, err := f.open()
		if err != nil {
			return 0, err
		}
		f.File = file
	}
	return f.File.Write(p)
}
