package dedup

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"jsieve/internal/extsort"
	"jsieve/internal/platform/timing"
)

const (
	// maxPartitions divides the ordered work by enough for any number of cores:
	// hashing a document takes several times as long as looking up its hashes.
	maxPartitions = 16
	// maxSortMemory bounds the buffers of all sorters. Larger buffers would only
	// fault in more pages.
	maxSortMemory = 512 << 20
)

// partition holds the hashes that share their top bits: in the table while the
// tables fit in memory, and in the sorter after that.
type partition struct {
	// mu guards table and sorter. The partition's own ordered step competes for it
	// only with the admission step, which grows or flushes all partitions at once.
	mu     sync.Mutex
	table  table
	sorter *extsort.Sorter

	// reserved counts the hashes in the table plus those of admitted batches that
	// have not reached it yet.
	reserved atomic.Int64
	// Only the admission step uses these.
	tableCapacity, unflushedCount int
}

// partitionSet is all partitions, in order of hash.
type partitionSet struct {
	partitions []partition
	bits       uint // log2 of len(partitions)
	cores      int
	memory     int64 // the budget of each partition
}

func newPartitionSet(o *Options) *partitionSet {
	s := &partitionSet{cores: max(o.Cores, 1)}
	if s.cores > 1 {
		s.bits = uint(bits.Len(uint(min(2*s.cores, maxPartitions))) - 1)
	}
	s.partitions = make([]partition, 1<<s.bits)
	s.memory = o.Memory >> s.bits
	for i := range s.partitions {
		s.partitions[i].table = table{hasOrdinals: o.KeepIDs, prefixBits: s.bits}
		s.partitions[i].sorter = extsort.NewSorter(s.getSortMemory(), o.CreateScratch)
	}
	return s
}

func (s *partitionSet) getSortMemory() int64 { return min(s.memory, maxSortMemory>>s.bits) }

// forEach calls visit for all partitions in parallel, with the partition locked.
func (s *partitionSet) forEach(visit func(index int, p *partition) error) error {
	if len(s.partitions) == 1 {
		return s.withLock(0, visit)
	}
	return timing.RunTasks("dedup partition", s.cores, len(s.partitions), func(_, index int) error {
		return s.withLock(index, visit)
	})
}

func (s *partitionSet) withLock(index int, visit func(index int, p *partition) error) error {
	p := &s.partitions[index]
	p.mu.Lock()
	defer p.mu.Unlock()
	return visit(index, p)
}

// buildSteps returns the steps that take a batch through the partitions: group
// its hashes, admit it, and update each partition. Each partition has an ordered
// step of its own, so consecutive batches move through them as a pipeline.
func (s *partitionSet) buildSteps(admit func(*Batch) error, update func(*Batch, hashList, *partition) error) []Step {
	group := func(b *Batch) error {
		b.groupByPartition(s.bits)
		return nil
	}
	steps := []Step{{Run: group}, {Name: "dedup admit", Ordered: true, Run: admit}}
	for index := range s.partitions {
		steps = append(steps, Step{Name: "dedup lookup", Ordered: true, Run: func(b *Batch) error {
			return s.withLock(index, func(_ int, p *partition) error { return update(b, b.getPartition(index), p) })
		}})
	}
	return steps
}

// reserveTables makes each table large enough for getCount(index) more hashes,
// or reports that the memory budget does not allow it.
//
// The tables fill at the same rate, so when one is full, the others nearly are.
// Growing them here, in parallel, stalls the pipeline once instead of once for each.
func (s *partitionSet) reserveTables(getCount func(index int) int) (fits bool, err error) {
	const nearlyFullPercent = 99
	var required [maxPartitions]int
	mustGrow := false
	for index := range s.partitions {
		p := &s.partitions[index]
		required[index] = max(int(p.reserved.Add(int64(getCount(index)))), 1)
		mustGrow = mustGrow || required[index] > p.tableCapacity
	}
	if !mustGrow {
		return true, nil
	}
	var exceedsBudget atomic.Bool
	err = s.forEach(func(index int, p *partition) error {
		if 100*required[index] <= nearlyFullPercent*p.tableCapacity {
			return nil
		}
		err := p.table.grow(required[index], s.memory)
		p.tableCapacity = p.table.getCapacity()
		if p.tableCapacity < required[index] {
			exceedsBudget.Store(true)
		}
		return err
	})
	return !exceedsBudget.Load(), err
}

// reserveSorters flushes all sorters in parallel if b would overflow one of them,
// for the same reason that reserveTables grows all tables.
func (s *partitionSet) reserveSorters(b *Batch) error {
	mustFlush := false
	for index := range s.partitions {
		p := &s.partitions[index]
		p.unflushedCount += len(b.getPartition(index).hashes)
		mustFlush = mustFlush || p.unflushedCount > p.sorter.BatchCapacity()
	}
	if !mustFlush {
		return nil
	}
	return s.forEach(func(index int, p *partition) error {
		p.unflushedCount = len(b.getPartition(index).hashes)
		p.sorter.Flush()
		return p.sorter.Err()
	})
}

// addToSorter adds the hashes of list with their ordinals. It first moves the
// table, if there is one, to the sorter.
func addToSorter(b *Batch, list hashList, p *partition) error {
	if err := p.spillTable(); err != nil {
		return err
	}
	for i, hash := range list.hashes {
		if hash != NoHash {
			p.sorter.Add(extsort.Record{Key: hash, Value: uint64(b.start) + uint64(list.getIndex(i))})
		}
	}
	return p.sorter.Err()
}

func (p *partition) spillTable() error {
	if len(p.table.hashes) == 0 {
		return nil
	}
	return p.sorter.AddRun(func(w *extsort.Buffer) error {
		p.table.writeRun(w, 0)
		return nil
	})
}

// close releases the memory and the disk space.
func (s *partitionSet) close() {
	for index := range s.partitions {
		p := &s.partitions[index]
		p.table.drain(func([]uint64, []uint32) {})
		p.sorter.Close()
	}
}
