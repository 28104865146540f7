package dom

import (
	"bytes"
	"slices"

	"jsieve/internal/platform/memory"
)

// openElement is an entry of the stack of open elements. Its stack indexes
// replace the standard's searches of the stack, which take quadratic time.
type openElement struct {
	node        int32
	previous    int32 // the next outer element with the same tag, or 0
	scope       int32 // the innermost scope element, this one included
	special     int32 // the innermost special element
	itemScope   int32 // the innermost special element other than address, div and p
	tag         Tag
	isForeign   bool // the children are SVG or MathML
	keepsSpaces bool // white space between blocks is significant
}

type builder struct {
	tokenizer
	tree      *Tree
	stack     []openElement
	innermost [256]int32 // for each tag, the stack index of its innermost open element, or 0
	linkFlag  Flags      // Linked inside a link
	// isAtLineStart is set after the tag of a block, where white space needs no node.
	isAtLineStart bool
}

// Parse replaces the tree with that of source, which is UTF-8 and under 2 GiB.
// Its only error is ErrTooManyNodes.
func (t *Tree) Parse(source []byte) error {
	*t = Tree{
		Source: source,
		Nodes:  append(t.Nodes[:0], Node{Tag: Root}),
		labels: t.labels[:0],
		builder: builder{
			tokenizer: tokenizer{source: source, attributes: t.builder.attributes},
			tree:      t,
			stack:     append(t.builder.stack[:0], openElement{}),
		},
	}
	b := &t.builder
	for len(t.Nodes) <= MaxNodes {
		switch b.readToken() {
		case textToken:
			b.isAtLineStart = false
			b.appendText(b.span, b.linkFlag)
		case spaceToken:
			if !b.isAtLineStart || b.top().keepsSpaces {
				b.appendText(b.span, b.linkFlag|Blank)
			}
		case startTagToken:
			b.handleStartTag()
		case endTagToken:
			b.handleEndTag(b.tag)
		case endOfInput:
			b.closeFrom(0)
			return nil
		}
	}
	return ErrTooManyNodes
}

func (b *builder) top() *openElement { return &b.stack[len(b.stack)-1] }

func (b *builder) appendText(span Span, flags Flags) {
	node := b.appendNode(span, Text)
	node.Next = int32(len(b.tree.Nodes))
	node.Flags = flags
}

// appendNode sets the fields in place. Copying a struct whose fields were just
// stored one by one stalls the CPU's store forwarding.
func (b *builder) appendNode(span Span, tag Tag) *Node {
	b.tree.Nodes = append(memory.Grow(b.tree.Nodes, 1), Node{})
	node := &b.tree.Nodes[len(b.tree.Nodes)-1]
	node.Start = span.Start
	node.End = span.End
	node.Tag = tag
	return node
}

func (b *builder) handleStartTag() {
	tag := b.tag
	if tag.has(endsForeign) {
		for b.top().isForeign {
			b.closeFrom(int32(len(b.stack) - 1))
		}
	}
	isForeign := b.top().isForeign || tag == SVG || tag == Math
	switch {
	case isForeign:
		containsHTML := tag == ForeignObject || tag == Desc || tag == Title || tag == AnnotationXML || tag == Mtext
		b.openElement(tag, !containsHTML)
		if b.isSelfClosing {
			b.closeFrom(int32(len(b.stack) - 1))
		}
	case tag.has(ignored):
		if tag == Meta {
			b.handleMeta()
		}
	case tag.has(rawText):
		b.handleRawText(tag)
	case b.closeImplied(tag):
		b.openElement(tag, false)
		if tag.has(void) {
			b.closeFrom(int32(len(b.stack) - 1))
		}
	}
}

func (b *builder) handleMeta() {
	name, exists := b.findAttribute("property")
	if !exists {
		name, _ = b.findAttribute("name")
	}
	switch string(b.tree.Bytes(name)) {
	case "og:title":
		b.tree.SocialTitle, _ = b.findAttribute("content")
	case "og:description", "description", "Description":
		b.tree.Description, _ = b.findAttribute("content")
	}
}

