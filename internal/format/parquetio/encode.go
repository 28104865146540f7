package parquetio

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
)

// pageBytes is the size at which a page ends. Pages are of version 1, with plain
// values and zstd, which every reader supports.
const pageBytes = 512 << 10

// RowGroup describes an encoded row group.
type RowGroup struct {
	RowCount int64
	Chunks   []ColumnChunk // one for each leaf column
}

// Size returns the number of bytes that the row group takes in the file.
func (g *RowGroup) Size() (size int64) {
	for i := range g.Chunks {
		size += g.Chunks[i].Size
	}
	return size
}

// ColumnChunk describes the pages of one leaf column in a row group.
type ColumnChunk struct {
	// Pages has the bytes for the file. It is nil for a TextChunk, whose pages the caller keeps.
	Pages []byte
	Size  int64

	uncompressedSize int64
	entryCount       int64
	statistics       format.Statistics
}

// appendPage appends a page to dst and accounts for it.
func (c *ColumnChunk) appendPage(dst, compressed []byte, uncompressedSize, entryCount, nullCount int) ([]byte, error) {
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(uncompressedSize),
		CompressedPageSize:   int32(len(compressed)),
		CRC:                  int32(crc32.ChecksumIEEE(compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues:               int32(entryCount),
			Encoding:                format.Plain,
			DefinitionLevelEncoding: format.RLE,
			RepetitionLevelEncoding: format.RLE,
			Statistics:              format.Statistics{NullCount: int64(nullCount)},
		}),
	})
	c.Size += int64(len(header) + len(compressed))
	c.uncompressedSize += int64(len(header) + uncompressedSize)
	c.entryCount += int64(entryCount)
	c.statistics.NullCount += int64(nullCount)
	return append(append(dst, header...), compressed...), err
}

// TextChunk is the chunk of a top-level String column that is never null. Its
// pages do not depend on the rest of the schema, so they can be written while
// that is still being inferred.
type TextChunk struct{ ColumnChunk }

// AppendText appends a value to the content of a text page.
func AppendText(values, text []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(values, uint32(len(text))), text...)
}

// SubmitPage compresses count values from AppendText, and takes ownership of
// them. The compressor then calls sink with the page, and only then is it added to c.
func (c *TextChunk) SubmitPage(compressor *fileio.BlockCompressor, values []byte, count int, sink func(page []byte) error) {
	run := append(binary.AppendUvarint(nil, uint64(count)<<1), 1) // count times the definition level 1
	content := slices.Insert(values, 0, append(binary.LittleEndian.AppendUint32(nil, uint32(len(run))), run...)...)
	size := len(content)
	compressor.Submit(content, func(compressed []byte) error {
		buffer := getBuffer(len(compressed) + maxPageHeaderBytes)
		defer putBuffer(buffer)
		page, err := c.appendPage((*buffer)[:0], compressed, size, count, 0)
		if err != nil {
			return err
		}
		return sink(page)
	})
}

const maxPageHeaderBytes = 64

// leafEncoder builds the chunk of one leaf column.
type leafEncoder struct {
	kind       Kind
	maxLevels  levels
	isText     bool
	compressor *fileio.BlockCompressor // synchronous

	repetitionLevels []byte
	definitionLevels []byte
	values           []byte // in the plain encoding, but a boolean takes a byte
	valueCount       int

	chunk ColumnChunk
	// The bounds of the chunk let readers skip it. Strings have none, as they
	// would put two entire documents in the footer for each row group.
	intBounds   bounds[int64] // also for booleans
	floatBounds bounds[float64]
}

type bounds[T int64 | float64] struct {
	low, high T
	isSet     bool
}

func (b *bounds[T]) add(value T) {
	if !b.isSet {
		*b = bounds[T]{low: value, high: value, isSet: true}
	}
	b.low = min(b.low, value)
	b.high = max(b.high, value)
}

