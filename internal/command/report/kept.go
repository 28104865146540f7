package report

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
)

const (
	keptExampleCount = 8
	maxSampledFiles  = 8
	sampledBytes     = 1 << 20 // from the start of each file
)

// SampleKept returns examples of the documents in a JSONL file or directory: from
// the starts of evenly spaced files, those whose text has the lowest hashes.
func SampleKept(path, textField string) ([]Example, error) {
	paths := []string{path}
	if !fileio.IsJSONL(path) {
		all, err := fileio.Walk(path)
		if err != nil {
			return nil, err
		}
		paths = slices.DeleteFunc(all, func(path string) bool { return !fileio.IsJSONL(path) })
	}
	var hashes []uint64
	var examples []Example
	fileCount := min(len(paths), maxSampledFiles)
	for i := range fileCount {
		remainingBytes := sampledBytes
		err := scanFile(paths[i*len(paths)/fileCount], textField, func(d *jsonl.Doc) bool {
			hash := xxhash.Sum64(d.Text())
			index, isDuplicate := slices.BinarySearch(hashes, hash)
			if index < keptExampleCount && !isDuplicate && len(d.Text()) > 0 {
				hashes = slices.Insert(hashes[:min(len(hashes), keptExampleCount-1)], index, hash)
				examples = slices.Insert(examples[:min(len(examples), keptExampleCount-1)], index, newExample(d))
			}
			remainingBytes -= len(d.Line())
			return remainingBytes > 0
		})
		if err != nil {
			return nil, err
		}
	}
	return examples, nil
}
