package dedup

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"jsieve/internal/extsort"
)

type testDocument struct {
	hashes   []uint64
	id       []byte
	checksum uint32
}

func newOptions(t testing.TB, memory int64) Options {
	dir := t.TempDir()
	return Options{Memory: memory, KeepIDs: true, CreateScratch: func() (extsort.File, error) { return os.CreateTemp(dir, "") }}
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

func newSource(data []byte) Source {
	return Source{Name: "file", Open: func() (ReadAtCloser, int64, error) {
		return memoryFile{Reader: bytes.NewReader(data)}, int64(len(data)), nil
	}}
}

func writeToBytes(t *testing.T, write func(io.Writer) error) []byte {
	t.Helper()
	var buffer bytes.Buffer
	checkError(t, write(&buffer))
	return buffer.Bytes()
}

func checkError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// generateCorpus returns documents that share hashes. With omitIDs, a third have no ID.
func generateCorpus(rng *rand.Rand, count int, omitIDs bool) (docs []testDocument) {
	var earlier []uint64
	for i := range count {
		doc := testDocument{checksum: uint32(i)}
		if !omitIDs || i%3 > 0 {
			doc.id = fmt.Appendf(nil, `"doc/%d"`, i)
		}
		for range rng.IntN(8) {
			switch hash := rng.Uint64(); {
			case hash%5 == 0 && len(earlier) > 0:
				doc.hashes = append(doc.hashes, earlier[len(earlier)-1-rng.IntN(len(earlier))>>rng.IntN(12)])
			case hash%20 == 1:
				doc.hashes = append(doc.hashes, NoHash)
			default:
				doc.hashes = append(doc.hashes, hash)
			}
		}
		docs = append(docs, doc)
		earlier = append(earlier, doc.hashes...)
	}
	return docs
}

// findMatchesSlowly is the reference implementation. The first indexedCount
// documents represent an index.
func findMatchesSlowly(o Options, docs []testDocument, indexedCount int) (results []string) {
	firstDocument := map[uint64]int{}
	ids := make([]string, len(docs))
	for n, doc := range docs {
		ids[n] = string(doc.id)
		if doc.id == nil {
			ids[n] = fmt.Sprintf(`"#%d"`, n+1)
		}
		result := ""
		for i, hash := range doc.hashes {
			if first, seen := firstDocument[hash]; !seen && hash != NoHash {
				firstDocument[hash] = n
			} else if seen && (first < indexedCount || !o.OnlyAgainst) {
				if o.Chained && result == "" {
					ids[n] = ids[first]
				}
				result += fmt.Sprint(i, ids[first])
			}
		}
		results = append(results, result)
	}
	return results[indexedCount:]
}

// removeSelfMatches suits Chained, whose documents never repeat their own hashes.
func removeSelfMatches(docs []testDocument) {
	for i := range docs {
		slices.Sort(docs[i].hashes)
		docs[i].hashes = slices.Compact(docs[i].hashes)
	}
}

func newBatches(docs []testDocument) (batches []*Batch) {
	for chunk := range slices.Chunk(docs, 37) {
		b := new(Batch)
		for _, doc := range chunk {
			b.Hashes = append(b.Hashes, doc.hashes...)
			b.AddDocument(doc.id, doc.checksum)
		}
		batches = append(batches, b)
	}
	return batches
}

// runSteps runs the steps as a pipeline, with one goroutine for each.
func runSteps(steps []Step, batches []*Batch) error {
	source := make(chan *Batch, len(batches))
	for _, b := range batches {
		source <- b
	}
	close(source)
	errs := make([]error, len(steps))
	var stages sync.WaitGroup
	for i, step := range steps {
		input, output := source, make(chan *Batch, len(batches))
		stages.Go(func() {
			defer close(output)
			for b := range input {
				errs[i] = step.Run(b)
				if errs[i] != nil {
					return
				}
				output <- b
			}
		})
		source = output
	}
	stages.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func formatMatches(t *testing.T, batches []*Batch, resolveID IDResolver) (results []string) {
	for _, b := range batches {
		for i := range b.documents {
			result := ""
			for _, match := range b.Document(i).Matches {
				id, err := resolveID(nil, match.First)
				checkError(t, err)
				result += fmt.Sprint(match.Index, string(id))
			}
			results = append(results, result)
		}
	}
	return results
}

// runStream returns the batches with their matches, and whether any was deferred.
func runStream(t *testing.T, s *Stream, docs []testDocument) (batches []*Batch, spilled bool) {
	batches = newBatches(docs)
	checkError(t, runSteps(s.Steps(), batches))
	firstDeferred := slices.IndexFunc(batches, func(b *Batch) bool { return b.Deferred })
	if firstDeferred >= 0 {
		steps, err := s.StartSecondPass()
		checkError(t, err)
		checkError(t, runSteps(steps, batches[firstDeferred:]))
	}
	return batches, firstDeferred >= 0
}

func streamAndSave(t *testing.T, o Options, docs []testDocument) (results []string, index []byte, spilled bool) {
	s, err := NewStream(o, true)
	checkError(t, err)
	defer s.Close()
	batches, spilled := runStream(t, s, docs)
	return formatMatches(t, batches, s.NewIDResolver()), writeToBytes(t, s.WriteIndex), spilled
}

func signPart(t *testing.T, o Options, docs []testDocument) Source {
	s := NewSigner(o)
	defer s.Close()
	checkError(t, runSteps(s.Steps(), newBatches(docs)))
	return newSource(writeToBytes(t, s.Write))
}

func findAllRanges(t *testing.T, o Options, signatures []Source, rangeCount int) (repeats []Source) {
	for number := range rangeCount {
		repeats = append(repeats, newSource(writeToBytes(t, func(w io.Writer) error {
			_, err := Find(o, signatures, Range{Number: number, Count: rangeCount}, w)
			return err
		})))
	}
	return repeats
}

// runInParts signs, finds and filters, and describes each part's batches with format.
func runInParts[T any](t *testing.T, o Options, docs []testDocument, partSize, rangeCount int, format func(*testing.T, []*Batch, IDResolver) []T) (results []T) {
	parts := slices.Insert(slices.Collect(slices.Chunk(docs, partSize)), 1, nil)
	var signatures []Source
	for _, part := range parts {
		signatures = append(signatures, signPart(t, o, part))
	}
	repeats := findAllRanges(t, o, signatures, rangeCount)
	for i, part := range parts {
		f, err := NewFilter(o, signatures, i, repeats)
		checkError(t, err)
		if o.ClusterHashCount > 0 {
			checkError(t, f.LoadClusterSizes(newSource(writeToBytes(t, f.WriteClusterSizes))))
		}
		batches := newBatches(part)
		checkError(t, runSteps(f.Steps(), batches))
		checkError(t, f.CheckComplete())
		results = append(results, format(t, batches, f.NewIDResolver())...)
		f.Close()
	}
	return results
}

func TestEveryModeEqualsTheReference(t *testing.T) {
	for i, c := range []struct {
		indexedCount         int
		chained, onlyAgainst bool
	}{
		{},
		{chained: true},
		{indexedCount: 1500},
		{indexedCount: 1500, chained: true},
		{indexedCount: 1500, onlyAgainst: true},
	} {
		docs := generateCorpus(rand.New(rand.NewPCG(uint64(i), 0)), 5000, c.indexedCount == 0)
		if c.chained {
			removeSelfMatches(docs)
		}
		o := newOptions(t, 1<<30)
		o.Chained = c.chained
		for indexed := range slices.Chunk(docs[:c.indexedCount], 1000) {
			_, index, _ := streamAndSave(t, o, indexed)
			o.Against = append(o.Against, newSource(index))
		}
		o.OnlyAgainst = c.onlyAgainst
		expected := findMatchesSlowly(o, docs, c.indexedCount)
		docs = docs[c.indexedCount:]
		_, expectedIndex, _ := streamAndSave(t, o, docs)
		for _, o.Cores = range []int{64, 1, 2} {
			for _, o.Memory = range []int64{1 << 30, 100 << 10, 1} {
				actual, index, spilled := streamAndSave(t, o, docs)
				if !slices.Equal(actual, expected) || !bytes.Equal(index, expectedIndex) || spilled != (o.Memory < 1<<20) {
					t.Errorf("%+v on %d cores in %d bytes: wrong matches or index (spilled: %v)", c, o.Cores, o.Memory, spilled)
				}
			}
		}
		if !slices.Equal(runInParts(t, o, docs, 2000, 1, formatMatches), expected) || !slices.Equal(runInParts(t, o, docs, 16, 3, formatMatches), expected) {
			t.Errorf("%+v in parts: wrong matches", c)
		}
	}
}

func TestFilterRejectsStaleResults(t *testing.T) {
	o := newOptions(t, 1<<20)
	docs := generateCorpus(rand.New(rand.NewPCG(1, 0)), 30, false)
	a, b, c := signPart(t, o, docs[:10]), signPart(t, o, docs[10:20]), signPart(t, o, docs[20:])
	ab, ac := findAllRanges(t, o, []Source{a, b}, 2), findAllRanges(t, o, []Source{a, c}, 2)
	for expected, files := range map[string][2][]Source{
		"has changed":          {{a, c}, ab},
		"other parts":          {{a, b, c}, ab},
		"different signatures": {{a, b}, {ab[0], ac[1]}},
		"range 0/2":            {{a, b}, {ab[1], ab[0]}},
	} {
		if _, err := NewFilter(o, files[0], 1, files[1]); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error is %v, expected %q", err, expected)
		}
	}
}

func TestIndexWithAnotherFingerprintIsRejected(t *testing.T) {
	o := newOptions(t, 1<<20)
	_, index, _ := streamAndSave(t, o, nil)
	o.Against = []Source{newSource(index)}
	o.Fingerprint = 1
	if _, err := NewStream(o, false); err == nil || !strings.Contains(err.Error(), "hash fingerprint") {
		t.Errorf("error is %v, expected a fingerprint mismatch", err)
	}
}

func TestIndexCorruptionIsDetected(t *testing.T) {
	o := newOptions(t, 1<<20)
	_, index, _ := streamAndSave(t, o, generateCorpus(rand.New(rand.NewPCG(2, 0)), 300, false))
	loadIndex := func(data []byte) error {
		o.Against = []Source{newSource(data)}
		s, err := NewStream(o, false)
		if err == nil {
			s.Close()
		}
		return err
	}
	checkError(t, loadIndex(index))
	for offset := 0; offset < len(index); offset += 128 {
		flipped := slices.Clone(index)
		flipped[offset] ^= 4
		if loadIndex(flipped) == nil || loadIndex(index[:offset]) == nil {
			t.Errorf("corruption at byte %d of %d was not detected", offset, len(index))
		}
	}
}

func TestTableSizeAndClusteredHashes(t *testing.T) {
	tab := table{hasOrdinals: true}
	defer tab.drain(func([]uint64, []uint32) {})
	rng := rand.New(rand.NewPCG(3, 0))
	hashes := make([]uint64, 700_000)
	for i := range hashes {
		hashes[i] = rng.Uint64() | 1
		if i < 3000 {
			hashes[i] = math.MaxUint64 - uint64(i) // these exceed the initial overflow slots
		}
		if i >= tab.getCapacity() {
			checkError(t, tab.grow(i+1, 1<<30))
		}
		slot, _ := tab.findSlot(hashes[i])
		checkError(t, tab.insert(slot, hashes[i], Ordinal(i)))
		if slots := len(tab.hashes); i > 100_000 && (slots*8 > 14*i || slots*12 > 20*i) {
			t.Fatalf("%d slots for %d hashes", slots, i)
		}
	}
	for i, hash := range hashes {
		if slot, found := tab.findSlot(hash); !found || tab.getOrdinal(slot) != Ordinal(i) {
			t.Fatalf("hash %d is missing", i)
		}
	}
}

func BenchmarkStream(b *testing.B) {
	const batchSize = 4096
	o := newOptions(b, 8<<30)
	o.KeepIDs = false
	s, err := NewStream(o, false)
	checkError(b, err)
	defer s.Close()
	steps := s.Steps()
	var batch Batch
	for range b.N / batchSize {
		batch.Reset()
		for range batchSize {
			batch.Hashes = append(batch.Hashes, rand.Uint64())
		}
		batch.AddDocument(nil, 0)
		for _, step := range steps {
			checkError(b, step.Run(&batch))
		}
	}
}
