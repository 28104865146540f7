package shuffle

import (
	"math/bits"
	"sync/atomic"

	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
)

// sortTask writes the first lineCount lines of a bucket, once previous is closed.
type sortTask struct {
	bucket         *bucket
	lineCount      int64
	previous, done chan struct{}
}

// sorter is the state of one goroutine that runs sortTasks.
type sorter struct {
	store      *pageStore
	prefixBits int
	out        *Output
	section    *timing.Section
	failed     *atomic.Bool // shared; nothing is written after a failure

	loaded  []byte // the spilled pages
	pages   [][]byte
	entries []entry
	ends    []uint32
	output  []byte
}

// entry locates a record in sorter.pages.
type entry struct {
	key          uint64
	page, offset uint32
}

const entrySize = 16 + 8 // with its part of sorter.ends

// flushSize keeps the output in the cache while the task does not have to wait.
const flushSize = 256 << 10

func (s *sorter) run(task *sortTask) (err error) {
	defer func() {
		if err != nil {
			s.failed.Store(true)
		}
		<-task.previous
		close(task.done)
	}()
	if err := s.loadPages(task.bucket); err != nil {
		return err
	}
	s.sortEntries(int(task.bucket.count))
	entries := s.entries[:task.lineCount]
	s.output = memory.Grow(s.output[:0], int(task.bucket.lineBytes))
	flushAt := flushSize
	for _, e := range entries {
		if err := s.appendLine(s.pages[e.page][e.offset:]); err != nil {
			return err
		}
		if len(s.output) < flushAt {
			continue
		}
		select {
		case <-task.previous:
			if err := s.flush(); err != nil {
				return err
			}
		default:
		}
		flushAt = len(s.output) + flushSize
	}
	<-task.previous
	if s.out.OnWritten != nil {
		for _, e := range entries {
			s.out.OnWritten(record(s.pages[e.page][e.offset:]).getTag())
		}
	}
	return s.flush()
}

func (s *sorter) appendLine(r record) error {
	start, length := len(s.output), r.getLineLength()
	s.output = s.output[:start+length+1]
	s.output[start+length] = '\n'
	if r.isReference() {
		return s.out.ReadLine(s.output[start:][:length], r.getReference())
	}
	copy(s.output[start:], r.getPayload())
	return nil
}

func (s *sorter) flush() (err error) {
	if len(s.output) > 0 && !s.failed.Load() {
		timer := timing.Start()
		_, err = s.out.Writer.Write(s.output)
		s.section.Add(timer.Stop())
	}
	s.output = s.output[:0]
	return err
}

func (s *sorter) loadPages(b *bucket) error {
	s.loaded = memory.Grow(s.loaded[:0], int(b.spilledBytes))
	s.pages = s.pages[:0]
	for _, p := range b.getPages() {
		data, err := s.store.load(p, &s.loaded)
		if err != nil {
			return err
		}
		s.pages = append(s.pages, data)
	}
	return nil
}

// sortEntries does a counting sort on the next bits of the keys. With at least
// one bin for each record, that leaves an insertion sort only a few moves.
func (s *sorter) sortEntries(count int) {
	width := bits.Len(uint(count))
	getBin := func(key uint64) uint64 { return key << s.prefixBits >> (64 - width) }
	s.entries = memory.Resize(s.entries, count)
	s.ends = memory.Resize(s.ends, 1<<width+1)
	clear(s.ends)
	for _, data := range s.pages {
		for offset := 0; offset < len(data); offset += record(data[offset:]).getSize() {
			s.ends[getBin(record(data[offset:]).getKey())+1]++
		}
	}
	for i := 1; i < len(s.ends); i++ {
		s.ends[i] += s.ends[i-1]
	}
	for pageIndex, data := range s.pages {
		for offset := 0; offset < len(data); offset += record(data[offset:]).getSize() {
			key := record(data[offset:]).getKey()
			end := &s.ends[getBin(key)]
			s.entries[*end] = entry{key: key, page: uint32(pageIndex), offset: uint32(offset)}
			*end++
		}
	}
	for i, e := range s.entries {
		for ; i > 0 && s.entries[i-1].key > e.key; i-- {
			s.entries[i] = s.entries[i-1]
		}
		s.entries[i] = e
	}
}
