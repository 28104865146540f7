package parquetio

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"jsieve/internal/jsonl"
)

// part assembles a run of rows from the pages of all columns.
type part struct {
	root     *shape
	cursors  []cursor // one for each leaf column
	maxBytes int
	row      int64 // the number of the last row read, from one
	endRow   int64
	limit    int // the length at which the row being built is too large
}

func (p *part) Line() int64 { return p.row }

// Next appends the next row to dst as a JSON object, or returns io.EOF.
func (p *part) Next(dst []byte) (row []byte, err error) {
	if p.row == p.endRow {
		return dst, io.EOF
	}
	row = dst
	defer recoverError(&err)
	p.row++
	p.limit = len(dst) + p.maxBytes
	return p.appendValue(dst, p.root), nil
}

// MemorySize returns the size of the pages that the part will decode.
func (p *part) MemorySize() (size int64) {
	for i := range p.cursors {
		for _, page := range p.cursors[i].pages {
			size += page.getMemorySize()
		}
	}
	return size
}

// Close releases the pages.
func (p *part) Close() error {
	for i := range p.cursors {
		p.cursors[i].close()
	}
	return nil
}

func (p *part) appendValue(dst []byte, s *shape) []byte {
	switch s.kind {
	case leafShape:
		if value, isPresent := p.cursors[s.leaves[0]].takeValue(); isPresent {
			return s.format(dst, value)
		}
		return append(dst, "null"...)
	case objectShape:
		dst = append(dst, '{')
		for i, member := range s.children {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = p.appendValue(append(dst, member.key...), member)
			p.checkSize(dst)
		}
		return append(dst, '}')
	case optionalShape:
		if p.skipIfAbsent(s) {
			return append(dst, "null"...)
		}
		return p.appendValue(dst, s.children[0])
	}
	return p.appendRepeated(dst, s)
}

func (p *part) appendRepeated(dst []byte, s *shape) []byte {
	brackets := "[]"
	if s.kind == mapShape {
		brackets = "{}"
	}
	if p.skipIfAbsent(s) {
		return append(dst, brackets...)
	}
	for separator := brackets[0]; ; separator = ',' {
		dst = append(dst, separator)
		start := len(dst)
		dst = p.appendValue(dst, s.children[0])
		if s.kind == mapShape {
			if dst[start] != '"' {
				dst = jsonl.AppendString(dst[:start], bytes.Clone(dst[start:]))
			}
			dst = p.appendValue(append(dst, ':'), s.children[1])
		}
		p.checkSize(dst)
		if p.cursors[s.leaves[0]].peekRepetitionLevel() < s.repetitionLevel {
			return append(dst, brackets[1])
		}
	}
}

// skipIfAbsent consumes the placeholders of a null or an empty list, if that is what comes next.
func (p *part) skipIfAbsent(s *shape) bool {
	if p.cursors[s.leaves[0]].peekDefinitionLevel() >= s.definitionLevel {
		return false
	}
	for _, leaf := range s.leaves {
		p.cursors[leaf].takeValue()
	}
	return true
}

func (p *part) checkSize(row []byte) {
	if len(row) > p.limit {
		panic(abort{error: fmt.Errorf("the row is %w", newTooLargeError(p.maxBytes))})
	}
}

// cursor steps through the entries of one column. An entry is a pair of levels,
// and has a value if its definition level is the column's maximum.
type cursor struct {
	chunk *chunkReader
	pages []*page // the current one first; the cursor holds a reference to each
	// rowsToSkip are those of the first page that belong to earlier parts.
	rowsToSkip int

	page       *page // pages[0] once it is decoded
	entryIndex int
	entryCount int
	valueIndex int
}

// takeValue returns the next entry's value, which is valid until the next call.
func (c *cursor) takeValue() (value []byte, isPresent bool) {
	c.requireEntry()
	c.entryIndex++
	if c.page.definitionLevels != nil && c.page.definitionLevels[c.entryIndex-1] != c.chunk.maxDefinitionLevel {
		return nil, false
	}
	c.valueIndex++
	return c.page.getValue(c.valueIndex - 1), true
}

func (c *cursor) peekDefinitionLevel() byte {
	c.requireEntry()
	if c.page.definitionLevels == nil {
		return c.chunk.maxDefinitionLevel
	}
	return c.page.definitionLevels[c.entryIndex]
}

// peekRepetitionLevel returns 0 after the last entry.
func (c *cursor) peekRepetitionLevel() byte {
	if c.entryIndex == c.entryCount && !c.advancePage() {
		return 0
	}
	return c.page.repetitionLevels[c.entryIndex]
}

func (c *cursor) requireEntry() {
	if c.entryIndex == c.entryCount {
		c.requirePage()
	}
}

func (c *cursor) requirePage() {
	if !c.advancePage() {
		c.chunk.fail(errors.New("it ends before its last row"))
	}
}

// advancePage moves to the next page, if there is one. No page is empty.
func (c *cursor) advancePage() bool {
	isFirst := c.page == nil
	if !isFirst {
		if len(c.pages) == 1 {
			return false
		}
		c.page.release()
		c.pages = c.pages[1:]
	}
	if len(c.pages) == 0 {
		return false
	}
	c.page = c.pages[0]
	c.page.decodeOnce()
	c.entryCount = c.page.entryCount
	c.entryIndex = 0
	if isFirst {
		c.entryIndex = c.page.findRowStart(c.rowsToSkip)
	}
	c.valueIndex = c.page.countValues(c.entryIndex)
	return true
}

func (c *cursor) close() {
	for _, page := range c.pages {
		page.release()
	}
	*c = cursor{chunk: c.chunk}
}
