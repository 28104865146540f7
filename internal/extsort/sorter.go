package extsort

import (
	"math/bits"

	"jsieve/internal/platform/memory"
)

const (
	minBatch = 1 << 10
	// maxBatch records are sorted at once. More would only fault in more pages.
	maxBatch = 1 << 22
)

// Sorter sorts any number of records in bounded memory. Records with one key
// come out in order of value if they were added in that order.
type Sorter struct {
	memory  int64
	open    func() (File, error)
	scratch *Scratch
	runs    []Run
	mapped  []Record // the batch, followed by scratch space of the same size
	batch   []Record
	err     error
}

// NewSorter returns a Sorter that uses memory bytes and files from open.
func NewSorter(memory int64, open func() (File, error)) *Sorter {
	return &Sorter{memory: memory, open: open, scratch: NewScratch(open)}
}

// Add adds a record. The first error is retained for Err and Sorted.
func (s *Sorter) Add(r Record) {
	if len(s.batch) == cap(s.batch) && !s.ensureCapacity() {
		return
	}
	s.batch = append(s.batch, r)
}

// BatchCapacity returns the number of records that Add buffers between flushes.
func (s *Sorter) BatchCapacity() int {
	return int(min(max(s.memory/(2*RecordSize), minBatch), maxBatch))
}

func (s *Sorter) ensureCapacity() bool {
	if s.mapped == nil && s.err == nil {
		s.mapped, s.err = memory.Map[Record](2 * s.BatchCapacity())
		if s.err == nil {
			s.batch = s.mapped[:0:s.BatchCapacity()]
		}
	}
	s.Flush()
	return s.err == nil
}

// Flush sorts the buffered records and writes them as a run. Add calls it when
// the buffer is full.
func (s *Sorter) Flush() {
	if len(s.batch) == 0 || s.err != nil {
		return
	}
	s.err = s.AddRun(func(w *Buffer) error {
		writeRadixSorted(w, s.batch, s.mapped[cap(s.batch):][:len(s.batch)])
		return nil
	})
	s.batch = s.batch[:0]
}

// AddRun adds the records that write writes, which are in order already.
func (s *Sorter) AddRun(write func(*Buffer) error) error {
	offset := s.scratch.Size()
	if err := write(&s.scratch.Buffer); err != nil {
		return err
	}
	s.runs = append(s.runs, s.scratch.Run(offset))
	return s.scratch.err
}

// Err returns the first error so far.
func (s *Sorter) Err() error { return s.err }

// Sorted merges the Runs of s with extraRuns. The Merger is valid until Close.
func (s *Sorter) Sorted(extraRuns ...Run) (*Merger, error) {
	runs, err := s.Runs()
	if err != nil {
		return nil, err
	}
	return Merge(append(runs, extraRuns...), s.memory/2), nil
}

// Runs returns all added records as runs, few enough to be merged within the
// memory budget. They are valid until Close, and no record may be added after it.
func (s *Sorter) Runs() ([]Run, error) {
	s.Flush()
	s.release()
	for fanIn := int(max(s.memory/(4*minRead), 16)); s.err == nil && len(s.runs) > fanIn; {
		runs, old := s.runs, s.scratch
		s.runs, s.scratch = nil, NewScratch(s.open)
		for ; len(runs) > 0 && s.err == nil; runs = runs[min(fanIn, len(runs)):] {
			s.err = s.AddRun(Merge(runs[:min(fanIn, len(runs))], s.memory/4).WriteAll)
		}
		old.Close()
	}
	return s.runs, s.err
}

func (s *Sorter) release() {
	memory.Unmap(s.mapped)
	s.mapped, s.batch = nil, nil
}

// Close releases the memory and the disk space.
func (s *Sorter) Close() {
	s.release()
	s.scratch.Close()
}

// writeRadixSorted writes records to w in key order, equal keys in input order. It is an
// MSD radix sort from the highest bit in which keys differ, and overwrites both
// records and scratch, which are of one length.
func writeRadixSorted(w *Buffer, records, scratch []Record) {
	const maxBits, maxInsertionSort = 12, 24
	var differingBits uint64
	for _, r := range records {
		differingBits |= r.Key ^ records[0].Key
	}
	if differingBits == 0 || len(records) <= maxInsertionSort {
		writeInsertionSorted(w, records)
		return
	}
	width := min(bits.Len(uint(len(records))), maxBits)
	if len(records) > 1<<maxBits {
		// Few buckets, so that writes to them stay in cache.
		width = min(bits.Len(uint(len(records)))-maxBits+1, 10)
	}
	shift, mask := max(bits.Len64(differingBits)-width, 0)&63, uint64(1)<<width-1
	var ends [1 << maxBits]uint32
	for _, r := range records {
		ends[r.Key>>shift&mask%(1<<maxBits)]++
	}
	var sum, largest uint32
	for i, n := range ends[:mask+1] {
		ends[i] = sum
		sum += n
		largest = max(largest, n)
	}
	for _, r := range records {
		end := &ends[r.Key>>shift&mask%(1<<maxBits)]
		scratch[*end] = r
		*end++
	}
	if largest <= maxInsertionSort {
		writeInsertionSorted(w, scratch)
		return
	}
	var start uint32
	for _, end := range ends[:mask+1] {
		if end > start {
			// records is unused now. Its start serves every bucket, and so stays in cache.
			writeRadixSorted(w, scratch[start:end], records[:end-start])
		}
		start = end
	}
}

// writeInsertionSorted insertion-sorts and writes records that are all near their final positions.
func writeInsertionSorted(w *Buffer, records []Record) {
	for i := 1; i < len(records); i++ {
		r, j := records[i], i
		for ; j > 0 && records[j-1].Key > r.Key; j-- {
			records[j] = records[j-1]
		}
		records[j] = r
	}
	for _, r := range records {
		Write(w, r)
	}
}
