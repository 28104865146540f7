// Package counter counts byte strings exactly, in bounded memory. Package
// extsort sorts fixed-size records; this one keeps variable-length keys.
//
// A run is a sequence of (key, count) records with distinct, ascending keys. It
// is prefix-compressed: a record is three varints (the length of the prefix that
// the key shares with the previous key, the length of the remaining suffix, and
// the count), then the suffix. A fence is an entry of a run's sparse in-memory
// index, which lets a merge start in the middle of the run.
package counter

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
	"sort"

	"jsieve/internal/extsort"
)

const maxHeaderBytes = 3 * binary.MaxVarintLen64

// A Run is a stored run, or a key range of one.
type Run struct {
	data *io.SectionReader
	// previousKey precedes the first record, which is compressed against it.
	previousKey []byte
	lastKey     []byte // known only for a run that a Store wrote
	fences      []fence
}

// NewRun returns the run that a Writer wrote to data. It has no fences until BuildIndex.
func NewRun(data *io.SectionReader) Run { return Run{data: data} }

// BuildIndex reads the entire run to find its fences.
func (r *Run) BuildIndex() error {
	var index fenceIndex
	c := newCursor(*r)
	for c.next() {
		index.observe(c.key, c.position())
	}
	r.fences = index.fences
	return c.err
}

// Slice returns the records with start <= key < end. A nil end is unbounded.
func (r Run) Slice(start, end []byte) (Run, error) {
	first, err := r.seek(start)
	if err != nil {
		return Run{}, err
	}
	last := fence{offset: r.data.Size()}
	if end != nil {
		last, err = r.seek(end)
	}
	return r.sliceAt(first, last.offset), err
}

func (r Run) sliceAt(start fence, endOffset int64) Run {
	return Run{data: io.NewSectionReader(r.data, start.offset, endOffset-start.offset), previousKey: start.key}
}

// seek returns the position of the first record whose key is at least key.
func (r Run) seek(key []byte) (fence, error) {
	start := fence{key: r.previousKey}
	index := sort.Search(len(r.fences), func(i int) bool { return bytes.Compare(r.fences[i].key, key) >= 0 })
	if index > 0 {
		start = r.fences[index-1]
	}
	found := fence{key: slices.Clone(start.key), offset: start.offset}
	c := newCursor(r.sliceAt(start, r.data.Size()))
	for c.next() && bytes.Compare(c.key, key) < 0 {
		found.key = append(found.key[:0], c.key...)
		found.offset = start.offset + c.position()
	}
	return found, c.err
}

// A Writer writes one run.
type Writer struct {
	out     *extsort.Buffer
	start   int64 // the offset of the run in out
	lastKey []byte
	index   fenceIndex
}

// NewWriter returns a Writer that appends to out.
func NewWriter(out *extsort.Buffer) *Writer { return &Writer{out: out, start: out.Size()} }

// Add writes a record. Its key must be greater than all earlier keys.
func (w *Writer) Add(key []byte, count int64) {
	prefixLen := commonPrefixLen(key, w.lastKey, 0)
	suffix := key[prefixLen:]
	if uint64(prefixLen|len(suffix))|uint64(count) < 0x80 { // each varint is one byte
		record := w.out.Extend(3 + len(suffix))
		record[0], record[1], record[2] = byte(prefixLen), byte(len(suffix)), byte(count)
		copy(record[3:], suffix)
	} else {
		header := make([]byte, 0, maxHeaderBytes)
		for _, n := range [...]uint64{uint64(prefixLen), uint64(len(suffix)), uint64(count)} {
			header = binary.AppendUvarint(header, n)
		}
		copy(w.out.Extend(len(header)), header)
		copy(w.out.Extend(len(suffix)), suffix)
	}
	w.lastKey = append(w.lastKey[:0], key...)
	w.index.observe(key, w.out.Size()-w.start)
}

// AddRun writes the same bytes as Add for each record of run, which a Store
// wrote. Only the first record is decoded, to compress it against the last key.
func (w *Writer) AddRun(run Run) error {
	c := newCursor(run)
	if !c.next() {
		return c.err
	}
	w.Add(c.key, c.count)
	w.lastKey = append(w.lastKey[:0], run.lastKey...)
	_, err := io.Copy(w.out, io.NewSectionReader(run.data, c.position(), run.data.Size()-c.position()))
	return err
}

// commonPrefixLen returns the length of the common prefix of a and b, whose
// first n bytes are known to be equal. It reads up to their capacity, so that
// short keys are compared eight bytes at a time too.
func commonPrefixLen(a, b []byte, n int) int {
	limit := min(len(a), len(b))
	for ; n < limit && n+8 <= min(cap(a), cap(b)); n += 8 {
		difference := binary.LittleEndian.Uint64(a[n:n+8]) ^ binary.LittleEndian.Uint64(b[n:n+8])
		if difference != 0 {
			return min(n+bits.TrailingZeros64(difference)/8, limit)
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return min(n, limit)
}
