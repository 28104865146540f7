package stream

const (
	copyCount     = 3   // of a batch: the input, the decoded texts and the output
	documentBytes = 400 // a Doc and the index of its members
)

// workerPool keeps the workers' memory within a budget. A worker's buffers grow
// to fit the largest batch that it has processed and never shrink, so each is
// charged for the most that it has needed. The scheduler's lock guards the pool.
type workerPool struct {
	cost       MemoryCost
	maxWorkers int
	allowance  int64 // the memory of a worker that is not charged: that of a typical batch
	available  int64 // the part of the budget that is not charged; can be negative
	largest    int64 // the highest charge of any worker
	all, idle  []*worker
}

func (p *workerPool) init(cost MemoryCost, maxWorkers int, budget int64, batches *batchPool) {
	p.allowance = int64(copyCount*batches.getBufferSize() + documentBytes*batches.maxRecords)
	// Fixed costs get at most half of the budget, which leaves the rest for long lines.
	const fixedAllowance = 1 << 20
	fixed := max(1, cost.PerWorker-fixedAllowance)
	if fixed > 1 {
		maxWorkers = int(min(int64(maxWorkers), 1+budget/2/fixed))
	}
	p.cost, p.maxWorkers = cost, maxWorkers
	p.available = budget - int64(maxWorkers-1)*fixed
}

// getCharge estimates the bytes beyond the allowance that processing b takes.
func (p *workerPool) getCharge(b *batch) int64 {
	// A buffer that grows for a long line leaves its predecessors to the garbage collector.
	const growthFactor = 2
	size := copyCount*int64(len(b.data)) + (documentBytes+p.cost.PerDocument)*int64(len(b.records)) + p.cost.PerLineByte*int64(b.longestLine)
	return growthFactor * max(0, size-p.allowance)
}

// create adds an idle worker, whose callbacks do not exist yet.
func (p *workerPool) create() *worker {
	w := new(worker)
	p.all = append(p.all, w)
	p.idle = append(p.idle, w)
	return w
}

// acquire returns a worker for b, or nil if b has to wait for a busy one.
func (p *workerPool) acquire(b *batch) *worker {
	charge := p.getCharge(b)
	if len(p.idle) == 0 {
		if len(p.all) == p.maxWorkers || charge > max(0, p.available) {
			return nil
		}
		p.create()
	}
	// Choose the smallest worker that is large enough, or else the largest. Among
	// equals the last is preferred, as its buffers are still in the cache.
	best := 0
	for i, w := range p.idle {
		bestCharge := p.idle[best].charge
		if bestCharge < charge && w.charge >= bestCharge || w.charge >= charge && w.charge <= bestCharge {
			best = i
		}
	}
	w := p.idle[best]
	if growth := charge - w.charge; growth > 0 {
		// The largest worker may exceed the budget: any line has to be processed by some worker.
		if growth > p.available && w.charge < p.largest {
			return nil
		}
		p.available -= growth
		w.charge = charge
		p.largest = max(p.largest, charge)
	}
	p.idle = append(p.idle[:best], p.idle[best+1:]...)
	return w
}

func (p *workerPool) release(w *worker) { p.idle = append(p.idle, w) }
