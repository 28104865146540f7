package shard

import (
	"bufio"
	"errors"
	"io"
	"math"
	"os"

	"jsieve/internal/dataset"
	"jsieve/internal/fileio"
	"jsieve/internal/format/parquetio"
	"jsieve/internal/platform/timing"
)

// finishShards converts and measures the staged shards in parallel.
func (w *Writer) finishShards(shards []*shard, columns []parquetio.Column, memoryBudget int64) error {
	if w.Format == dataset.Parquet {
		if err := w.encodeRowGroups(shards, columns, memoryBudget); err != nil {
			return err
		}
	}
	return timing.RunTasks("finish shards", w.Cores, len(shards), func(_, index int) error {
		s := shards[index]
		var err error
		if w.Format == dataset.Parquet {
			err = finishParquetShard(s, columns)
		} else if parquetio.NeedsCast(columns) {
			err = w.castShard(s, columns)
		}
		if err != nil {
			return err
		}
		if w.Manifest {
			return s.Measure(s.stagedPath)
		}
		info, err := os.Stat(s.stagedPath)
		if err != nil {
			return err
		}
		s.Bytes = info.Size()
		return nil
	})
}

// castShard rewrites a JSONL shard so that its values have the types of the
// card. load_dataset would otherwise load "unknown" beside 1901 with its quotes.
func (w *Writer) castShard(s *shard, columns []parquetio.Column) error {
	in, err := fileio.Open(s.stagedPath)
	if err != nil {
		return err
	}
	defer in.Close()
	castPath := w.dir.newStagedPath()
	file, err := os.Create(castPath)
	if err != nil {
		return err
	}
	defer file.Close()
	out, err := w.Compression.NewWriter(file)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, lineBufferSize)
	err = forEachLine(in, func(line []byte) error {
		_, err := buffered.Write(append(parquetio.AppendCastRow(buffered.AvailableBuffer(), line, columns), '\n'))
		return err
	})
	if err := errors.Join(err, buffered.Flush(), out.Close(), file.Close()); err != nil {
		return err
	}
	return os.Rename(castPath, s.stagedPath)
}

const lineBufferSize = 256 << 10

func forEachLine(r io.Reader, process func(line []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, lineBufferSize), math.MaxInt)
	for lines.Scan() {
		if err := process(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}
