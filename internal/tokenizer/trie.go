package tokenizer

import (
	"math/bits"
	"unicode/utf8"
	"unsafe"

	"jsieve/internal/platform/cpu"
)

// trie finds the tokens that start a text. Its nodes lie in a hash table, indexed by a hash of their
// entire prefix, so the address of each step is known before the step ahead of it has been loaded,
// and building it needs no sorting.
type trie struct {
	nodes         []node
	mask          uint64
	shift         uint
	freeNodeCount int // before the table is too full
}

type node struct {
	link uint64 // parent's slot, character and id; 0 in a free slot
	// children has the computeChildBit of every character that can follow. It avoids most searches for a
	// node that is not there, which are the ones that miss the processor's cache.
	children uint64
}

func (n *node) getID() uint32 { return uint32(n.link & noID) }

func computeChildBit(r rune) uint64 { return 1 << ((r ^ r>>3&0x38) & 63) }

// cursor is a position in a trie. Slots 0 and 1 hold two roots.
type cursor struct{ hash, slot uint64 }

var (
	root = cursor{}
	// innerRoot holds the WordPiece tokens that continue a word.
	innerRoot = cursor{hash: 1 << 40, slot: 1}
)

const (
	runeBits       = 21
	maxTrieSlots   = 1 << (64 - runeBits - idBits)
	hashMultiplier = 0x9e3779b97f4a7c15
)

// newTrie returns the trie that insertAll fills with about this many tokens. How many nodes they
// share is not known in advance, so it may have to start again in a larger table. The tokens
// inserted first are the quickest to find.
func newTrie(tokens int, insertAll func(*trie)) (trie, error) {
	for size := 1 << bits.Len(uint(3*tokens+8)); size <= maxTrieSlots; size *= 2 {
		t := trie{nodes: newTable[node](size), mask: uint64(size - 1), shift: uint(64 - bits.TrailingZeros(uint(size))), freeNodeCount: size * 3 / 4}
		t.nodes[root.slot].link, t.nodes[innerRoot.slot].link = noID, noID
		insertAll(&t)
		if t.freeNodeCount > 0 {
			return t, nil
		}
	}
	return trie{}, newUnsupportedError("a vocabulary of more than %d prefixes", maxTrieSlots*3/4)
}

func extendHash(hash uint64, r rune) uint64 { return (hash + uint64(r+1)) * hashMultiplier }

// computeHomeSlot returns the slot where the search for a prefix starts.
func (t *trie) computeHomeSlot(hash uint64) uint64 { return hash >> (t.shift & 63) }

// findChild returns the node that follows parent by r, or the free slot where that would go.
func (t *trie) findChild(slot, parent uint64, r rune) (uint64, *node) {
	for ; ; slot = (slot + 1) & t.mask {
		if n := &t.nodes[slot]; n.link>>idBits == parent<<runeBits|uint64(r+1) || n.link == 0 {
			return slot, n
		}
	}
}

func (t *trie) advanceCursor(from cursor, r rune) (to cursor, n *node) {
	to.hash = extendHash(from.hash, r)
	to.slot, n = t.findChild(t.computeHomeSlot(to.hash), from.slot, r)
	return
}

// prefetchNodes starts to fetch the nodes that inserting token will need.
func (t *trie) prefetchNodes(token string) {
	hash := root.hash
	for _, r := range token {
		hash = extendHash(hash, r)
		cpu.Prefetch(unsafe.Pointer(&t.nodes[t.computeHomeSlot(hash)].link))
	}
}

func (t *trie) insert(at cursor, token string, id uint32) {
	n := &t.nodes[at.slot]
	for _, r := range token {
		n.children |= computeChildBit(r)
		link := (at.slot<<runeBits|uint64(r+1))<<idBits | noID
		at, n = t.advanceCursor(at, r)
		if n.link == 0 {
			t.freeNodeCount--
			if t.freeNodeCount <= 0 {
				return
			}
			n.link = link
		}
	}
	if token != "" {
		n.link = n.link&^noID | uint64(id)
	}
}

// remove deletes the tokens with the given ids. Their nodes stay, as prefixes of other tokens.
func (t *trie) remove(ids idSet) {
	isRemoved := make([]bool, noID+1)
	for id := range ids {
		isRemoved[id] = true
	}
	for i := range t.nodes {
		if n := &t.nodes[i]; isRemoved[n.getID()] && n.link != 0 {
			n.link |= noID
		}
	}
}

// findLongestPrefix returns the longest token that starts text and its size in bytes, which is 0 for none.
func (t *trie) findLongestPrefix(text []byte) (id uint32, size int) {
	at, n := root, &t.nodes[root.slot]
	for i := 0; i < len(text); {
		r, width := utf8.DecodeRune(text[i:])
		if n.children&computeChildBit(r) == 0 {
			break
		}
		at, n = t.advanceCursor(at, r)
		if n.link == 0 {
			break
		}
		i += width
		if n.getID() != noID {
			id, size = n.getID(), i
		}
	}
	return id, size
}
