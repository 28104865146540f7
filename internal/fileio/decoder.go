package fileio

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"jsieve/internal/platform/memory"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// The first bytes of a member. A member is a unit that can be decompressed on
// its own: a gzip member or a zstd frame. A file is a sequence of members.
const (
	gzipMagic = "\x1f\x8b\x08"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// maxZstdWindow admits everything that `zstd --long=31` writes.
const maxZstdWindow = 1 << 31

// memberDecoder decompresses one member at a time.
type memberDecoder interface {
	// start begins the member at the position of input. Read then returns
	// io.EOF at its end, with input positioned just after it.
	start(input *bufio.Reader) error
	io.Reader
}

type decoderPool = memory.FreeList[memberDecoder]

// decoderPools avoid an allocation of tables and history for each small file.
var decoderPools = map[Compression]*decoderPool{
	Gzip: {New: func() memberDecoder { return new(gzipDecoder) }},
	Zstd: {New: func() memberDecoder { return new(zstdDecoder) }},
}

type gzipDecoder struct{ gzip.Reader }

func (g *gzipDecoder) start(input *bufio.Reader) error {
	err := g.Reset(input)
	g.Multistream(false)
	return err
}

type zstdDecoder struct {
	*zstd.Decoder
	dictionaries [][]byte
	frame        frameReader
}

func (z *zstdDecoder) start(input *bufio.Reader) (err error) {
	if z.Decoder == nil {
		// With a concurrency of 1 the decoder starts no goroutine, and needs no Close.
		z.Decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow),
			zstd.WithDecoderDicts(z.dictionaries...))
		if err != nil {
			return err
		}
	}
	if err := z.frame.start(input); err != nil {
		return err
	}
	return z.Reset(&z.frame)
}

// frameReader passes on exactly one zstd frame, because the library's decoder
// does not stop between frames. It parses only the sizes in the frame header and
// the block headers (RFC 8878, section 3.1).
type frameReader struct {
	input        *bufio.Reader
	remaining    int64 // in the current header or block
	isLastBlock  bool
	checksumSize int64
}

func isSkippableFrame(magic []byte) bool {
	return len(magic) >= 4 && binary.LittleEndian.Uint32(magic)&^0xf == 0x184d2a50
}

func (f *frameReader) start(input *bufio.Reader) error {
	*f = frameReader{input: input}
	header, err := input.Peek(8) // no frame is shorter
	switch {
	case len(header) >= 4 && !isSkippableFrame(header) && string(header[:4]) != zstdMagic:
		return zstd.ErrMagicMismatch
	case err != nil:
		return toUnexpectedEOF(err)
	case isSkippableFrame(header):
		f.remaining = 8 + int64(binary.LittleEndian.Uint32(header[4:]))
		f.isLastBlock = true
		return nil
	}
	descriptor := header[4]
	dictionaryIDSize := [4]int64{0, 1, 2, 4}[descriptor&3]
	contentSizeSize := [4]int64{0, 2, 4, 8}[descriptor>>6]
	f.remaining = 5 + dictionaryIDSize + contentSizeSize
	// One more byte is the window descriptor or, in a single segment, the shortest content size.
	if isSingleSegment := descriptor&0x20 != 0; !isSingleSegment || contentSizeSize == 0 {
		f.remaining++
	}
	if descriptor&4 != 0 {
		f.checksumSize = 4
	}
	return nil
}

func (f *frameReader) Read(p []byte) (int, error) {
	if f.remaining == 0 {
		if f.isLastBlock {
			return 0, io.EOF
		}
		if err := f.startBlock(); err != nil {
			return 0, err
		}
	}
	n, err := f.input.Read(p[:min(int64(len(p)), f.remaining)])
	f.remaining -= int64(n)
	if f.remaining == 0 && errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, toUnexpectedEOF(err)
}

func (f *frameReader) startBlock() error {
	const headerSize, runLengthType = 3, 1
	header, err := f.input.Peek(headerSize)
	if err != nil {
		return toUnexpectedEOF(err)
	}
	fields := int64(header[0]) | int64(header[1])<<8 | int64(header[2])<<16
	f.remaining = headerSize + fields>>3
	if fields>>1&3 == runLengthType {
		f.remaining = headerSize + 1
	}
	f.isLastBlock = fields&1 != 0
	if f.isLastBlock {
		f.remaining += f.checksumSize
	}
	return nil
}

func toUnexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// hasSmallWindow reports false for a zstd frame whose header would make the
// decoder allocate far more than limit bytes.
func hasSmallWindow(input *bufio.Reader, limit int64) bool {
	const defaultWindow = 8 << 20 // the largest that zstd uses without --long or --ultra
	start, _ := input.Peek(zstd.HeaderMaxSize)
	var header zstd.Header
	if header.Decode(start) != nil {
		return true
	}
	return max(header.WindowSize, header.FrameContentSize) <= uint64(max(limit, defaultWindow))
}

// dictionaryMagic starts the skippable frame in which a .warc.zst file stores
// the dictionary of its other frames.
const dictionaryMagic = "\x5d\x2a\x4d\x18"

func isAtDictionary(input *bufio.Reader) bool {
	start, _ := input.Peek(len(dictionaryMagic))
	return string(start) == dictionaryMagic
}

// readDictionary consumes a dictionary frame, and returns a pool of decoders that use it.
func readDictionary(input *bufio.Reader) (*decoderPool, error) {
	const maxDictionarySize = 32 << 20
	var header [8]byte
	if _, err := io.ReadFull(input, header[:]); err != nil {
		return nil, toUnexpectedEOF(err)
	}
	size := binary.LittleEndian.Uint32(header[4:])
	if size > maxDictionarySize {
		return nil, fmt.Errorf("the dictionary has %d bytes, over the limit of %d", size, maxDictionarySize)
	}
	dictionary := make([]byte, size)
	if _, err := io.ReadFull(input, dictionary); err != nil {
		return nil, toUnexpectedEOF(err)
	}
	if bytes.HasPrefix(dictionary, []byte(zstdMagic)) {
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxDictionarySize))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		if dictionary, err = decoder.DecodeAll(dictionary, nil); err != nil {
			return nil, err
		}
	}
	if _, err := zstd.InspectDictionary(dictionary); err != nil {
		return decoderPools[Zstd], nil // another application's skippable frame
	}
	return &decoderPool{New: func() memberDecoder { return &zstdDecoder{dictionaries: [][]byte{dictionary}} }}, nil
}