func (l *leafEncoder) addLevels(at levels) {
	l.definitionLevels = append(l.definitionLevels, at.definition)
	if l.maxLevels.repetition > 0 {
		l.repetitionLevels = append(l.repetitionLevels, at.repetition)
	}
}

// addValue reports whether value, which is not null, fits the column.
func (l *leafEncoder) addValue(value jsonl.Value, at levels) (fits bool) {
	l.addLevels(at)
	l.valueCount++
	switch l.kind {
	case Bool:
		var bit byte
		if value[0] == 't' {
			bit = 1
		}
		l.intBounds.add(int64(bit))
		l.values = append(l.values, bit)
		return value[0] == 't' || value[0] == 'f'
	case Int:
		n, isInt := value.Int()
		l.intBounds.add(n)
		l.values = binary.LittleEndian.AppendUint64(l.values, uint64(n))
		return isInt
	case Float:
		f, isNumber := value.Float()
		l.floatBounds.add(f)
		l.values = binary.LittleEndian.AppendUint64(l.values, math.Float64bits(f))
		return isNumber
	}
	l.values = append(l.values, 0, 0, 0, 0) // the length
	start := len(l.values)
	if l.kind == JSON {
		l.values = jsonl.AppendStandard(l.values, value)
	} else {
		l.values = value.AppendText(l.values)
	}
	binary.LittleEndian.PutUint32(l.values[start-4:], uint32(len(l.values)-start))
	return true
}

func (l *leafEncoder) isPageFull() bool { return len(l.values)+len(l.definitionLevels) >= pageBytes }

func (l *leafEncoder) flushPage() {
	content := appendLevels(l.compressor.Buffer(), l.repetitionLevels, l.maxLevels.repetition)
	content = appendLevels(content, l.definitionLevels, l.maxLevels.definition)
	if l.kind == Bool {
		content = appendPackedBits(content, l.values)
	} else {
		content = append(content, l.values...)
	}
	entryCount := len(l.definitionLevels)
	l.compressor.Submit(content, func(compressed []byte) (err error) {
		l.chunk.Pages, err = l.chunk.appendPage(l.chunk.Pages, compressed, len(content), entryCount, entryCount-l.valueCount)
		return err
	})
	if err := l.compressor.Close(); err != nil {
		panic(abort{error: err})
	}
	l.repetitionLevels = l.repetitionLevels[:0]
	l.definitionLevels = l.definitionLevels[:0]
	l.values = l.values[:0]
	l.valueCount = 0
}

func appendLevels(dst, levels []byte, maxLevel byte) []byte {
	if maxLevel == 0 {
		return dst
	}
	encoded, err := (&rle.Encoding{BitWidth: bits.Len8(maxLevel)}).EncodeLevels(nil, levels)
	if err != nil {
		panic(abort{error: err})
	}
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(encoded))), encoded...)
}

func appendPackedBits(dst, bits []byte) []byte {
	for i, bit := range bits {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= bit << (i % 8)
	}
	return dst
}

// finishChunk returns the chunk, and starts the next.
func (l *leafEncoder) finishChunk() ColumnChunk {
	if len(l.definitionLevels) > 0 {
		l.flushPage()
	}
	chunk := l.chunk
	statistics := &chunk.statistics
	switch {
	case l.intBounds.isSet && l.kind == Bool:
		statistics.MinValue = []byte{byte(l.intBounds.low)}
		statistics.MaxValue = []byte{byte(l.intBounds.high)}
	case l.intBounds.isSet:
		statistics.MinValue = binary.LittleEndian.AppendUint64(nil, uint64(l.intBounds.low))
		statistics.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(l.intBounds.high))
	case l.floatBounds.isSet:
		statistics.MinValue = binary.LittleEndian.AppendUint64(nil, math.Float64bits(l.floatBounds.low))
		statistics.MaxValue = binary.LittleEndian.AppendUint64(nil, math.Float64bits(l.floatBounds.high))
	}
	l.chunk = ColumnChunk{}
	l.intBounds = bounds[int64]{}
	l.floatBounds = bounds[float64]{}
	return chunk
}