func (b *builder) hasAttributePrefix(name, prefix string) bool {
	value, _ := b.findAttribute(name)
	return hasPrefixFold(b.tree.Bytes(value), prefix)
}

// handleRawText keeps the content only of the elements that display it as text.
func (b *builder) handleRawText(tag Tag) {
	content := b.readRawText()
	isTeX := tag == Script && b.hasAttributePrefix("type", "math/tex")
	switch {
	case isTeX || tag == Xmp || tag == Plaintext:
		b.tree.HasTeXScripts = b.tree.HasTeXScripts || isTeX
		b.closeImplied(tag)
		b.openElement(tag, false)
		b.appendText(content, Literal)
	case tag == Title && b.tree.Title.End == 0:
		b.tree.Title = content
	}
}

// closeImplied closes the elements that a start tag ends, and reports whether
// the tag is valid here.
func (b *builder) closeImplied(tag Tag) (isValid bool) {
	switch tag {
	case Td, Th, Tr, Tbody, Thead, Tfoot, Caption:
		parent := b.innermost[Table]
		if parent == 0 {
			return false
		}
		if tag == Tr || tag == Td || tag == Th {
			parent = max(parent, b.innermost[Tbody], b.innermost[Thead], b.innermost[Tfoot])
		}
		if tag == Td || tag == Th {
			parent = max(parent, b.innermost[Tr])
		}
		b.closeFrom(parent + 1)
		return true
	case Table:
		if scope := b.top().scope; b.stack[scope].tag == Table {
			b.closeFrom(scope)
		}
	case Li, Dd, Dt:
		item := b.top().itemScope
		if open := b.stack[item].tag; open == tag || tag != Li && (open == Dd || open == Dt) {
			b.closeFrom(item)
		}
	case A, Button:
		b.handleEndTag(tag)
	case Select, Input:
		b.handleEndTag(Select)
	case Rt, Rp:
		if open := b.top().tag; open == Rt || open == Rp {
			b.handleEndTag(open)
		}
	}
	if tag.has(block) {
		b.closeParagraph()
		if tag.HeadingLevel() > 0 && b.top().tag.HeadingLevel() > 0 {
			b.closeFrom(int32(len(b.stack) - 1))
		}
	}
	return true
}

func (b *builder) closeParagraph() (wasOpen bool) {
	paragraph := b.innermost[P]
	if paragraph <= max(b.top().scope, b.innermost[Button]) {
		return false
	}
	b.closeFrom(paragraph)
	return true
}

func (b *builder) handleEndTag(tag Tag) {
	top := b.top()
	if tag == A {
		b.linkFlag = 0 // also if a block inside the link is still open
	}
	if top.tag == tag {
		b.closeFrom(int32(len(b.stack) - 1))
		return
	}
	element := b.innermost[tag]
	boundary := top.special
	switch {
	case tag == Br || tag == P:
		if tag == Br || !b.closeParagraph() {
			b.attributes = b.attributes[:0]
			b.openElement(tag, false)
			b.closeFrom(int32(len(b.stack) - 1))
		}
		return
	case tag == Template:
		boundary = 0
	case tag.has(tablePart):
		boundary = max(b.innermost[Table], b.innermost[Template])
	case tag == Li:
		boundary = max(top.scope, b.innermost[Ul], b.innermost[Ol])
	case tag.HeadingLevel() > 0:
		element = max(b.innermost[H1], b.innermost[H2], b.innermost[H3], b.innermost[H4], b.innermost[H5], b.innermost[H6])
		boundary = top.scope
	case tag.has(special) && tag != Form:
		boundary = top.scope
	}
	if element > 0 && element >= boundary {
		b.closeFrom(element)
	}
}

// closeFrom closes the element at a stack index, and all inside it.
func (b *builder) closeFrom(index int32) {
	nodes := b.tree.Nodes
	for i := len(b.stack) - 1; i >= int(index); i-- {
		element := &b.stack[i]
		nodes[element.node].Next = int32(len(nodes))
		b.innermost[element.tag] = element.previous
		b.isAtLineStart = element.tag.has(block)
		if element.tag == A {
			b.linkFlag = 0
		}
	}
	b.stack = b.stack[:index]
}

