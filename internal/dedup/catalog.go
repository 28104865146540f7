package dedup

import (
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"

	"jsieve/internal/extsort"
)

// maxOpenFiles sources are read at once, well within any system's limit.
const maxOpenFiles = 200

// member describes an index or a signature of a catalog. Repeats files store it.
type member struct {
	Digest uint64
	// Base is its first ordinal.
	Base Ordinal
	// DocumentsBefore counts the documents of the preceding signatures.
	DocumentsBefore uint64
}

// catalog assigns consecutive ordinals to the indexes and then the signatures of
// a run, and finds the document that contains an ordinal.
type catalog struct {
	scheme     Scheme
	sources    []Source
	members    []member
	indexCount int     // the first indexCount sources are indexes
	base       Ordinal // the first ordinal after the indexes
	idFiles    map[int]*idFile
}

// idFile is a source that is open for ID lookups.
type idFile struct {
	idReader
	file *storedFile
}

func newCatalog(o *Options, signatures []Source) *catalog {
	return &catalog{
		scheme:     o.Scheme,
		sources:    slices.Concat(o.Against, signatures),
		indexCount: len(o.Against),
		idFiles:    map[int]*idFile{},
	}
}

// readFooters validates every source and assigns its ordinals.
func (c *catalog) readFooters() error {
	var next member
	for i, source := range c.sources {
		file, err := source.open(c.scheme)
		if err != nil {
			return err
		}
		file.Close()
		if file.Kind != signatureFile && (file.Kind != indexFile || i >= c.indexCount) {
			return fmt.Errorf("%s: is a dedup file of the wrong kind (%s)", source.Name, file.Kind)
		}
		next.Digest = file.Digest
		c.members = append(c.members, next)
		next.Base += file.OrdinalCount
		if i < c.indexCount {
			c.base = next.Base
		} else {
			next.DocumentsBefore += file.DocumentCount
		}
	}
	return nil
}

// verifyIDSections checks the pages that follow the hashes of every source. A run
// may never need them, but the first run that is given a corrupt index should report it.
func (c *catalog) verifyIDSections() error {
	for i := range c.sources {
		file, err := c.openSource(i)
		if err != nil {
			return err
		}
		start := file.Run.Offset + file.Run.Size
		_, err = io.Copy(io.Discard, file.getSection(extent{Offset: start, Size: file.data.Size() - start}))
		file.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *catalog) openSource(index int) (*storedFile, error) {
	file, err := c.sources[index].open(c.scheme)
	if err == nil && file.Digest != c.members[index].Digest {
		file.Close()
		return nil, fmt.Errorf("%s: has changed since it was searched for duplicates: run --find again", file.name)
	}
	return file, err
}

// forEachGroup calls visit with the hash runs of maxOpenFiles sources at a time,
// and at least once.
func (c *catalog) forEachGroup(visit func(runs []extsort.Run, isLastGroup bool) error) error {
	visitGroup := func(start, end int) error {
		var runs []extsort.Run
		for i := start; i < end; i++ {
			file, err := c.openSource(i)
			if err != nil {
				return err
			}
			defer file.Close()
			runs = append(runs, file.getRun(file.Run, c.members[i].Base))
		}
		return visit(runs, end == len(c.sources))
	}
	for start := 0; start < max(len(c.sources), 1); start += maxOpenFiles {
		if err := visitGroup(start, min(start+maxOpenFiles, len(c.sources))); err != nil {
			return err
		}
	}
	return nil
}

// forEachPartition is forEachGroup for all partitions in parallel. It divides
// hashRange among them, and passes each the runs restricted to its subrange.
func (c *catalog) forEachPartition(set *partitionSet, hashRange Range, visit func(index int, p *partition, runs []extsort.Run, isLastGroup bool) error) error {
	return c.forEachGroup(func(runs []extsort.Run, isLastGroup bool) error {
		return set.forEach(func(index int, p *partition) error {
			first, last := hashRange.getSubrange(index, len(set.partitions)).getBounds()
			restricted, err := restrictRuns(runs, first, last)
			if err != nil {
				return err
			}
			return visit(index, p, restricted, isLastGroup)
		})
	})
}

// ScanIndexes calls visit for each hash of o.Against, with its ordinal.
func ScanIndexes(o Options, visit func(hash uint64, ordinal Ordinal)) error {
	indexes := newCatalog(&o, nil)
	if err := indexes.readFooters(); err != nil {
		return err
	}
	return indexes.forEachGroup(func(runs []extsort.Run, _ bool) error {
		for i := range runs {
			hashes := extsort.Merge(runs[i:i+1], o.Memory)
			for record, ok := hashes.Next(); ok; record, ok = hashes.Next() {
				visit(record.Key, Ordinal(record.Value))
			}
			if err := hashes.Err(); err != nil {
				return err
			}
		}
		return nil
	})
}

// restrictRuns returns the part of each run with keys from first to last, inclusive.
func restrictRuns(runs []extsort.Run, first, last uint64) ([]extsort.Run, error) {
	restricted := make([]extsort.Run, 0, len(runs))
	for _, run := range runs {
		run, err := run.Between(first, last)
		if err != nil {
			return nil, err
		}
		restricted = append(restricted, run)
	}
	return restricted, nil
}

// findDocument returns the document that contains ordinal, and the index of its source.
func (c *catalog) findDocument(ordinal Ordinal) (entry idEntry, source int, err error) {
	source = sort.Search(len(c.members), func(i int) bool { return c.members[i].Base > ordinal }) - 1
	ids := c.idFiles[source]
	if ids == nil {
		if len(c.idFiles) >= maxOpenFiles {
			c.close()
		}
		file, err := c.openSource(source)
		if err != nil {
			return idEntry{}, 0, err
		}
		ids = &idFile{file: file, entries: file.getSection(file.IDs), size: file.IDs.Size}
		ids.fences.Run = file.getRun(file.IDFences, 0)
		c.idFiles[source] = ids
	}
	m := c.members[source]
	entry, err = ids.findDocument(ordinal - m.Base)
	entry.start += m.Base
	entry.end += m.Base
	entry.number += m.DocumentsBefore
	return entry, source, err
}

func (c *catalog) close() {
	for _, ids := range c.idFiles {
		ids.file.Close()
	}
	clear(c.idFiles)
}

// appendID appends a document's ID as JSON. A document without one is identified
// by its number: "#12" in the input, "index 1 #12" in the first index.
func (c *catalog) appendID(dst []byte, entry idEntry, source int) []byte {
	if len(entry.id) > 0 {
		return append(dst, entry.id...)
	}
	dst = append(dst, '"')
	if source < c.indexCount {
		dst = strconv.AppendInt(append(dst, "index "...), int64(source+1), 10)
		dst = append(dst, ' ')
	}
	dst = strconv.AppendUint(append(dst, '#'), entry.number, 10)
	return append(dst, '"')
}
