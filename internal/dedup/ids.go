package dedup

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"jsieve/internal/extsort"
)

// Document IDs stay on disk, as a list of entries in order of ordinal. An entry is
// four varints and the ID: the ordinals skipped since the previous entry, the
// document's number of hashes, its number in the input, and the length of the ID.
// A sparse index, the fences, maps an ordinal to the offset of its entry about
// every fenceInterval bytes.
const fenceInterval = 512

// idEntry describes the document that has the ordinals from start to end-1.
type idEntry struct {
	start, end Ordinal
	number     uint64 // stored only if id is empty
	id         []byte
}

type idWriter struct {
	entries, fences *extsort.Scratch
	nextFenceOffset int64
	previousEnd     Ordinal
	encoded         []byte
}

func newIDWriter(o *Options) *idWriter {
	return &idWriter{entries: extsort.NewScratch(o.CreateScratch), fences: extsort.NewScratch(o.CreateScratch)}
}

// add appends an entry. getError reports a failure.
func (w *idWriter) add(entry idEntry) {
	if offset := w.entries.Size(); offset >= w.nextFenceOffset {
		extsort.Write(&w.fences.Buffer, extsort.Record{Key: uint64(entry.start), Value: uint64(offset)})
		w.nextFenceOffset = offset + fenceInterval
		w.previousEnd = entry.start
	}
	if len(entry.id) > 0 {
		entry.number = 0
	}
	header := binary.AppendUvarint(w.encoded[:0], uint64(entry.start-w.previousEnd))
	header = binary.AppendUvarint(header, uint64(entry.end-entry.start))
	header = binary.AppendUvarint(header, entry.number)
	header = binary.AppendUvarint(header, uint64(len(entry.id)))
	w.encoded = append(header, entry.id...)
	w.previousEnd = entry.end
	copy(w.entries.Extend(len(w.encoded)), w.encoded)
}

func (w *idWriter) getError() error { return cmp.Or(w.entries.Err(), w.fences.Err()) }

// updateReader makes r see all entries that were added so far.
func (w *idWriter) updateReader(r *idReader) {
	r.entries = w.entries
	r.size = w.entries.Size()
	r.fences.Run = w.fences.Run(0)
}

func (w *idWriter) writeSections(file *fileWriter, trailer *footer) {
	trailer.IDs = file.copySection(w.entries.Section())
	trailer.IDFences = file.copySection(w.fences.Section())
}

func (w *idWriter) close() {
	w.entries.Close()
	w.fences.Close()
}

type idReader struct {
	entries io.ReaderAt
	size    int64
	fences  extsort.Searcher
	// block caches the entries between two fences, from blockOffset on.
	block       []byte
	blockOffset int64
}

var errMissingID = errors.New("corrupt dedup index: a hash belongs to no document")

// findDocument returns the entry that contains ordinal. Its id is valid until the next call.
func (r *idReader) findDocument(ordinal Ordinal) (idEntry, error) {
	end, err := r.loadBlock(ordinal)
	if err != nil {
		return idEntry{}, err
	}
	for rest := r.block; len(rest) > 0; {
		var fields [4]uint64
		for i := range fields {
			value, size := binary.Uvarint(rest)
			if size <= 0 {
				return idEntry{}, errMissingID
			}
			fields[i], rest = value, rest[size:]
		}
		skipped, hashCount, number, idSize := fields[0], fields[1], fields[2], fields[3]
		if idSize > uint64(len(rest)) {
			break
		}
		start := end + Ordinal(skipped)
		end = start + Ordinal(hashCount)
		if start <= ordinal && ordinal < end {
			return idEntry{start: start, end: end, number: number, id: rest[:idSize]}, nil
		}
		rest = rest[idSize:]
	}
	return idEntry{}, errMissingID
}

// loadBlock reads the block that contains ordinal, and returns its first ordinal.
func (r *idReader) loadBlock(ordinal Ordinal) (Ordinal, error) {
	rank, err := r.fences.Rank(uint64(ordinal) + 1)
	if err != nil {
		return 0, err
	}
	if rank == 0 {
		return 0, errMissingID
	}
	fence, err := r.fences.At(rank - 1)
	nextFence := extsort.Record{Value: uint64(r.size)}
	if err == nil && rank < r.fences.Run.Len {
		nextFence, err = r.fences.At(rank)
	}
	if err != nil {
		return 0, err
	}
	offset, size := int64(fence.Value), int(nextFence.Value-fence.Value)
	if offset != r.blockOffset || size != len(r.block) {
		r.block = slices.Grow(r.block[:0], size)[:size]
		r.blockOffset = offset
		if readSize, err := r.entries.ReadAt(r.block, offset); readSize < size {
			r.block = r.block[:0]
			return 0, err
		}
	}
	return Ordinal(fence.Key), nil
}
