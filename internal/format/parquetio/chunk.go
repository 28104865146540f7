package parquetio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// chunkReader finds the pages of one column chunk, and the rows that each holds.
type chunkReader struct {
	input              io.ReaderAt
	fileSize           int64
	maxBytes           int
	column             *schemaNode
	metadata           *format.ColumnMetaData
	maxDefinitionLevel byte
	maxRepetitionLevel byte

	// Only Reader.NextPart uses the rest.
	offset         int64 // of the next page header
	unreadEntries  int64
	rowCount       int64 // that start in the pages so far
	dictionary     *page
	pages          []*page // that a later part may need; each has a reference
	headerBuffered *bufio.Reader
}

func newChunkReader(r *Reader, column *schemaNode, metadata *format.ColumnMetaData) *chunkReader {
	c := &chunkReader{
		input:              r.input,
		fileSize:           r.size,
		maxBytes:           r.maxBytes,
		column:             column,
		metadata:           metadata,
		maxDefinitionLevel: column.maxDefinitionLevel,
		maxRepetitionLevel: column.maxRepetitionLevel,
		offset:             metadata.DataPageOffset,
		unreadEntries:      metadata.NumValues,
		headerBuffered:     bufio.NewReaderSize(nil, 256),
	}
	if offset := metadata.DictionaryPageOffset; offset > 0 && (offset < c.offset || c.offset == 0) {
		c.offset = offset
	}
	return c
}

// fail aborts the current row or part.
func (c *chunkReader) fail(err error) {
	name := c.column.formatPath()
	if errors.Is(err, ErrTooLarge) {
		panic(abort{error: fmt.Errorf("column %q: %w", name, err)})
	}
	// The cause is flattened so that no io.EOF inside it is mistaken for the end of the file.
	panic(abort{error: fmt.Errorf("corrupt Parquet column %q: %s", name, err.Error())})
}

// readPageHeader adds the next data page to pages, and reports false if there is
// none. The number of entries ends the chunk, not its size in the metadata,
// which old versions of parquet-mr understate.
func (c *chunkReader) readPageHeader() bool {
	for c.unreadEntries > 0 {
		p := c.readAnyPageHeader()
		switch p.header.Type {
		case format.DictionaryPage:
			p.entryCount = int(p.header.DictionaryPageHeader.V.NumValues)
			c.dictionary = p
			continue
		case format.DataPage:
			p.entryCount = int(p.header.DataPageHeader.V.NumValues)
		case format.DataPageV2:
			p.entryCount = int(p.header.DataPageHeaderV2.V.NumValues)
		}
		if p.entryCount <= 0 {
			continue
		}
		if isDictionaryEncoding(p.getEncoding()) && c.dictionary != nil {
			p.dictionary = c.dictionary
		}
		p.firstRow = c.rowCount
		p.rowCount = int64(p.entryCount)
		if c.maxRepetitionLevel > 0 { // only the levels tell where rows start
			p.decodeOnce()
			p.rowCount = int64(bytes.Count(p.repetitionLevels, []byte{0}))
		}
		c.rowCount += p.rowCount
		c.unreadEntries -= int64(p.entryCount)
		c.pages = append(c.pages, p)
		return true
	}
	return false
}

func (c *chunkReader) readAnyPageHeader() *page {
	section := io.NewSectionReader(c.input, c.offset, c.fileSize-c.offset)
	c.headerBuffered.Reset(section)
	p := &page{chunk: c}
	p.references.Store(1)
	header := &p.header
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(c.headerBuffered)).Decode(header); err != nil {
		c.fail(fmt.Errorf("invalid page header: %w", err))
	}
	sizes := []int32{
		header.UncompressedPageSize, header.CompressedPageSize, header.DictionaryPageHeader.V.NumValues,
		header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues,
	}
	if int(slices.Max(sizes)) > c.maxBytes {
		c.fail(fmt.Errorf("a page is %w", newTooLargeError(c.maxBytes)))
	}
	consumed, _ := section.Seek(0, io.SeekCurrent) // cannot fail
	p.offset = c.offset + consumed - int64(c.headerBuffered.Buffered())
	c.offset = p.offset + int64(header.CompressedPageSize)
	if slices.Min(sizes) < 0 || c.offset > c.fileSize {
		c.fail(errors.New("a page has an invalid size"))
	}
	return p
}

// findPartEnd returns the row at which the part from start ends, at most maxEnd.
// It is the end of a page, so that no two parts wait for the same large page.
func (c *chunkReader) findPartEnd(start, maxEnd int64) int64 {
	var size int64
	for i := 0; i < len(c.pages) || c.readPageHeader(); i++ {
		p := c.pages[i]
		end := p.firstRow + p.rowCount
		if end <= start {
			continue
		}
		size += int64(p.header.UncompressedPageSize)
		if p.firstRow == 0 && p.dictionary != nil {
			size += int64(p.dictionary.header.UncompressedPageSize)
		}
		if size >= minPartBytes || end >= maxEnd {
			return min(end, maxEnd)
		}
	}
	return maxEnd
}

// newCursor returns a cursor over the rows from start to end of the row group,
// and drops the pages that no later cursor needs.
func (c *chunkReader) newCursor(start, end int64) cursor {
	// The last row of a repeated column may continue in later pages, up to the next row's start.
	lastRow := end - 1
	if c.maxRepetitionLevel > 0 {
		lastRow = end
	}
	for c.rowCount <= lastRow && c.readPageHeader() {
	}
	result := cursor{chunk: c}
	for _, p := range c.pages {
		if p.firstRow > lastRow {
			break
		}
		p.references.Add(1)
		result.pages = append(result.pages, p)
	}
	if len(result.pages) > 0 {
		result.rowsToSkip = int(start - result.pages[0].firstRow)
	}
	for len(c.pages) > 0 && c.pages[0].firstRow+c.pages[0].rowCount <= end {
		c.pages[0].release()
		c.pages[0] = nil
		c.pages = c.pages[1:]
	}
	return result
}
