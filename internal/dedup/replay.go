package dedup

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"jsieve/internal/extsort"
)

// documentList records, for each document of a first pass, its checksum (4 bytes)
// and its number of hashes (a varint). The second pass derives the ordinals of a
// document from it, without hashing the document again.
type documentList struct {
	scratch *extsort.Scratch
	start   Ordinal // of the first document
	encoded []byte
}

const (
	checksumSize     = 4
	maxListEntrySize = checksumSize + binary.MaxVarintLen64
)

func newDocumentList(o *Options) *documentList {
	return &documentList{scratch: extsort.NewScratch(o.CreateScratch)}
}

func (l *documentList) addBatch(b *Batch) error {
	if l.scratch.Size() == 0 {
		l.start = b.start
	}
	encoded := l.encoded[:0]
	for _, document := range b.documents {
		encoded = binary.LittleEndian.AppendUint32(encoded, document.checksum)
		encoded = binary.AppendUvarint(encoded, uint64(document.hashCount))
	}
	l.encoded = encoded
	_, err := l.scratch.Write(encoded)
	return err
}

func (l *documentList) newReader() io.Reader { return l.scratch.Section() }

func (l *documentList) close() { l.scratch.Close() }

// replay is the second pass. It assigns sorted matches to the documents of a documentList.
type replay struct {
	list   *bufio.Reader
	unread []byte // the suffix of list's buffer that is not yet decoded

	repeats      *recordCursor
	clusterSizes *recordCursor // nil unless they are requested
	next         Ordinal       // of the next document
	// documentCount counts the documents so far, including one that failed.
	documentCount uint64
}

// recordCursor is a Merger with one record of lookahead.
type recordCursor struct {
	*extsort.Merger
	current extsort.Record
	isValid bool
}

func newRecordCursor(merger *extsort.Merger) *recordCursor {
	c := &recordCursor{Merger: merger}
	c.advance()
	return c
}

func (c *recordCursor) advance() { c.current, c.isValid = c.Next() }

// isBefore reports whether the current record exists and has a key below end.
func (c *recordCursor) isBefore(end Ordinal) bool { return c.isValid && Ordinal(c.current.Key) < end }

func newReplay(list io.Reader, repeats *extsort.Merger, start Ordinal) *replay {
	return &replay{list: bufio.NewReaderSize(list, 64<<10), repeats: newRecordCursor(repeats), next: start}
}

var errDocumentMismatch = errors.New("the document differs from that of the first pass")

// resolveBatch sets the matches of the next documents.
func (r *replay) resolveBatch(b *Batch) (err error) {
	b.matches, b.clusterSizes = b.matches[:0], b.clusterSizes[:0]
	for i := range b.documents {
		document := &b.documents[i]
		r.documentCount++
		document.hashCount, err = r.readEntry(document.checksum)
		if err != nil {
			return err
		}
		start := r.next
		r.next += Ordinal(document.hashCount)
		for ; r.repeats.isBefore(r.next); r.repeats.advance() {
			b.addMatch(int(Ordinal(r.repeats.current.Key)-start), Ordinal(r.repeats.current.Value))
		}
		document.matchEnd = uint32(len(b.matches))
		if r.clusterSizes != nil {
			b.clusterSizes = append(b.clusterSizes, r.readClusterSize())
		}
	}
	if r.clusterSizes != nil && r.clusterSizes.Err() != nil {
		return r.clusterSizes.Err()
	}
	return r.repeats.Err()
}

// readClusterSize returns the cluster size of the document that ends at r.next.
func (r *replay) readClusterSize() uint64 {
	if !r.clusterSizes.isBefore(r.next) {
		return 1
	}
	size := r.clusterSizes.current.Value
	r.clusterSizes.advance()
	return size
}

// readEntry verifies the checksum of the next document and returns its number of hashes.
func (r *replay) readEntry(checksum uint32) (hashCount uint32, err error) {
	if len(r.unread) < maxListEntrySize {
		_, _ = r.list.Discard(r.list.Buffered() - len(r.unread)) // buffered bytes cannot fail
		r.unread, err = r.list.Peek(r.list.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
	}
	if len(r.unread) <= checksumSize || binary.LittleEndian.Uint32(r.unread) != checksum {
		return 0, errDocumentMismatch
	}
	count, size := binary.Uvarint(r.unread[checksumSize:])
	r.unread = r.unread[checksumSize+max(size, 0):]
	return uint32(count), nil
}
