package stream

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
)

const (
	// maxReadAheadPerCore keeps a machine with few cores and much memory from
	// buffering more than it can use.
	maxReadAheadPerCore = 256 << 20
	// shortQueueLength is how many batches of a segment are read ahead while
	// the first segment is not slow.
	shortQueueLength = 2
	// maxQueuedSegments bounds the time that chooseSegment holds the lock.
	maxQueuedSegments = 4096
)

// scheduler assigns work to goroutines. A goroutine processes the next batch of
// the input if that is decoded and a worker is free. Otherwise it decodes the
// earliest segment that nobody is decoding. Later segments are therefore read
// ahead only by cores that would be idle, and never with one core.
type scheduler struct {
	*pass
	processing sync.WaitGroup // counts the batches that workers hold

	mu          sync.Mutex
	workArrived sync.Cond
	isStopped   bool
	workers     workerPool

	nextSegment func() *segment // nil once it has returned nil
	segments    []*segment      // the unfinished ones so far, in input order
	aheadBytes  int64           // the queued batches and the open decoders
	aheadBudget int64

	nextNumber int64 // the next batch's sequence number
	next       batchStart

	readSection timing.Section
}

func newScheduler(p *pass, nextSegment func() *segment) *scheduler {
	s := &scheduler{pass: p, nextSegment: nextSegment, readSection: timing.Section{Name: "read"}}
	s.workArrived.L = &s.mu
	s.aheadBudget = min(p.MemoryBudget/2, int64(p.Cores)*maxReadAheadPerCore)
	s.workers.init(p.job.Memory, p.MaxWorkers(), p.MemoryBudget/2, &p.batches)
	return s
}

// loop is the body of each goroutine. Every change of state is made by a
// goroutine that then looks for work, and each that finds some wakes one more.
func (s *scheduler) loop() {
	s.mu.Lock()
	for !s.isStopped {
		if w := s.takeBatch(); w != nil {
			s.processing.Add(1)
			s.workArrived.Signal()
			s.mu.Unlock()
			if !s.process(w) {
				return
			}
			s.mu.Lock()
			s.workers.release(w)
		} else if g := s.chooseSegment(); g != nil {
			s.decode(g)
		} else {
			s.workArrived.Wait()
		}
	}
	s.mu.Unlock()
}

func (s *scheduler) process(w *worker) (proceed bool) {
	defer s.processing.Done()
	w.init(s.pass)
	if !w.handleBatch() {
		return false
	}
	s.batches.put(w.batch)
	return true
}

// stop waits for the workers, and closes the inputs. It does not wait for a
// goroutine that is decoding, since that may be blocked on a pipe.
func (s *scheduler) stop() {
	s.mu.Lock()
	s.isStopped = true
	s.workArrived.Broadcast()
	s.mu.Unlock()
	s.processing.Wait()
	s.closeInputs()
}

// closeInputs closes what is open after stop, unless a segment is being decoded:
// a part may be using its source. The last decoding goroutine then calls it again.
func (s *scheduler) closeInputs() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.ContainsFunc(s.segments, func(g *segment) bool { return g.isBusy }) {
		return
	}
	for _, g := range s.segments {
		if !g.isLive { // a pipeRecords may be reading
			_ = g.release() // the pass already has its result
		}
	}
}

// takeBatch returns a worker that holds the next batch, or nil.
func (s *scheduler) takeBatch() *worker {
	for len(s.segments) > 0 && s.segments[0].isDone && len(s.segments[0].queue) == 0 {
		s.segments = slices.Delete(s.segments, 0, 1)
	}
	if len(s.segments) == 0 {
		s.addSegment()
	}
	if len(s.segments) == 0 || len(s.segments[0].queue) == 0 {
		return nil
	}
	head := s.segments[0]
	b := head.queue[0]
	w := s.workers.acquire(b)
	if w == nil {
		return nil
	}
	head.queue[0] = nil
	head.queue = head.queue[1:]
	s.aheadBytes -= b.queuedBytes
	if !b.isNumbered {
		if b.source != s.next.source {
			s.next.source, s.next.row = b.source, 0
		}
		b.row, b.position = s.next.row, s.next.position
		s.next.row += int64(len(b.records))
		s.next.position += int64(len(b.records))
	}
	w.batch, w.number = b, s.nextNumber
	s.nextNumber++
	return w
}

