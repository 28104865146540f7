package extsort

import (
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// A stored file is divided into pages, each followed by its checksum, so that a
// reader of one hash range checks what it reads and reads nothing else.
const (
	pageSize     = 2048
	checksumSize = 8
	pageData     = pageSize - checksumSize
)

// ErrChecksum is returned for a page that is not as it was written.
var ErrChecksum = errors.New("checksum mismatch: the file is corrupt or truncated")

// computeChecksum includes the page number, so that reordered pages are detected.
func computeChecksum(data []byte, page int64) uint64 { return xxhash.Sum64(data) + uint64(page) }

// PageWriter adds checksums to what is written through it.
type PageWriter struct {
	out    *Buffer
	page   []byte
	pages  int64
	digest uint64
}

// NewPageWriter returns a PageWriter that writes to w.
func NewPageWriter(w io.Writer) *PageWriter {
	return &PageWriter{out: NewBuffer(w), page: make([]byte, 0, pageSize)}
}

func (w *PageWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), pageData-len(w.page))
		w.page, rest = append(w.page, rest[:n]...), rest[n:]
		if len(w.page) == pageData {
			w.finishPage()
		}
	}
	return len(p), w.out.err
}

func (w *PageWriter) finishPage() {
	sum := computeChecksum(w.page, w.pages)
	w.digest = w.digest*0x9e3779b97f4a7c15 + sum
	copy(w.out.Extend(len(w.page)+checksumSize), binary.LittleEndian.AppendUint64(w.page, sum))
	w.page = w.page[:0]
	w.pages++
}

// Digest returns a checksum of all that was written.
func (w *PageWriter) Digest() uint64 { return w.digest ^ computeChecksum(w.page, w.pages) }

// Close writes the last page.
func (w *PageWriter) Close() error {
	if len(w.page) > 0 {
		w.finishPage()
	}
	return w.out.Flush()
}

// ReadPages returns the data that a PageWriter wrote to the size bytes of r.
func ReadPages(r io.ReaderAt, size int64) *io.SectionReader {
	return io.NewSectionReader(pageReader{r: r, size: size}, 0, size/pageSize*pageData+max(size%pageSize-checksumSize, 0))
}

type pageReader struct {
	r    io.ReaderAt
	size int64
}

var pageBuffers = sync.Pool{New: func() any { return new([64 * pageSize]byte) }}

// ReadAt relies on the SectionReader around it to stay inside the data.
func (r pageReader) ReadAt(p []byte, off int64) (n int, err error) {
	buf := pageBuffers.Get().(*[64 * pageSize]byte)
	defer pageBuffers.Put(buf)
	page, skip := off/pageData, off%pageData
	stop := min((off+int64(len(p))+pageData-1)/pageData*pageSize, r.size)
	for n < len(p) {
		raw := buf[:min(int64(len(buf)), stop-page*pageSize)]
		if readSize, err := r.r.ReadAt(raw, page*pageSize); readSize < len(raw) {
			return n, err
		}
		for ; len(raw) > 0; page, skip = page+1, 0 {
			size := min(len(raw), pageSize) - checksumSize
			if binary.LittleEndian.Uint64(raw[size:]) != computeChecksum(raw[:size], page) {
				return n, ErrChecksum
			}
			n += copy(p[n:], raw[skip:size])
			raw = raw[size+checksumSize:]
		}
	}
	return n, nil
}
