package extract

import (
	"bytes"

	"jsieve/internal/extract/layout"
)

var cellSeparator = []byte{layout.CellMarker}

// writeTable writes the rows that selected starts with, and returns their number.
// It omits the columns that are empty in every row, which are spacers or images.
func (r *renderer) writeTable(selected []int32) (rowCount int) {
	table := r.page.Blocks[selected[0]].Table
	r.isColumnUsed = r.isColumnUsed[:0]
	columnCount := 0
	for _, index := range selected {
		if block := &r.page.Blocks[index]; block.Kind != layout.Row || block.Table != table {
			break
		}
		columnCount += r.markUsedColumns(r.page.BlockText(int(index)))
		rowCount++
	}
	// A single row has nothing to be the header of.
	isPipeTable := r.isMarkdown && rowCount > 1 && columnCount > 1
	for i, index := range selected[:rowCount] {
		if i > 0 {
			r.startLine()
		}
		cellCount := r.writeRow(r.page.BlockText(int(index)), isPipeTable)
		if isPipeTable && i == 0 { // Markdown pads shorter rows, but ignores the cells beyond the header's
			r.output = append(r.output, bytes.Repeat([]byte(" |"), columnCount-cellCount)...)
			r.startLine()
			r.output = append(append(r.output, bytes.Repeat([]byte("| --- "), columnCount)...), '|')
		}
	}
	return rowCount
}

// markUsedColumns returns the number of columns that a row is the first to use.
func (r *renderer) markUsedColumns(row []byte) (addedCount int) {
	column := 0
	for cell := range bytes.SplitSeq(row, cellSeparator) {
		if column == len(r.isColumnUsed) {
			r.isColumnUsed = append(r.isColumnUsed, false)
		}
		if len(cell) > 0 && !r.isColumnUsed[column] {
			r.isColumnUsed[column] = true
			addedCount++
		}
		column++
	}
	return addedCount
}

func (r *renderer) writeRow(row []byte, isPipeTable bool) (cellCount int) {
	column := -1
	for cell := range bytes.SplitSeq(row, cellSeparator) {
		column++
		if !r.isColumnUsed[column] {
			continue
		}
		if isPipeTable || cellCount > 0 {
			r.writeCellBorder()
			r.output = append(r.output, ' ')
		}
		if isPipeTable {
			r.writeInline(cell, inCell)
		} else {
			r.writeInline(cell, inParagraph)
		}
		cellCount++
	}
	if isPipeTable {
		r.writeCellBorder()
	}
	return cellCount
}

func (r *renderer) writeCellBorder() {
	if last := getByte(r.output, len(r.output)-1); last != ' ' && last != '\n' {
		r.output = append(r.output, ' ')
	}
	r.output = append(r.output, '|')
}
