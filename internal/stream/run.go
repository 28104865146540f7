package stream

import (
	"fmt"
	"runtime/debug"
	"sync"

	"jsieve/internal/metrics"
	"jsieve/internal/platform/timing"
)

// Run takes the sources through the job and adds the counts to report.
func Run(sources []*Source, job Job, options Options, report *metrics.Report) error {
	p := newPass(sources, job, options)
	if err := p.run(p.getSourceSegments(), report); err != nil {
		return err
	}
	return checkBadLines(sources, options)
}

// RunTwoPass is Run for a TwoPassJob whose workers each cost memory.
func RunTwoPass(sources []*Source, job TwoPassJob, memory MemoryCost, options Options, report *metrics.Report) error {
	first := newPass(sources, Job{Memory: memory}, options)
	first.newCallbacks = job.NewFirstPassWorker
	defer first.spool.close()
	if err := first.run(first.getSourceSegments(), report); err != nil {
		return err
	}
	if len(first.spool.entries) > 0 {
		if err := job.BeginSecondPass(); err != nil {
			return err
		}
		second := newPass(sources, Job{NewWorker: job.NewSecondPassWorker, Memory: memory}, options)
		if err := second.run(first.spool.getSegments(&second.batches), report); err != nil {
			return err
		}
	}
	return checkBadLines(sources, options)
}

// checkBadLines applies Options.MaxBadFraction to each source, and to their sum,
// since the allowance could hide any fraction of bad lines in small files.
func checkBadLines(sources []*Source, options Options) error {
	exceedsLimit := func(bad, total int64) bool {
		isAllowed := bad <= options.BadLineAllowance && 2*bad <= total
		return bad > 0 && !isAllowed && float64(bad) > options.MaxBadFraction*float64(total)
	}
	var badCount, recordCount int64
	var firstErr error
	for _, s := range sources {
		if exceedsLimit(s.badCount, s.recordCount) {
			return fmt.Errorf("%s: %d of its %d lines are bad, more than --max-bad-fraction allows; the first: %w",
				s.Name(), s.badCount, s.recordCount, s.firstErr)
		}
		badCount += s.badCount
		recordCount += s.recordCount
		if firstErr == nil && s.firstErr != nil {
			firstErr = fmt.Errorf("%s: %w", s.Name(), s.firstErr)
		}
	}
	if exceedsLimit(badCount, recordCount) {
		return fmt.Errorf("%d of the input's %d lines are bad, more than --max-bad-fraction allows; the first: %w", badCount, recordCount, firstErr)
	}
	return nil
}

// pass is the shared state of one traversal of the input.
type pass struct {
	Options
	job     Job
	sources []*Source
	batches batchPool
	spool   spool

	creating     sync.Mutex // serializes newCallbacks
	newCallbacks func() FirstPassWorker

	stepSequencers []sequencer // one for each step, used if it is ordered
	writeSequencer sequencer

	ending sync.Once
	ended  chan struct{}
	err    error // the result, once ended is closed
}

func newPass(sources []*Source, job Job, options Options) *pass {
	p := &pass{Options: options, job: job, sources: sources, ended: make(chan struct{})}
	p.newCallbacks = func() FirstPassWorker { return FirstPassWorker{Worker: job.NewWorker()} }
	p.batches.init(options)
	p.spool.tempDir = options.TempDir
	p.writeSequencer.section.Name = "write"
	return p
}

// run processes the segments that nextSegment returns until it returns nil.
func (p *pass) run(nextSegment func() *segment, report *metrics.Report) error {
	s := newScheduler(p, nextSegment)
	first := s.workers.create()
	first.init(p)
	p.stepSequencers = make([]sequencer, len(first.steps))
	for i, step := range first.steps {
		p.stepSequencers[i].section.Name = step.Name
	}

	defer timing.BeginPhase()()
	for range p.MaxWorkers() {
		go func() {
			defer p.recoverPanic()
			s.loop()
		}()
	}
	<-p.ended
	s.stop()
	for _, w := range s.workers.all {
		w.counts.addTo(report)
	}
	return p.err
}

// end stops the pass. Only the first call counts.
func (p *pass) end(err error) {
	p.ending.Do(func() {
		p.err = err
		close(p.ended)
	})
}

// recoverPanic turns a panic into the pass's error, so that outputs are cleaned up.
func (p *pass) recoverPanic() {
	if value := recover(); value != nil {
		p.end(NewPanicError(value))
	}
}

// NewPanicError describes a recovered panic. Call it in the deferred function.
func NewPanicError(value any) error {
	return fmt.Errorf("internal error: %v\n%s", value, debug.Stack())
}

// sequencer is a ticket lock: it admits batches one at a time, in the order of
// their sequence numbers, and wakes only the holder of the next number.
type sequencer struct {
	mu      sync.Mutex
	current int64
	waiters map[int64]chan<- struct{}
	section timing.Section
}

// wait blocks until number is current, and reports false if cancel is closed
// first. wake belongs to the caller, and has a capacity of 1.
func (s *sequencer) wait(number int64, wake chan struct{}, cancel <-chan struct{}) bool {
	s.mu.Lock()
	if s.current == number {
		wake <- struct{}{}
	} else {
		metrics.Put(&s.waiters, number, wake)
	}
	s.mu.Unlock()
	select {
	case <-wake:
	case <-cancel:
	}
	select {
	case <-cancel:
		return false
	default:
		return true
	}
}

// advance admits the next number.
func (s *sequencer) advance() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current++
	if wake, ok := s.waiters[s.current]; ok {
		delete(s.waiters, s.current)
		wake <- struct{}{}
	}
}
