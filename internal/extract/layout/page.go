// Package layout divides the text of a parsed page into blocks.
//
// A block is the unit that is selected or dropped: a paragraph, a heading, a list
// item, a row of a data table or a code listing. Its text is decoded, its white
// space is collapsed outside code, and control characters called markers delimit
// the inline structure that the output formats write differently.
//
// A box is an element that contains the start of at least one block.
package layout

import (
	"bytes"

	"jsieve/internal/extract/dom"
)

// The markers. Control characters of the source are removed, so none is ambiguous.
const (
	CellMarker = 1 // between two cells of a row
	CodeMarker = 2 // before and after inline code
	MathMarker = 3 // before and after TeX, which includes its dollar signs
)

// Kind is how a block is rendered.
type Kind uint8

// The kinds of block.
const (
	Paragraph Kind = iota
	Heading
	Code
	Row
)

// Region is a set of the kinds of element that enclose a block.
type Region uint16

// The regions.
const (
	InHidden Region = 1 << iota
	InAriaHidden
	InNoscript
	InNavigation
	InHeader
	InFooter
	InAside
	InForm
	InControl // a button or a label
	InFigure
	InMain
	InArticle
	InTable
	RegionCount = iota
)

// Context is what a block inherits from its ancestors.
type Context struct {
	// List, Item and Table are the nodes of the innermost list, list item and table, or 0.
	List, Item, Table int32
	// Container is the node of the parent of the innermost block-level element.
	Container    int32
	Ordinal      int32 // the number of Item in an ordered list, or -1
	Region       Region
	ListDepth    uint8
	QuoteDepth   uint8
	HeadingLevel uint8
	Kind         Kind
}

// Block is a run of text between two block boundaries.
type Block struct {
	Context
	Start, End      int32 // in Page.Text
	Box             int32 // the innermost box that contains the start of the block
	LinkBytes       int32 // the bytes of text inside links
	EmphasisBytes   int32 // the bytes of text in bold or italics
	LinkCount       uint8
	ImageCount      uint8 // the images since the previous block
	ControlCount    uint8 // the form controls and icons since the previous block
	HasFragmentLink bool
	EndsWithLink    bool
	Tag             dom.Tag // of the innermost block-level element
}

// Box is an element that contains the starts of the blocks from First up to End.
type Box struct {
	Node       int32
	Parent     int32 // the index of the enclosing box; 0 for the root
	First, End int32
}

// Page is the blocks of one page. It reuses its memory in each Build.
type Page struct {
	Tree   *dom.Tree
	Text   []byte
	Blocks []Block
	// Boxes is in document order, and starts with the root.
	Boxes []Box
	// Title is the page's <title>, else its og:title, else its first <h1>.
	Title []byte
	// Description is the page's summary of itself, from a <meta>.
	Description []byte

	walker walker
}

// BlockText returns the text of the block at an index, with its markers.
func (p *Page) BlockText(index int) []byte {
	return p.Text[p.Blocks[index].Start:p.Blocks[index].End]
}

// FindCodeLanguage returns X if a Code block or a near ancestor has the class language-X, or nil.
func (p *Page) FindCodeLanguage(block *Block) []byte {
	const maxLevels, maxClassBytes = 5, 200
	box := block.Box
	for range maxLevels {
		classes := p.Tree.Class(&p.Tree.Nodes[p.Boxes[box].Node])
		for class := range bytes.FieldsSeq(classes[:min(len(classes), maxClassBytes)]) {
			language, hasPrefix := bytes.CutPrefix(class, []byte("language-"))
			if hasPrefix && len(bytes.Trim(language, "abcdefghijklmnopqrstuvwxyz0123456789+#-")) == 0 {
				return language
			}
		}
		box = p.Boxes[box].Parent
	}
	return nil
}
