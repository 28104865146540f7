package shard

import (
	"errors"
	"io"
	"os"
	"slices"

	"jsieve/internal/format/parquetio"
	"jsieve/internal/platform/timing"
)

// rowGroupBytes, of JSON, bounds the memory of an encoder and of streaming readers.
const rowGroupBytes = 32 << 20

// stagedRowGroup is a row group of a Parquet shard before the schema is known.
// Its text, which is most of the data, is already encoded and compressed: those
// pages are in the shard's textPath. The other fields are JSONL in its linesPath.
type stagedRowGroup struct {
	jsonBytes   int64
	linesOffset int64
	linesSize   int64
	text        parquetio.TextChunk
}

// getTextColumn returns the name of the column that is encoded while the input is read, or "".
func (o *Options) getTextColumn() string {
	if o.Fields == nil {
		return o.TextField
	}
	index := slices.IndexFunc(o.Fields, func(field Field) bool { return field.Path == o.TextField && field.Transform == CopyValue })
	if index < 0 {
		return ""
	}
	return o.Fields[index].Name
}

// submitParquetBlock stages the buffered rows of a shard.
func (r *router) submitParquetBlock(s *shard, b block) {
	if b.rowCount == 0 {
		return
	}
	if len(s.rowGroups) == 0 {
		s.linesPath = r.newStagedPath()
		s.textPath = r.newStagedPath()
		s.rowGroups = []*stagedRowGroup{{}}
	}
	group := s.rowGroups[len(s.rowGroups)-1]
	if group.jsonBytes >= rowGroupBytes {
		group = &stagedRowGroup{linesOffset: group.linesOffset + group.linesSize}
		s.rowGroups = append(s.rowGroups, group)
	}
	group.jsonBytes += int64(b.jsonBytes)
	group.linesSize += int64(len(b.lines))
	r.lineBlocks.Submit(b.lines, func(lines []byte) error { return appendToFile(s.linesPath, lines) })
	if len(b.texts) > 0 {
		group.text.SubmitPage(r.textBlocks, b.texts, b.rowCount, func(page []byte) error { return appendToFile(s.textPath, page) })
	}
}

// rowGroupTask completes one row group, and writes it into its shard.
type rowGroupTask struct {
	shard      *shard
	index      int
	textOffset int64
	// A row group's offset in the file is the end of the previous one. It arrives
	// on start, and the task sends its own end on end, or closes it on failure.
	start <-chan int64
	end   chan<- int64
}

// encodeRowGroups writes the row groups of all shards, in parallel.
func (w *Writer) encodeRowGroups(shards []*shard, columns []parquetio.Column, memoryBudget int64) error {
	var tasks []rowGroupTask
	for _, s := range shards {
		s.encodedGroups = make([]parquetio.RowGroup, len(s.rowGroups))
		start := make(chan int64, 1)
		start <- int64(len(parquetio.Magic))
		var textOffset int64
		for i, group := range s.rowGroups {
			end := make(chan int64, 1)
			tasks = append(tasks, rowGroupTask{shard: s, index: i, textOffset: textOffset, start: start, end: end})
			textOffset += group.text.Size
			start = end
		}
	}
	encoders := make([]*parquetio.RowGroupEncoder, w.getEncoderCount(shards, memoryBudget))
	// Tasks start in order, so the one that a task waits for is always running or done.
	return timing.RunTasks("encode row groups", len(encoders), len(tasks), func(worker, index int) (err error) {
		task := &tasks[index]
		defer close(task.end)
		if encoders[worker] == nil {
			encoders[worker], err = parquetio.NewRowGroupEncoder(columns, w.getTextColumn())
			if err != nil {
				return err
			}
		}
		return task.run(encoders[worker])
	})
}

// getEncoderCount returns how many row groups can be in memory at once.
func (w *Writer) getEncoderCount(shards []*shard, memoryBudget int64) int {
	const allowancePerCore = 2 << 20
	encoderBytes := int64(allowancePerCore)
	for _, s := range shards {
		for _, group := range s.rowGroups {
			encoderBytes = max(encoderBytes, group.linesSize)
		}
	}
	return int(max(1, min(int64(w.Cores), (memoryBudget+int64(w.Cores)*allowancePerCore)/encoderBytes)))
}

func (t *rowGroupTask) run(encoder *parquetio.RowGroupEncoder) error {
	staged := t.shard.rowGroups[t.index]
	lines, err := os.Open(t.shard.linesPath)
	if err != nil {
		return err
	}
	defer lines.Close()
	addRow := func(line []byte) error { return encoder.AddRow(line) }
	if err := forEachLine(io.NewSectionReader(lines, staged.linesOffset, staged.linesSize), addRow); err != nil {
		return err
	}
	group, err := encoder.Finish(staged.text.ColumnChunk)
	if err != nil {
		return err
	}
	offset, isKnown := <-t.start
	if !isKnown {
		return nil // the previous task has reported its error
	}
	t.end <- offset + group.Size()
	t.shard.encodedGroups[t.index] = group

	out, err := os.OpenFile(t.shard.stagedPath, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = out.Seek(offset, io.SeekStart)
	for i := 0; i < len(group.Chunks) && err == nil; i++ {
		chunk := &group.Chunks[i]
		if chunk.Pages == nil {
			err = copyFileRange(out, t.shard.textPath, t.textOffset, chunk.Size)
		} else {
			_, err = out.Write(chunk.Pages)
		}
		chunk.Pages = nil // only the sizes are kept for the footer
	}
	return errors.Join(err, out.Close())
}

func copyFileRange(out *os.File, path string, offset, size int64) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	if _, err := in.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	_, err = io.CopyN(out, in, size)
	return err
}

// finishParquetShard adds the beginning and the end of the file, and deletes its staged data.
func finishParquetShard(s *shard, columns []parquetio.Column) error {
	footer, err := parquetio.AppendFooter(nil, columns, s.encodedGroups)
	if err != nil {
		return err
	}
	footerOffset := int64(len(parquetio.Magic))
	for i := range s.encodedGroups {
		footerOffset += s.encodedGroups[i].Size()
	}
	out, err := os.OpenFile(s.stagedPath, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, magicErr := out.WriteString(parquetio.Magic)
	_, footerErr := out.WriteAt(footer, footerOffset)
	_ = os.Remove(s.linesPath) // what remains goes with the staging directory
	_ = os.Remove(s.textPath)
	return errors.Join(magicErr, footerErr, out.Close())
}
