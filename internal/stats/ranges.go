package stats

import (
	"bytes"
	"slices"

	"jsieve/internal/extsort/counter"
	"jsieve/internal/platform/timing"
)

// rangesPerCore evens out the differences in cost between key ranges.
const rangesPerCore = 4

// Counts are sorted runs, with the resources for merging them.
type Counts struct {
	Runs   []counter.Run
	Budget counter.MemoryBudget
	Cores  int
}

// A keyRange is the keys with start <= key < end. A nil end is unbounded.
type keyRange struct{ start, end []byte }

// splitRanges divides the keys from start on into ranges that can be merged in parallel.
func (c Counts) splitRanges(start []byte) (ranges []keyRange) {
	if c.Cores > 1 {
		for _, key := range counter.FindSplitKeys(c.Runs, rangesPerCore*c.Cores) {
			end := trimToFirstWord(key)
			if bytes.Compare(end, start) > 0 {
				ranges = append(ranges, keyRange{start: start, end: end})
				start = end
			}
		}
	}
	return append(ranges, keyRange{start: start})
}

// mergeRange merges one range within one core's part of the budget.
func (c Counts) mergeRange(r keyRange, visit func(key []byte, count int64)) error {
	return counter.MergeRange(c.Runs, r.start, r.end, c.Budget.Divide(c.Cores), visit)
}

// MergeInto writes the merged counts as one run.
func (c Counts) MergeInto(w *counter.Writer) error {
	ranges := c.splitRanges(nil)
	if len(ranges) == 1 {
		return counter.Merge(c.Runs, c.Budget, w.Add)
	}
	stores := make([]*counter.Store, c.Cores)
	for i := range stores {
		stores[i] = counter.NewStore(c.Budget)
		defer stores[i].Close()
	}
	runCounts := make([]int, c.Cores)
	merged := make([][]counter.Run, len(ranges))
	err := timing.RunTasks("merge", c.Cores, len(ranges), func(worker, index int) error {
		if err := c.mergeRange(ranges[index], stores[worker].Add); err != nil {
			return err
		}
		runs, err := stores[worker].Runs()
		merged[index] = runs[runCounts[worker]:]
		runCounts[worker] = len(runs)
		return err
	})
	for _, run := range slices.Concat(merged...) {
		if err == nil {
			err = w.AddRun(run)
		}
	}
	return err
}
