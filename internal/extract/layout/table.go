package layout

import "jsieve/internal/extract/dom"

// A cell past one of these limits is a column of the page's layout.
const (
	maxCellBytes = 1200
	maxCellLines = 6
	// maxColumnSpan limits the empty cells that one colspan adds.
	maxColumnSpan = 16
)

// isDataRow reports whether a <tr> holds data, and so is one block. The cells of
// other rows are divided into blocks like any container. The scan stops at a
// nested table, so each node is scanned once.
func (w *walker) isDataRow(row int32) bool {
	nodes := w.tree.Nodes
	var cellCount, byteCount, lineCount int32
	for i := row + 1; i < nodes[row].Next; i++ {
		switch node := &nodes[i]; node.Tag {
		case dom.Td, dom.Th:
			cellCount++
			byteCount = 0
			lineCount = 0
		case dom.Text:
			byteCount += int32(len(trimSpace(w.tree.Bytes(node.Span))))
		case dom.Br, dom.P, dom.Li, dom.Div:
			lineCount++
		case dom.Math, dom.SVG, dom.Select:
			i = node.Next - 1
		case dom.Table, dom.Tr, dom.Pre, dom.H1, dom.H2, dom.Blockquote, dom.Form:
			return false
		}
		if byteCount > maxCellBytes || lineCount > maxCellLines {
			return false
		}
	}
	// A row with one cell is data only as a subheading of other data rows.
	if cellCount < 2 && w.dataTable != w.top().Table {
		return false
	}
	w.dataTable = w.top().Table
	return true
}

// startCell keeps the columns aligned: a cell that spans several is followed by empty ones.
func (w *walker) startCell() {
	w.closeCode()
	w.cellMarkers += w.columnSpan
	w.columnSpan = max(1, min(int(w.parseNumber(&w.tree.Nodes[w.top().node], "colspan", 1)), maxColumnSpan))
	w.runStart = len(w.page.Text) + w.cellMarkers
}
