package stream

import (
	"fmt"
	"io"
	"math"
	"os"
	"sync"

	"jsieve/internal/fileio"
)

// spool stores deferred batches as they were read, so that the second pass sees
// the same lines, bad ones included, at the same positions. Batches are written
// and read in parallel.
type spool struct {
	tempDir string

	mu   sync.Mutex
	file *os.File // created by the first write
	size int64

	entries []spoolEntry // in input order; appended in the write step
}

type spoolEntry struct {
	batchStart
	offset int64
	size   int
}

func (s *spool) write(b *batch) (spoolEntry, error) {
	entry := spoolEntry{batchStart: b.batchStart, size: len(b.data)}
	var err error
	s.mu.Lock()
	if s.file == nil {
		s.file, err = fileio.CreateScratch(s.tempDir)
	}
	file := s.file
	entry.offset = s.size
	s.size += int64(entry.size)
	s.mu.Unlock()
	if err != nil {
		return entry, err
	}
	if _, err := file.WriteAt(b.data, entry.offset); err != nil {
		return entry, fmt.Errorf("spilling the input: %w (use --temp-dir to choose another directory)", err)
	}
	return entry, nil
}

// getSegments returns an iterator with one segment for each batch, which ends with nil.
func (s *spool) getSegments(pool *batchPool) func() *segment {
	remaining := s.entries
	return func() *segment {
		if len(remaining) == 0 {
			return nil
		}
		entry := remaining[0]
		remaining = remaining[1:]
		return &segment{source: entry.source, fill: func(b *batch) error {
			b.batchStart, b.isNumbered = entry.batchStart, true
			b.data = pool.grow(b.data, entry.size)[:entry.size]
			if _, err := s.file.ReadAt(b.data, entry.offset); err != nil {
				return fmt.Errorf("reading the spilled input: %w", err)
			}
			b.splitLines(math.MaxInt, entry.size)
			return io.EOF
		}}
	}
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
