package shard

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"jsieve/internal/fileio"
)

func TestManyGroupsShareBoundedBuffers(t *testing.T) {
	dir := t.TempDir()
	stagedCount := 0
	opts := &Options{By: []string{"k"}, Compression: fileio.Plain, Cores: 3, MaxBytes: 3 * fileio.BlockSize}
	r := newRouter(opts, func() string {
		stagedCount++
		return filepath.Join(dir, fmt.Sprint(stagedCount))
	})
	expected := map[string][]byte{}
	for i := range 2 * maxBufferedBytes / 10_000 {
		key := fmt.Sprint(i % 300 * min(1, i%3)) // one large group among many small ones
		line := fmt.Appendf(nil, "%10000d", i)
		expected[key] = append(append(expected[key], line...), '\n')
		if err := r.addRow(&row{line: line, jsonBytes: len(line) + 1, groupKey: []byte(key)}); err != nil || r.bufferedBytes > maxBufferedBytes {
			t.Fatalf("%d bytes buffered, %v", r.bufferedBytes, err)
		}
	}
	groups, err := r.finish()
	if err != nil || len(groups) != len(expected) {
		t.Fatalf("%d groups, %v", len(groups), err)
	}
	for _, g := range groups {
		var actual []byte
		for _, s := range g.shards {
			data, err := os.ReadFile(s.stagedPath)
			if err != nil || int64(len(data)) > opts.MaxBytes || int64(bytes.Count(data, []byte{'\n'})) != s.Rows {
				t.Fatalf("a shard of group %s has %d bytes, %v", g.dir, len(data), err)
			}
			actual = append(actual, data...)
		}
		if !bytes.Equal(actual, expected[g.dir]) {
			t.Errorf("group %s lost or reordered rows", g.dir)
		}
	}
}
