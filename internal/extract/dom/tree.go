// Package dom parses HTML into a flat tree, in one pass and in linear time.
//
// The tokenizer follows the HTML standard. Tree construction follows its implied
// end tags and its scopes, but never moves or clones a node: text that is
// misplaced in a table stays in source order, and misnested formatting elements
// are not reopened. <noscript> is parsed as markup, as without scripting.
//
// Nodes are stored in document order and refer to the source by offset, so the
// descendants of a node are a range of the array, and nothing is copied.
package dom

import (
	"errors"
	"iter"
)

// MaxNodes is the limit on the elements and text nodes of one page. It bounds
// the memory that a page needs.
const MaxNodes = 1_000_000

// ErrTooManyNodes is the error of a page that exceeds MaxNodes.
var ErrTooManyNodes = errors.New("the page has too many elements and text nodes")

// Flags are the properties of a node that are derived from attributes.
type Flags uint8

// The flags of a node.
const (
	Hidden         Flags = 1 << iota // has the hidden attribute, or a style that hides it
	AriaHidden                       // has aria-hidden="true"
	Preformatted                     // has the style "white-space: pre"
	Linked                           // is a link, or is text inside one
	FragmentLinked                   // is Linked, to a URL that starts with "#"
	Blank                            // is text that is white space only
	HasClass                         // the first label is the class attribute
	Literal                          // is text in which character references are not decoded
)

// Node is an element or a run of text.
type Node struct {
	// Span is the undecoded text of a text node, or the name in an element's start tag.
	Span
	// Next is the index of the first node after this one that is not its descendant.
	Next       int32
	firstLabel int32
	labelCount uint8
	Tag        Tag
	Flags      Flags
}

// Tree is a parsed page. It borrows the source, and reuses its memory in each Parse.
type Tree struct {
	Source []byte
	// Nodes starts with the Root, which represents <html> and <body>.
	Nodes []Node
	// Title, SocialTitle and Description are the undecoded <title>, og:title and meta description.
	Title, SocialTitle, Description Span
	// HasTeXScripts reports a <script type="math/tex">. Other scripts get no node.
	HasTeXScripts bool

	labels  []Span
	builder builder
}

// Bytes returns a span of the source.
func (t *Tree) Bytes(span Span) []byte { return t.Source[span.Start:span.End] }

// Labels returns the attribute values that describe an element's purpose: class,
// id, role, itemprop and data-testid.
func (t *Tree) Labels(node *Node) []Span {
	return t.labels[node.firstLabel : node.firstLabel+int32(node.labelCount)]
}

// Class returns an element's class attribute.
func (t *Tree) Class(node *Node) []byte {
	if node.Flags&HasClass == 0 {
		return nil
	}
	return t.Bytes(t.labels[node.firstLabel])
}

// FindAttribute returns the undecoded value of an element's attribute, or nil.
// It tokenizes the start tag again.
func (t *Tree) FindAttribute(node *Node, name string) []byte {
	tokens := &t.builder.tokenizer
	tokens.readTag(int(node.Start), startTagToken)
	value, exists := tokens.findAttribute(name)
	if !exists {
		return nil
	}
	return t.Bytes(value)
}

// Children yields the indexes of a node's children.
func (t *Tree) Children(parent int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for child := parent + 1; child < t.Nodes[parent].Next; child = t.Nodes[child].Next {
			if !yield(child) {
				return
			}
		}
	}
}
