package stats

import (
	"maps"
	"slices"

	"jsieve/internal/extsort/counter"
	"jsieve/internal/platform/timing"
)

// spill writes the words, their counts by group and the n-grams as one run, and
// resets the vocabulary and the scanners. No worker may be in a batch.
//
// If ngramLimit is positive, only that many of the most frequent bigrams and
// trigrams are needed, and most of the others are omitted.
func (c *Counter) spill(ngramLimit int) error {
	timer := timing.Start()
	defer func() { c.spillSection.Add(timer.Stop()) }()
	var scanners []*wordScanner
	groupKeys := map[string]*[][]uint32{}
	c.workersMutex.Lock()
	for _, w := range c.workers {
		scanners = append(scanners, &w.scanner)
		maps.Copy(groupKeys, w.scanner.groups)
	}
	c.workersMutex.Unlock()
	c.addLocalCounts(scanners)
	p := &partitioning{vocabulary: c.vocabulary, cores: c.cores, ngrams: c.plan.Ngrams, groups: c.plan.Keywords}
	p.groupKeys = slices.Sorted(maps.Keys(groupKeys))
	p.assignCodes()
	p.fillItems(scanners, c.itemBuffer)
	c.itemBuffer = p.items

	threshold := &ngramThreshold{limit: ngramLimit}
	writers := make([]partitionWriter, c.cores)
	pieces := make([]counter.Run, len(p.wordStarts)-1)
	err := timing.RunTasks("write run", c.cores, len(pieces), func(worker, partition int) (err error) {
		w := &writers[worker]
		w.partitioning, w.store, w.threshold = p, c.stores[worker], threshold
		pieces[partition], err = w.writePartition(partition)
		return err
	})
	if err == nil {
		c.runs = append(c.runs, counter.Concat(pieces))
	}

	c.vocabulary.reset()
	for _, s := range scanners {
		s.reset()
	}
	c.unitCount.Store(0)
	c.groupBytes.Store(0)
	return err
}

// addLocalCounts moves the workers' own counts into the vocabulary.
func (c *Counter) addLocalCounts(scanners []*wordScanner) {
	const chunkSize = 1 << 12
	words := c.vocabulary.getUsedWords()
	idCount := min(len(words), localCountLimit)
	timing.RunEach("add counts", c.cores, (idCount+chunkSize-1)/chunkSize, func(_, chunk int) {
		for _, s := range scanners {
			for id := chunk * chunkSize; id < min((chunk+1)*chunkSize, idCount); id++ {
				words[id].count += int64(s.localCounts[id])
				s.localCounts[id] = 0
			}
		}
	})
}
