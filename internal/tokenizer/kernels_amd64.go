package tokenizer

import "jsieve/internal/platform/cpu"

var useAVX2 = cpu.HasAVX2

// wordMasks holds masks: from 64 - size on, they hide the candidates past the end of a word.
var wordMasks = func() (masks [64 + chooseStep]uint32) {
	fill(masks[64:], ^uint32(0))
	return masks
}()

func findCuts(c *chunks, size int, cuts *cutTable) int {
	if useAVX2 {
		return findCutsAVX2(c, size, cuts, &cpu.SetBits)
	}
	return findCutsPortable(c, size, cuts)
}

func lookUp(c *chunks, first, n int, table []bucket) (missed, count int) {
	if useAVX2 {
		count = lookUpAVX2(c, first, n, table)
		return listMissedAVX2(c, first, n), count
	}
	return lookUpPortable(c, first, n, table)
}

func copyIDs(out []uint32, entries []entry, ids []uint32) int {
	if useAVX2 {
		return copyIDsAVX2(out, entries, ids)
	}
	return copyIDsPortable(out, entries, ids)
}

func lookUpRanks(t *mergeTable, queries []rankQuery, candidates []uint32) {
	if useAVX2 {
		lookUpRanksAVX2(t, queries, candidates)
	} else {
		lookUpRanksPortable(t, queries, candidates)
	}
}

func chooseMerges(words []word, candidates []uint32) int {
	if useAVX2 {
		return chooseMergesAVX2(words, candidates, &wordMasks)
	}
	return chooseMergesPortable(words, candidates)
}

func mergeOnce(words []word, joined, symbols, candidates []uint32, queries []rankQuery) {
	if useAVX2 {
		mergeOnceAVX2(words, joined, symbols, candidates, queries)
	} else {
		mergeOncePortable(words, joined, symbols, candidates, queries)
	}
}

func descend(t *trie, probes []probe, chars []uint32, size uint32, matches []match) (active, found int) {
	if useAVX2 {
		return descendAVX2(t, probes, chars, size, matches)
	}
	return descendPortable(t, probes, chars, size, matches)
}

//go:noescape
func findCutsAVX2(c *chunks, size int, cuts *cutTable, setBits *[256][8]byte) int

//go:noescape
func lookUpAVX2(c *chunks, first, n int, table []bucket) (count int)

//go:noescape
func listMissedAVX2(c *chunks, first, n int) (missed int)

//go:noescape
func copyIDsAVX2(out []uint32, entries []entry, ids []uint32) int

//go:noescape
func lookUpRanksAVX2(t *mergeTable, queries []rankQuery, candidates []uint32)

//go:noescape
func chooseMergesAVX2(words []word, candidates []uint32, masks *[64 + chooseStep]uint32) int

//go:noescape
func mergeOnceAVX2(words []word, joined, symbols, candidates []uint32, queries []rankQuery)

//go:noescape
func descendAVX2(t *trie, probes []probe, chars []uint32, size uint32, matches []match) (active, found int)
