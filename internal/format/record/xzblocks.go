package record

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/ulikunitz/xz"
	"golang.org/x/sync/semaphore"
)

const (
	xzHeaderSize = 12
	// maxXZIndexBytes allows about a million blocks.
	maxXZIndexBytes = 8 << 20
)

// XZPool bounds the blocks of xz files that are decompressed ahead of their readers.
//
// xz with several threads, its default since version 5.6, writes independent
// blocks and an index of them. The library reads only entire streams, so each
// block is given to it as a stream of its own, and it verifies the checksum.
type XZPool struct {
	budget    *semaphore.Weighted
	minWeight int64 // of a block, so that at most one for each core is in progress
}

// NewXZPool returns a pool for a number of cores, and of bytes of memory.
func NewXZPool(coreCount int, memoryBudget int64) *XZPool {
	return &XZPool{budget: semaphore.NewWeighted(memoryBudget), minWeight: memoryBudget / int64(coreCount+1)}
}

// xzBlock is an entry of the index.
type xzBlock struct {
	offset           int64
	unpaddedSize     uint64
	uncompressedSize uint64
}

func (b xzBlock) getPaddedSize() int64 { return int64(b.unpaddedSize+3) &^ 3 }

// readXZIndex returns the header and blocks of a file that is one stream. For any
// other file, valid or not, it returns no blocks, which leaves it to the library.
func readXZIndex(file io.ReaderAt, size int64) (header []byte, blocks []xzBlock) {
	header = make([]byte, xzHeaderSize)
	footer := make([]byte, xzFooterSize)
	if _, err := file.ReadAt(header, 0); err != nil || !bytes.HasPrefix(header, []byte(xzMagic)) {
		return nil, nil
	}
	if _, err := file.ReadAt(footer, size-xzFooterSize); err != nil {
		return nil, nil
	}
	indexSize := 4 * (int64(binary.LittleEndian.Uint32(footer[4:])) + 1)
	if indexSize > maxXZIndexBytes {
		return nil, nil
	}
	ending := make([]byte, indexSize+xzFooterSize)
	indexOffset := size - int64(len(ending))
	if _, err := file.ReadAt(ending, indexOffset); err != nil {
		return nil, nil
	}
	index := bytes.NewReader(ending[1:])
	blockCount, _ := binary.ReadUvarint(index) // an invalid number fails the comparison below
	offset := int64(xzHeaderSize)
	for range min(blockCount, uint64(indexSize)) {
		block := xzBlock{offset: offset}
		block.unpaddedSize, _ = binary.ReadUvarint(index)
		block.uncompressedSize, _ = binary.ReadUvarint(index)
		if block.unpaddedSize > uint64(size) || block.uncompressedSize > 1<<50 {
			return nil, nil
		}
		offset += block.getPaddedSize()
		blocks = append(blocks, block)
	}
	if offset != indexOffset || !bytes.Equal(ending, buildXZEnding(header, blocks...)) {
		return nil, nil
	}
	return header, blocks
}

// buildXZEnding returns the index and the footer of a stream of blocks.
func buildXZEnding(header []byte, blocks ...xzBlock) []byte {
	index := binary.AppendUvarint([]byte{0}, uint64(len(blocks)))
	for _, block := range blocks {
		index = binary.AppendUvarint(binary.AppendUvarint(index, block.unpaddedSize), block.uncompressedSize)
	}
	index = append(index, make([]byte, -len(index)&3)...)
	index = binary.LittleEndian.AppendUint32(index, crc32.ChecksumIEEE(index))
	streamFlags := header[len(xzMagic):][:2]
	fields := append(binary.LittleEndian.AppendUint32(nil, uint32(len(index)/4-1)), streamFlags...)
	return slices.Concat(binary.LittleEndian.AppendUint32(index, crc32.ChecksumIEEE(fields)), fields, []byte("YZ"))
}

// xzBlockReader reads the blocks of a file in order. Those that do not fit in the pool, it decompresses itself.
type xzBlockReader struct {
	pool   *XZPool
	file   io.ReaderAt
	header []byte
	blocks []xzBlock // not started yet
	tasks  []*xzTask // started, in order

	current       io.Reader
	currentWeight int64
}

type xzTask struct {
	weight int64
	done   chan struct{}
	output bytes.Buffer
	err    error
}

// NewReader returns the content of file, or nil unless it is an xz file of several blocks.
func (p *XZPool) NewReader(file io.ReaderAt, size int64) io.Reader {
	header, blocks := readXZIndex(file, size)
	if len(blocks) < 2 {
		return nil
	}
	return &xzBlockReader{pool: p, file: file, header: header, blocks: blocks}
}

func (r *xzBlockReader) openBlock(block xzBlock) (io.Reader, error) {
	content := io.NewSectionReader(r.file, block.offset, block.getPaddedSize())
	stream := io.MultiReader(bytes.NewReader(r.header), content, bytes.NewReader(buildXZEnding(r.header, block)))
	return xz.NewReader(bufio.NewReaderSize(stream, readSize))
}

func (r *xzBlockReader) startTasks() {
	for len(r.blocks) > 0 {
		block := r.blocks[0]
		// xz makes a block three times as large as the dictionary, which the decoder holds.
		task := &xzTask{weight: max(r.pool.minWeight, int64(block.uncompressedSize)*4/3), done: make(chan struct{})}
		if !r.pool.budget.TryAcquire(task.weight) {
			return
		}
		r.blocks = r.blocks[1:]
		r.tasks = append(r.tasks, task)
		go func() {
			defer close(task.done)
			var content io.Reader
			content, task.err = r.openBlock(block)
			if task.err != nil {
				return
			}
			task.output.Grow(int(block.uncompressedSize) + bytes.MinRead)
			_, task.err = task.output.ReadFrom(io.LimitReader(content, int64(block.uncompressedSize)+1))
			if task.err == nil && uint64(task.output.Len()) != block.uncompressedSize {
				task.err = io.ErrUnexpectedEOF
			}
		}()
	}
}

// advance makes the next block current, or returns io.EOF.
func (r *xzBlockReader) advance() (err error) {
	r.pool.budget.Release(r.currentWeight)
	r.current = nil
	r.currentWeight = 0
	r.startTasks()
	switch {
	case len(r.tasks) > 0:
		task := r.tasks[0]
		r.tasks = slices.Delete(r.tasks, 0, 1)
		<-task.done
		r.current = &task.output
		r.currentWeight = task.weight
		err = task.err
	case len(r.blocks) > 0:
		r.current, err = r.openBlock(r.blocks[0])
		r.blocks = r.blocks[1:]
	default:
		return io.EOF
	}
	return wrapXZError(err)
}

func (r *xzBlockReader) Read(p []byte) (int, error) {
	for {
		if r.current != nil {
			n, err := r.current.Read(p)
			if err != io.EOF { //nolint:errorlint // as io.Reader specifies
				return n, wrapXZError(err)
			}
			if n > 0 {
				return n, nil
			}
		}
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
}
