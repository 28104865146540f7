package record

import (
	"bytes"

	"jsieve/internal/jsonl"
)

// maxColumns keeps a line of nothing but delimiters from filling memory.
const maxColumns = 1 << 16

// csvDialect is the syntax of one file.
type csvDialect struct {
	delimiter byte
	isSpaced  bool // spaces after a delimiter are not part of the cell
	noQuotes  bool
}

// rowScanner splits RFC 4180 rows. encoding/csv has no setting that accepts a
// quotation mark inside an unquoted cell, as spreadsheets and Python do, and yet
// rejects a quoted cell that is never closed and would include the rows below it.
type rowScanner struct {
	lineReader
	csvDialect
	startLine   int64
	startOffset int
	raw         []byte   // the row as it is in the file
	cells       [][]byte // slices of raw and unescaped
	unescaped   []byte
	spans       []cellSpan
}

type cellSpan struct {
	span
	hasEscapes bool // it holds "" for a quotation mark
}

func (s *rowScanner) scanRow() (err error) {
	s.startLine = s.number + 1
	s.startOffset = s.offset
	s.spans = s.spans[:0]
	s.raw, err = s.nextLine()
	if err != nil {
		return err
	}
	for offset := 0; offset <= len(s.raw); offset++ {
		if len(s.spans) == maxColumns {
			return jsonl.Badf("the row has over %d cells", maxColumns)
		}
		if s.isSpaced {
			offset = s.skipSpaces(s.raw, offset)
		}
		if offset < len(s.raw) && s.raw[offset] == '"' && !s.noQuotes {
			offset, err = s.scanQuotedCell(offset + 1)
			if err != nil {
				return err
			}
			continue
		}
		cell := span{start: offset, end: len(s.raw)}
		if length := bytes.IndexByte(s.raw[offset:], s.delimiter); length >= 0 {
			cell.end = offset + length
		}
		s.spans = append(s.spans, cellSpan{span: cell})
		offset = cell.end
	}
	s.buildCells()
	return nil
}

func (d csvDialect) skipSpaces(data []byte, offset int) int {
	for offset < len(data) && data[offset] == ' ' && d.delimiter != ' ' {
		offset++
	}
	return offset
}

// findClosingQuote returns the offset of the quotation mark that ends the cell
// whose content begins at start, or -1, and whether the cell has escaped ones.
func findClosingQuote(data []byte, start int) (offset int, hasEscapes bool) {
	for offset = start; ; offset += 2 {
		distance := bytes.IndexByte(data[offset:], '"')
		if distance < 0 {
			return -1, hasEscapes
		}
		offset += distance
		if offset+1 == len(data) || data[offset+1] != '"' {
			return offset, hasEscapes
		}
		hasEscapes = true
	}
}

// scanQuotedCell reads the cell whose content begins at start, extends the row
// over its lines, and returns the offset of the delimiter or of the row's end.
func (s *rowScanner) scanQuotedCell(start int) (int, error) {
	const hint = "if quotation marks are plain text in this file, use --no-quotes"
	rest := s.data[s.startOffset:]
	end, hasEscapes := findClosingQuote(rest, start)
	if end < 0 {
		s.raw = bytes.TrimSuffix(rest, []byte{'\n'})
		s.offset = len(s.data)
		return 0, jsonl.Badf("a quoted cell is never closed; %s", hint)
	}
	if end > len(s.raw) {
		s.number += countLines(rest[len(s.raw):end]) - 1
		s.offset = s.startOffset + end
		tail, err := s.nextLine()
		s.raw = rest[:end+len(tail)]
		if err != nil || len(s.raw) > s.options.MaxBytes {
			return 0, s.options.newTooLargeError()
		}
	}
	s.spans = append(s.spans, cellSpan{span: span{start: start, end: end}, hasEscapes: hasEscapes})
	next := s.skipSpaces(s.raw, end+1)
	switch {
	case next == len(s.raw) || s.raw[next] == s.delimiter:
		return next, nil
	case bytes.Contains(s.raw[start:next], []byte(`\"`)):
		return 0, jsonl.Badf(`a quotation mark in a cell is written \", and CSV writes ""; in Spark, save with escape='"'`)
	}
	return 0, jsonl.Badf("text follows the closing quotation mark of a cell; %s", hint)
}

func (s *rowScanner) buildCells() {
	s.cells = s.cells[:0]
	s.unescaped = s.unescaped[:0]
	for _, span := range s.spans {
		cell := s.raw[span.start:span.end]
		if span.hasEscapes {
			start := len(s.unescaped)
			for quote := bytes.IndexByte(cell, '"'); quote >= 0; quote = bytes.IndexByte(cell, '"') {
				s.unescaped = append(s.unescaped, cell[:quote+1]...)
				cell = cell[quote+2:]
			}
			s.unescaped = append(s.unescaped, cell...)
			cell = s.unescaped[start:]
		}
		s.cells = append(s.cells, cell)
	}
}

func (s *rowScanner) countNonBlankCells() (count int) {
	for _, cell := range s.cells {
		if !isBlank(cell) {
			count++
		}
	}
	return count
}

func (s *rowScanner) getTrimmedCells() []string {
	cells := make([]string, len(s.cells))
	for i, cell := range s.cells {
		cells[i] = string(bytes.TrimSpace(cell))
	}
	return cells
}

// findLastRowEnd returns the offset after the last complete row of data, or 0.
// It agrees with scanRow, but visits only the quotation marks: a row ends at any
// LF outside a quoted cell, and a quotation mark opens one only at a cell's start.
func (d csvDialect) findLastRowEnd(data []byte) int {
	data = data[:findLastLineEnd(data)]
	rowEnd := 0
	unquotedStart := 0 // after the last quoted cell
	for offset := 0; !d.noQuotes; {
		distance := bytes.IndexByte(data[offset:], '"')
		if distance < 0 {
			break
		}
		quote := offset + distance
		if !d.isCellStart(data, quote) {
			offset = quote + 1
			continue
		}
		if lineEnd := findLastLineEnd(data[unquotedStart:quote]); lineEnd > 0 {
			rowEnd = unquotedStart + lineEnd
		}
		closing, _ := findClosingQuote(data, quote+1)
		if closing < 0 {
			return rowEnd
		}
		offset = d.skipSpaces(data, closing+1)
		if data[offset] != d.delimiter { // the row ends with this line, as a valid or a bad one
			offset += bytes.IndexByte(data[offset:], '\n')
		}
		unquotedStart = offset
	}
	return len(data)
}

func (d csvDialect) isCellStart(data []byte, offset int) bool {
	for d.isSpaced && d.delimiter != ' ' && offset > 0 && data[offset-1] == ' ' {
		offset--
	}
	return offset == 0 || data[offset-1] == d.delimiter || data[offset-1] == '\n'
}
