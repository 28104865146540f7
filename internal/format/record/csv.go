package record

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"jsieve/internal/jsonl"
	"jsieve/internal/platform/memory"
)

// noDelimiter is the delimiter of a file with one column: no line contains it.
const noDelimiter = '\n'

// csvTable is what the header determines. Its rows become objects whose values are all strings.
type csvTable struct {
	csvDialect
	names []string // without the empty ones at the end
	keys  [][]byte // `"name":` for each column
}

func newCSVReader(input Input, options *Options) (Reader, error) {
	return newTableReader(input, ',', options)
}

func newTSVReader(input Input, options *Options) (Reader, error) {
	return newTableReader(input, '\t', options)
}

// newTableReader reads a table with a header. The delimiter is the one under
// which a row near the top names the text column; defaultDelimiter is tried first.
func newTableReader(input Input, defaultDelimiter byte, options *Options) (Reader, error) {
	chunks := newLineChunker(input, options)
	skipLines(chunks, options.SkipLines)
	delimiters := []byte{defaultDelimiter, ',', ';', '\t', '|'}
	if options.Delimiter != 0 {
		delimiters = []byte{options.Delimiter}
	}
	header, err := readHeader(chunks, delimiters)
	if err != nil {
		return Reader{}, err
	}
	if header.names == nil {
		return Reader{Records: failedPart{err: io.EOF}}, nil
	}
	chunks.discard(header.endOffset)
	if header.titleCount > 0 {
		options.Note(fmt.Sprintf("skipped %d title row(s) above the header", header.titleCount))
	}
	table, err := newCSVTable(header, options)
	if err != nil {
		return Reader{}, err
	}
	isQuotingUnknown := defaultDelimiter == '\t' && table.delimiter == '\t' && len(table.keys) > 1 && !table.noQuotes
	newPart := func(c chunk) jsonl.RecordReader {
		part := table.newPart(c, options, isQuotingUnknown)
		part.unescaped = unescapeBuffers.Get()
		if isQuotingUnknown && bytes.IndexByte(c.data, '"') >= 0 {
			isQuotingUnknown = table.newPart(c, options, true).scanUntilQuotingIsKnown()
		}
		return part
	}
	return Reader{Parts: &chunkedReader{chunks: chunks, findEnd: table.findLastRowEnd, newPart: newPart}}, nil
}

func skipLines(chunks *chunker, count int) {
	for count > 0 {
		if end := bytes.IndexByte(chunks.pending, '\n'); end >= 0 {
			chunks.discard(end + 1)
			count--
			continue
		}
		chunks.discard(len(chunks.pending))
		if !chunks.readMore() {
			return
		}
	}
}

// newCSVTable gives each column a unique key.
func newCSVTable(header csvHeader, options *Options) (*csvTable, error) {
	table := &csvTable{csvDialect: header.csvDialect, names: header.names}
	if len(header.names) == 1 {
		table.delimiter = cmp.Or(options.Delimiter, noDelimiter)
	}
	isTaken := map[string]bool{}
	for i, name := range header.names {
		if _, err := checkUTF8([]byte(name), encodingHint); err != nil {
			return nil, fmt.Errorf("the header holds %s", err.Error()) // not a BadRecord, which could be skipped
		}
		if isTaken[name] && strings.EqualFold(name, options.TextField) {
			return nil, fmt.Errorf("two columns are named %q", name)
		}
		for name == "" || isTaken[name] {
			name = fmt.Sprintf("%s_%d", cmp.Or(name, "column"), i+1)
		}
		isTaken[name] = true
		table.keys = append(table.keys, append(jsonl.AppendString(nil, name), ':'))
	}
	// Spreadsheets pad the header with empty cells, which rows need not have.
	for table.names[len(table.names)-1] == "" {
		table.names = table.names[:len(table.names)-1]
	}
	return table, nil
}

// csvPart reads the rows of one chunk.
type csvPart struct {
	rowScanner
	table *csvTable
	// In many TSV files quotation marks are plain text. isQuotingUnknown is set
	// until a row shows that this file uses them for quoting.
	isQuotingUnknown bool
}

