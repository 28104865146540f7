package fileio

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
)

// Compression names an output format.
type Compression string

// The formats, by the names that flags and configs use.
const (
	Plain Compression = "none"
	Gzip  Compression = "gzip"
	Zstd  Compression = "zstd"
)

// GzipLevel is the fastest, because compression costs a staged build more than
// its filters do. On text, the default level saves a tenth of the bytes for up to twice the time.
const GzipLevel = 1

// FastGzipVariable names the environment variable with which a build selects
// Huffman coding alone for its intermediate stages. That takes under a third of
// the time of GzipLevel, for files that are half as large again.
const FastGzipVariable = "JSIEVE_FAST_GZIP"

func getGzipLevel() int {
	if os.Getenv(FastGzipVariable) != "" {
		return gzip.HuffmanOnly
	}
	return GzipLevel
}

// BlockSize is the uncompressed size of each member of an output.
const BlockSize = 1 << 20

// CompressionOf returns the format that the suffix of path selects.
func CompressionOf(path string) Compression {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz":
		return Gzip
	case ".zst", ".zstd":
		return Zstd
	}
	return Plain
}

// Suffix returns what the format adds to a file name.
func (c Compression) Suffix() string {
	return map[Compression]string{Gzip: ".gz", Zstd: ".zst"}[c]
}

// BlockCompressor compresses blocks in parallel and delivers them in order. Each
// block becomes a complete gzip member or zstd frame, so a reader can decompress
// them in parallel, and blocks of any number of files can share one compressor.
// Its methods are for one goroutine at a time.
type BlockCompressor struct {
	compression Compression
	slots       chan struct{} // a semaphore of blocks in progress; nil to compress in Submit
	previous    chan struct{} // closed when the last block has been delivered
	delivery    timing.Section

	mu  sync.Mutex
	err error
}

// The pools are shared, since a process may write thousands of small files.
var (
	bufferPool  = memory.FreeList[[]byte]{New: func() []byte { return make([]byte, 0, BlockSize) }}
	encoderPool = memory.FreeList[*blockEncoder]{New: func() *blockEncoder { return new(blockEncoder) }}
)

// NewBlockCompressor returns a compressor that uses up to workerCount cores.
func NewBlockCompressor(compression Compression, workerCount int) *BlockCompressor {
	// So many blocks at once saturate the ordered write; more would only use memory.
	const maxBlocks = 24
	c := &BlockCompressor{compression: compression, delivery: timing.Section{Name: "write blocks"}}
	if workerCount > 1 {
		c.slots = make(chan struct{}, min(workerCount+1, maxBlocks))
	}
	return c
}

// Buffer returns an empty buffer of capacity BlockSize, to fill and Submit.
func (c *BlockCompressor) Buffer() []byte {
	return bufferPool.Get()
}

// Submit takes ownership of data, and blocks while all workers are busy. Sinks
// run one at a time in the order of submission, until the first error, and must
// not retain their argument.
func (c *BlockCompressor) Submit(data []byte, sink func(compressed []byte) error) {
	if c.slots == nil {
		c.processBlock(data, sink, nil)
		return
	}
	// To save memory, an oversized block takes several slots, as long as this many blocks still fit.
	const minParallelBlocks = 8
	slotCount := max(1, min(1+len(data)/(2*BlockSize), cap(c.slots)/minParallelBlocks))
	for range slotCount {
		c.slots <- struct{}{}
	}
	previous, delivered := c.previous, make(chan struct{})
	c.previous = delivered
	go func() {
		c.processBlock(data, sink, previous)
		close(delivered)
		for range slotCount {
			<-c.slots
		}
	}()
}

func (c *BlockCompressor) processBlock(data []byte, sink func([]byte) error, previous chan struct{}) {
	encoder := encoderPool.Get()
	compressed, err := encoder.encode(c.compression, data)
	if previous != nil {
		<-previous
	}
	if err == nil && c.Err() == nil {
		timer := timing.Start()
		err = sink(compressed)
		c.delivery.Add(timer.Stop())
	}
	if len(data) > 2*BlockSize { // do not retain the memory of an oversized document
		encoder.output = nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.err = cmp.Or(c.err, err)
	encoderPool.Put(encoder)
	if cap(data) == BlockSize {
		bufferPool.Put(data[:0])
	}
}

// Err returns the first error of an encoder or a sink so far.
func (c *BlockCompressor) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Close waits until every submitted block is delivered, and returns Err. It may be repeated.
func (c *BlockCompressor) Close() error {
	if c.previous != nil {
		defer timing.BeginPhase()()
		<-c.previous
	}
	return c.Err()
}

// blockEncoder compresses one block at a time. Its encoders are created on first use.
type blockEncoder struct {
	gzip   *gzip.Writer
	zstd   *zstd.Encoder
	output []byte
}

func (e *blockEncoder) encode(compression Compression, data []byte) (_ []byte, err error) {
	switch compression {
	case Gzip:
		if e.gzip == nil {
			if e.gzip, err = gzip.NewWriterLevel(nil, getGzipLevel()); err != nil {
				return nil, err
			}
		}
		buffer := bytes.NewBuffer(e.output[:0])
		buffer.Grow(len(data) / 2)
		e.gzip.Reset(buffer)
		_, err = e.gzip.Write(data)
		err = cmp.Or(err, e.gzip.Close())
		e.output = buffer.Bytes()
	case Zstd:
		if e.zstd == nil {
			e.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(BlockSize),
				zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
			if err != nil {
				return nil, err
			}
		}
		e.output = e.zstd.EncodeAll(data, e.output[:0])
	default:
		return data, nil
	}
	return e.output, err
}

// NewWriter compresses into w on all the cores in use. Blocks are cut by
// position in the data, so the bytes depend on neither the number of cores nor
// the sizes of the writes. Closing it leaves w open.
func (c Compression) NewWriter(w io.Writer) (io.WriteCloser, error) {
	if c == Plain {
		return nopWriteCloser{Writer: w}, nil
	}
	if c != Gzip && c != Zstd {
		return nil, errors.New("unknown compression " + string(c))
	}
	sink := func(compressed []byte) error {
		_, err := w.Write(compressed)
		return err
	}
	return &blockWriter{compressor: NewBlockCompressor(c, runtime.GOMAXPROCS(0)), sink: sink}, nil
}

type blockWriter struct {
	compressor *BlockCompressor
	sink       func([]byte) error
	block      []byte
	hasBlocks  bool
}

func (w *blockWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if w.block == nil {
			w.block = w.compressor.Buffer()
		}
		n := min(len(rest), BlockSize-len(w.block))
		w.block = append(w.block, rest[:n]...)
		rest = rest[n:]
		if len(w.block) == BlockSize {
			w.submitBlock()
		}
	}
	if err := w.compressor.Err(); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *blockWriter) submitBlock() {
	w.compressor.Submit(w.block, w.sink)
	w.block, w.hasBlocks = nil, true
}

func (w *blockWriter) Close() error {
	if len(w.block) > 0 || !w.hasBlocks { // an empty file is one empty member
		w.submitBlock()
	}
	return w.compressor.Close()
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }
