package fileio

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"slices"

	"jsieve/internal/platform/memory"
)

// prefetchLimits are the arguments of Reader.DecodeInParallel.
type prefetchLimits struct {
	workerCount  int
	memoryBudget int64
}

// taskOutputSize is the decompressed size that a task aims for, unless members are larger.
const taskOutputSize = 1 << 20

// prefetcher decompresses a file's members in parallel, speculatively.
//
// Neither format has an index, so each task takes a byte range, searches it for
// the magic number, and decodes the members that start in the range. A magic
// number can also occur inside a member. Such a result is never used, because
// the reader accepts only one that starts where the previous member ended.
type prefetcher struct {
	compression Compression
	decoders    *decoderPool
	file        *os.File
	fileSize    int64

	// The largest member that the reader decoded itself, which sizes the tasks.
	// There are no tasks before the first, so a single-member file costs nothing.
	maxCompressed, maxDecompressed int64

	tasks      []*prefetchTask // in file order
	nextOffset int64           // where the next task's range starts
	inUse      *prefetchTask   // the last result of take
}

type prefetchTask struct {
	rangeStart, rangeEnd int64
	done                 chan struct{}

	// output is the content of the members from start to end. The two are equal
	// if nothing was decoded.
	start, end int64
	output     []byte

	buffered *bufio.Reader
	section  *io.SectionReader // under buffered, from offset 0 of the file
}

var taskPool = memory.FreeList[*prefetchTask]{New: func() *prefetchTask {
	return &prefetchTask{buffered: bufio.NewReaderSize(nil, readBufferSize), done: make(chan struct{}, 1)}
}}

func (p *prefetcher) recordMember(compressed, decompressed int64) {
	if decompressed > p.maxDecompressed {
		p.maxCompressed, p.maxDecompressed = compressed, decompressed
	}
}

// getOutputLimit bounds a task's memory, whatever the compression ratio.
func (p *prefetcher) getOutputLimit() int64 { return 4 * max(taskOutputSize, p.maxDecompressed) }

func (p *prefetcher) discardTasks() { p.tasks, p.nextOffset = nil, 0 }

// take returns the finished task whose members start at offset, or nil. The
// task is valid until the next call.
func (p *prefetcher) take(offset int64, limits *prefetchLimits) *prefetchTask {
	if p.inUse != nil {
		taskPool.Put(p.inUse)
		p.inUse = nil
	}
	p.nextOffset = max(p.nextOffset, offset)
	for p.startTasks(limits); len(p.tasks) > 0 && p.tasks[0].rangeStart <= offset; p.startTasks(limits) {
		task := p.tasks[0]
		<-task.done
		hasOutput := task.end > task.start
		if hasOutput && task.start > offset {
			task.done <- struct{}{} // for a later call
			return nil
		}
		p.tasks = p.tasks[1:]
		if hasOutput && task.start == offset {
			p.inUse = task
			p.startTasks(limits)
			return task
		}
		taskPool.Put(task)
	}
	return nil
}

func (p *prefetcher) startTasks(limits *prefetchLimits) {
	if limits.workerCount < 2 || p.maxDecompressed == 0 {
		return
	}
	// A task holds its output, with unused capacity, and a decoder with its history.
	taskMemory := 4 * max(taskOutputSize, p.maxDecompressed)
	taskCount := min(2*int64(limits.workerCount), limits.memoryBudget/taskMemory)
	// Small members compress poorly, so they understate the ratio of the file.
	const typicalRatio, minRangeSize = 3, 4 << 10
	ratio := max(typicalRatio, p.maxDecompressed/p.maxCompressed)
	rangeSize := max(taskOutputSize/ratio, p.maxCompressed, minRangeSize)
	for int64(len(p.tasks)) < taskCount && p.nextOffset < p.fileSize {
		task := taskPool.Get()
		task.rangeStart, task.rangeEnd = p.nextOffset, min(p.nextOffset+rangeSize, p.fileSize)
		task.section = io.NewSectionReader(p.file, 0, p.fileSize)
		p.nextOffset = task.rangeEnd
		p.tasks = append(p.tasks, task)
		go task.run(p.compression, p.decoders, p.getOutputLimit())
	}
}

func (t *prefetchTask) run(compression Compression, decoders *decoderPool, outputLimit int64) {
	defer func() { t.done <- struct{}{} }()
	decoder := decoders.Get()
	defer decoders.Put(decoder)
	magic := []byte(gzipMagic)
	if compression == Zstd {
		magic = []byte(zstdMagic)
	}
	t.start, t.end, t.output = 0, 0, t.output[:0]
	const maxCandidates = 4 // bounds the wasted work on data that is full of magic numbers
	searchStart := t.rangeStart
	for range maxCandidates {
		if !t.seekMagic(magic, searchStart) {
			return
		}
		t.start = t.getOffset()
		t.end = t.start
		for t.end < t.rangeEnd && t.decodeMember(decoder, outputLimit) {
			t.end = t.getOffset()
		}
		if t.end > t.start {
			return
		}
		searchStart = t.start + 1
	}
}

func (t *prefetchTask) getOffset() int64 {
	offset, _ := t.section.Seek(0, io.SeekCurrent) // cannot fail
	return offset - int64(t.buffered.Buffered())
}

// seekMagic moves to the first magic number that starts in the range at or after offset.
func (t *prefetchTask) seekMagic(magic []byte, offset int64) (found bool) {
	_, _ = t.section.Seek(offset, io.SeekStart) // fails only for a negative offset
	t.buffered.Reset(t.section)
	for t.getOffset() < t.rangeEnd {
		window, err := t.buffered.Peek(readBufferSize)
		if index := bytes.Index(window, magic); index >= 0 {
			_, _ = t.buffered.Discard(index) // within the window
			return t.getOffset() < t.rangeEnd
		}
		if err != nil {
			break
		}
		_, _ = t.buffered.Discard(len(window) - len(magic) + 1)
	}
	return false
}

// decodeMember appends the next member to the output, unless it is invalid or
// too large. The reader then decodes that member itself, and reports any error.
func (t *prefetchTask) decodeMember(decoder memberDecoder, outputLimit int64) (ok bool) {
	if isAtDictionary(t.buffered) || !hasSmallWindow(t.buffered, outputLimit) {
		return false
	}
	output := t.output
	err := toUnexpectedEOF(decoder.start(t.buffered))
	for err == nil && int64(len(output)) <= outputLimit {
		if len(output) == cap(output) {
			output = slices.Grow(output, taskOutputSize+taskOutputSize/8)
		}
		var n int
		n, err = decoder.Read(output[len(output):cap(output)])
		output = output[:len(output)+n]
	}
	if err != io.EOF { //nolint:errorlint // as io.Reader specifies
		return false
	}
	t.output = output
	return true
}
