package layout

import (
	"strings"
	"unicode/utf8"

	"jsieve/internal/extract/dom"
	"jsieve/internal/text/ascii"
)

// maxMathDepth limits the recursion. Deeper elements contribute their text only.
const maxMathDepth = 64

// maxExpandedBytes is the size of a page's text from which symbols stay Unicode
// characters. Their TeX names are up to ten times as long.
const maxExpandedBytes = 16 << 20

// texConverter converts presentation MathML to TeX.
type texConverter struct {
	tree      *dom.Tree
	tex       []byte
	depth     int
	pageBytes int // the size of the page's text before this formula
	// followsCommand is set after a control word, which a following letter would extend.
	followsCommand bool
}

// texTemplates has the TeX of the elements with a fixed number of children, which the digits index.
var texTemplates = map[dom.Tag]string{
	dom.Mfrac:      `\frac{0}{1}`,
	dom.Mroot:      `\sqrt[1]{0}`,
	dom.Msub:       `0_{1}`,
	dom.Msup:       `0^{1}`,
	dom.Msubsup:    `0_{1}^{2}`,
	dom.Munder:     `0_{1}`,
	dom.Mover:      `\overset{1}{0}`,
	dom.Munderover: `0_{1}^{2}`,
}

// texAccents has the templates of an <mover> whose second child is an accent.
var texAccents = map[string]string{
	"^": `\hat{0}`, "ˆ": `\hat{0}`, "¯": `\overline{0}`, "‾": `\overline{0}`, "~": `\tilde{0}`, "˜": `\tilde{0}`,
	"→": `\vec{0}`, "\u20d7": `\vec{0}`, "˙": `\dot{0}`, "¨": `\ddot{0}`,
}

var texSymbols = func() map[rune]string {
	symbols := map[rune]string{
		'−': "-", '′': "'", '\u2061': "", '\u2062': "", '\u2063': "", '\u2064': "",
		'{': `\{`, '}': `\}`, '%': `\%`, '#': `\#`, '&': `\&`, '$': `\$`, '_': `\_`, '\\': `\backslash`,
	}
	const commands = `αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi
		πpi ρrho σsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi
		ΨPsi ΩOmega ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∘circ ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ∝propto ∞infty ∑sum ∏prod
		∫int ∮oint ∂partial ∇nabla ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee
		→to ←leftarrow ⇒Rightarrow ⇔Leftrightarrow ↦mapsto …ldots ⋯cdots ⟨langle ⟩rangle ⊗otimes ⊕oplus ℏhbar ℓell`
	for entry := range strings.FieldsSeq(commands) {
		symbol, size := utf8.DecodeRuneInString(entry)
		symbols[symbol] = `\` + entry[size:]
	}
	return symbols
}()

func (c *texConverter) write(tex string) {
	if tex == "" {
		return
	}
	if c.followsCommand && ascii.IsLetter(tex[0]) {
		c.tex = append(c.tex, ' ')
	}
	c.tex = append(c.tex, tex...)
	c.followsCommand = tex[0] == '\\' && ascii.IsLetter(tex[len(tex)-1])
}

func (c *texConverter) writeSymbols(text string) {
	for i, r := range text {
		if c.pageBytes+len(c.tex) > maxExpandedBytes {
			c.write(text[i:])
			return
		}
		symbol, exists := texSymbols[r]
		if !exists {
			symbol = string(r)
		}
		c.write(symbol)
	}
}

func (c *texConverter) getText(index int32) string {
	return string(appendTextContent(nil, c.tree, index))
}

func (c *texConverter) convertNode(index int32) {
	node := &c.tree.Nodes[index]
	if c.depth == maxMathDepth || node.Tag == dom.Text {
		c.writeSymbols(strings.TrimSpace(c.getText(index)))
		return
	}
	c.depth++
	defer func() { c.depth-- }()
	switch node.Tag {
	case dom.Annotation, dom.AnnotationXML, dom.Mphantom:
	case dom.Mi, dom.Mo:
		c.convertIdentifier(strings.TrimSpace(c.getText(index)))
	case dom.Mtext:
		c.write(`\text{`)
		c.writeSymbols(c.getText(index))
		c.write("}")
	case dom.Mspace:
		c.write(`\,`)
	case dom.Msqrt:
		c.convertChildren(index, `\sqrt{`, "", "}")
	case dom.Mtable:
		c.convertChildren(index, `\begin{matrix}`, ` \\ `, `\end{matrix}`)
	case dom.Mtr:
		c.convertChildren(index, "", " & ", "")
	case dom.Mfenced:
		c.writeSymbols(c.getAttribute(node, "open", "("))
		c.convertChildren(index, "", ",", "")
		c.writeSymbols(c.getAttribute(node, "close", ")"))
	default:
		if !c.applyTemplate(index) {
			c.convertChildren(index, "", "", "")
		}
	}
}

func (c *texConverter) getAttribute(node *dom.Node, name, fallback string) string {
	value := c.tree.FindAttribute(node, name)
	if value == nil {
		return fallback
	}
	return string(dom.AppendDecoded(nil, value))
}

func (c *texConverter) convertIdentifier(name string) {
	switch name {
	case "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "log", "ln", "exp", "lim", "min", "max", "det", "sup", "inf":
		c.write(`\` + name)
	default:
		c.writeSymbols(name)
	}
}

func (c *texConverter) convertChildren(index int32, prefix, separator, suffix string) {
	c.write(prefix)
	isFirst := true
	for child := range c.tree.Children(index) {
		if c.tree.Nodes[child].Tag != dom.Text {
			if !isFirst {
				c.write(separator)
			}
			isFirst = false
		}
		c.convertNode(child)
	}
	c.write(suffix)
}

// applyTemplate reports whether the element has a template, and the children that it requires.
func (c *texConverter) applyTemplate(index int32) bool {
	nodes := c.tree.Nodes
	template, exists := texTemplates[nodes[index].Tag]
	if !exists {
		return false
	}
	children := make([]int32, 0, 3)
	for child := range c.tree.Children(index) {
		if nodes[child].Tag != dom.Text {
			children = append(children, child)
		}
	}
	if len(children) != 2+strings.Count(template, "2") {
		return false
	}
	if nodes[index].Tag == dom.Mover && nodes[children[1]].Tag == dom.Mo {
		if accent, isAccent := texAccents[strings.TrimSpace(c.getText(children[1]))]; isAccent {
			template = accent
		}
	}
	for {
		digit := strings.IndexAny(template, "012")
		if digit < 0 {
			c.write(template)
			return true
		}
		c.write(template[:digit])
		c.convertNode(children[template[digit]-'0'])
		template = template[digit+1:]
	}
}
