package dedup

import (
	"io"

	"jsieve/internal/extsort"
)

// repeatSet finds matches by sorting: among the hashes in order of value and then
// ordinal, the first of each value is the first occurrence and the rest are repeats.
type repeatSet struct {
	options    *Options
	partitions *partitionSet
	// For each partition, sorters holds its matches, and firstOccurrences its part
	// of the index, if one is saved.
	sorters          []*extsort.Sorter
	firstOccurrences []*extsort.Scratch
	// runs is the result. It maps the ordinal of each match to its first ordinal.
	runs []extsort.Run
}

func newRepeatSet(o *Options, partitions *partitionSet, savesIndex bool) *repeatSet {
	r := &repeatSet{options: o, partitions: partitions}
	for range partitions.partitions {
		r.sorters = append(r.sorters, extsort.NewSorter(partitions.getSortMemory()/2, o.CreateScratch))
		if savesIndex {
			r.firstOccurrences = append(r.firstOccurrences, extsort.NewScratch(o.CreateScratch))
		}
	}
	return r
}

// find searches the hashes in the partitions' sorters, and those of sources that
// are in hashRange. The partitions are searched in parallel.
func (r *repeatSet) find(sources *catalog, hashRange Range) error {
	var runs [maxPartitions][]extsort.Run
	err := sources.forEachPartition(r.partitions, hashRange, func(index int, p *partition, stored []extsort.Run, isLastGroup bool) error {
		if !isLastGroup {
			return p.sorter.AddRun(extsort.Merge(stored, r.partitions.memory/2).WriteAll)
		}
		defer p.sorter.Close()
		hashes, err := p.sorter.Sorted(stored...)
		if err != nil {
			return err
		}
		if err := r.scanHashes(index, hashes, sources.base); err != nil {
			return err
		}
		runs[index], err = r.sorters[index].Runs()
		return err
	})
	for _, partitionRuns := range runs {
		r.runs = append(r.runs, partitionRuns...)
	}
	return err
}

// scanHashes reads the sorted hashes of one partition, for an input whose ordinals
// start at base.
func (r *repeatSet) scanHashes(partition int, hashes *extsort.Merger, base Ordinal) error {
	first := extsort.Record{Key: NoHash}
	for record, ok := hashes.Next(); ok; record, ok = hashes.Next() {
		isInInput := record.Value >= uint64(base)
		switch {
		case record.Key != first.Key:
			first = record
			if isInInput && r.firstOccurrences != nil {
				extsort.Write(&r.firstOccurrences[partition].Buffer, extsort.Record{Key: record.Key, Value: record.Value - uint64(base)})
			}
		case isInInput && r.options.isMatch(Ordinal(first.Value), base):
			r.sorters[partition].Add(extsort.Record{Key: record.Value, Value: first.Value})
		}
	}
	return hashes.Err()
}

// writeFirstOccurrences writes the run of an index.
func (r *repeatSet) writeFirstOccurrences(w io.Writer) error {
	for _, scratch := range r.firstOccurrences {
		if _, err := io.Copy(w, scratch.Section()); err != nil {
			return err
		}
	}
	return nil
}

func (r *repeatSet) close() {
	for _, sorter := range r.sorters {
		sorter.Close()
	}
	for _, scratch := range r.firstOccurrences {
		scratch.Close()
	}
}
