package layout

import (
	"bytes"
	"strconv"

	"jsieve/internal/extract/dom"
	"jsieve/internal/platform/swar"
)

var tagRegions = [256]Region{
	dom.Noscript: InNoscript, dom.Nav: InNavigation, dom.Menu: InNavigation, dom.Header: InHeader,
	dom.Footer: InFooter, dom.Aside: InAside, dom.Form: InForm, dom.Button: InControl, dom.Label: InControl,
	dom.Figure: InFigure, dom.Figcaption: InFigure, dom.Main: InMain, dom.Article: InArticle, dom.Table: InTable,
}

// isCustomBlock reports whether an unknown element is a custom element outside
// running text. Style sheets display most of those as blocks.
func (w *walker) isCustomBlock(node *dom.Node) bool {
	return !w.isBlockOpen && !w.top().isInSentence && bytes.IndexByte(w.tree.Bytes(node.Span), '-') >= 0
}

// handleLeaf handles the elements whose children are not text, and reports whether node is one.
func (w *walker) handleLeaf(index int32, node *dom.Node) bool {
	switch node.Tag {
	case dom.Br:
		w.breakLine()
	case dom.Img, dom.Image:
		if !w.addImageFormula(node) {
			incrementSaturated(&w.block.ImageCount)
			w.separate(wordBoundary)
		}
	case dom.Video, dom.Audio, dom.Canvas, dom.Embed, dom.Applet:
		incrementSaturated(&w.block.ImageCount)
		w.separate(wordBoundary)
	case dom.SVG, dom.Input, dom.Select, dom.Datalist:
		incrementSaturated(&w.block.ControlCount)
		w.separate(wordBoundary)
	case dom.Rt, dom.Rp: // a pronunciation would interrupt its word
	case dom.Template:
		return w.tree.FindAttribute(node, "shadowrootmode") == nil
	case dom.Script:
		w.addScriptFormula(index)
	case dom.Math:
		w.addMathML(index, false)
	case dom.MathJaxContainer:
		return w.addRenderedFormula(index, string(w.tree.FindAttribute(node, "display")) == "true")
	default:
		return false
	}
	return true
}

// handleClass handles the class names that widespread libraries give to inline elements and cells, and reports
// whether the element's children are to be skipped.
func (w *walker) handleClass(index int32, node *dom.Node) bool {
	classes := w.tree.Class(node)
	for start := 0; start < len(classes); {
		end := start
		for count := swar.Size; count == swar.Size; end += count {
			count = swar.FindFirst(swar.MatchRange(swar.Load(classes, end), 0, ' '))
		}
		switch string(classes[start:end]) {
		case "katex", "mwe-math-element":
			return w.addRenderedFormula(index, false)
		case "katex-display":
			return w.addRenderedFormula(index, true)
		case "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_SVG", "MathJax_SVG_Display", "MathJax_CHTML":
			return w.tree.HasTeXScripts || w.addRenderedFormula(index, false)
		case "headerlink", "mw-editsection", "linenos", "lineno", "line-numbers-rows", "hljs-ln-numbers", "lnt",
			"material-icons", "material-symbols-outlined":
			return true
		case "line": // syntax highlighters display these as blocks
			if w.top().Kind == Code {
				w.endCodeLine()
			}
		case "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text":
			w.separate(wordBoundary)
			return true
		}
		start = end + 1
	}
	return false
}

func (w *walker) applyBlockTag(f *frame, node *dom.Node) {
	switch node.Tag {
	case dom.P:
		f.isInSentence = true
	case dom.H1, dom.H2, dom.H3, dom.H4, dom.H5, dom.H6:
		f.Kind = Heading
		f.HeadingLevel = uint8(node.Tag.HeadingLevel())
		f.isInSentence = true
	case dom.Pre, dom.Listing, dom.Xmp, dom.Plaintext:
		f.Kind = Code
	case dom.Blockquote:
		f.QuoteDepth = min(f.QuoteDepth+1, maxNesting)
	case dom.Ul, dom.Menu, dom.Dir:
		f.list = int32(len(w.stack) - 1)
		f.nextOrdinal = -1
	case dom.Ol:
		f.list = int32(len(w.stack) - 1)
		f.nextOrdinal = w.parseNumber(node, "start", 1)
	case dom.Li:
		list := &w.stack[f.list]
		f.List = list.node
		f.Item = f.node
		f.ListDepth = min(f.ListDepth+1, maxNesting)
		f.Ordinal = list.nextOrdinal
		if f.Ordinal >= 0 {
			f.Ordinal = w.parseNumber(node, "value", f.Ordinal)
			list.nextOrdinal = f.Ordinal + 1
		}
	case dom.Table:
		f.Table = f.node
	case dom.Tr:
		if w.isDataRow(f.node) {
			f.Kind = Row
			w.columnSpan = 0
		}
	case dom.Div:
		if node.Flags&dom.Preformatted != 0 {
			f.Kind = Code
		}
	}
}

// parseNumber returns an attribute that is an integer from 0 to 2^24-1, or else fallback.
func (w *walker) parseNumber(node *dom.Node, name string, fallback int32) int32 {
	value := w.tree.FindAttribute(node, name)
	if value == nil {
		return fallback
	}
	number, err := strconv.ParseUint(string(value), 10, 24)
	if err != nil {
		return fallback
	}
	return int32(number)
}

func (w *walker) applyInlineTag(f *frame, node *dom.Node) {
	if f.Kind == Code {
		return
	}
	if w.followsElement {
		w.separate(elementBoundary)
	}
	switch node.Tag {
	case dom.A:
		if node.Flags&dom.Linked != 0 {
			incrementSaturated(&w.block.LinkCount)
			w.block.HasFragmentLink = w.block.HasFragmentLink || node.Flags&dom.FragmentLinked != 0
		}
	case dom.B, dom.Strong, dom.I, dom.Em:
		f.isEmphasized = true
	case dom.Button, dom.Label, dom.Time, dom.Option, dom.Noscript:
		f.exit = exitSeparated
		w.separate(wordBoundary)
	case dom.Code, dom.Kbd, dom.Samp, dom.Tt:
		if !f.isCode {
			f.isCode = true
			f.exit = exitCode
		}
	case dom.Sup, dom.Sub:
		if w.separator == elementBoundary {
			w.separator = noSeparator
		}
		w.followsElement = false
		if w.isBlockOpen && w.cellMarkers == 0 && f.scriptDepth < maxScriptDepth {
			f.scriptStart = int32(len(w.page.Text))
			f.scriptDepth++
			f.exit = exitScript
		} else {
			f.exit = exitSeparated
		}
	}
}