func (t *csvTable) newPart(c chunk, options *Options, isQuotingUnknown bool) *csvPart {
	rows := rowScanner{lineReader: newLineReader(c, options), csvDialect: t.csvDialect}
	return &csvPart{rowScanner: rows, table: t, isQuotingUnknown: isQuotingUnknown}
}

// unescapeBuffers are recycled between parts, as each would otherwise grow its own.
var unescapeBuffers = memory.FreeList[[]byte]{New: func() []byte { return nil }}

func (p *csvPart) Close() error {
	if cap(p.unescaped) <= maxRecycledBytes {
		unescapeBuffers.Put(p.unescaped)
	}
	p.unescaped = nil
	return p.chunk.Close()
}

func (p *csvPart) Line() int64 { return p.startLine }

func (p *csvPart) Next(dst []byte) ([]byte, error) {
	err := p.scanDataRow()
	if err == nil {
		var lineOffset int64
		lineOffset, err = checkUTF8(p.raw, encodingHint)
		p.startLine += lineOffset
	}
	if err != nil {
		if isBadRecord(err) {
			dst = append(dst, p.raw...)
		}
		return dst, err
	}
	separator := byte('{')
	for i, cell := range p.cells {
		if len(cell) == 0 && (i >= len(p.table.names) || p.table.names[i] == "") {
			continue
		}
		dst = jsonl.AppendString(append(append(dst, separator), p.table.keys[i]...), cell)
		separator = ','
	}
	return append(dst, '}'), nil
}

// scanDataRow scans and checks the next row that is neither blank nor a repeated header.
func (p *csvPart) scanDataRow() error {
	for {
		if err := p.scanRow(); err != nil {
			return err
		}
		if p.countNonBlankCells() > 0 && !p.isRepeatedHeader() {
			return cmp.Or(p.checkWidth(), p.checkQuoting())
		}
	}
}

// scanUntilQuotingIsKnown returns the value that isQuotingUnknown has after the chunk.
func (p *csvPart) scanUntilQuotingIsKnown() bool {
	for p.isQuotingUnknown {
		if err := p.scanDataRow(); errors.Is(err, io.EOF) {
			break
		}
	}
	return p.isQuotingUnknown
}

// checkWidth detects delimiters and line breaks in cells that were not quoted.
func (p *csvPart) checkWidth() error {
	cells := p.cells
	for len(cells) > len(p.table.keys) && isBlank(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	if len(cells) < len(p.table.names) || len(cells) > len(p.table.keys) {
		return jsonl.Badf("the row has %d cell(s) and the header %d; a cell that holds %q or a line break must be quoted",
			len(cells), len(p.table.names), p.delimiter)
	}
	p.cells = cells
	return nil
}

// checkQuoting detects a stray quotation mark in TSV that a later one closes,
// which would make one cell of all the rows between them.
func (p *csvPart) checkQuoting() error {
	if len(p.unescaped) > 0 {
		p.isQuotingUnknown = false
	}
	if !p.isQuotingUnknown || p.number == p.startLine {
		return nil
	}
	for line := range bytes.Lines(p.raw) {
		if bytes.Count(line, []byte{'\t'}) != len(p.table.keys)-1 {
			p.isQuotingUnknown = false
			return nil
		}
	}
	return jsonl.Badf("these %d lines are as many rows if quotation marks are plain text (--no-quotes), and one row if they are not (--from csv)",
		p.number-p.startLine+1)
}

// isRepeatedHeader detects the header of a table that was appended with cat.
func (p *csvPart) isRepeatedHeader() bool {
	names := p.table.names
	if len(names) < 2 || len(p.cells) < len(names) {
		return false
	}
	for i, name := range names {
		if string(bytes.TrimSpace(bytes.TrimPrefix(p.cells[i], []byte(utf8BOM)))) != name {
			return false
		}
	}
	return true
}
