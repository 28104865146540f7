package counter

import (
	"cmp"
	"math"
	"slices"
)

// Merge calls visit with each key of the runs, in ascending order, and the sum
// of its counts. The key is valid during the call.
func Merge(runs []Run, budget MemoryBudget, visit func(key []byte, count int64)) error {
	fanIn := int(min(max(budget.Memory/(2*readSize), 16), maxFanIn))
	for len(runs) > fanIn {
		merged := NewStore(budget)
		defer merged.Close()
		for group := range slices.Chunk(runs, fanIn) {
			if err := cmp.Or(mergeOnce(group, merged.Add), merged.EndRun()); err != nil {
				return err
			}
		}
		runs = merged.runs
	}
	return mergeOnce(runs, visit)
}

// MergeRange is Merge for the keys with start <= key < end. A nil end is unbounded.
func MergeRange(runs []Run, start, end []byte, budget MemoryBudget, visit func(key []byte, count int64)) error {
	sliced := make([]Run, len(runs))
	for i, run := range runs {
		var err error
		sliced[i], err = run.Slice(start, end)
		if err != nil {
			return err
		}
	}
	return Merge(sliced, budget, visit)
}

// A node of the loser tree is a cursor's index with an offset-value code: its
// key, described relative to a smaller base key by the offset of the first byte
// that differs and by that byte's value.
//
//	bits 63-32  the complement of the offset; 0 if the key equals the base
//	bits 31-24  the value
//	bits 23-0   the cursor's index
//
// Of two keys with one base, the smaller has the smaller code, and the other's
// code is then also right relative to it. So most comparisons read no key; only
// equal codes need one. Prefix compression supplies each new record's code.
type node uint64

const (
	indexBits      = 24
	maxFanIn       = 1 << 16
	exhausted node = math.MaxUint64 &^ (1<<indexBits - 1)
)

func encodeNode(key []byte, offset, index int) node {
	if offset == len(key) {
		return node(index)
	}
	return node(^uint32(offset+1))<<32 | node(key[offset])<<indexBits | node(index)
}

func (n node) index() int       { return int(n & (1<<indexBits - 1)) }
func (n node) offset() int      { return int(^uint32(n>>32)) - 1 }
func (n node) equalsBase() bool { return n>>indexBits == 0 }

// breakTie orders two nodes with equal codes by their keys, and encodes the loser relative to the winner.
func breakTie(cursors []*cursor, a, b node) (winner, loser node) {
	if a.equalsBase() || a >= exhausted {
		return a, b
	}
	keyA, keyB := cursors[a.index()].key, cursors[b.index()].key
	offset := commonPrefixLen(keyA, keyB, a.offset()+1)
	if offset == len(keyA) || offset < len(keyB) && keyA[offset] < keyB[offset] {
		return a, encodeNode(keyB, offset, b.index())
	}
	return b, encodeNode(keyA, offset, a.index())
}

// buildTree reads the first record of each cursor. Element 0 of the result is
// the winner, and element i the loser of the match between subtrees 2i and 2i+1.
func buildTree(cursors []*cursor) []node {
	leafCount := len(cursors)
	tree, winners := make([]node, leafCount), make([]node, 2*leafCount)
	for i, c := range cursors {
		winners[leafCount+i] = exhausted
		if c.next() {
			winners[leafCount+i] = encodeNode(c.key, 0, i)
		}
	}
	for i := leafCount - 1; i > 0; i-- {
		a, b := winners[2*i], winners[2*i+1]
		winners[i], tree[i] = min(a, b), max(a, b)
		if (a^b)>>indexBits == 0 {
			winners[i], tree[i] = breakTie(cursors, a, b)
		}
	}
	tree[0] = winners[1]
	return tree
}

func mergeOnce(runs []Run, visit func([]byte, int64)) error {
	if len(runs) == 0 {
		return nil
	}
	cursors := make([]*cursor, len(runs))
	for i, run := range runs {
		cursors[i] = newCursor(run)
	}
	tree := buildTree(cursors)
	var key []byte
	for winner := tree[0]; winner < exhausted; {
		key = append(key[:0], cursors[winner.index()].key...)
		var sum int64
		for isSameKey := true; isSameKey; isSameKey = winner.equalsBase() {
			index := winner.index()
			c := cursors[index]
			sum += c.count
			winner = exhausted
			if c.next() {
				winner = encodeNode(c.key, c.prefixLen, index)
			} else if c.err != nil {
				return c.err
			}
			for i := (len(tree) + index) >> 1; i > 0; i >>= 1 {
				other := tree[i]
				if (winner^other)>>indexBits == 0 {
					winner, tree[i] = breakTie(cursors, winner, other)
				} else {
					winner, tree[i] = min(winner, other), max(winner, other)
				}
			}
		}
		visit(key, sum)
	}
	for _, c := range cursors {
		if c.err != nil {
			return c.err
		}
	}
	return nil
}
