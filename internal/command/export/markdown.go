package export

import (
	"strings"
)

// markdown builds a document whose cells and list items may contain users' data.
type markdown struct{ strings.Builder }

var markdownEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", "\n", " ", "\r", " ",
	`\`, `\\`, "|", `\|`, "[", `\[`, "*", `\*`, "`", "\\`")

func (m *markdown) writeHeading(title string) { m.WriteString("## " + title + "\n\n") }

// startNumericTable starts a table whose columns after the first are right-aligned.
func (m *markdown) startNumericTable(title string, header ...string) {
	m.writeHeading(title)
	m.writeRow(header...)
	m.WriteString("|---|" + strings.Repeat("--:|", len(header)-1) + "\n")
}

func (m *markdown) startTextTable(title string, header ...string) {
	m.writeHeading(title)
	m.writeRow(header...)
	m.WriteString("|" + strings.Repeat("---|", len(header)) + "\n")
}

func (m *markdown) writeRow(cells ...string) {
	for _, cell := range cells {
		m.WriteString("| " + markdownEscaper.Replace(cell) + " ")
	}
	m.WriteString("|\n")
}

func (m *markdown) writeListItem(item string) {
	m.WriteString("- " + markdownEscaper.Replace(item) + "\n")
}
