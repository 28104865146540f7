package counter

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

const readSize = 32 << 10

var errMalformed = errors.New("malformed record in stored counts")

// A cursor reads the records of a run in order.
type cursor struct {
	data       *io.SectionReader
	readOffset int64 // of the first byte that is not in buffer
	buffer     []byte
	unread     []byte // a suffix of buffer
	err        error

	key       []byte
	count     int64
	prefixLen int // shared with the previous key
}

func newCursor(run Run) *cursor {
	return &cursor{data: run.data, key: slices.Clone(run.previousKey)}
}

// position returns the offset of the next record.
func (c *cursor) position() int64 { return c.readOffset - int64(len(c.unread)) }

// fill buffers the next n bytes, or as many as the run has.
func (c *cursor) fill(n uint64) bool {
	size := int(min(max(n, readSize), uint64(c.data.Size()-c.position())))
	retained := len(c.unread)
	c.buffer = slices.Grow(append(c.buffer[:0], c.unread...), size-retained)[:size]
	c.unread = c.buffer
	readCount, err := c.data.ReadAt(c.buffer[retained:], c.readOffset)
	c.readOffset += int64(readCount)
	if readCount < size-retained {
		c.err = err
	}
	return c.err == nil && size > 0
}

// next advances to the next record. It returns false at the end of the run, or after setting c.err.
func (c *cursor) next() bool {
	const inlineBytes = 16
	b := c.unread
	if len(b) < 3+inlineBytes || b[0]|b[1]|b[2] >= 0x80 {
		return c.nextGeneral()
	}
	// The fast path: one-byte varints, and a suffix that one fixed-size move copies.
	prefixLen, suffixLen := int(b[0]), int(b[1])
	if suffixLen > inlineBytes || prefixLen+inlineBytes > cap(c.key) || !c.isAscending(prefixLen, b[3:3+suffixLen]) {
		return c.nextGeneral()
	}
	*(*[inlineBytes]byte)(c.key[prefixLen : prefixLen+inlineBytes]) = [inlineBytes]byte(b[3:])
	c.key = c.key[:prefixLen+suffixLen]
	c.prefixLen, c.count = prefixLen, int64(b[2])
	c.unread = c.unread[3+suffixLen:]
	return true
}

// isAscending reports whether the record's key is greater than c.key and shares
// exactly prefixLen bytes with it. The merge depends on both.
func (c *cursor) isAscending(prefixLen int, suffix []byte) bool {
	return len(suffix) > 0 && (prefixLen == len(c.key) || prefixLen < len(c.key) && suffix[0] > c.key[prefixLen])
}

func (c *cursor) nextGeneral() bool {
	if len(c.unread) < maxHeaderBytes && !c.fill(maxHeaderBytes) {
		return false
	}
	isFirst := c.position() == 0
	var header [3]uint64
	for i := range header {
		value, size := binary.Uvarint(c.unread)
		if size <= 0 {
			c.err = errMalformed
			return false
		}
		header[i] = value
		c.unread = c.unread[size:]
	}
	prefixLen, suffixLen := header[0], header[1]
	if suffixLen > uint64(len(c.unread)) {
		c.fill(suffixLen)
	}
	if c.err != nil {
		return false
	}
	isEmptyKey := isFirst && len(c.key) == 0 && prefixLen+suffixLen == 0
	if prefixLen > uint64(len(c.key)) || suffixLen > uint64(len(c.unread)) || !isEmptyKey && !c.isAscending(int(prefixLen), c.unread[:suffixLen]) {
		c.err = errMalformed
		return false
	}
	c.key = slices.Grow(append(c.key[:prefixLen], c.unread[:suffixLen]...), 32) // capacity for the fast path
	c.prefixLen, c.count = int(prefixLen), int64(header[2])
	c.unread = c.unread[suffixLen:]
	return true
}
