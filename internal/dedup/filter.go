package dedup

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"jsieve/internal/extsort"
)

// Filter reads the matches of one signed part from the repeats files.
type Filter struct {
	options      Options
	signature    *storedFile
	repeatsFiles []*storedFile
	repeats      []extsort.Run // one for each file
	replay       *replay
	closers      []io.Closer // all open files

	mu        sync.Mutex // guards the following fields
	catalog   *catalog
	searchers []extsort.Searcher
	// chainRoots caches, for the start of a dropped document, an ordinal of the
	// kept document at the end of its chain.
	chainRoots map[Ordinal]Ordinal
	chain      []Ordinal
}

// NewFilter opens signature number part, with the repeats files of all ranges in order.
func NewFilter(o Options, signatures []Source, part int, repeats []Source) (*Filter, error) {
	f := &Filter{options: o, catalog: newCatalog(&o, signatures), chainRoots: map[Ordinal]Ordinal{}}
	err := f.openRepeats(repeats)
	if err == nil {
		err = f.readMemberList()
	}
	if err == nil {
		err = f.openSignature(len(o.Against) + part)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Filter) openRepeats(sources []Source) error {
	for i, source := range sources {
		file, err := source.open(f.options.Scheme)
		if err != nil {
			return err
		}
		f.repeatsFiles = append(f.repeatsFiles, file)
		f.closers = append(f.closers, file)
		f.repeats = append(f.repeats, file.getRun(file.Run, 0))
		f.searchers = append(f.searchers, extsort.Searcher{Run: f.repeats[i]})
		switch first := f.repeatsFiles[0]; {
		case file.Range != Range{Number: i, Count: len(sources)}:
			return fmt.Errorf("%s: does not hold the results of range %d/%d", file.name, i, len(sources))
		case file.MemberListDigest != first.MemberListDigest:
			return fmt.Errorf("%s and %s come from different signatures: run --find again", first.name, file.name)
		case file.OnlyAgainst != f.options.OnlyAgainst:
			return fmt.Errorf("%s: --find ran with another setting of --only-dedup-in-index", file.name)
		}
	}
	return nil
}

// readMemberList takes the catalog's ordinals from the first repeats file, so
// that a filter task does not open every signature, and verifies the indexes.
func (f *Filter) readMemberList() error {
	c, file := f.catalog, f.repeatsFiles[0]
	c.members = make([]member, len(c.sources))
	if file.MemberList.Size != int64(binary.Size(c.members)) {
		return fmt.Errorf("%s: --find ran with other parts or --against indexes: run --find again", file.name)
	}
	if err := binary.Read(file.getSection(file.MemberList), binary.LittleEndian, c.members); err != nil {
		return err
	}
	c.base = c.members[c.indexCount].Base
	for i := range c.indexCount {
		index, err := c.openSource(i)
		if err != nil {
			return err
		}
		index.Close()
	}
	return nil
}

func (f *Filter) openSignature(source int) (err error) {
	f.signature, err = f.catalog.openSource(source)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, f.signature)
	start := f.catalog.members[source].Base
	var repeats []extsort.Run
	if f.signature.OrdinalCount > 0 {
		repeats, err = restrictRuns(f.repeats, uint64(start), uint64(start+f.signature.OrdinalCount-1))
	}
	f.replay = newReplay(f.signature.getSection(f.signature.DocumentList), extsort.Merge(repeats, f.options.Memory/2), start)
	return err
}

// Steps returns the steps that set the matches of a batch. They read only the
// checksums of its documents.
func (f *Filter) Steps() []Step {
	return []Step{{Name: "dedup replay", Ordered: true, Run: f.resolveBatch}}
}

func (f *Filter) resolveBatch(b *Batch) error {
	err := f.replay.resolveBatch(b)
	if errors.Is(err, errDocumentMismatch) {
		return fmt.Errorf("the input is not what %s signed, from document %d on", f.signature.name, f.replay.documentCount)
	}
	return err
}

// CheckComplete returns an error unless all signed documents were submitted.
func (f *Filter) CheckComplete() error {
	actual, expected := f.replay.documentCount, f.signature.DocumentCount
	if actual != expected {
		return fmt.Errorf("the input is not what %s signed: it ends after %d of %d documents", f.signature.name, actual, expected)
	}
	return nil
}

// NewIDResolver returns an IDResolver for the filter's matches.
func (f *Filter) NewIDResolver() IDResolver { return f.appendID }

// appendID follows the chain of first matches, if Options.Chained. A Stream stores
// the end of the chain instead, but a signature is written before any match is known.
func (f *Filter) appendID(dst []byte, ordinal Ordinal) ([]byte, error) {
	const maxCachedRoots = 1 << 18
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.chainRoots) > maxCachedRoots {
		clear(f.chainRoots)
	}
	f.chain = f.chain[:0]
	for {
		entry, source, err := f.catalog.findDocument(ordinal)
		if err != nil {
			return dst, err
		}
		earlier, isDropped := f.chainRoots[entry.start]
		if !isDropped && f.options.Chained && source >= f.catalog.indexCount {
			earlier, isDropped, err = f.findFirstMatch(entry)
			if err != nil {
				return dst, err
			}
		}
		if !isDropped {
			for _, start := range f.chain {
				f.chainRoots[start] = ordinal
			}
			return f.catalog.appendID(dst, entry, source), nil
		}
		f.chain = append(f.chain, entry.start)
		ordinal = earlier
	}
}

// findFirstMatch returns First of a document's first Match, if it has any.
func (f *Filter) findFirstMatch(entry idEntry) (first Ordinal, found bool, err error) {
	earliest := extsort.Record{Key: math.MaxUint64}
	for i := range f.searchers {
		searcher := &f.searchers[i]
		rank, err := searcher.Rank(uint64(entry.start))
		if err != nil {
			return 0, false, err
		}
		if rank == searcher.Run.Len {
			continue
		}
		record, err := searcher.At(rank)
		if err != nil {
			return 0, false, err
		}
		if record.Key < earliest.Key {
			earliest = record
		}
	}
	return Ordinal(earliest.Value), Ordinal(earliest.Key) < entry.end, nil
}

// Close closes the files.
func (f *Filter) Close() {
	f.catalog.close()
	for _, file := range f.closers {
		file.Close()
	}
}
