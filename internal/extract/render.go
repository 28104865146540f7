package extract

import (
	"bytes"
	"slices"
	"strconv"

	"jsieve/internal/extract/layout"
)

// Format is an output format.
type Format string

// The output formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	// Lines is Text without blank lines between blocks. The FineWeb filters are calibrated on such text.
	Lines Format = "lines"
)

// Formats lists the output formats.
var Formats = []Format{Text, Markdown, Lines}

// maxIndentedBytes is the size of a page's text up to which Markdown indents code in lists and
// quotations. The prefix can be many times as long as a line. The other formats never indent code.
const maxIndentedBytes = 4 << 20

// listLevel is a list item that has been written, and can have nested content.
type listLevel struct {
	item        int32
	depth       uint8
	markerWidth int
}

// renderer writes the selected blocks of a page.
type renderer struct {
	page         *layout.Page
	isMarkdown   bool
	isCompact    bool // no blank lines between blocks
	output       []byte
	levels       []listLevel
	isColumnUsed []bool // of the current table
	prefix       []byte // of each line of the current block: quotation marks and indentation
}

func (r *renderer) render(page *layout.Page, selected []int32, format Format) []byte {
	r.page = page
	r.isMarkdown = format == Markdown
	r.isCompact = format == Lines
	r.output = slices.Grow(r.output[:0], len(page.Text))
	r.levels = r.levels[:0]
	var previous *layout.Block
	for len(selected) > 0 {
		block := &page.Blocks[selected[0]]
		r.startBlock(previous, block)
		text := page.BlockText(int(selected[0]))
		blockCount := 1
		switch block.Kind {
		case layout.Row:
			blockCount = r.writeTable(selected)
		case layout.Code:
			r.writeCode(block, text)
		case layout.Heading:
			if r.isMarkdown {
				r.output = append(append(r.output, "######"[:block.HeadingLevel]...), ' ')
			}
			r.writeInline(text, inHeading)
		case layout.Paragraph:
			r.writeInline(text, inParagraph)
		}
		previous = block
		selected = selected[blockCount:]
	}
	return r.output
}

func (r *renderer) startLine() { r.output = append(append(r.output, '\n'), r.prefix...) }

// startBlock separates a block from the previous one, and writes its prefix and its list marker.
func (r *renderer) startBlock(previous, block *layout.Block) {
	// An item whose parent item was dropped is indented by the levels that remain.
	for len(r.levels) > 0 {
		last := r.levels[len(r.levels)-1]
		if last.depth < block.ListDepth || last.item == block.Item {
			break
		}
		r.levels = r.levels[:len(r.levels)-1]
	}
	startsItem := block.ListDepth > 0 && (len(r.levels) == 0 || r.levels[len(r.levels)-1].item != block.Item)
	r.prefix = r.prefix[:0]
	if r.isMarkdown {
		for range block.QuoteDepth {
			r.prefix = append(r.prefix, "> "...)
		}
	}
	if previous != nil {
		r.output = append(r.output, '\n')
		continuesList := startsItem && previous.ListDepth > 0 && (previous.List == block.List || previous.ListDepth != block.ListDepth)
		if !continuesList && !r.isCompact {
			sharedQuotes := r.prefix[:min(len(r.prefix), 2*int(previous.QuoteDepth))]
			r.output = append(append(r.output, bytes.TrimRight(sharedQuotes, " ")...), '\n')
		}
	}
	for _, level := range r.levels {
		r.indent(level.markerWidth)
	}
	if block.Kind == layout.Code && (!r.isMarkdown || len(r.page.Text) > maxIndentedBytes) {
		r.prefix = r.prefix[:0]
		return
	}
	r.output = append(r.output, r.prefix...)
	if !startsItem {
		return
	}
	start := len(r.output)
	if block.Ordinal >= 0 {
		r.output = append(strconv.AppendInt(r.output, int64(block.Ordinal), 10), ". "...)
	} else {
		r.output = append(r.output, "- "...)
	}
	r.levels = append(r.levels, listLevel{item: block.Item, depth: block.ListDepth, markerWidth: len(r.output) - start})
	r.indent(len(r.output) - start)
}

func (r *renderer) indent(width int) {
	for range width {
		r.prefix = append(r.prefix, ' ')
	}
}

func (r *renderer) writeCode(block *layout.Block, code []byte) {
	if !r.isMarkdown {
		r.output = append(r.output, code...)
		return
	}
	fenceLength := max(3, findLongestBacktickRun(code)+1)
	r.writeBackticks(fenceLength)
	r.output = append(r.output, r.page.FindCodeLanguage(block)...)
	for line := range bytes.SplitSeq(code, []byte("\n")) {
		r.startLine()
		r.output = append(r.output, line...)
	}
	r.startLine()
	r.writeBackticks(fenceLength)
}
