package dedup

import (
	"io"
	"math"
	"sync"

	"jsieve/internal/extsort"
	"jsieve/internal/platform/memory"
)

// Stream finds the matches of each batch at once, while its tables fit in memory.
// After that it defers all batches, sorts their hashes on disk, and finds their
// matches in a second pass.
type Stream struct {
	Options
	savesIndex bool
	partitions *partitionSet
	// indexesLoaded means that the tables hold, or held, the hashes of the catalog.
	indexesLoaded bool

	// State of the admission step.
	nextAdmitted Ordinal
	deferring    bool

	// State of the last step.
	nextResolved  Ordinal
	documentCount uint64
	deferred      *documentList
	chainReader   idReader
	chainID       []byte

	// Set between the passes.
	repeats      *repeatSet
	clusterSizes *extsort.Scratch

	idsMu     sync.RWMutex
	ids       *idWriter
	catalogMu sync.Mutex
	catalog   *catalog
}

// NewStream starts a Stream. With savesIndex, it keeps what WriteIndex requires.
func NewStream(o Options, savesIndex bool) (*Stream, error) {
	o.KeepIDs = o.KeepIDs || savesIndex
	s := &Stream{
		Options:      o,
		savesIndex:   savesIndex,
		partitions:   newPartitionSet(&o),
		deferred:     newDocumentList(&o),
		ids:          newIDWriter(&o),
		clusterSizes: extsort.NewScratch(o.CreateScratch),
		catalog:      newCatalog(&o, nil),
	}
	if err := s.loadIndexes(); err != nil {
		s.Close()
		return nil, err
	}
	s.deferring = !s.indexesLoaded
	s.nextAdmitted, s.nextResolved = s.catalog.base, s.catalog.base
	return s, nil
}

// fitsInTable reports whether a table can store the ordinals below end.
func (s *Stream) fitsInTable(end Ordinal) bool { return !s.KeepIDs || end < math.MaxUint32 }