// addSegment appends the next segment. The last one only ends the pass.
func (s *scheduler) addSegment() {
	if s.nextSegment == nil {
		return
	}
	g := s.nextSegment()
	if g == nil {
		s.nextSegment = nil
		g = &segment{isDone: true, queue: []*batch{{endsInput: true}}}
	}
	s.segments = append(s.segments, g)
}

// chooseSegment returns the segment to decode next, or nil.
func (s *scheduler) chooseSegment() *segment {
	if len(s.segments) == 0 {
		return nil
	}
	head := s.segments[0]
	if !head.isBusy && !head.isDone && len(head.queue) == 0 {
		return head
	}
	// Behind a long and slow source, finished ones may accumulate up to the budget.
	maxOpen := 4 * s.Cores
	maxSegments := maxOpen
	isHeadSlow := head.isSlow && cmp.Or(head.parent, head).decodedBytes >= int64(s.batches.targetSize)
	if isHeadSlow {
		maxSegments = max(maxOpen, maxQueuedSegments)
	}
	for i, openCount := 1, 1; i < maxSegments && openCount < maxOpen && s.aheadBytes < s.aheadBudget; i++ {
		// What follows a pipe is not opened early, as its writer may still be creating it.
		if previous := s.segments[i-1]; previous.isLive && !previous.isDone {
			return nil
		}
		if i == len(s.segments) {
			s.addSegment()
		}
		if i == len(s.segments) {
			return nil
		}
		g := s.segments[i]
		if g.isDone {
			continue
		}
		openCount++
		if !g.isCharged && s.aheadBytes+g.decoderBytes > s.aheadBudget {
			return nil
		}
		isWaiting := g.isBusy || g.isOutOfParts || g.isLive && g.parts == nil
		if !isWaiting && (isHeadSlow || len(g.queue) < shortQueueLength) {
			return g
		}
	}
	return nil
}

// decode takes one step in g, with the lock released.
func (s *scheduler) decode(g *segment) {
	isHead := g == s.segments[0]
	isFirstSource := g.source == s.segments[0].source
	g.isBusy = true
	if !isHead && !g.isCharged {
		g.isCharged = true
		s.aheadBytes += g.decoderBytes
	}
	s.workArrived.Signal()
	s.mu.Unlock()

	timer := timing.Start()
	b, part, isDone := s.decodeNext(g, isFirstSource)
	elapsed := timer.Stop()

	s.mu.Lock()
	g.isBusy, g.isDone = false, isDone
	g.isOutOfParts = g.partsErr != nil
	g.isSlow = g.isDecoded || g.file != nil && g.file.IsDecodingSerially()
	g.elapsed += elapsed
	if isHead {
		g.atHead += elapsed
	}
	if part != nil {
		part.isSlow = true
		s.segments = slices.Insert(s.segments, slices.Index(s.segments, g), part)
	}
	if b != nil {
		s.enqueue(g, b)
	}
	if isDone {
		s.finishSegment(g)
	}
	if s.isStopped {
		go s.closeInputs()
	}
}

func (s *scheduler) enqueue(g *segment, b *batch) {
	if len(b.records) == 0 && b.err == nil && (!b.endsSource || s.job.EndSource == nil) {
		s.batches.put(b)
		return
	}
	const recordSize = 40
	b.queuedBytes = memory.GetResidentSize(b.data) + recordSize*int64(cap(b.records))
	s.aheadBytes += b.queuedBytes
	g.decodedBytes += int64(len(b.data))
	g.queue = append(g.queue, b)
}

// finishSegment releases the budget of g's decoder, and accounts for its serial time.
func (s *scheduler) finishSegment(g *segment) {
	if g.isCharged {
		s.aheadBytes -= g.decoderBytes
	}
	if g.parent != nil {
		g.parent.decodedBytes += g.decodedBytes
	}
	(&timing.Section{Name: "read one segment"}).Add(g.elapsed)
	// With enough cores, as many segments are decoded at once as fit in the
	// buffer for read-ahead, plus the first. The time of g is divided by that number.
	size := max(1, g.decodedBytes)
	elapsed, bufferBytes := g.atHead, int64(shortQueueLength*s.batches.targetSize)
	if g.isSlow {
		size += g.decoderBytes
		elapsed, bufferBytes = g.elapsed, s.MemoryBudget/2
	}
	s.readSection.Add(time.Duration(float64(elapsed) * float64(size) / float64(size+bufferBytes)))
}
