package layout

import (
	"bytes"

	"jsieve/internal/extract/dom"
)

// addFormula adds TeX between dollar signs. A displayed formula gets a line of its own.
func (w *walker) addFormula(tex []byte, isDisplayed bool) {
	tex = trimSpace(tex)
	if inner, isWrapped := bytes.CutPrefix(tex, []byte(`{\displaystyle `)); isWrapped { // MediaWiki
		tex = trimSpace(bytes.TrimSuffix(inner, []byte("}")))
	}
	if len(tex) == 0 {
		return
	}
	delimiter := "$"
	if isDisplayed {
		delimiter = "$$"
	}
	kind := w.top().Kind
	if kind == Code {
		w.addCode([]byte(delimiter + string(tex) + delimiter))
		return
	}
	hasOwnLine := isDisplayed && kind == Paragraph
	if hasOwnLine {
		w.separate(lineBreak)
	}
	w.closeCode()
	w.beginRun(tex)
	page := w.page
	page.Text = append(append(page.Text, MathMarker), delimiter...)
	page.Text = appendCollapsed(page.Text, tex)
	page.Text = append(append(page.Text, delimiter...), MathMarker)
	if hasOwnLine {
		w.separate(lineBreak)
	}
}

// addScriptFormula adds the source that MathJax 2 keeps in <script type="math/tex">.
func (w *walker) addScriptFormula(index int32) {
	nodes := w.tree.Nodes
	scriptType := w.tree.FindAttribute(&nodes[index], "type")
	if nodes[index].Next == index+1 || nodes[index+1].Flags&dom.Literal == 0 {
		return
	}
	tex := trimSpace(w.tree.Bytes(nodes[index+1].Span))
	if inner, isWrapped := bytes.CutPrefix(tex, []byte("% <![CDATA[")); isWrapped { // kramdown
		tex = bytes.TrimSuffix(inner, []byte("%]]>"))
	}
	w.addFormula(tex, bytes.Contains(scriptType, []byte("mode=display")))
}

// addRenderedFormula handles an element that holds a formula twice, as MathML
// and as glyphs. It adds the MathML, and reports whether there is any.
func (w *walker) addRenderedFormula(index int32, isDisplayed bool) bool {
	nodes := w.tree.Nodes
	w.nextMath = max(w.nextMath, index) // it only advances, so nested elements do not repeat the search
	for w.nextMath < nodes[index].Next && nodes[w.nextMath].Tag != dom.Math {
		w.nextMath++
	}
	if w.nextMath >= nodes[index].Next {
		return false
	}
	w.addMathML(w.nextMath, isDisplayed)
	return true
}

// addImageFormula adds the alternative text of an image that is a rendered
// formula, and reports whether it is one.
func (w *walker) addImageFormula(node *dom.Node) bool {
	for class := range bytes.FieldsSeq(w.tree.Class(node)) {
		switch string(class) {
		case "latex", "tex", "math", "mwe-math-fallback-image-inline", "ql-img-inline-formula", "ql-img-displayed-equation":
			w.decoded = dom.AppendDecoded(w.decoded[:0], w.tree.FindAttribute(node, "alt"))
			w.addFormula(bytes.Trim(w.decoded, "$"), false)
			return len(w.decoded) > 0
		}
	}
	return false
}

// addMathML prefers the TeX that the author wrote to a conversion.
func (w *walker) addMathML(index int32, isDisplayed bool) {
	tree := w.tree
	math := &tree.Nodes[index]
	isDisplayed = isDisplayed || string(tree.FindAttribute(math, "display")) == "block"
	converter := texConverter{tree: tree, tex: w.tex[:0], pageBytes: len(w.page.Text)}
	for i := index + 1; i < math.Next && len(converter.tex) == 0; i++ {
		if node := &tree.Nodes[i]; node.Tag == dom.Annotation {
			if bytes.Contains(bytes.ToLower(tree.FindAttribute(node, "encoding")), []byte("tex")) {
				converter.tex = appendTextContent(converter.tex, tree, i)
			}
			i = node.Next - 1
		}
	}
	if len(converter.tex) == 0 {
		converter.tex = dom.AppendDecoded(converter.tex, tree.FindAttribute(math, "alttext"))
	}
	if len(converter.tex) == 0 {
		converter.convertNode(index)
	}
	w.tex = converter.tex
	w.addFormula(w.tex, isDisplayed)
}

// appendTextContent appends the decoded text of a node and its descendants.
func appendTextContent(dst []byte, tree *dom.Tree, index int32) []byte {
	for _, node := range tree.Nodes[index:tree.Nodes[index].Next] {
		if node.Tag == dom.Text {
			dst = dom.AppendDecoded(dst, tree.Bytes(node.Span))
		}
	}
	return dst
}
