package layout

import (
	"bytes"
	"math"
	"slices"

	"jsieve/internal/extract/dom"
	"jsieve/internal/platform/memory"
)

// maxNesting limits the depth of lists and of quotations, and so the indentation of a line.
const maxNesting = 8

// frame is an open element, with the state that its descendants inherit.
type frame struct {
	Context
	node, next   int32
	box          int32 // valid for the first walker.boxedDepth frames
	list         int32 // the stack index of the innermost list
	nextOrdinal  int32 // of an ordered list; -1 in other lists
	scriptStart  int32 // the offset in Page.Text of a <sup> or <sub>
	blockTag     dom.Tag
	isEmphasized bool
	isCode       bool
	scriptDepth  uint8 // the number of <sup> and <sub> elements
	isInSentence bool  // inside a paragraph or a heading, where custom elements are inline
	exit         exitAction
}

// exitAction is what the end of an element does.
type exitAction uint8

const (
	exitInline exitAction = iota
	exitBlock
	exitSeparated // a word boundary
	exitCodeLine
	exitCode
	exitScript
)

// walker visits the nodes in document order, without recursion.
type walker struct {
	page       *Page
	tree       *dom.Tree
	stack      []frame
	boxedDepth int // the number of frames that have a box

	block       Block // the block under construction
	isBlockOpen bool
	separator   separator // pending, until more text follows
	columnSpan  int       // of the current cell; 0 before the first of a row
	cellMarkers int       // pending, likewise
	// followsElement is set between the end of an inline element and the next text.
	followsElement            bool
	followsLink               bool  // the last text was inside a link
	isCodeOpen                bool  // the opening CodeMarker has been written
	runStart                  int   // the offset in Page.Text of the current block or cell
	dataTable                 int32 // the table of the last data row
	nextMath                  int32
	decoded, tex, indentation []byte
}

// Build replaces the page with the blocks of tree.
func (p *Page) Build(tree *dom.Tree) {
	w := &p.walker
	*w = walker{page: p, tree: tree, stack: w.stack[:0], boxedDepth: 1, decoded: w.decoded, tex: w.tex, indentation: w.indentation[:0]}
	p.Tree = tree
	p.Text = slices.Grow(p.Text[:0], len(tree.Source)) // growing by steps would leave several times as much garbage
	p.Blocks = p.Blocks[:0]
	p.Boxes = append(p.Boxes[:0], Box{})
	w.stack = append(w.stack, frame{next: math.MaxInt32, nextOrdinal: -1})
	for index := int32(1); ; {
		for w.top().next <= index {
			w.exitElement()
		}
		if int(index) == len(tree.Nodes) {
			break
		}
		node := &tree.Nodes[index]
		if node.Tag == dom.Text {
			w.addText(node)
			index++
		} else if w.enterElement(index, node) {
			index++
		} else {
			index = node.Next
		}
	}
	w.endBlock()
	p.Boxes[0].End = int32(len(p.Blocks))
	w.decoded = dom.AppendDecoded(w.decoded[:0], tree.Bytes(tree.Description))
	p.Description = appendCollapsed(p.Description[:0], trimSpace(w.decoded))
	w.findTitle()
}

func (w *walker) top() *frame { return &w.stack[len(w.stack)-1] }

func incrementSaturated(count *uint8) {
	if *count < math.MaxUint8 {
		*count++
	}
}

