// Package card writes the README.md that tells Hugging Face's load_dataset
// about a dataset's configurations, columns and splits.
package card

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"jsieve/internal/format/parquetio"
)

// Name is the card's file name.
const Name = "README.md"

// DefaultConfig is the configuration that loads when none is named.
const DefaultConfig = "default"

// Card is a dataset's description.
type Card struct {
	Configs []Config
	Header  map[string]any // more front matter, such as language and license
	Text    string         // Markdown that goes above the table of counts
}

// Config is a set of splits with the same columns.
type Config struct {
	Name    string
	Columns []parquetio.Column
	Splits  []Split
}

// Split is a part of a configuration, with its measured size.
type Split struct {
	Name      string
	Path      string // a glob relative to the card's directory, such as data/train-*
	Rows      int64
	DataBytes int64 // once loaded: see parquetio.Inference.Observe
	FileBytes int64
}

// splitNameSyntax is the pattern of datasets.naming, in which \w is Unicode-aware.
var splitNameSyntax = regexp.MustCompile(`^[\pL\pN_]+(\.[\pL\pN_]+)*$`)

// CheckSplitName rejects a split name that load_dataset would reject.
func CheckSplitName(name string) error {
	if !splitNameSyntax.MatchString(name) || name == "all" {
		return fmt.Errorf(`a dataset card cannot name a split %q: use letters, digits and _, and not "all"`, name)
	}
	return nil
}

// CheckConfigName rejects a configuration name that load_dataset would reject.
func CheckConfigName(name string) error {
	const forbidden = `<>:/\|?*`
	if name == "" || strings.ContainsAny(name, forbidden) {
		return fmt.Errorf("a dataset card cannot name a configuration %q: use none of %s", name, forbidden)
	}
	return nil
}

// Render returns the card. Its front matter omits empty splits, since one would
// make load_dataset fail for the others too; the table shows them all.
func (c *Card) Render() ([]byte, error) {
	frontMatter, err := c.renderFrontMatter()
	if err != nil {
		return nil, err
	}
	out := new(bytes.Buffer)
	fmt.Fprintf(out, "---\n%s---\n\n%s\n\n## Size\n\n", frontMatter, cmp.Or(strings.TrimSpace(c.Text), "# Dataset card"))
	out.WriteString("| Configuration | Split | Rows | Bytes in files | Bytes loaded |\n|---|---|--:|--:|--:|\n")
	for _, config := range c.Configs {
		for _, split := range config.Splits {
			fmt.Fprintf(out, "| %s | %s | %d | %d | %d |\n", config.Name, split.Name, split.Rows, split.FileBytes, split.DataBytes)
		}
	}
	return out.Bytes(), nil
}

// SetText takes Markdown, with or without a byte-order mark and CRLF. Its front
// matter, if it has any, goes into Header, except for the keys that Render writes.
func (c *Card) SetText(markdown string) error {
	c.Text = strings.ReplaceAll(strings.TrimPrefix(markdown, "\ufeff"), "\r\n", "\n")
	if !utf8.ValidString(c.Text) {
		return errors.New("the text is not UTF-8")
	}
	rest, isOpened := strings.CutPrefix(c.Text, "---\n")
	frontMatter, body, isClosed := strings.Cut(rest+"\n", "\n---\n")
	if !isOpened || !isClosed {
		return nil
	}
	c.Text = body
	err := yaml.Unmarshal([]byte(frontMatter), &c.Header)
	delete(c.Header, "dataset_info")
	delete(c.Header, "configs")
	return err
}
