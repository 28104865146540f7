package record

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"strings"

	"github.com/ulikunitz/xz"
)

// HasPrefix reports whether r begins with prefix. It waits for no more input
// than it takes to tell, and leaves a read error for the next read to report.
func HasPrefix(r *bufio.Reader, prefix string) bool {
	for n := 1; n <= len(prefix); n++ {
		if head, err := r.Peek(n); err != nil || head[n-1] != prefix[n-1] {
			return false
		}
	}
	return true
}

// NewPeekReader prepares r for peeking. bufio.Reader reports an error once, even to a
// Peek that ignores it, so here the first error repeats.
func NewPeekReader(r io.Reader) *bufio.Reader { return bufio.NewReader(&stickyReader{r: r}) }

type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// Decompress undoes xz and bzip2, and returns any other input as it is. The name
// only serves to detect a file that is truncated inside its magic number.
func Decompress(r *bufio.Reader, name string) (*bufio.Reader, error) {
	switch {
	case HasPrefix(r, xzMagic):
		tail := &tailReader{r: r}
		z, err := xz.NewReader(bufio.NewReaderSize(tail, readSize))
		if err != nil {
			return nil, wrapXZError(err)
		}
		return NewPeekReader(&xzReader{r: z, tail: tail}), nil
	case HasPrefix(r, "BZh"):
		// "BZh" is also text, so look for the magic number of a block or of the stream's end.
		head, _ := r.Peek(10)
		if len(head) < 10 || string(head[4:]) == "1AY&SY" || string(head[4:]) == "\x17rE8P\x90" {
			return NewPeekReader(bzip2Reader{r: bzip2.NewReader(r)}), nil
		}
	}
	if suffix := strings.ToLower(path.Ext(name)); suffix == ".xz" || suffix == ".bz2" {
		if head, err := r.Peek(len(xzMagic)); errors.Is(err, io.EOF) &&
			(strings.HasPrefix(xzMagic, string(head)) || strings.HasPrefix("BZh", string(head))) {
			return nil, errors.New("the compressed data is truncated")
		}
	}
	return r, nil
}

const xzMagic = "\xfd7zXZ\x00"

// The readers flatten their errors, so that no io.EOF inside one is mistaken for the end.
type bzip2Reader struct{ r io.Reader }

func (b bzip2Reader) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("bzip2 data is corrupt or truncated: %s", err.Error())
	}
	return n, err
}

// xzReader requires the stream footer: the library accepts a file that is
// truncated between two blocks.
type xzReader struct {
	r    io.Reader
	tail *tailReader
}

func (x *xzReader) Read(p []byte) (int, error) {
	n, err := x.r.Read(p)
	if errors.Is(err, io.EOF) && !x.tail.isFooter() {
		err = io.ErrUnexpectedEOF
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = wrapXZError(err)
	}
	return n, err
}

func wrapXZError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("xz data is corrupt or truncated: %s", err.Error())
}

// tailReader keeps the last bytes before any final zeros, which xz allows as padding.
type tailReader struct {
	r     io.Reader
	last  []byte
	zeros int
}

const xzFooterSize = 12

func (t *tailReader) Read(p []byte) (int, error) {
	n, err := t.r.Read(p)
	if data := bytes.TrimRight(p[:n], "\x00"); len(data) > 0 {
		t.last = append(t.last, make([]byte, min(t.zeros, xzFooterSize))...)
		t.last = append(t.last, data[max(0, len(data)-xzFooterSize):]...)
		t.last = t.last[:copy(t.last, t.last[max(0, len(t.last)-xzFooterSize):])]
		t.zeros = n - len(data)
	} else {
		t.zeros += n
	}
	return n, err
}

func (t *tailReader) isFooter() bool {
	return len(t.last) == xzFooterSize && string(t.last[10:]) == "YZ" &&
		binary.LittleEndian.Uint32(t.last) == crc32.ChecksumIEEE(t.last[4:10])
}
