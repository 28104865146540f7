package parquetio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/format"
)

// page is a data or dictionary page. It is decoded at most once, by whichever
// goroutine needs it first, and is read-only afterwards.
type page struct {
	chunk      *chunkReader
	header     format.PageHeader
	offset     int64 // of the content in the file
	entryCount int
	firstRow   int64 // the number of rows that start in earlier pages
	rowCount   int64 // that start in this page
	dictionary *page // set if the values are indexes into it

	// references counts the users of a data page. A dictionary is left to the garbage collector.
	references atomic.Int32
	once       sync.Once
	err        error

	buffer           *[]byte
	repetitionLevels []byte // nil unless the column is repeated
	definitionLevels []byte // nil if every entry has a value
	indexes          []uint32
	values           valueList
}

func (p *page) getEncoding() format.Encoding {
	switch p.header.Type {
	case format.DataPage:
		return p.header.DataPageHeader.V.Encoding
	case format.DataPageV2:
		return p.header.DataPageHeaderV2.V.Encoding
	}
	return format.Plain
}

func isDictionaryEncoding(encoding format.Encoding) bool {
	return encoding == format.PlainDictionary || encoding == format.RLEDictionary //nolint:staticcheck // existing files have the deprecated one
}

func (p *page) getMemorySize() int64 {
	size := int64(p.header.UncompressedPageSize) + int64(p.header.CompressedPageSize)
	if p.firstRow == 0 && p.dictionary != nil {
		size += p.dictionary.getMemorySize()
	}
	return size
}

func (p *page) release() {
	if p.references.Add(-1) == 0 && p.buffer != nil {
		putBuffer(p.buffer)
	}
}

func (p *page) getValue(index int) []byte {
	if p.dictionary != nil {
		return p.dictionary.values.get(int(p.indexes[index]))
	}
	return p.values.get(index)
}

// countValues returns how many of the first entryCount entries have a value.
func (p *page) countValues(entryCount int) int {
	if p.definitionLevels == nil {
		return entryCount
	}
	return bytes.Count(p.definitionLevels[:entryCount], []byte{p.chunk.maxDefinitionLevel})
}

// findRowStart returns the index of the entry that starts a row of the page.
func (p *page) findRowStart(row int) int {
	if p.repetitionLevels == nil {
		return row
	}
	index := -1
	for range row + 1 {
		index += 1 + bytes.IndexByte(p.repetitionLevels[index+1:], 0)
	}
	return max(index, 0)
}

// decodeOnce decodes the page and its dictionary, or aborts.
func (p *page) decodeOnce() {
	p.once.Do(func() {
		defer recoverError(&p.err)
		p.err = p.decode()
	})
	if p.err != nil {
		p.chunk.fail(p.err)
	}
	if p.dictionary != nil {
		p.dictionary.decodeOnce()
	}
}

func (p *page) decode() error {
	stored := getBuffer(int(p.header.CompressedPageSize))
	p.buffer = stored
	if _, err := p.chunk.input.ReadAt(*stored, p.offset); err != nil {
		return err
	}
	if p.header.CRC != 0 && uint32(p.header.CRC) != crc32.ChecksumIEEE(*stored) {
		return errors.New("a page does not match its checksum")
	}
	content := *stored
	size := int(p.header.UncompressedPageSize)
	isCompressed := p.chunk.metadata.Codec != format.Uncompressed
	if p.header.Type == format.DataPageV2 { // its levels are not compressed
		header := &p.header.DataPageHeaderV2.V
		levelsEnd := int(header.RepetitionLevelsByteLength) + int(header.DefinitionLevelsByteLength)
		if err := p.decodeLevelsV2(content[:header.RepetitionLevelsByteLength], content[header.RepetitionLevelsByteLength:levelsEnd]); err != nil {
			return err
		}
		content = content[levelsEnd:]
		size -= levelsEnd
		isCompressed = isCompressed && (header.IsCompressed.V || !header.IsCompressed.Valid)
	}
	if isCompressed && len(content) > 0 { // writers do not compress an empty page
		p.buffer = getBuffer(size)
		defer putBuffer(stored)
		if err := decompress(p.chunk.metadata.Codec, *p.buffer, content); err != nil {
			return fmt.Errorf("cannot decompress a page: %w", err)
		}
		content = *p.buffer
	}
	if p.header.Type == format.DataPage {
		var err error
		content, err = p.decodeLevelsV1(content)
		if err != nil {
			return err
		}
	}
	return p.decodeValues(content[:len(content):len(content)])
}

func (p *page) decodeLevelsV2(repetition, definition []byte) (err error) {
	p.repetitionLevels, err = decodeLevels(repetition, p.chunk.maxRepetitionLevel, p.entryCount)
	if err != nil {
		return err
	}
	p.definitionLevels, err = decodeLevels(definition, p.chunk.maxDefinitionLevel, p.entryCount)
	return err
}

// decodeLevelsV1 returns the content after the levels.
func (p *page) decodeLevelsV1(content []byte) (rest []byte, err error) {
	header := &p.header.DataPageHeader.V
	p.repetitionLevels, rest, err = cutLevels(content, header.RepetitionLevelEncoding, p.chunk.maxRepetitionLevel, p.entryCount)
	if err != nil {
		return nil, err
	}
	p.definitionLevels, rest, err = cutLevels(rest, header.DefinitionLevelEncoding, p.chunk.maxDefinitionLevel, p.entryCount)
	return rest, err
}

func cutLevels(content []byte, encoding format.Encoding, maxLevel byte, count int) (levels, rest []byte, err error) {
	if maxLevel == 0 {
		return nil, content, nil
	}
	if encoding == format.BitPacked { // obsolete: no length, and the most significant bit first
		width := bits.Len8(maxLevel)
		levels = make([]byte, count)
		for bit := range count * width {
			levels[bit/width] = levels[bit/width]<<1 | content[bit/8]>>(7-bit%8)&1
		}
		return levels, content[(count*width+7)/8:], nil
	}
	end := 4 + int(binary.LittleEndian.Uint32(content))
	levels, err = decodeLevels(content[4:end], maxLevel, count)
	return levels, content[end:], err
}

func decodeLevels(data []byte, maxLevel byte, count int) ([]byte, error) {
	if maxLevel == 0 {
		return nil, nil
	}
	return decodeHybrid[byte](data, bits.Len8(maxLevel), count)
}

func (p *page) decodeValues(content []byte) (err error) {
	count := p.countValues(p.entryCount)
	if count == p.entryCount {
		p.definitionLevels = nil
	}
	switch {
	case count == 0:
	case !isDictionaryEncoding(p.getEncoding()):
		p.values, err = decodeValueList(content, p.getEncoding(), p.chunk.column, count)
	case p.dictionary == nil:
		return errors.New("a page refers to a dictionary that is missing")
	default:
		p.indexes, err = decodeHybrid[uint32](content[1:], int(content[0]), count)
	}
	return err
}
