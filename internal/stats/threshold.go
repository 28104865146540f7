package stats

import "sync"

// countHistograms hold the number of bigrams, and of trigrams, with each count.
// The last bin includes all higher counts.
type countHistograms [2][256]int

func (h *countHistograms) add(table, count int) { h[table][min(count, len(h[table])-1)]++ }

// An ngramThreshold is a lower bound on the counts of the most frequent n-grams,
// which rises as partitions are written. The order of the partitions affects
// which n-grams are omitted, but never one of the most frequent.
type ngramThreshold struct {
	limit  int // how many bigrams and trigrams are needed; 0 for all
	mutex  sync.Mutex
	totals countHistograms
}

// update moves the histograms into the totals. It returns, for bigrams and
// trigrams, the highest count that limit n-grams have reached, or 1.
func (t *ngramThreshold) update(histograms *countHistograms) [2]int {
	minCounts := [2]int{1, 1}
	if t.limit == 0 {
		return minCounts
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for table := range t.totals {
		ngramCount := 0
		for count := len(t.totals[table]) - 1; count > 0 && ngramCount < t.limit; count-- {
			t.totals[table][count] += histograms[table][count]
			ngramCount += t.totals[table][count]
			minCounts[table] = count
		}
	}
	*histograms = countHistograms{}
	return minCounts
}
