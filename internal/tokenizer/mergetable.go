package tokenizer

import (
	"math/bits"
	"slices"

	"jsieve/internal/platform/branchless"
)

// merge joins two tokens into a third. Its rank is its index in the list.
type merge struct{ left, right, joined uint32 }

// mergeTable is a perfect hash table, so a look-up has no branch to mispredict. A pair's hash picks
// a group, and the group's value scatters its few pairs over slots that no other pair has.
type mergeTable struct {
	// The low 16 bits of a group are also a filter. It keeps most pairs that have no merge away from
	// the slots, which are too many for the processor's cache.
	groups    []uint32
	slots     []uint64   // left, right and rank
	joined    []uint32   // by rank
	bytePairs *bytePairs // for a byte-level model
}

const (
	noRank   = noID
	freeSlot = ^uint64(0)
)

func packPair(left, right uint32) uint64 { return uint64(left)<<idBits | uint64(right) }

func (t *mergeTable) computeGroup(hash uint64) uint64 { return hash >> 42 & uint64(len(t.groups)-1) }

func getFilterBit(hash uint64) uint64 { return hash >> 38 & 15 }

func (t *mergeTable) computeSlot(hash uint64, group uint32) uint64 {
	return hash * uint64(group) >> 40 & uint64(len(t.slots)-1)
}

func (t *mergeTable) findRank(pair uint64) uint32 {
	hash := pair * hashMultiplier
	group := t.groups[t.computeGroup(hash)]
	slot := t.computeSlot(hash, group) & -uint64(group>>getFilterBit(hash)&1)
	return uint32(min(t.slots[slot]^pair<<idBits, noRank)) // Any slot but the pair's own leaves more than a rank.
}

// bytePairs holds the candidates, without their positions, of the pairs that every word starts from.
type bytePairs struct {
	byteOf     []uint16 // by id; the last is for all higher ids
	candidates [(noByte + 1) * (noByte + 1)]uint32
}

const noByte = 256

// indexBytes precomputes bytePairs. It assumes that only the given ids of bytes will be neighbors before any merge.
func (t *mergeTable) indexBytes(ids *[noByte]uint32) {
	p := &bytePairs{}
	fill(p.candidates[:], noCandidate)
	for left, id := range ids {
		for len(p.byteOf) <= int(id)+1 {
			p.byteOf = append(p.byteOf, noByte)
		}
		p.byteOf[id] = uint16(left)
		for right := range ids {
			p.candidates[left*(noByte+1)+right] = t.findRank(packPair(id, ids[right])) << positionBits
		}
	}
	t.bytePairs = p
}

// lookUp sets the candidate at each symbol but the last.
func (p *bytePairs) lookUp(symbols, candidates []uint32) {
	byteOf, left := p.byteOf, uint32(noByte)
	for i, id := range symbols[1:] {
		right := uint32(byteOf[branchless.Min(int(id), len(byteOf)-1)])
		candidates[i], left = p.candidates[left*(noByte+1)+right]|uint32(i), right
	}
}

func newMergeTable(merges []merge) (mergeTable, error) {
	const maxAttempts = 3
	size := 1 << bits.Len(uint(len(merges)*5/4+4))
	t := mergeTable{joined: make([]uint32, len(merges))}
	for rank, m := range merges {
		t.joined[rank] = m.joined
	}
	for range maxAttempts {
		t.groups, t.slots = make([]uint32, size/4), newTable[uint64](size)
		fill(t.slots, freeSlot)
		if t.insertAll(merges) {
			return t, nil
		}
		size *= 2
	}
	return t, newUnsupportedError("a list of merges that collide so often")
}

func (t *mergeTable) insertAll(merges []merge) bool {
	// Each group's merges are a linked list of ranks plus one, the latest first.
	const maxGroup = 32
	heads, links, sizes := make([]uint32, len(t.groups)), make([]uint32, len(merges)), make([]uint32, len(t.groups))
	for rank, m := range merges {
		group := t.computeGroup(packPair(m.left, m.right) * hashMultiplier)
		heads[group], links[rank] = uint32(rank+1), heads[group]
		sizes[group]++
	}
	var bySize [maxGroup][]uint32
	for group, size := range sizes {
		size = min(size, maxGroup-1)
		bySize[size] = append(bySize[size], uint32(group))
	}
	var entries []uint64
	for _, groups := range slices.Backward(bySize[1:]) { // The large ones need the most free slots.
		for _, group := range groups {
			entries = entries[:0]
			for link := heads[group]; link != 0; link = links[link-1] {
				pair := packPair(merges[link-1].left, merges[link-1].right)
				// Of two merges of one pair, the later counts.
				if !slices.ContainsFunc(entries, func(entry uint64) bool { return entry>>idBits == pair }) {
					entries = append(entries, pair<<idBits|uint64(link-1))
				}
				if len(entries) > maxGroup {
					return false
				}
			}
			t.groups[group] = t.insertGroup(entries)
			if t.groups[group] == 0 {
				return false
			}
		}
	}
	return true
}

// insertGroup puts the entries of one group into free slots and returns the group's value, or 0 if it cannot.
func (t *mergeTable) insertGroup(entries []uint64) uint32 {
	var filter uint32
	for _, entry := range entries {
		filter |= 1 << getFilterBit(entry>>idBits*hashMultiplier)
	}
	for seed := range uint32(1 << 16) {
		group, insertedCount := seed<<16|filter, 0
		for _, entry := range entries {
			slot := &t.slots[t.computeSlot(entry>>idBits*hashMultiplier, group)]
			if *slot != freeSlot {
				break
			}
			*slot = entry
			insertedCount++
		}
		if insertedCount == len(entries) {
			return group
		}
		for _, entry := range entries[:insertedCount] {
			t.slots[t.computeSlot(entry>>idBits*hashMultiplier, group)] = freeSlot
		}
	}
	return 0
}
