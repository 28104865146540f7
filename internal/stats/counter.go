package stats

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"jsieve/internal/extsort/counter"
	"jsieve/internal/platform/timing"
)

const (
	// Unknown names the group of the documents that lack a field.
	Unknown = "unknown"
	// MaxFields is the maximum length of Plan.GroupBy and of Plan.Histograms.
	MaxFields = 256
)

const (
	// The peak bytes of a token with its items, and of a word with its slots and its sorting.
	tokenCost = 20
	wordCost  = 200
	// maxTokens bounds a run: longer ones would take more memory and merge little more.
	maxTokens = 1 << 26
	// maxWords leaves codeBits enough for the words of the batches that end after the limit.
	maxWords = 1 << 23
)

// Plan says what is counted. Partial results merge only if their plans are equal.
type Plan struct {
	Words         bool     `json:"words"`
	Ngrams        bool     `json:"ngrams"`
	Keywords      bool     `json:"keywords"`
	Lines         bool     `json:"lines,omitempty"`
	Lang          string   `json:"lang"`
	StopWords     uint64   `json:"stop_words"` // a hash of the user's list
	KeepStopWords bool     `json:"keep_stop_words"`
	GroupBy       []string `json:"group_by"`
	Histograms    []string `json:"histograms"`
	Crosstab      []string `json:"crosstab,omitempty"` // the row path and the column path
	// NgramLimit, if positive, was the argument of Counter.Finish, so the counts cannot be merged with others.
	NgramLimit int `json:"ngram_limit,omitempty"`
}

// HasWordTables reports whether the plan counts distinct words, and not only their total.
func (p Plan) HasWordTables() bool { return p.Words || p.Ngrams || p.Keywords }

// A Counter counts the documents of its Workers. They share one vocabulary and
// spill together, so the total work does not depend on their number.
type Counter struct {
	plan       Plan
	budget     counter.MemoryBudget
	cores      int
	vocabulary *vocabulary
	chunkPool  chunkPool

	// spilling is held for reading by each worker that has a batch, and for
	// writing to change the fields below.
	spilling     sync.RWMutex
	stores       []*counter.Store // one for each core
	runs         []counter.Run
	itemBuffer   []uint64
	spillSection timing.Section

	workersMutex sync.Mutex
	workers      []*Worker

	unitCount, groupBytes atomic.Int64 // since the last spill
}

// NewCounter returns an empty Counter that spills on the given number of cores.
func NewCounter(plan Plan, budget counter.MemoryBudget, cores int) *Counter {
	c := &Counter{plan: plan, budget: budget, cores: cores, vocabulary: newVocabulary(cores), spillSection: timing.Section{Name: "spill"}}
	for range cores {
		c.stores = append(c.stores, counter.NewStore(budget))
	}
	return c
}

// NewWorker returns a Worker of c. It may be called while others are counting.
func (c *Counter) NewWorker() *Worker {
	w := &Worker{counter: c, table: counter.NewTable(c.budget.Divide(8 * c.cores))}
	w.scanner = wordScanner{
		vocabulary: c.vocabulary, pool: &c.chunkPool, keepsTokens: c.plan.Ngrams || c.plan.Keywords,
		localCounts: make([]uint32, localCountLimit+1), groups: map[string]*[][]uint32{},
	}
	c.workersMutex.Lock()
	defer c.workersMutex.Unlock()
	c.workers = append(c.workers, w)
	return w
}

func (c *Counter) isFull() bool {
	wordCount, unitCount := int64(c.vocabulary.reservedIDs.Load()), c.unitCount.Load()
	size := wordCount*wordCost + c.groupBytes.Load()
	if c.plan.Ngrams || c.plan.Keywords {
		size += unitCount * tokenCost
		if unitCount > maxTokens {
			return true
		}
	}
	// The last condition keeps the workers' 32-bit counts from overflowing.
	return unitCount > 0 && size > c.budget.Memory/4*3 || wordCount > maxWords || unitCount > math.MaxInt32
}

func (c *Counter) spillIfFull() error {
	if !c.isFull() {
		return nil
	}
	c.spilling.Lock()
	defer c.spilling.Unlock()
	if !c.isFull() { // another worker was first
		return nil
	}
	return c.spill(0)
}

// Finish ends the input and returns the counts. If
// ngramLimit is positive, they may omit all but that many of the most frequent
// bigrams and trigrams, so they must not be merged with other counts.
func (c *Counter) Finish(ngramLimit int) (Counts, error) {
	if len(c.runs) > 0 {
		ngramLimit = 0
	}
	if err := c.spill(ngramLimit); err != nil {
		return Counts{}, err
	}
	c.vocabulary, c.itemBuffer, c.chunkPool.free = nil, nil, nil // frees them before the merge
	tableRuns := make([][]counter.Run, len(c.workers))
	err := timing.RunTasks("sort totals", c.cores, len(c.workers), func(_, i int) (err error) {
		c.workers[i].scanner = wordScanner{}
		tableRuns[i], err = c.workers[i].table.Runs()
		return err
	})
	return Counts{Runs: append(slices.Concat(tableRuns...), c.runs...), Budget: c.budget, Cores: c.cores}, err
}
