package record

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const (
	// maxTitleRows and maxHeaderOffset bound the search for a header.
	maxTitleRows    = 20
	maxHeaderOffset = 64 << 10
)

// csvHeader is a candidate for the header row, under one delimiter.
type csvHeader struct {
	csvDialect
	names      []string // nil if there is no header
	endOffset  int
	titleCount int  // the non-blank rows above it
	isTextOnly bool // it has no name but that of the text column
	hasRows    bool // a row was found below a header that isTextOnly
}

// isBetterThan compares the headers that two delimiters give.
func (h csvHeader) isBetterThan(other csvHeader) bool {
	switch {
	case h.names == nil || other.names == nil:
		return h.names != nil
	case other.isTextOnly && !h.isTextOnly:
		return h.titleCount <= other.titleCount+1
	case h.isTextOnly && !other.isTextOnly:
		return other.titleCount > h.titleCount+1
	}
	return h.endOffset < other.endOffset
}

// readHeader finds the header without consuming it. An empty file has none.
func readHeader(chunks *chunker, delimiters []byte) (csvHeader, error) {
	for len(chunks.pending) < maxHeaderOffset && chunks.err == nil {
		if chunks.isLive { // what has arrived is usually enough, and more may be slow to come
			header, err := findHeader(chunks.pending[:findLastLineEnd(chunks.pending)], delimiters, chunks.options)
			if err == nil && (!header.isTextOnly || header.hasRows) {
				return header, nil
			}
		}
		chunks.readMore()
	}
	if chunks.err != nil && !chunks.isEOF() {
		return csvHeader{}, chunks.err
	}
	if chunks.isEOF() && isBlank(chunks.pending) {
		return csvHeader{}, nil
	}
	top := chunks.pending
	if len(top) > maxHeaderOffset {
		top = top[:findLastLineEnd(top[:maxHeaderOffset])]
		if len(top) == 0 {
			return csvHeader{}, fmt.Errorf("the header row is longer than %d bytes", maxHeaderOffset)
		}
	}
	return findHeader(top, delimiters, chunks.options)
}

// findHeader returns the best header under any of the delimiters.
func findHeader(top []byte, delimiters []byte, options *Options) (best csvHeader, _ error) {
	var widestFirstRow []string
	for _, delimiter := range delimiters {
		header, firstRow := findHeaderWithDelimiter(top, delimiter, options)
		if header.isBetterThan(best) {
			best = header
		}
		if len(firstRow) > len(widestFirstRow) {
			widestFirstRow = firstRow
		}
	}
	if best.names == nil {
		return best, fmt.Errorf("no column %q among %s (--text-field names another; --skip-lines skips title rows)",
			options.TextField, quoteAll(widestFirstRow))
	}
	return best, nil
}

// findHeaderWithDelimiter returns the first row that names the text column and
// is wider than all above it. Without the second condition, a cell "text" in the
// data of a table that lacks the column would be mistaken for a header. A row
// that says only "Text" is itself a title if the next is a header.
func findHeaderWithDelimiter(top []byte, delimiter byte, options *Options) (header csvHeader, firstRow []string) {
	dialect := csvDialect{delimiter: delimiter, isSpaced: true, noQuotes: options.NoQuotes}
	rows := rowScanner{lineReader: newLineReader(chunk{data: top}, options), csvDialect: dialect}
	isTextColumn := func(name string) bool { return strings.EqualFold(name, options.TextField) }
	titleCount := 0
	maxWidth := 0
	for range maxTitleRows {
		if err := rows.scanRow(); err != nil {
			if !isBadRecord(err) || header.isTextOnly {
				break
			}
			titleCount++
			continue
		}
		names := rows.getTrimmedCells()
		width := rows.countNonBlankCells()
		if width > maxWidth && slices.ContainsFunc(names, isTextColumn) {
			dialect.isSpaced = hasSpacedDelimiters(rows.raw, delimiter)
			header = csvHeader{csvDialect: dialect, names: names, endOffset: rows.offset, titleCount: titleCount, isTextOnly: width == 1}
			if !header.isTextOnly {
				break
			}
		} else if header.isTextOnly && width > 0 {
			header.hasRows = true
			break
		}
		if titleCount == 0 && width > 0 {
			firstRow = names
		}
		maxWidth = max(maxWidth, width)
		titleCount += min(width, 1)
	}
	return header, firstRow
}

// hasSpacedDelimiters reports whether a header is written as "id, text, url".
func hasSpacedDelimiters(header []byte, delimiter byte) bool {
	count := bytes.Count(header, []byte{delimiter})
	return count > 0 && count == bytes.Count(header, []byte{delimiter, ' '})
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.60q", name)
	}
	return strings.Join(quoted, ", ")
}
