package extsort

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"testing"
)

func newFileFactory(t testing.TB) func() (File, error) {
	return func() (File, error) { return os.CreateTemp(t.TempDir(), "") }
}

func readAll(t *testing.T, m *Merger) (all []Record) {
	for r, ok := m.Next(); ok; r, ok = m.Next() {
		all = append(all, r)
	}
	if m.Err() != nil {
		t.Fatal(m.Err())
	}
	return all
}

func TestSorterEqualsStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, key := range map[string]func() uint64{
		"uniform": rng.Uint64,
		"few":     func() uint64 { return rng.Uint64N(40) },
		"skewed":  func() uint64 { return rng.Uint64() >> rng.UintN(64) },
		"largest": func() uint64 { return math.MaxUint64 },
	} {
		for _, n := range []int{0, 1, 25, 1024, 50_000} {
			for _, memory := range []int64{0, 16 << 20} {
				s := NewSorter(memory, newFileFactory(t))
				var expected []Record
				for i := range n {
					expected = append(expected, Record{Key: key(), Value: uint64(i)})
					s.Add(expected[i])
				}
				slices.SortStableFunc(expected, func(a, b Record) int { return cmp.Compare(a.Key, b.Key) })
				m, err := s.Sorted()
				if err != nil {
					t.Fatal(err)
				}
				if !slices.Equal(readAll(t, m), expected) {
					t.Errorf("%d %s keys in %d bytes: wrong order", n, name, memory)
				}
				s.Close()
			}
		}
	}
}

func TestSorterReportsAFailedScratchFile(t *testing.T) {
	s := NewSorter(0, func() (File, error) { return nil, os.ErrPermission })
	defer s.Close()
	for i := range uint64(100_000) {
		s.Add(Record{Key: i, Value: i})
	}
	if _, err := s.Sorted(); !errors.Is(err, os.ErrPermission) {
		t.Errorf("error is %v, expected os.ErrPermission", err)
	}
}

func TestSearcherFollowsAGrowingRun(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	scratch := NewScratch(newFileFactory(t))
	defer scratch.Close()
	var s Searcher
	var keys []uint64
	for key := uint64(0); len(keys) < 30_000; key += rng.Uint64N(3) {
		keys = append(keys, key)
		Write(&scratch.Buffer, Record{Key: key})
		s.Run = scratch.Run(0)
		probe := rng.Uint64N(key + 3)
		expected := sort.Search(len(keys), func(i int) bool { return keys[i] >= probe })
		if actual, err := s.Rank(probe); err != nil || actual != int64(expected) {
			t.Fatalf("rank of %d among %d keys: %d, %v; expected %d", probe, len(keys), actual, err, expected)
		}
	}
}

func TestPagesRoundTripAndDetectCorruption(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	rng := rand.New(source)
	for _, size := range []int{1, pageData - 1, pageData, pageData + 1, 200 * pageData} {
		data := make([]byte, size)
		_, _ = source.Read(data)
		var stored bytes.Buffer
		w := NewPageWriter(&stored)
		if _, err := w.Write(data); err != nil || w.Close() != nil {
			t.Fatal("write failed")
		}
		r := ReadPages(bytes.NewReader(stored.Bytes()), int64(stored.Len()))
		for range 50 {
			from := rng.IntN(size)
			actual := make([]byte, 1+rng.IntN(size-from))
			if _, err := r.ReadAt(actual, int64(from)); err != nil || !bytes.HasPrefix(data[from:], actual) {
				t.Fatalf("%d bytes at %d of %d differ: %v", len(actual), from, size, err)
			}
		}
		stored.Bytes()[rng.IntN(stored.Len())] ^= 1
		if _, err := io.ReadAll(r); !errors.Is(err, ErrChecksum) {
			t.Errorf("a flipped bit in %d bytes gave %v", size, err)
		}
	}
}

func BenchmarkSorter(b *testing.B) {
	s := NewSorter(128<<20, newFileFactory(b))
	defer s.Close()
	for i := range b.N {
		s.Add(Record{Key: rand.Uint64(), Value: uint64(i)})
	}
	m, err := s.Sorted()
	if err != nil {
		b.Fatal(err)
	}
	for _, ok := m.Next(); ok; _, ok = m.Next() {
	}
}
