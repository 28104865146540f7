package stream

import (
	"bytes"
	"slices"
	"sync"

	"jsieve/internal/fileio"
	"jsieve/internal/platform/memory"
)

// batch is a run of complete records from one segment.
type batch struct {
	batchStart
	data        []byte
	records     []record
	longestLine int

	isNumbered  bool  // row and position were set by the segment
	endsSource  bool  // no batch of this source follows
	endsInput   bool  // an empty batch that ends the pass
	err         error // the input failed after these records
	queuedBytes int64 // charged to the read-ahead budget
}

// batchStart locates a batch's first record. See Doc.Row and Doc.Position.
type batchStart struct {
	source              int
	line, row, position int64
	offset              int64 // of the batch's data in a JSONL source
}

type record struct {
	start, end int
	line       int64
	err        error // from a BadRecord; data[start:end] is then its raw bytes
}

func (b *batch) addRecord(r record) {
	b.records = append(b.records, r)
	b.longestLine = max(b.longestLine, r.end-r.start)
}

var byteOrderMark = []byte("\ufeff")

// splitLines fills b.records from the complete lines in b.data. It stops after
// maxRecords, before a line longer than maxLength and before an abort line, and
// returns the bytes and the lines that it consumed. Files get concatenated, so
// any line may start with a byte-order mark.
func (b *batch) splitLines(maxRecords, maxLength int) (consumed int, lineCount int64) {
	for ; len(b.records) < maxRecords; lineCount++ {
		length := bytes.IndexByte(b.data[consumed:], '\n')
		if length < 0 || length > maxLength {
			break
		}
		start, end := consumed, consumed+length
		if end > start && b.data[end-1] == '\r' {
			end--
		}
		isBlank := false
		if b.data[start] != '{' {
			if fileio.IsAbortLine(b.data[start:end]) {
				break
			}
			if bytes.HasPrefix(b.data[start:end], byteOrderMark) {
				start += len(byteOrderMark)
			}
			isBlank = len(bytes.TrimLeft(b.data[start:end], " \t\r")) == 0
		}
		consumed += length + 1
		if !isBlank {
			b.addRecord(record{start: start, end: end, line: b.line + lineCount})
		}
	}
	return consumed, lineCount
}

// smallBufferSize is the size of a source's first batch, so that a small input
// does not pay for clearing huge pages.
const smallBufferSize = 64 << 10

// batchPool sets the size of batches, and recycles them.
type batchPool struct {
	targetSize, maxRecords int

	mu   sync.Mutex
	free []*batch
	// large holds the buffers that grew for long lines. They are kept apart so
	// that occasional long lines do not end up enlarging every batch.
	large         [][]byte
	standard      memory.FreeList[[]byte] // the buffers that large ones replaced
	maxLargeBytes int64
}

func (p *batchPool) init(options Options) {
	// Large batches mean few system calls and wake-ups. With many cores, their
	// memory matters more.
	p.targetSize, p.maxRecords = 1<<20, 4096
	if options.HasManyCores() {
		p.targetSize, p.maxRecords = 384<<10, 2048
	}
	p.standard.New = func() []byte { return memory.MakeBuffer[byte](p.getBufferSize()) }
	p.maxLargeBytes = options.MemoryBudget / 8
}

// getBufferSize leaves capacity for a last record that crosses the target size.
func (p *batchPool) getBufferSize() int { return p.targetSize + p.targetSize/8 }

func (p *batchPool) get() *batch {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.free) == 0 {
		return new(batch)
	}
	b := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return b
}

func (p *batchPool) put(b *batch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*b = batch{data: b.data[:0], records: b.records[:0]}
	if cap(b.data) > 2*p.targetSize {
		p.large = append(p.large, b.data)
		b.data = nil
		slices.SortFunc(p.large, func(left, right []byte) int { return cap(right) - cap(left) })
		var total int64
		for i, buffer := range p.large {
			total += int64(cap(buffer))
			if i > 1 && total > p.maxLargeBytes {
				p.large = slices.Delete(p.large, i, len(p.large))
				break
			}
		}
	}
	p.free = append(p.free, b)
}

// grow returns data with capacity for n more bytes.
func (p *batchPool) grow(data []byte, n int) []byte {
	needed := len(data) + n
	if needed <= cap(data) {
		return data
	}
	if needed <= smallBufferSize {
		return append(make([]byte, 0, smallBufferSize), data...)
	}
	var buffer []byte
	if needed <= p.getBufferSize() {
		buffer = p.standard.Get()
	} else if buffer = p.takeLarge(needed); buffer == nil {
		buffer = memory.MakeBuffer[byte](2 * needed)
	}
	buffer = append(buffer, data...)
	if cap(data) == p.getBufferSize() {
		p.standard.Put(data[:0])
	}
	return buffer
}

// takeLarge returns a free large buffer with at least the given capacity, or nil.
func (p *batchPool) takeLarge(capacity int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.large) == 0 || cap(p.large[0]) < capacity {
		return nil
	}
	buffer := p.large[0]
	p.large = slices.Delete(p.large, 0, 1)
	return buffer
}
