// Package shuffle puts lines in a seeded, uniformly random order, in bounded memory.
//
// Each line gets a key from the seed and its position, and is written in key order. Keys are
// uniform, so partitioning the lines into buckets by the key's first byte gives buckets of equal
// size that follow one another in the output: nothing has to be merged, and buckets are filled
// and sorted in parallel. A bucket that is too large to sort in memory is partitioned again by the
// next byte.
package shuffle

import (
	"io"
	"sync/atomic"

	"jsieve/internal/platform/timing"
)

// Key returns the sort key of the line at a position. No two positions have the same key.
func Key(seed uint64, position int64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	return mix(mix(uint64(position)*golden+mix(seed)) ^ mix(seed+golden))
}

// mix is the SplitMix64 finalizer, a bijection.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

const (
	bucketBits = 8
	minMemory  = 256 << 10
)

// File is a scratch file that allows concurrent access.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}

// Shuffler collects lines and writes them in key order.
type Shuffler struct {
	buckets    [1 << bucketBits]bucket
	store      pageStore
	memory     int64
	prefixBits int // the number of leading bits that all keys here have in common
}

// New returns a Shuffler that uses about memory bytes, and past that files from createFile.
func New(memory int64, createFile func() (File, error)) *Shuffler {
	s := &Shuffler{memory: max(memory, minMemory)}
	s.store.init(s.memory/2, createFile)
	return s
}

// Add copies a line, which has no line break and is under 2 GiB. The tag is for
// Output.OnWritten. Add is safe for concurrent use.
func (s *Shuffler) Add(key, tag uint64, line []byte) error {
	header := newHeader(key, tag, uint32(len(line)))
	return s.addRecord(header[:], line)
}

// Reference locates a line that the caller can read again. See Output.ReadLine.
type Reference struct {
	File   int
	Offset int64
	Length int
}

// AddReference is Add without a copy of the line.
func (s *Shuffler) AddReference(key, tag uint64, reference Reference) error {
	header := newHeader(key, tag, uint32(reference.Length)|referenceFlag)
	payload := encodeReference(reference)
	return s.addRecord(header[:], payload[:])
}

func (s *Shuffler) addRecord(header record, payload []byte) error {
	return s.buckets[header.getKey()<<s.prefixBits>>(64-bucketBits)].add(header, payload, &s.store)
}

// Close releases the memory and the disk space.
func (s *Shuffler) Close() { s.store.close() }

// Output is the destination of the shuffled lines.
type Output struct {
	Writer      io.Writer
	WorkerCount int
	// MaxLines limits the output to the first lines of the order.
	MaxLines int64
	// ReadLine fills dst with the line of a reference. It is called concurrently.
	ReadLine func(dst []byte, reference Reference) error
	// OnWritten, if set, receives the tag of each written line, on one goroutine at a time.
	OnWritten func(tag uint64)
}

// WriteLines writes the lines in key order, each with a line break.
func (s *Shuffler) WriteLines(out Output) error {
	defer timing.BeginPhase()()
	return s.writeBuckets(&out, &timing.Section{Name: "write"})
}

// writeBuckets subtracts the lines that it writes from out.MaxLines.
func (s *Shuffler) writeBuckets(out *Output, section *timing.Section) error {
	sortBudget := s.memory * 3 / 8
	isSortable := func(b *bucket) bool { return b.count <= 1 || b.getSortMemory() <= sortBudget/2 }
	for rest := s.buckets[:]; len(rest) > 0 && out.MaxLines > 0; {
		sortableCount := 0
		for sortableCount < len(rest) && isSortable(&rest[sortableCount]) {
			sortableCount++
		}
		var err error
		if sortableCount > 0 {
			err = s.writeSorted(rest[:sortableCount], sortBudget, out, section)
		} else {
			err = s.writeRepartitioned(&rest[0], sortBudget, out, section)
		}
		if err != nil {
			return err
		}
		rest = rest[max(1, sortableCount):]
	}
	return nil
}

// writeSorted sorts as many buckets at once as fit in budget.
func (s *Shuffler) writeSorted(buckets []bucket, budget int64, out *Output, section *timing.Section) error {
	var tasks []*sortTask
	var maxMemory int64 = 1
	previous := make(chan struct{})
	close(previous)
	for i := range buckets {
		b := &buckets[i]
		lineCount := min(b.count, out.MaxLines)
		if lineCount == 0 {
			continue
		}
		out.MaxLines -= lineCount
		maxMemory = max(maxMemory, b.getSortMemory())
		task := &sortTask{bucket: b, lineCount: lineCount, previous: previous, done: make(chan struct{})}
		tasks = append(tasks, task)
		previous = task.done
	}
	var failed atomic.Bool
	sorters := make([]sorter, max(1, min(int64(out.WorkerCount), budget/maxMemory)))
	for i := range sorters {
		sorters[i] = sorter{store: &s.store, prefixBits: s.prefixBits + bucketBits, out: out, section: section, failed: &failed}
	}
	return timing.RunTasks("sort one bucket", len(sorters), len(tasks), func(worker, index int) error {
		return sorters[worker].run(tasks[index])
	})
}

func (s *Shuffler) writeRepartitioned(b *bucket, budget int64, out *Output, section *timing.Section) error {
	nested := New(budget, s.store.createFile)
	defer nested.Close()
	nested.prefixBits = s.prefixBits + bucketBits
	pages := b.getPages()
	buffers := make([][]byte, max(1, min(int64(out.WorkerCount), budget/4/s.store.maxPageSize)))
	err := timing.RunTasks("partition one page", len(buffers), len(pages), func(worker, index int) error {
		buffers[worker] = buffers[worker][:0]
		data, err := s.store.load(pages[index], &buffers[worker])
		for err == nil && len(data) > 0 {
			r := record(data)
			err = nested.addRecord(r[:headerSize], r.getPayload())
			data = data[r.getSize():]
		}
		return err
	})
	if err != nil {
		return err
	}
	return nested.writeBuckets(out, section)
}
