package extsort

import (
	"math"
	"math/bits"
)

// Merger reads several runs as one, in order of key and then of value.
type Merger struct {
	cursors []cursor
	// tree is a loser tree: node i holds the greater of the minima of subtrees
	// 2i and 2i+1, and node 0 holds the overall minimum.
	tree      []treeNode
	remaining int64
	err       error
}

type treeNode struct {
	Record
	cursor uint64
}

type cursor struct {
	unread Run
	buf    []byte
	offset int // of the next record in buf
}

// minRead and maxRead bound the size in bytes of the read buffer of one run.
const minRead, maxRead = 4 << 10, 256 << 10

// sentinel marks an exhausted run. It sorts after every record, because no
// record may have its value.
var sentinel = Record{Key: math.MaxUint64, Value: math.MaxUint64}

// Merge merges runs through buffers of about memory bytes in all.
func Merge(runs []Run, memory int64) *Merger {
	m := &Merger{}
	size := min(max(memory/int64(len(runs)+1), minRead), maxRead) / RecordSize
	for _, r := range runs {
		if r.Len > 0 {
			m.remaining += r.Len
			m.cursors = append(m.cursors, cursor{unread: r, buf: make([]byte, 0, min(size, r.Len)*RecordSize)})
		}
	}
	if m.remaining > 0 {
		m.tree = make([]treeNode, len(m.cursors))
		m.tree[0] = m.buildTree(1)
	}
	return m
}

// buildTree fills the subtree of node and returns its minimum.
func (m *Merger) buildTree(node int) treeNode {
	if i := node - len(m.cursors); i >= 0 {
		return treeNode{Record: m.advance(&m.cursors[i]), cursor: uint64(i)}
	}
	a, b := m.buildTree(2*node), m.buildTree(2*node+1)
	if lessMask(b.Record, a.Record) != 0 {
		a, b = b, a
	}
	m.tree[node] = b
	return a
}

// lessMask returns all ones if a sorts before b, else zero.
func lessMask(a, b Record) uint64 {
	_, borrow := bits.Sub64(a.Value, b.Value, 0)
	_, borrow = bits.Sub64(a.Key, b.Key, borrow)
	return -borrow
}

// Next returns the next record, or false at the end and after an error.
func (m *Merger) Next() (Record, bool) {
	if m.remaining <= 0 {
		return Record{}, false
	}
	m.remaining--
	tree := m.tree
	next, i := tree[0].Record, tree[0].cursor
	r := m.advance(&m.cursors[i])
	for node := (uint(i) + uint(len(tree))) / 2; node > 0; node /= 2 {
		// Swap under a mask, because a branch on random keys is mispredicted half the time.
		t := &tree[node]
		swap := lessMask(t.Record, r)
		key, value, cursor := (t.Key^r.Key)&swap, (t.Value^r.Value)&swap, (t.cursor^i)&swap
		t.Key, t.Value, t.cursor = t.Key^key, t.Value^value, t.cursor^cursor
		r.Key, r.Value, i = r.Key^key, r.Value^value, i^cursor
	}
	tree[0] = treeNode{Record: r, cursor: i}
	return next, true
}

// Err returns the read error that ended the merge early, if one did.
func (m *Merger) Err() error { return m.err }

// WriteAll writes the remaining records to w as one run.
func (m *Merger) WriteAll(w *Buffer) error {
	for r, ok := m.Next(); ok && w.err == nil; r, ok = m.Next() {
		Write(w, r)
	}
	if m.err != nil {
		return m.err
	}
	return w.err
}

func (m *Merger) advance(c *cursor) Record {
	if c.offset == len(c.buf) && !m.refill(c) {
		return sentinel
	}
	r := decodeRecord(c.buf[c.offset:])
	c.offset += RecordSize
	r.Value += c.unread.Base
	return r
}

func (m *Merger) refill(c *cursor) bool {
	n := min(c.unread.Len, int64(cap(c.buf)/RecordSize))
	if n == 0 {
		return false
	}
	c.buf, c.offset = c.buf[:n*RecordSize], 0
	if err := c.unread.read(c.buf, 0); err != nil {
		m.err, m.remaining = err, 0
		return false
	}
	c.unread = c.unread.Slice(n, c.unread.Len)
	return true
}
