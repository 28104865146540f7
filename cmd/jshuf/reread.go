package main

import (
	"bytes"
	"fmt"
	"os"
	"runtime/debug"

	"jsieve/internal/extsort/shuffle"
	"jsieve/internal/fileio"
	"jsieve/internal/platform/memory"
	"jsieve/internal/stream"
)

const (
	// minRereadLength is the line length from which a reference costs less time than a copy.
	minRereadLength = 512
	// maxRereadFiles stays well below the default limit on mappings.
	maxRereadFiles = 10_000
)

// rereader stores lines as references into their files, which saves allocating and
// filling memory for them. Reading at random is fast only from the page cache, so
// it applies to uncompressed files that together fit in half of --memory.
type rereader struct {
	shuffler *shuffle.Shuffler
	files    []mappedFile // by source index; without data where lines are copied
}

type mappedFile struct {
	path string
	data []byte
	info os.FileInfo // as the file was at the start
}

func newRereader(shuffler *shuffle.Shuffler, sources []*stream.Source, memoryBudget int64) *rereader {
	r := &rereader{shuffler: shuffler, files: make([]mappedFile, len(sources))}
	available := memoryBudget / 2
	for i, source := range sources[:min(len(sources), maxRereadFiles)] {
		// Streaming reports any error in a source, in input order.
		info, err := source.Stat()
		if err != nil || source.Path == fileio.Stdio || !info.Mode().IsRegular() || info.Size() > available {
			continue
		}
		data, err := memory.MapFile(source.Path)
		if err != nil || !fileio.IsPlain(bytes.NewReader(data)) {
			memory.UnmapFile(data)
			continue
		}
		available -= info.Size()
		r.files[i] = mappedFile{path: source.Path, data: data, info: info}
	}
	return r
}

// add stores the line of d. It is safe for concurrent use.
func (r *rereader) add(d *stream.Doc, key uint64) error {
	_, index := d.Source()
	if r.files[index].data == nil || len(d.Line()) < minRereadLength {
		return r.shuffler.Add(key, 0, d.Line())
	}
	return r.shuffler.AddReference(key, 0, shuffle.Reference{File: index, Offset: d.Offset(), Length: len(d.Line())})
}

// readLine panics, and recovers, if the file has grown beyond its mapping or was truncated.
func (r *rereader) readLine(dst []byte, reference shuffle.Reference) (err error) {
	file := &r.files[reference.File]
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = file.newChangedError()
		}
	}()
	copy(dst, file.data[reference.Offset:][:len(dst)])
	return nil
}

// checkUnchanged fails if a reference may have been read from different content.
func (r *rereader) checkUnchanged() error {
	for _, file := range r.files {
		if file.data == nil {
			continue
		}
		before := file.info
		after, err := os.Stat(file.path)
		if err != nil || !os.SameFile(before, after) || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
			return file.newChangedError()
		}
	}
	return nil
}

func (f *mappedFile) newChangedError() error {
	return fmt.Errorf("%s: the file changed while it was being shuffled", f.path)
}
