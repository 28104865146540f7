package dedup

import (
	"fmt"
	"io"

	"jsieve/internal/extsort"
	"jsieve/internal/platform/memory"
)

// clusterCounter computes how many documents each kept document represents.
//
// Under Options.Chained a dropped document has a parent: the earlier document that
// holds its first match. The parents form a forest whose roots are the kept
// documents, and a cluster is a tree. Visiting the documents from last to first,
// and adding each one's size to its parent's, gives every tree's size.
//
// To bound memory, the documents are visited in blocks. What a block adds to the
// parents in earlier blocks is saved as a sorted run, which those blocks read.
type clusterCounter struct {
	*Options
	repeats []extsort.Run
	base    Ordinal // of document 0; earlier ordinals belong to indexes

	// For each document of the block: 1 plus the First of its first match, or 0 if
	// it is kept; and the number of its descendants.
	firstMatches, descendants []uint64
	carried                   *extsort.Scratch
	carriedRuns               []extsort.Run // document number to descendant count
	sizes                     *extsort.Sorter
}

// getClusterBlockSize returns the number of documents in a block, at 16 bytes each.
func (o *Options) getClusterBlockSize() uint64 { return uint64(max(o.Memory/32, 1<<16)) }

// writeClusterSizes writes a run that maps the first ordinal of each kept document
// with duplicates to the size of its cluster.
func writeClusterSizes(w *extsort.Buffer, o *Options, repeats []extsort.Run, base Ordinal, blockSize uint64) (err error) {
	c := &clusterCounter{
		Options: o,
		repeats: repeats,
		base:    base,
		carried: extsort.NewScratch(o.CreateScratch),
		sizes:   extsort.NewSorter(o.Memory/8, o.CreateScratch),
	}
	defer c.carried.Close()
	defer c.sizes.Close()
	end, err := c.findEnd()
	if err != nil || end == 0 {
		return err
	}
	blockSize = min(blockSize, end)
	arrays, err := memory.Map[uint64](2 * int(blockSize))
	if err != nil {
		return err
	}
	defer memory.Unmap(arrays)
	for end > 0 {
		size := min(blockSize, end)
		clear(arrays)
		c.firstMatches, c.descendants = arrays[:size], arrays[blockSize:][:size]
		if err := c.countBlock(end-size, end); err != nil {
			return err
		}
		end -= size
	}
	sorted, err := c.sizes.Sorted()
	if err != nil {
		return err
	}
	return sorted.WriteAll(w)
}

func (c *clusterCounter) getDocumentNumber(ordinal uint64) uint64 {
	return (ordinal - uint64(c.base)) / uint64(c.ClusterHashCount)
}

func (c *clusterCounter) getFirstOrdinal(document uint64) uint64 {
	return uint64(c.base) + document*uint64(c.ClusterHashCount)
}

// findEnd returns the number after that of the last dropped document.
func (c *clusterCounter) findEnd() (end uint64, err error) {
	for _, run := range c.repeats {
		if run.Len == 0 {
			continue
		}
		searcher := extsort.Searcher{Run: run}
		last, err := searcher.At(run.Len - 1)
		if err != nil {
			return 0, err
		}
		end = max(end, c.getDocumentNumber(last.Key)+1)
	}
	return end, nil
}

// scanRuns visits the records of runs with keys from start to end-1, in order.
func (c *clusterCounter) scanRuns(runs []extsort.Run, start, end uint64, visit func(extsort.Record)) error {
	runs, err := restrictRuns(runs, start, end-1)
	if err != nil {
		return err
	}
	records := extsort.Merge(runs, c.Memory/8)
	for record, ok := records.Next(); ok; record, ok = records.Next() {
		visit(record)
	}
	return records.Err()
}

// countBlock processes the documents from start to end-1.
func (c *clusterCounter) countBlock(start, end uint64) error {
	err := c.scanRuns(c.carriedRuns, start, end, func(r extsort.Record) { c.descendants[r.Key-start] += r.Value })
	if err != nil {
		return err
	}
	err = c.scanRuns(c.repeats, c.getFirstOrdinal(start), c.getFirstOrdinal(end), func(r extsort.Record) {
		if first := &c.firstMatches[c.getDocumentNumber(r.Key)-start]; *first == 0 {
			*first = r.Value + 1
		}
	})
	if err != nil {
		return err
	}
	outgoing := extsort.NewSorter(c.Memory/8, c.CreateScratch)
	defer outgoing.Close()
	for i := len(c.descendants) - 1; i >= 0; i-- {
		size, first := c.descendants[i]+1, c.firstMatches[i]
		switch {
		case first == 0 && size > 1:
			c.sizes.Add(extsort.Record{Key: c.getFirstOrdinal(start + uint64(i)), Value: size})
		case first <= uint64(c.base): // kept without duplicates, or a duplicate of an indexed document
		case c.getDocumentNumber(first-1) >= start:
			c.descendants[c.getDocumentNumber(first-1)-start] += size
		default:
			outgoing.Add(extsort.Record{Key: c.getDocumentNumber(first - 1), Value: size})
		}
	}
	sorted, err := outgoing.Sorted()
	if err != nil {
		return err
	}
	offset := c.carried.Size()
	err = sorted.WriteAll(&c.carried.Buffer)
	c.carriedRuns = append(c.carriedRuns, c.carried.Run(offset))
	return err
}

// WriteClusterSizes writes the cluster sizes of all parts, for LoadClusterSizes.
// It reads all repeats files, so the tasks of a corpus should share the result.
func (f *Filter) WriteClusterSizes(w io.Writer) error {
	file := newFileWriter(w)
	repeats := f.repeatsFiles[0]
	trailer := footer{Kind: clusterSizesFile, Scheme: f.options.Scheme, MemberListDigest: repeats.MemberListDigest, OnlyAgainst: repeats.OnlyAgainst}
	trailer.Run = file.writeSection(func(w *extsort.Buffer) error {
		return writeClusterSizes(w, &f.options, f.repeats, f.catalog.base, f.options.getClusterBlockSize())
	})
	return file.finish(trailer)
}

// LoadClusterSizes makes the filter set Document.ClusterSize from source. It fails
// if WriteClusterSizes did not write source for the same signatures, or if
// it is corrupt.
func (f *Filter) LoadClusterSizes(source Source) error {
	file, err := source.open(f.options.Scheme)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, file)
	repeats := f.repeatsFiles[0]
	if file.Kind != clusterSizesFile || file.MemberListDigest != repeats.MemberListDigest || file.OnlyAgainst != repeats.OnlyAgainst {
		return fmt.Errorf("%s and %s come from different signatures", file.name, repeats.name)
	}
	run, err := file.getRun(file.Run, 0).Between(uint64(f.replay.next), uint64(f.replay.next+f.signature.OrdinalCount))
	if err != nil {
		return err
	}
	// Verify the pages now, while the caller can still write the file again.
	if _, err := io.Copy(io.Discard, file.getSection(extent{Offset: run.Offset, Size: run.Len * extsort.RecordSize})); err != nil {
		return err
	}
	f.replay.clusterSizes = newRecordCursor(extsort.Merge([]extsort.Run{run}, f.options.Memory/8))
	return f.replay.clusterSizes.Err()
}
