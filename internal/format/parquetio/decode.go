package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/alp"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"jsieve/internal/platform/memory"
)

var errPageTooShort = errors.New("a page has fewer values than its header states")

// bufferPools has a pool for each power of two. With finer classes, each would be
// used so seldom that the garbage collector empties it.
var bufferPools [33]sync.Pool

// getSizeClass rounds size up to the capacity of its class.
func getSizeClass(size int) (class, capacity int) {
	const minSize = 4 << 10
	class = bits.Len(uint(max(size, minSize) - 1))
	return class, 1 << class
}

func getBuffer(size int) *[]byte {
	class, capacity := getSizeClass(size)
	buffer, isPooled := bufferPools[class].Get().(*[]byte)
	if !isPooled {
		buffer = new(memory.MakeBuffer[byte](capacity)[:0:capacity])
	}
	*buffer = (*buffer)[:size]
	return buffer
}

func putBuffer(buffer *[]byte) {
	class, _ := getSizeClass(cap(*buffer))
	bufferPools[class].Put(buffer)
}

var getZstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress fills dst, whose size the page header states. No codec is allowed to produce more.
func decompress(codec format.CompressionCodec, dst, src []byte) (err error) {
	var decoded []byte
	switch codec {
	case format.Snappy:
		if size, err := snappy.DecodedLen(src); err != nil || size != len(dst) {
			return snappy.ErrCorrupt
		}
		decoded, err = snappy.Decode(dst, src)
	case format.Zstd:
		decoder, decoderErr := getZstdDecoder()
		if decoderErr != nil {
			return decoderErr
		}
		decoded, err = decoder.DecodeAll(src, dst[:0])
	case format.Gzip:
		reader, err := gzip.NewReader(bytes.NewReader(src))
		if err != nil {
			return err
		}
		return readExactly(reader, dst)
	case format.Brotli:
		return readExactly(brotli.NewReader(bytes.NewReader(src)), dst)
	case format.Lz4Raw:
		size, err := lz4.UncompressBlock(src, dst)
		if err != nil {
			return err
		}
		decoded = dst[:size]
	default:
		return fmt.Errorf("the codec %s is not supported", codec)
	}
	if err == nil && len(decoded) != len(dst) {
		return fmt.Errorf("it has %d bytes, expected %d", len(decoded), len(dst))
	}
	return err
}

// readExactly fills dst and reads on to the end, where a checksum is verified.
func readExactly(r io.Reader, dst []byte) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	extra, err := io.ReadAll(io.LimitReader(r, 1))
	if len(extra) > 0 {
		return fmt.Errorf("it has more than the expected %d bytes", len(dst))
	}
	return err
}

// decodeHybrid decodes count integers of width bits in the RLE/bit-packing hybrid
// encoding: a sequence of runs, each either one value repeated or groups of
// eight packed values. Unlike the library's decoder it stops at count, so a
// corrupt run length cannot exhaust memory.
func decodeHybrid[T byte | uint32](data []byte, width, count int) ([]T, error) {
	if width > 32 {
		return nil, fmt.Errorf("a bit width of %d is invalid", width)
	}
	values := make([]T, count)
	for rest := values; len(rest) > 0; {
		header, headerSize := binary.Uvarint(data)
		if headerSize <= 0 {
			return nil, errPageTooShort
		}
		data = data[headerSize:]
		length := int(min(header>>1, uint64(len(rest))))
		var size int
		if header&1 == 1 {
			size = min(length*width, len(data)) // some writers omit the padding of the last group
			length = min(8*length, len(rest))
			if length*width > 8*size {
				return nil, errPageTooShort
			}
			unpackBits(rest[:length], data, width)
		} else {
			size = (width + 7) / 8
			if size > len(data) {
				return nil, errPageTooShort
			}
			var value [4]byte
			copy(value[:], data[:size])
			for i := range rest[:length] {
				rest[i] = T(binary.LittleEndian.Uint32(value[:]))
			}
		}
		data = data[size:]
		rest = rest[length:]
	}
	return values, nil
}