func (b *builder) openElement(tag Tag, isForeign bool) {
	tree := b.tree
	index := int32(len(b.stack))
	b.stack = append(memory.Grow(b.stack, 1), openElement{})
	parent, element := &b.stack[index-1], &b.stack[index]
	element.scope = parent.scope
	element.special = parent.special
	element.itemScope = parent.itemScope
	element.node = int32(len(tree.Nodes))
	element.previous = b.innermost[tag]
	element.tag = tag
	element.isForeign = isForeign
	if tag.has(special) {
		element.special = index
		if tag != Div && tag != P && tag != Address {
			element.itemScope = index
		}
		if tag.has(scope) {
			element.scope = index
		}
	}
	b.innermost[tag] = index
	b.isAtLineStart = tag.has(block)

	node := b.appendNode(b.span, tag)
	node.firstLabel = int32(len(tree.labels))
	for i := range b.attributes {
		b.applyAttribute(node, &b.attributes[i])
	}
	element.keepsSpaces = parent.keepsSpaces || tag == Pre || tag == Listing || node.Flags&Preformatted != 0
}

var (
	classKey      = toNameKey("class")
	hrefKey       = toNameKey("href")
	idKey         = toNameKey("id")
	roleKey       = toNameKey("role")
	itempropKey   = toNameKey("itemprop")
	testIDKey     = toNameKey("data-testid")
	styleKey      = toNameKey("style")
	hiddenKey     = toNameKey("hidden")
	ariaHiddenKey = toNameKey("aria-hidden")
)

// maxLabels is the number of labels of one element that are kept.
const maxLabels = 5

func (b *builder) applyAttribute(node *Node, a *attribute) {
	tree := b.tree
	isLabel := false
	switch a.key {
	case classKey:
		if node.Flags&HasClass == 0 {
			node.Flags |= HasClass
			node.labelCount++
			tree.labels = append(tree.labels, a.value)
			if node.labelCount > 1 {
				slices.Reverse(tree.labels[node.firstLabel:])
			}
		}
	case hrefKey:
		if node.Tag == A {
			b.linkFlag = Linked
			if hasPrefixFold(tree.Bytes(a.value), "#") {
				b.linkFlag |= FragmentLinked
			}
			node.Flags |= b.linkFlag
		}
	case idKey, roleKey, itempropKey, testIDKey:
		isLabel = true
	case styleKey:
		node.Flags |= parseStyle(tree.Bytes(a.value))
	case hiddenKey:
		if !equalsFold(tree.Bytes(a.value), "until-found") {
			node.Flags |= Hidden
		}
	case ariaHiddenKey:
		if equalsFold(tree.Bytes(a.value), "true") {
			node.Flags |= AriaHidden
		}
	}
	if isLabel && node.labelCount < maxLabels {
		node.labelCount++
		tree.labels = append(tree.labels, a.value)
	}
}

// parseStyle returns the flags that the declarations of a style attribute set.
func parseStyle(style []byte) Flags {
	var flags Flags
	for position := 0; position < len(style); {
		end := findByte(style, position, ';')
		declaration := style[skipSpaces(style[:end], position):end]
		position = end + 1
		switch {
		case isDeclaration(declaration, "display", "none"), isDeclaration(declaration, "visibility", "hidden"):
			flags |= Hidden
		case isDeclaration(declaration, "white-space", "pre"):
			flags |= Preformatted
		}
	}
	return flags
}

func isDeclaration(declaration []byte, property, expectedValue string) bool {
	if !hasPrefixFold(declaration, property) {
		return false
	}
	name, value, _ := bytes.Cut(declaration, []byte(":"))
	value, _, _ = bytes.Cut(value, []byte("!"))
	return len(bytes.TrimSpace(name)) == len(property) && equalsFold(bytes.TrimSpace(value), expectedValue)
}
