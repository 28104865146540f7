//go:build !amd64

package tokenizer

func findCuts(c *chunks, size int, cuts *cutTable) int { return findCutsPortable(c, size, cuts) }

func lookUp(c *chunks, first, n int, table []bucket) (missed, count int) {
	return lookUpPortable(c, first, n, table)
}

func copyIDs(out []uint32, entries []entry, ids []uint32) int {
	return copyIDsPortable(out, entries, ids)
}

func lookUpRanks(t *mergeTable, queries []rankQuery, candidates []uint32) {
	lookUpRanksPortable(t, queries, candidates)
}

func chooseMerges(words []word, candidates []uint32) int {
	return chooseMergesPortable(words, candidates)
}

func mergeOnce(words []word, joined, symbols, candidates []uint32, queries []rankQuery) {
	mergeOncePortable(words, joined, symbols, candidates, queries)
}

func descend(t *trie, probes []probe, chars []uint32, size uint32, matches []match) (active, found int) {
	return descendPortable(t, probes, chars, size, matches)
}