// unpackBits fills dst with integers of width bits, the least significant bit first.
func unpackBits[T byte | uint32](dst []T, data []byte, width int) {
	var pending uint64
	pendingBits := 0
	offset := 0
	for i := range dst {
		for ; pendingBits < width; pendingBits += 8 {
			pending |= uint64(data[offset]) << pendingBits
			offset++
		}
		dst[i] = T(pending & (1<<width - 1))
		pending >>= width
		pendingBits -= width
	}
}

// valueList holds decoded values as bytes: numbers in little-endian order, and a boolean as 0 or 1.
type valueList struct {
	data []byte
	// Value i is at i*stride and has width bytes, unless there are offsets.
	stride, width int
	// Value i is then from offsets[i]+prefixSize to offsets[i+1].
	offsets    []uint32
	prefixSize uint32
}

func (l *valueList) get(index int) []byte {
	if l.offsets != nil {
		return l.data[l.offsets[index]+l.prefixSize : l.offsets[index+1]]
	}
	return l.data[index*l.stride:][:l.width]
}

// decodeValueList decodes count values. Plain values are not copied.
func decodeValueList(content []byte, encoding format.Encoding, column *schemaNode, count int) (list valueList, err error) {
	kind := column.Type.V
	list = valueList{data: content, width: column.getValueWidth(), stride: column.getValueWidth()}
	switch {
	case kind == format.Boolean && encoding == format.RLE:
		list.data, err = decodeHybrid[byte](content[4:], 1, count)
	case kind == format.Boolean && encoding == format.Plain:
		list.data = make([]byte, count)
		unpackBits(list.data, content, 1)
	case kind == format.ByteArray && encoding == format.Plain:
		list.prefixSize = 4
		list.offsets, err = findPlainOffsets(content, count)
	case encoding != format.Plain:
		err = list.decodeWithLibrary(encoding, kind)
	}
	list.data = slices.Clip(list.data)
	if err == nil && (kind == format.ByteArray && len(list.offsets) <= count || len(list.data) < count*list.stride) {
		err = errPageTooShort
	}
	return list, err
}

// decodeWithLibrary replaces the encoded data with its values.
func (l *valueList) decodeWithLibrary(encoding format.Encoding, kind format.Type) (err error) {
	switch {
	case encoding == format.DeltaBinaryPacked && (kind == format.Int32 || kind == format.Int64):
		// DuckDB packs the deltas of a 32-bit column in up to 33 bits, which the
		// library's 32-bit decoder silently gets wrong. The encoding is the same
		// for both widths, so the low half of 64 bits is right for every writer.
		l.stride = 8
		l.data, err = encodeLittleEndian(new(delta.BinaryPackedEncoding).DecodeInt64(nil, l.data))
	case encoding == format.DeltaLengthByteArray && kind == format.ByteArray:
		l.data, l.offsets, err = new(delta.LengthByteArrayEncoding).DecodeByteArray(nil, l.data, nil)
	case encoding == format.DeltaByteArray && kind == format.ByteArray:
		l.data, l.offsets, err = new(delta.ByteArrayEncoding).DecodeByteArray(nil, l.data, nil)
	case encoding == format.DeltaByteArray:
		l.data, err = new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(nil, l.data, l.width)
	case encoding == format.ByteStreamSplit:
		l.data, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(nil, l.data, l.width)
	case encoding == format.ALP && kind == format.Float:
		l.data, err = encodeLittleEndian(new(alp.Encoding).DecodeFloat(nil, l.data))
	case encoding == format.ALP && kind == format.Double:
		l.data, err = encodeLittleEndian(new(alp.Encoding).DecodeDouble(nil, l.data))
	default:
		err = fmt.Errorf("the encoding %s is not supported for %s", encoding, kind)
	}
	return err
}

func encodeLittleEndian[T int64 | float32 | float64](values []T, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.LittleEndian, values)
}

// findPlainOffsets locates count byte arrays, each of which follows its 4-byte length.
func findPlainOffsets(content []byte, count int) ([]uint32, error) {
	if count > len(content)/4 {
		return nil, errPageTooShort
	}
	offsets := make([]uint32, count+1)
	offset := 0
	for i := range count {
		if offset+4 > len(content) {
			return nil, errPageTooShort
		}
		offset += 4 + int(binary.LittleEndian.Uint32(content[offset:]))
		offsets[i+1] = uint32(offset)
	}
	if offset > len(content) {
		return nil, errPageTooShort
	}
	return offsets, nil
}