// loadIndexes inserts the hashes of the indexes into the tables, if they fit.
func (s *Stream) loadIndexes() error {
	if err := s.catalog.readFooters(); err != nil {
		return err
	}
	if err := s.catalog.verifyIDSections(); err != nil {
		return err
	}
	if !s.fitsInTable(s.catalog.base) || s.ClusterHashCount > 0 {
		return nil
	}
	var hashCounts [maxPartitions]int
	err := s.catalog.forEachPartition(s.partitions, allHashes, func(index int, _ *partition, runs []extsort.Run, _ bool) error {
		for _, run := range runs {
			hashCounts[index] += int(run.Len)
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.indexesLoaded, err = s.partitions.reserveTables(func(index int) int { return hashCounts[index] })
	if err != nil || !s.indexesLoaded {
		return err
	}
	return s.catalog.forEachPartition(s.partitions, allHashes, func(_ int, p *partition, runs []extsort.Run, _ bool) error {
		hashes := extsort.Merge(runs, s.partitions.memory/8)
		for record, ok := hashes.Next(); ok; record, ok = hashes.Next() {
			slot, found := p.table.findSlot(record.Key)
			if found {
				p.reserved.Add(-1)
			} else if err := p.table.insert(slot, record.Key, Ordinal(record.Value)); err != nil {
				return err
			}
		}
		return hashes.Err()
	})
}

// insertsHashes reports whether later documents, or the index, need the input's hashes.
func (s *Stream) insertsHashes() bool { return s.savesIndex || !s.OnlyAgainst }

// Steps returns the steps of the first pass. After them, a batch has its matches
// or is Deferred. Once a batch is Deferred, all later ones are.
func (s *Stream) Steps() []Step {
	clearFirsts := func(b *Batch) error {
		b.firsts = memory.Resize(b.firsts, len(b.Hashes))
		clear(b.firsts)
		return nil
	}
	collectMatches := func(b *Batch) error {
		b.collectMatches()
		return nil
	}
	steps := append([]Step{{Run: clearFirsts}}, s.partitions.buildSteps(s.admitBatch, s.updatePartition)...)
	return append(steps, Step{Run: collectMatches}, Step{Name: "dedup record", Ordered: true, Run: s.recordBatch})
}

// admitBatch assigns the ordinals of b, and reserves memory for its hashes.
func (s *Stream) admitBatch(b *Batch) error {
	b.start = s.nextAdmitted
	s.nextAdmitted += Ordinal(len(b.Hashes))
	s.deferring = s.deferring || !s.fitsInTable(s.nextAdmitted)
	if !s.deferring && s.insertsHashes() {
		fits, err := s.partitions.reserveTables(func(index int) int { return len(b.getPartition(index).hashes) })
		if err != nil {
			return err
		}
		s.deferring = !fits
	}
	b.Deferred = s.deferring
	if b.Deferred {
		return s.partitions.reserveSorters(b)
	}
	return nil
}

// updatePartition looks up the hashes of list, sets b.firsts for the repeats, and
// inserts the others.
func (s *Stream) updatePartition(b *Batch, list hashList, p *partition) error {
	// prefetchDistance hashes are loading at any time, so that their cache misses overlap.
	const prefetchDistance = 12
	if b.Deferred {
		return addToSorter(b, list, p)
	}
	t, inserts, base := &p.table, s.insertsHashes(), s.catalog.base
	for _, hash := range list.hashes[:min(prefetchDistance, len(list.hashes))] {
		t.prefetchSlot(hash)
	}
	insertedCount := 0
	for i, hash := range list.hashes {
		if i+prefetchDistance < len(list.hashes) {
			t.prefetchSlot(list.hashes[i+prefetchDistance])
		}
		if hash == NoHash {
			continue
		}
		slot, found := t.findSlot(hash)
		switch {
		case found && s.isMatch(t.getOrdinal(slot), base):
			b.firsts[list.getIndex(i)] = uint32(t.getOrdinal(slot)) + 1
		case !found && inserts:
			if err := t.insert(slot, hash, b.start+Ordinal(list.getIndex(i))); err != nil {
				return err
			}
			insertedCount++
		}
	}
	if inserts {
		p.reserved.Add(int64(insertedCount - len(list.hashes)))
	}
	return nil
}

func (s *Stream) recordBatch(b *Batch) error {
	if b.Deferred {
		return s.deferred.addBatch(b)
	}
	return s.recordIDs(b)
}

// recordIDs stores the ID of each document of b that a later match may refer to.
func (s *Stream) recordIDs(b *Batch) (err error) {
	if !s.KeepIDs || !s.insertsHashes() {
		return nil
	}
	s.idsMu.Lock()
	defer s.idsMu.Unlock()
	for i, document := range b.documents {
		start := s.nextResolved - s.catalog.base
		s.nextResolved += Ordinal(document.hashCount)
		s.documentCount++
		matches := b.Document(i).Matches
		if len(matches) == int(document.hashCount) {
			continue // it has no first occurrence
		}
		id := b.getID(i)
		if s.Chained && len(matches) > 0 {
			s.chainID, err = s.appendID(s.chainID[:0], matches[0].First, &s.chainReader)
			if err != nil {
				return err
			}
			id = s.chainID
		}
		s.ids.add(idEntry{start: start, end: start + Ordinal(document.hashCount), number: s.documentCount, id: id})
	}
	return s.ids.getError()
}

// StartSecondPass finds the matches of the deferred batches, and returns the steps
// for them. They must be submitted again, in order; their hashes are not required.
func (s *Stream) StartSecondPass() ([]Step, error) {
	sources := s.catalog
	if s.indexesLoaded {
		sources = &catalog{base: s.catalog.base}
	}
	s.repeats = newRepeatSet(&s.Options, s.partitions, s.savesIndex)
	if err := s.repeats.find(sources, allHashes); err != nil {
		return nil, err
	}
	var clusterSizes *recordCursor
	if s.ClusterHashCount > 0 {
		if err := writeClusterSizes(&s.clusterSizes.Buffer, &s.Options, s.repeats.runs, s.catalog.base, s.getClusterBlockSize()); err != nil {
			return nil, err
		}
		clusterSizes = newRecordCursor(extsort.Merge([]extsort.Run{s.clusterSizes.Run(0)}, s.Memory/8))
	}
	replay := newReplay(s.deferred.newReader(), extsort.Merge(s.repeats.runs, s.Memory/2), s.deferred.start)
	replay.clusterSizes = clusterSizes
	resolveBatch := func(b *Batch) error {
		if err := replay.resolveBatch(b); err != nil {
			return err
		}
		return s.recordIDs(b)
	}
	return []Step{{Name: "dedup replay", Ordered: true, Run: resolveBatch}}, nil
}

// NewIDResolver returns an IDResolver for the matches of batches that have
// completed their steps. It may run concurrently with the steps of later batches.
func (s *Stream) NewIDResolver() IDResolver {
	var reader idReader
	return func(dst []byte, first Ordinal) ([]byte, error) {
		s.idsMu.RLock()
		defer s.idsMu.RUnlock()
		return s.appendID(dst, first, &reader)
	}
}

// appendID requires that s.idsMu is held.
func (s *Stream) appendID(dst []byte, ordinal Ordinal, reader *idReader) ([]byte, error) {
	if ordinal < s.catalog.base {
		s.catalogMu.Lock()
		defer s.catalogMu.Unlock()
		entry, source, err := s.catalog.findDocument(ordinal)
		return s.catalog.appendID(dst, entry, source), err
	}
	s.ids.updateReader(reader)
	entry, err := reader.findDocument(ordinal - s.catalog.base)
	return s.catalog.appendID(dst, entry, s.catalog.indexCount), err
}

// WriteIndex writes the hashes that first occurred in the input. It must be called
// after the last batch.
func (s *Stream) WriteIndex(w io.Writer) error {
	file := newFileWriter(w)
	trailer := footer{Kind: indexFile, Scheme: s.Scheme, OrdinalCount: s.nextResolved - s.catalog.base, DocumentCount: s.documentCount}
	trailer.Run = file.writeSection(func(w *extsort.Buffer) error {
		if s.repeats != nil {
			return s.repeats.writeFirstOccurrences(w)
		}
		for index := range s.partitions.partitions {
			s.partitions.partitions[index].table.writeRun(w, s.catalog.base)
		}
		return nil
	})
	s.ids.writeSections(file, &trailer)
	return file.finish(trailer)
}

// Close releases the memory and the disk space.
func (s *Stream) Close() {
	s.partitions.close()
	s.deferred.close()
	s.clusterSizes.Close()
	s.ids.close()
	s.catalog.close()
	if s.repeats != nil {
		s.repeats.close()
	}
}