// enterElement reports whether the element's children are to be visited.
func (w *walker) enterElement(index int32, node *dom.Node) bool {
	if w.handleLeaf(index, node) {
		return false
	}
	parent := w.top()
	isBlock := node.Tag.IsBlock() || node.Tag.IsUnknown() && w.isCustomBlock(node)
	isInLine := parent.Kind == Row || parent.Kind == Code
	isCell := node.Tag == dom.Td || node.Tag == dom.Th
	if node.Flags&dom.Hidden != 0 && (isInLine || !isBlock && w.isBlockOpen) {
		return false
	}
	if node.Flags&dom.HasClass != 0 && (!isBlock || isCell) && w.handleClass(index, node) {
		return false
	}
	if node.Next == index+1 && !isBlock { // an empty element, such as an icon
		w.followsElement = true
		return false
	}
	isBoundary := isBlock && !isInLine || node.Flags&dom.Hidden != 0
	if isBoundary {
		w.endBlock()
	}

	w.stack = append(memory.Grow(w.stack, 1), *parent)
	f := w.top()
	f.node = index
	f.next = node.Next
	f.exit = exitInline
	if node.Flags&dom.Hidden != 0 {
		f.Region |= InHidden
	}
	if node.Flags&dom.AriaHidden != 0 {
		f.Region |= InAriaHidden
	}
	switch {
	case isBoundary:
		f.exit = exitBlock
		f.blockTag = node.Tag
		f.Container = w.stack[len(w.stack)-2].node
		w.applyBlockTag(f, node)
	case isBlock && f.Kind == Code:
		f.exit = exitCodeLine
		w.endCodeLine()
	case isCell:
		w.startCell()
	case isBlock:
		f.exit = exitSeparated
		w.separate(space)
	default:
		w.applyInlineTag(f, node)
	}
	f.Region |= tagRegions[node.Tag]
	return true
}

func (w *walker) exitElement() {
	f := w.top()
	switch f.exit {
	case exitBlock:
		w.endBlock()
	case exitSeparated:
		w.separate(wordBoundary)
	case exitCodeLine:
		w.endCodeLine()
	case exitCode:
		w.closeCode()
	case exitScript:
		w.formatScript(f.node, int(f.scriptStart))
	}
	w.followsElement = true
	if w.boxedDepth == len(w.stack) {
		w.boxedDepth--
		end := len(w.page.Blocks)
		if w.isBlockOpen {
			end++
		}
		w.page.Boxes[f.box].End = int32(end)
	}
	w.stack = w.stack[:len(w.stack)-1]
}

// startBlock opens a block, and creates the boxes that its ancestors lack.
func (w *walker) startBlock() {
	page := w.page
	for ; w.boxedDepth < len(w.stack); w.boxedDepth++ {
		f := &w.stack[w.boxedDepth]
		f.box = int32(len(page.Boxes))
		page.Boxes = append(memory.Grow(page.Boxes, 1), Box{Node: f.node, Parent: w.stack[w.boxedDepth-1].box, First: int32(len(page.Blocks))})
	}
	f := w.top()
	w.block.Context = f.Context
	w.block.Box = f.box
	w.block.Tag = f.blockTag
	w.block.Start = int32(len(page.Text))
	w.runStart = len(page.Text)
	w.isBlockOpen = true
	w.separator = noSeparator
}

func (w *walker) endBlock() {
	w.cellMarkers = 0
	w.indentation = w.indentation[:0]
	if !w.isBlockOpen {
		return
	}
	page := w.page
	w.closeCode()
	if w.block.Kind == Code {
		page.Text = page.Text[:int(w.block.Start)+len(bytes.TrimRight(page.Text[w.block.Start:], " \t\n"))]
	}
	w.block.End = int32(len(page.Text))
	page.Blocks = append(memory.Grow(page.Blocks, 1), w.block)
	w.block = Block{}
	w.isBlockOpen = false
	w.runStart = len(page.Text) + 1
}

func (w *walker) findTitle() {
	page := w.page
	for _, span := range [...]dom.Span{w.tree.Title, w.tree.SocialTitle} {
		w.decoded = dom.AppendDecoded(w.decoded[:0], w.tree.Bytes(span))
		page.Title = appendCollapsed(page.Title[:0], trimSpace(w.decoded))
		if len(page.Title) > 0 {
			return
		}
	}
	for i := range page.Blocks {
		if page.Blocks[i].HeadingLevel == 1 {
			w.decoded = slices.DeleteFunc(append(w.decoded[:0], page.BlockText(i)...), func(c byte) bool { return c == CodeMarker || c == MathMarker })
			page.Title = appendCollapsed(page.Title, w.decoded)
			return
		}
	}
}
