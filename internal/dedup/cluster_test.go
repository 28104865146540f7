package dedup

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"jsieve/internal/extsort"
)

const testHashCount = 3

// generateClusters returns documents that form long chains and large stars, and
// the size of each kept document's cluster (1 for a dropped one) by the definition.
// The first indexedCount documents represent an index.
func generateClusters(count, indexedCount int) (docs []testDocument, sizes []uint64) {
	rng := rand.New(rand.NewPCG(4, 0))
	firstDocument := map[uint64]int{}
	var roots []int
	for n := range count {
		doc, root := testDocument{}, n
		for band := range testHashCount {
			hash := rng.Uint64() | 1
			if n > 0 && rng.IntN(3) == 0 {
				hash = docs[n-1-rng.IntN(n)>>rng.IntN(14)].hashes[band]
			}
			if first, seen := firstDocument[hash]; !seen {
				firstDocument[hash] = n
			} else if root == n {
				root = roots[first]
			}
			doc.hashes = append(doc.hashes, hash)
		}
		docs, roots, sizes = append(docs, doc), append(roots, root), append(sizes, 1)
		if root != n {
			sizes[root]++
		}
	}
	return docs, sizes[indexedCount:]
}

func listClusterSizes(_ *testing.T, batches []*Batch, _ IDResolver) (sizes []uint64) {
	for _, b := range batches {
		for i := range b.documents {
			sizes = append(sizes, b.Document(i).ClusterSize)
		}
	}
	return sizes
}

func TestClusterSizesEqualTheDefinition(t *testing.T) {
	for _, indexedCount := range []int{0, 200} {
		docs, expected := generateClusters(3000, indexedCount)
		o := newOptions(t, 1<<20)
		o.Chained, o.Cores = true, 2
		_, index, _ := streamAndSave(t, o, docs[:indexedCount])
		docs = docs[indexedCount:]
		o.Against = []Source{newSource(index)}
		o.ClusterHashCount = testHashCount

		s, err := NewStream(o, false)
		checkError(t, err)
		defer s.Close()
		batches, _ := runStream(t, s, docs)
		if !slices.Equal(listClusterSizes(t, batches, nil), expected) {
			t.Errorf("%d indexed documents: wrong sizes when streaming", indexedCount)
		}
		if !slices.Equal(runInParts(t, o, docs, 700, 3, listClusterSizes), expected) {
			t.Errorf("%d indexed documents: wrong sizes in parts", indexedCount)
		}

		writeInBlocks := func(blockSize uint64) []byte {
			return writeToBytes(t, func(w io.Writer) error {
				buffer := extsort.NewBuffer(w)
				return errors.Join(writeClusterSizes(buffer, &o, s.repeats.runs, s.catalog.base, blockSize), buffer.Flush())
			})
		}
		if !slices.Equal(writeInBlocks(97), writeInBlocks(1<<16)) {
			t.Errorf("%d indexed documents: the sizes depend on the block size", indexedCount)
		}
	}
}
