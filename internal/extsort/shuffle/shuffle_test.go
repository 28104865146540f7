package shuffle

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"jsieve/internal/platform/timing"
)

func sortPositionsByKey(seed uint64, n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	slices.SortFunc(positions, func(a, b int) int { return cmp.Compare(Key(seed, int64(a)), Key(seed, int64(b))) })
	return positions
}

func TestOutputIsInKeyOrderForAnyMemoryAndWorkerCount(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := make([]string, 40_000)
	for i := range lines {
		lines[i] = fmt.Sprint(i, strings.Repeat("x", random.IntN(300)))
	}
	lines[5], lines[6] = "", strings.Repeat("large", 1<<18)
	order := sortPositionsByKey(7, len(lines))
	for _, c := range []struct {
		memory, maxLines int64
		workerCount      int
		spills           bool
	}{
		{memory: 1, maxLines: 30_000, workerCount: 3, spills: true},
		{memory: 4 << 20, maxLines: 1 << 40, workerCount: 4, spills: true},
		{memory: 1 << 40, maxLines: 1 << 40, workerCount: 1},
		{memory: 1 << 40, maxLines: 1000, workerCount: 8},
	} {
		var spilled atomic.Bool
		s := New(c.memory, func() (File, error) {
			spilled.Store(true)
			return os.CreateTemp(t.TempDir(), "")
		})
		err := timing.RunTasks("add", c.workerCount, len(lines), func(_, i int) error {
			if i%3 == 0 {
				return s.AddReference(Key(7, int64(i)), uint64(i), Reference{File: 1, Offset: int64(i), Length: len(lines[i])})
			}
			return s.Add(Key(7, int64(i)), uint64(i), []byte(lines[i]))
		})
		var actual, expected strings.Builder
		var tags []int
		onWritten := func(tag uint64) { tags = append(tags, int(tag)) }
		readLine := func(dst []byte, reference Reference) error {
			copy(dst, lines[reference.Offset*int64(reference.File)])
			return nil
		}
		err = errors.Join(err, s.WriteLines(Output{Writer: &actual, ReadLine: readLine, WorkerCount: c.workerCount, MaxLines: c.maxLines, OnWritten: onWritten}))
		s.Close()
		expectedTags := order[:min(int64(len(order)), c.maxLines)]
		for _, i := range expectedTags {
			expected.WriteString(lines[i] + "\n")
		}
		if err != nil || actual.String() != expected.String() || !slices.Equal(tags, expectedTags) || spilled.Load() != c.spills {
			t.Errorf("%+v: %d lines, spilled %v, error %v", c, len(tags), spilled.Load(), err)
		}
	}
}

func TestSpillErrorIsReturned(t *testing.T) {
	errFull := errors.New("disk full")
	s := New(1, func() (File, error) { return nil, errFull })
	defer s.Close()
	if err := s.Add(0, 0, make([]byte, 1<<20)); !errors.Is(err, errFull) {
		t.Error(err)
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	s := New(1<<30, nil)
	defer s.Close()
	for i := range int64(1000) {
		if err := s.Add(Key(1, i), 0, []byte("line")); err != nil {
			t.Fatal(err)
		}
	}
	reader, writer := io.Pipe()
	reader.Close()
	if err := s.WriteLines(Output{Writer: writer, WorkerCount: 4, MaxLines: 1000}); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

func TestAllOrdersAreEquallyLikely(t *testing.T) {
	const orders, seeds = 120, 60_000
	counts := map[[5]int]float64{}
	for seed := range uint64(seeds) {
		counts[[5]int(sortPositionsByKey(seed, 5))]++
	}
	chiSquared := 0.0
	for _, count := range counts {
		chiSquared += (count - seeds/orders) * (count - seeds/orders) / (seeds / orders)
	}
	if len(counts) != orders || chiSquared > 173 { // p = 0.001 at 119 degrees of freedom
		t.Errorf("%d orders, chi-squared %.0f", len(counts), chiSquared)
	}
}

func TestSamplerAdmitsTheSmallestKeysAndFewOthers(t *testing.T) {
	const total = 50_000
	order := sortPositionsByKey(3, total)
	for _, n := range []int{1, 10, 1000, total} {
		sampler, admitted := NewSampler(int64(n)), map[int]bool{}
		for i := range total {
			if sampler.Admit(Key(3, int64(i))) {
				admitted[i] = true
			}
		}
		if slices.ContainsFunc(order[:n], func(i int) bool { return !admitted[i] }) || len(admitted) > 20*n {
			t.Errorf("n = %d: %d admitted, or one is missing", n, len(admitted))
		}
	}
}
