package counter

import (
	"io"

	"jsieve/internal/extsort"
)

// MemoryBudget says how many bytes a task may hold in memory, and where it spills.
type MemoryBudget struct {
	Memory  int64
	Scratch func() (extsort.File, error)
}

// Divide returns the budget of one of n concurrent tasks.
func (b MemoryBudget) Divide(n int) MemoryBudget {
	b.Memory /= int64(n)
	return b
}

// A Store holds runs, in a scratch file once they outgrow a small buffer.
type Store struct {
	Writer  // of the open run
	scratch *extsort.Scratch
	runs    []Run
}

// NewStore returns a Store with one open run.
func NewStore(budget MemoryBudget) *Store {
	s := &Store{scratch: extsort.NewScratch(budget.Scratch)}
	s.Writer = *NewWriter(&s.scratch.Buffer)
	return s
}

func (s *Store) getOpenRun() Run {
	return Run{data: io.NewSectionReader(s.scratch, s.start, s.scratch.Size()-s.start), lastKey: s.lastKey, fences: s.index.fences}
}

// EndRun closes the open run and opens the next.
func (s *Store) EndRun() error {
	if s.scratch.Size() > s.start {
		s.runs = append(s.runs, s.getOpenRun())
	}
	s.Writer = *NewWriter(&s.scratch.Buffer)
	return s.scratch.Err()
}

// Runs closes the open run and returns all non-empty runs. They are valid until Close.
func (s *Store) Runs() ([]Run, error) {
	err := s.EndRun()
	return s.runs, err
}

// Close frees the disk space.
func (s *Store) Close() { s.scratch.Close() }
