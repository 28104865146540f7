package dedup

import "jsieve/internal/platform/memory"

// The memory of a Batch, at most, for each of its documents and hashes.
const (
	BytesPerDocument = 48
	BytesPerHash     = 40
)

// Batch holds consecutive documents, and after its steps, their matches. The
// zero value is empty. Its arrays are flat, so that a document costs a few bytes.
type Batch struct {
	// Hashes are those of all documents. The caller appends the hashes of a
	// document and then calls AddDocument.
	Hashes []uint64
	// Deferred means that the steps produced no matches: the documents must be
	// submitted again in a second pass.
	Deferred bool

	documents    []documentEntry
	ids          [][]byte // of the first len(ids) documents
	matches      []Match
	clusterSizes []uint64 // empty unless they are requested
	start        Ordinal  // of the first hash

	// With several partitions, partitionEnds delimits them in sortedHashes, and
	// sortedIndexes holds the index in Hashes of each.
	partitionEnds []int
	sortedHashes  []uint64
	sortedIndexes []uint32
	// firsts holds, for each hash, 1 plus the ordinal that it repeats, or 0.
	firsts []uint32
}

type documentEntry struct {
	hashEnd, matchEnd uint32 // in Batch.Hashes and Batch.matches
	hashCount         uint32 // is also set in a second pass, which has no hashes
	checksum          uint32
}

// Document is the result for one document of a Batch.
type Document struct {
	// Hashes is empty if an earlier pass computed them.
	Hashes []uint64
	// Matches are in order of Index.
	Matches []Match
	// ClusterSize counts a kept document and the duplicates that lead back to it.
	// It is 0 unless Options.ClusterHashCount is set.
	ClusterSize uint64
}

// Reset empties the batch and keeps its buffers.
func (b *Batch) Reset() {
	b.Hashes = b.Hashes[:0]
	b.documents = b.documents[:0]
	b.ids = b.ids[:0]
	b.matches = b.matches[:0]
	b.Deferred = false
}

// AddDocument adds the document whose hashes were appended last. id is JSON, or
// empty, and must stay valid during the steps. A Filter uses checksum to verify
// that this is the document that was signed.
func (b *Batch) AddDocument(id []byte, checksum uint32) {
	hashStart := uint32(0)
	if n := len(b.documents); n > 0 {
		hashStart = b.documents[n-1].hashEnd
	}
	if len(id) > 0 {
		b.ids = append(b.ids, make([][]byte, len(b.documents)-len(b.ids))...)
		b.ids = append(b.ids, id)
	}
	hashEnd := uint32(len(b.Hashes))
	b.documents = append(b.documents, documentEntry{hashEnd: hashEnd, hashCount: hashEnd - hashStart, checksum: checksum})
}

// Document returns the result for document number index.
func (b *Batch) Document(index int) Document {
	var previous documentEntry
	if index > 0 {
		previous = b.documents[index-1]
	}
	entry := b.documents[index]
	document := Document{
		Hashes:  b.Hashes[previous.hashEnd:entry.hashEnd],
		Matches: b.matches[previous.matchEnd:entry.matchEnd],
	}
	if index < len(b.clusterSizes) {
		document.ClusterSize = b.clusterSizes[index]
	}
	return document
}

func (b *Batch) getID(index int) []byte {
	if index >= len(b.ids) {
		return nil
	}
	return b.ids[index]
}

func (b *Batch) addMatch(index int, first Ordinal) {
	b.matches = append(memory.Grow(b.matches, 1), Match{Index: index, First: first})
}

// groupByPartition counting-sorts the hashes by their top partitionBits bits.
// The sort is stable, so equal hashes stay in order of ordinal.
func (b *Batch) groupByPartition(partitionBits uint) {
	if partitionBits == 0 {
		b.partitionEnds = append(b.partitionEnds[:0], len(b.Hashes))
		return
	}
	shift := (64 - partitionBits) % 64
	var offsets [maxPartitions]int
	for _, hash := range b.Hashes {
		offsets[hash>>shift%maxPartitions]++
	}
	total := 0
	for i, count := range offsets {
		offsets[i] = total
		total += count
	}
	hashes := memory.Resize(b.sortedHashes, total)
	indexes := memory.Resize(b.sortedIndexes, total)
	for i, hash := range b.Hashes {
		offset := &offsets[hash>>shift%maxPartitions]
		hashes[*offset] = hash
		indexes[*offset] = uint32(i)
		*offset++
	}
	b.sortedHashes, b.sortedIndexes = hashes, indexes
	b.partitionEnds = append(b.partitionEnds[:0], offsets[:1<<partitionBits]...)
}

// hashList is the hashes of a batch that belong to one partition.
type hashList struct {
	hashes  []uint64
	indexes []uint32 // nil if hashes is all of Batch.Hashes
}

// getIndex returns the index in Batch.Hashes of hashes[i].
func (l *hashList) getIndex(i int) int {
	if l.indexes == nil {
		return i
	}
	return int(l.indexes[i])
}

func (b *Batch) getPartition(partition int) hashList {
	if len(b.partitionEnds) == 1 {
		return hashList{hashes: b.Hashes}
	}
	start, end := 0, b.partitionEnds[partition]
	if partition > 0 {
		start = b.partitionEnds[partition-1]
	}
	return hashList{hashes: b.sortedHashes[start:end], indexes: b.sortedIndexes[start:end]}
}

// collectMatches converts b.firsts to the matches of each document.
func (b *Batch) collectMatches() {
	hashStart := uint32(0)
	for i := range b.documents {
		entry := &b.documents[i]
		for index, first := range b.firsts[hashStart:entry.hashEnd] {
			if first != 0 {
				b.addMatch(index, Ordinal(first-1))
			}
		}
		entry.matchEnd = uint32(len(b.matches))
		hashStart = entry.hashEnd
	}
}
