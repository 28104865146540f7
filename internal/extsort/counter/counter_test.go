package counter

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"jsieve/internal/extsort"
)

func TestEqualsAMap(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		budget := MemoryBudget{Memory: rapid.Int64Range(0, 5000).Draw(t, "memory"), Scratch: func() (extsort.File, error) { return os.CreateTemp(dir, "") }}
		table, expected := NewTable(budget), map[string]int64{}
		defer table.Close()
		for i, key := range rapid.SliceOfN(rapid.StringMatching(`[ab\x00]{0,4}(x{150})?`), 0, 300).Draw(t, "keys") {
			table.Add([]byte(key), int64(i))
			expected[key] += int64(i)
		}
		all, err := table.Runs()
		actual, last := map[string]int64{}, ""
		err = errors.Join(err, Merge(all, budget, func(key []byte, count int64) {
			if len(actual) > 0 && string(key) <= last {
				t.Fatalf("%q after %q", key, last)
			}
			last = string(key)
			actual[last] = count
		}))
		if err != nil || !maps.Equal(actual, expected) {
			t.Fatalf("actual %v, %v; expected %v", actual, err, expected)
		}
	})
}

func TestRangesConcatenateToTheEntireMerge(t *testing.T) {
	budget := MemoryBudget{Memory: 1 << 22, Scratch: func() (extsort.File, error) { return os.CreateTemp(t.TempDir(), "") }}
	table := NewTable(budget)
	defer table.Close()
	for i := range uint64(100_000) {
		table.Add(strconv.AppendUint(nil, i%70_000*0x9e3779b97f4a7c15, 10), 1)
	}
	runs, err := table.Runs()
	var expected, actual bytes.Buffer
	expectedBuffer, actualBuffer := extsort.NewBuffer(&expected), extsort.NewBuffer(&actual)
	err = errors.Join(err, Merge(runs, budget, NewWriter(expectedBuffer).Add), expectedBuffer.Flush())

	splitKeys := FindSplitKeys(runs, 4)
	writer := NewWriter(actualBuffer)
	var start []byte
	for _, end := range append(splitKeys, nil) {
		store := NewStore(budget)
		defer store.Close()
		err = errors.Join(err, MergeRange(runs, start, end, budget, store.Add), store.EndRun())
		for _, run := range store.runs {
			err = errors.Join(err, writer.AddRun(run))
		}
		start = end
	}
	err = errors.Join(err, actualBuffer.Flush())
	if err != nil || len(splitKeys) != 3 || !bytes.Equal(actual.Bytes(), expected.Bytes()) {
		t.Errorf("%d split keys gave %d bytes, expected 3 and %d; error %v", len(splitKeys), actual.Len(), expected.Len(), err)
	}
}

func TestReportsAFailedScratchFile(t *testing.T) {
	table := NewTable(MemoryBudget{Memory: 1 << 16, Scratch: func() (extsort.File, error) { return nil, os.ErrPermission }})
	for i := range 200_000 {
		table.Add(strconv.AppendInt(nil, int64(i), 10), 1)
	}
	if _, err := table.Runs(); !errors.Is(err, os.ErrPermission) {
		t.Errorf("actual %v", err)
	}
}

// FuzzMerge checks that whatever reads as a run can be written and read again.
func FuzzMerge(f *testing.F) {
	f.Add([]byte("\x00\x02\x05ab\x01\x01\x01c"))
	f.Add([]byte("\x00\xff\xff\xff\xff\x0f\x01a"))
	rewrite := func(data []byte) ([]byte, error) {
		var out bytes.Buffer
		buffer := extsort.NewBuffer(&out)
		err := mergeOnce([]Run{NewRun(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))}, NewWriter(buffer).Add)
		err = errors.Join(err, buffer.Flush())
		return out.Bytes(), err
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		once, _ := rewrite(data)
		if twice, err := rewrite(once); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("%q became %q: %v", once, twice, err)
		}
	})
}
