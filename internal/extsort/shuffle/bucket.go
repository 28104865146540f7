package shuffle

import (
	"fmt"
	"slices"
	"sync"

	"jsieve/internal/platform/memory"
)

// page holds complete records, in memory or in the scratch file.
type page struct {
	data         []byte // nil if the page is spilled
	offset, size int64  // in the file
}

// bucket is an unordered set of records.
type bucket struct {
	mu                        sync.Mutex
	full                      []page
	current                   []byte
	count, size, spilledBytes int64
	lineBytes                 int64 // the size of the output
}

func (b *bucket) add(header record, payload []byte, store *pageStore) error {
	size := int64(headerSize + len(payload))
	b.mu.Lock()
	defer b.mu.Unlock()
	b.count++
	b.size += size
	b.lineBytes += int64(header.getLineLength() + 1)
	if size <= int64(cap(b.current)-len(b.current)) {
		b.current = append(append(b.current, header...), payload...)
		return nil
	}
	// Pages grow with their bucket, so that a small input touches little
	// memory and a large one is read back in large pieces.
	pageSize := min(max(b.size/16, minPageSize), store.maxPageSize)
	// A long record gets a page of its own, which bounds the unused end of a page.
	if size > pageSize/8 {
		data, err := store.allocate(size)
		if err != nil {
			return err
		}
		if data != nil {
			b.full = append(b.full, page{data: append(append(data, header...), payload...)})
			return nil
		}
	}
	if size > store.maxPageSize/4 {
		return b.spill(store, slices.Clone(header), payload) // the clone keeps header on the caller's stack
	}
	if err := b.rotatePage(max(pageSize, size), store); err != nil {
		return err
	}
	b.current = append(append(b.current, header...), payload...)
	return nil
}

// rotatePage replaces the current page with an empty one. Once the budget is
// used up, a bucket keeps one page of the maximum size, and spills it when it is full.
func (b *bucket) rotatePage(pageSize int64, store *pageStore) error {
	next, err := store.allocate(pageSize)
	if next == nil && err == nil {
		if int64(cap(b.current)) == store.maxPageSize {
			err = b.spill(store, b.current)
			b.current = b.current[:0]
			return err
		}
		next, err = store.allocateOverBudget(store.maxPageSize)
	}
	if len(b.current) > 0 {
		b.full = append(b.full, page{data: b.current})
	}
	b.current = next
	return err
}

func (b *bucket) spill(store *pageStore, pieces ...[]byte) error {
	spilled, err := store.write(pieces)
	b.full = append(b.full, spilled)
	b.spilledBytes += spilled.size
	return err
}

func (b *bucket) getPages() []page {
	if len(b.current) == 0 {
		return b.full
	}
	return append(b.full, page{data: b.current})
}

// getSortMemory is what a sorter needs: the spilled pages, the output and the index.
func (b *bucket) getSortMemory() int64 { return b.spilledBytes + b.lineBytes + b.count*entrySize }

const (
	minPageSize = 1 << 10
	maxPageSize = 4 << 20
	maxSlabSize = 32 << 20
)

// pageStore allocates pages from slabs up to a budget, and owns the scratch file.
type pageStore struct {
	maxPageSize int64
	createFile  func() (File, error)

	mu       sync.Mutex
	budget   int64
	slabs    [][]byte
	free     []byte // the rest of the last slab
	file     File
	fileSize int64
}

func (s *pageStore) init(budget int64, createFile func() (File, error)) {
	s.budget, s.createFile = budget, createFile
	// When the budget is used up, the buckets' current pages take a quarter as much again.
	s.maxPageSize = min(max(budget/4>>bucketBits, minPageSize), maxPageSize)
}

// allocate returns an empty page of the given capacity, or nil if that exceeds the budget.
func (s *pageStore) allocate(size int64) ([]byte, error) {
	s.mu.Lock()
	isOverBudget := size > s.budget
	if !isOverBudget {
		s.budget -= size
	}
	s.mu.Unlock()
	if isOverBudget {
		return nil, nil
	}
	return s.allocateOverBudget(size)
}

func (s *pageStore) allocateOverBudget(size int64) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if int64(len(s.free)) < size {
		slab, err := memory.Map[byte](int(max(size, min(s.maxPageSize<<bucketBits, maxSlabSize))))
		if err != nil {
			return nil, err
		}
		s.slabs = append(s.slabs, slab)
		s.free = slab
	}
	data := s.free[:0:size]
	s.free = s.free[size:]
	return data, nil
}

// write appends the concatenation of pieces to the scratch file, as one page.
func (s *pageStore) write(pieces [][]byte) (spilled page, err error) {
	for _, piece := range pieces {
		spilled.size += int64(len(piece))
	}
	s.mu.Lock()
	if s.file == nil {
		var file File
		if file, err = s.createFile(); err == nil {
			s.file = file
		}
	}
	file := s.file
	spilled.offset = s.fileSize
	s.fileSize += spilled.size
	s.mu.Unlock()
	offset := spilled.offset
	for i := 0; i < len(pieces) && err == nil; i++ {
		_, err = file.WriteAt(pieces[i], offset)
		offset += int64(len(pieces[i]))
	}
	if err != nil {
		return spilled, fmt.Errorf("spilling: %w (use --temp-dir to choose another directory)", err)
	}
	return spilled, nil
}

// load returns the records of a page. A spilled page is appended to *buffer.
func (s *pageStore) load(p page, buffer *[]byte) ([]byte, error) {
	if p.data != nil {
		return p.data, nil
	}
	start := len(*buffer)
	*buffer = memory.Grow(*buffer, int(p.size))[:start+int(p.size)]
	_, err := s.file.ReadAt((*buffer)[start:], p.offset)
	return (*buffer)[start:], err
}

func (s *pageStore) close() {
	for _, slab := range s.slabs {
		memory.Unmap(slab)
	}
	if s.file != nil {
		s.file.Close()
	}
}
