package counter

import (
	"slices"
	"strings"
)

// entryCost is the memory that a key takes beside its bytes, with the slack of
// a growing map and of the garbage collector.
const entryCost = 160

// A Table adds up counts that come in any order, and spills when it is full.
type Table struct {
	store   *Store
	budget  MemoryBudget
	index   map[string]int
	entries []entry
	size    int64
}

type entry struct {
	key   string
	count int64
}

// NewTable returns an empty Table.
func NewTable(budget MemoryBudget) *Table {
	return &Table{store: NewStore(budget), budget: budget, index: map[string]int{}}
}

// Add adds n to the count of key.
func (t *Table) Add(key []byte, n int64) {
	if i, ok := t.index[string(key)]; ok {
		t.entries[i].count += n
		return
	}
	if t.size > t.budget.Memory {
		t.spill()
	}
	e := entry{key: string(key), count: n}
	t.index[e.key] = len(t.entries)
	t.entries = append(t.entries, e)
	t.size += int64(2*len(key) + entryCost)
}

func (t *Table) spill() {
	slices.SortFunc(t.entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	var key []byte
	for _, e := range t.entries {
		key = append(key[:0], e.key...)
		t.store.Add(key, e.count)
	}
	_ = t.store.EndRun() // the error is sticky, and Runs returns it
	clear(t.index)
	t.entries, t.size = t.entries[:0], 0
}

// Runs ends the input and returns the counts. They are valid until Close.
func (t *Table) Runs() ([]Run, error) {
	t.spill()
	t.index, t.entries = nil, nil
	return t.store.Runs()
}

// Close frees the disk space.
func (t *Table) Close() { t.store.Close() }
