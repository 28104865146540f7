package shard

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"jsieve/internal/dataset"
	"jsieve/internal/dataset/card"
	"jsieve/internal/dataset/manifest"
	"jsieve/internal/fileio"
	"jsieve/internal/format/parquetio"
)

const (
	// maxBufferedBytes bounds the unwritten rows of all groups together.
	maxBufferedBytes = 32 << 20
	// maxGroups stops a field like the id from making a directory for each document.
	maxGroups = 100_000
)

// shard is one output file.
type shard struct {
	manifest.File
	stagedPath string
	jsonBytes  int64 // its size as uncompressed JSONL
	bits       int64 // its size once loaded
	hasBlocks  bool

	// These are for Parquet.
	linesPath     string
	textPath      string
	rowGroups     []*stagedRowGroup
	encodedGroups []parquetio.RowGroup
}

// block is a run of rows of one shard.
type block struct {
	lines     []byte
	texts     []byte // the values of a Parquet shard's text column, which lines then omit
	rowCount  int
	jsonBytes int
}

// group is the documents that have the same directory.
type group struct {
	dir           string
	shards        []*shard
	block         block // the unwritten rows of the last shard
	reservedBytes int   // what block contributes to router.bufferedBytes
	isHot         bool  // it has filled a block, so it gets a buffer of that size at once
	isBuffering   bool  // it is in router.buffering
}

// router divides rows into shards and blocks. Every boundary depends on the rows
// alone, never on batches or timing, so the files are the same for any number of cores.
type router struct {
	options       *Options
	lineBlocks    *fileio.BlockCompressor
	textBlocks    *fileio.BlockCompressor
	newStagedPath func() string
	dirNames      dataset.FileNameSet
	groupsByKey   map[string]*group
	groups        []*group
	buffering     []*group // the groups that got rows since the last flushAll
	bufferedBytes int
}

func newRouter(options *Options, newStagedPath func() string) *router {
	lineCompression := options.Compression
	if options.Format == dataset.Parquet {
		lineCompression = fileio.Plain
	}
	return &router{
		options:       options,
		lineBlocks:    fileio.NewBlockCompressor(lineCompression, options.Cores),
		textBlocks:    fileio.NewBlockCompressor(fileio.Zstd, options.Cores),
		newStagedPath: newStagedPath,
		dirNames:      dataset.NewFileNameSet(card.Name, manifest.Name),
		groupsByKey:   map[string]*group{},
	}
}

func (r *router) findOrAddGroup(key []byte) (*group, error) {
	if g := r.groupsByKey[string(key)]; g != nil {
		return g, nil
	}
	if len(r.groups) == maxGroups {
		return nil, fmt.Errorf("--by has over %d different values, and each would be a directory", maxGroups)
	}
	g := &group{dir: r.dirNames.Assign(string(key)), shards: []*shard{{stagedPath: r.newStagedPath()}}}
	r.groupsByKey[string(key)] = g
	r.groups = append(r.groups, g)
	if r.options.Card == nil {
		return g, nil
	}
	_, _, err := r.options.getCardNames(g.dir) // fails now, not after the last row
	return g, err
}

func (g *group) lastShard() *shard { return g.shards[len(g.shards)-1] }

func (r *router) addRow(row *row) error {
	g, err := r.findOrAddGroup(row.groupKey)
	if err != nil {
		return err
	}
	size := row.jsonBytes
	s := g.lastShard()
	if s.Rows > 0 && s.jsonBytes+int64(size) > r.options.MaxBytes {
		r.flushGroup(g)
		s = &shard{stagedPath: r.newStagedPath()}
		g.shards = append(g.shards, s)
	} else if g.block.jsonBytes+size > fileio.BlockSize {
		r.flushGroup(g)
		g.isHot = true
	}
	b := &g.block
	if b.rowCount == 0 && g.isHot {
		b.lines = r.lineBlocks.Buffer()
		if row.hasText {
			b.texts = r.textBlocks.Buffer()
		}
		r.reserveBytes(g, fileio.BlockSize)
	}
	b.lines = append(append(b.lines, row.line...), '\n')
	if row.hasText {
		b.texts = parquetio.AppendText(b.texts, row.text)
	}
	b.rowCount++
	b.jsonBytes += size
	r.reserveBytes(g, b.jsonBytes)
	s.Rows++
	s.jsonBytes += int64(size)
	s.bits += row.bits
	if r.bufferedBytes > maxBufferedBytes {
		r.flushAll()
	}
	return nil
}

// getError returns the first error of a block that was submitted.
func (r *router) getError() error { return cmp.Or(r.lineBlocks.Err(), r.textBlocks.Err()) }

// close waits for the blocks that were submitted.
func (r *router) close() error { return cmp.Or(r.lineBlocks.Close(), r.textBlocks.Close()) }

// reserveBytes raises the group's part of bufferedBytes to at least size.
func (r *router) reserveBytes(g *group, size int) {
	if !g.isBuffering {
		g.isBuffering = true
		r.buffering = append(r.buffering, g)
	}
	if size > g.reservedBytes {
		r.bufferedBytes += size - g.reservedBytes
		g.reservedBytes = size
	}
}

func (r *router) flushGroup(g *group) {
	s := g.lastShard()
	if r.options.Format == dataset.Parquet {
		r.submitParquetBlock(s, g.block)
	} else if g.block.rowCount > 0 || !s.hasBlocks {
		r.lineBlocks.Submit(g.block.lines, func(compressed []byte) error { return appendToFile(s.stagedPath, compressed) })
		s.hasBlocks = true
	}
	r.bufferedBytes -= g.reservedBytes
	g.block = block{}
	g.reservedBytes = 0
}

// appendToFile keeps no file open, so thousands of unfinished shards need no descriptors.
func appendToFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

func (r *router) flushAll() {
	for _, g := range r.buffering {
		r.flushGroup(g)
		g.isHot = false
		g.isBuffering = false
	}
	r.buffering = r.buffering[:0]
}

// finish adds the empty groups, writes the remaining rows, and returns the groups sorted by directory.
func (r *router) finish() ([]*group, error) {
	requiredGroups := r.options.Groups
	if len(r.options.By) == 0 {
		requiredGroups = []string{""}
	}
	for _, values := range requiredGroups {
		var key []byte
		for i, value := range r.options.splitGroup(values) {
			if i > 0 {
				key = append(key, '/')
			}
			key = dataset.AppendFileName(key, []byte(value), true)
		}
		if _, err := r.findOrAddGroup(key); err != nil {
			return nil, err
		}
	}
	for _, g := range r.groups {
		r.flushGroup(g)
	}
	slices.SortFunc(r.groups, func(a, b *group) int { return cmp.Compare(a.dir, b.dir) })
	return r.groups, r.close()
}
