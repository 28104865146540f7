package dom

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"jsieve/internal/extract/corpustest"
)

// tokenList is a token stream in the form in which the two tokenizers are compared.
type tokenList struct {
	tokens []string
	text   []byte // adjacent text, undecoded
}

func (l *tokenList) finish() []string {
	if len(l.text) > 0 {
		l.tokens = append(l.tokens, "text "+string(l.text))
		l.text = l.text[:0]
	}
	return l.tokens
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func lowercaseASCII(name []byte) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, string(name))
}

// formatAttribute omits a value that has a character reference, as only the reference tokenizer decodes those.
func formatAttribute(name string, value []byte, hasReferences bool) string {
	if hasReferences {
		return " " + name
	}
	return fmt.Sprintf(" %s=%q", name, lineEnds.Replace(string(value)))
}

func listTokens(source []byte) []string {
	var list tokenList
	t := tokenizer{source: source}
	for {
		tagStart := t.position
		kind := t.readToken()
		content := source[t.span.Start:t.span.End]
		switch kind {
		case endOfInput:
			return list.finish()
		case textToken, spaceToken:
			list.text = append(list.text, content...)
		case endTagToken:
			list.tokens = append(list.finish(), "end "+lowercaseASCII(content))
		case startTagToken:
			hasReferences := bytes.Contains(source[max(tagStart, int(t.span.Start)):t.position], []byte("&"))
			token := "start " + lowercaseASCII(content)
			var names []string
			for _, a := range t.attributes {
				if name := lowercaseASCII(source[a.name.Start:a.name.End]); !slices.Contains(names, name) {
					names = append(names, name)
					token += formatAttribute(name, source[a.value.Start:a.value.End], hasReferences)
				}
			}
			list.tokens = append(list.finish(), token)
			if t.tag.has(rawText) {
				span := t.readRawText()
				list.text = append(list.text, source[span.Start:span.End]...)
			}
		}
	}
}

func listReferenceTokens(source []byte) []string {
	var list tokenList
	t := html.NewTokenizer(bytes.NewReader(source))
	for {
		switch t.Next() {
		case html.ErrorToken:
			return list.finish()
		case html.TextToken:
			list.text = append(list.text, t.Raw()...)
		case html.EndTagToken:
			name, _ := t.TagName()
			list.tokens = append(list.finish(), "end "+string(name))
		case html.StartTagToken, html.SelfClosingTagToken:
			hasReferences := bytes.Contains(t.Raw(), []byte("&"))
			tag := t.Token()
			token := "start " + tag.Data
			var names []string
			for _, a := range tag.Attr[:min(len(tag.Attr), maxAttributes)] {
				if !slices.Contains(names, a.Key) {
					names = append(names, a.Key)
					token += formatAttribute(a.Key, []byte(a.Val), hasReferences)
				}
			}
			list.tokens = append(list.finish(), token)
			if tag.Data == "noscript" {
				t.NextIsNotRawText()
			}
		}
	}
}

func compareTokens(t *testing.T, source []byte) {
	t.Helper()
	// The reference replaces NUL while it tokenizes. Package layout removes it later.
	source = bytes.ReplaceAll(source, []byte{0}, nil)
	actual, expected := append(listTokens(source), "end of input"), append(listReferenceTokens(source), "end of input")
	for i := range min(len(actual), len(expected)) {
		if actual[i] != expected[i] {
			t.Fatalf("token %d is %.300q, expected %.300q, in %.300q", i, actual[i], expected[i], source)
		}
	}
}

// referenceDeviation matches a comment in a script that has a stray "<" before a
// "<script". The reference ends the comment at the "<", and the standard does not.
var referenceDeviation = regexp.MustCompile(`(?is)<script.*<!--.*(<[^a-z/].*|<)<script`)

func generateMarkup(random *rand.Rand, fragments []string) []byte {
	var source []byte
	for range random.IntN(25) {
		source = append(source, fragments[random.IntN(len(fragments))]...)
	}
	return source
}

func TestTokenizerEqualsReferenceOnGeneratedMarkup(t *testing.T) {
	fragments := []string{
		"<", ">", "</", "/", "/>", "=", `"`, "'", " ", "\n", "\r", "\v", "-", "!", "?", "<!--", "-->", "--!>", "<!", "<![CDATA[", "]]>",
		"a", "é", "<a", "<P ", "<div class=", "</div", "<!DOCTYPE html", "<script>", "<script", "</script>", "</SCRIPT ", "</scripts>",
		"<style>", "</style>", "<title>", "</title>", "<textarea>", "</textarea", "<blockquote", "<my-element>", "&amp;",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 30000 {
		if source := generateMarkup(random, fragments); !referenceDeviation.Match(source) {
			compareTokens(t, source)
		}
	}
}

func TestTokenizerEqualsReferenceOnCorpus(t *testing.T) {
	for _, name := range []string{"pages.jsonl.zst", "crawl.jsonl.zst"} {
		for _, page := range corpustest.ReadPages(t, name, math.MaxInt) {
			compareTokens(t, page)
		}
	}
}

func FuzzTokenizer(f *testing.F) {
	f.Add([]byte(`<!DOCTYPE html><p class="a b" id=c hidden>x &lt; y<!-- z --></p><script><!--<script></script>--></script>`))
	f.Fuzz(func(t *testing.T, source []byte) {
		if utf8.Valid(source) && !referenceDeviation.Match(source) {
			compareTokens(t, source)
		}
	})
}

func TestAppendDecodedEqualsReference(t *testing.T) {
	fragments := []string{"&", "#", "x", ";", "amp", "lt", "nbsp", "not", "notin", "rsquo", "39", "8217", "150", "0", " ", "é", "eacute"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		source := generateMarkup(random, fragments)
		if actual, expected := string(AppendDecoded(nil, source)), html.UnescapeString(string(source)); actual != expected {
			t.Fatalf("AppendDecoded(%q) = %q, expected %q", source, actual, expected)
		}
	}
}

// BenchmarkParse compares the complete tree construction with the reference's tokenizer alone.
func BenchmarkParse(b *testing.B) {
	pages := corpustest.ReadPages(b, "pages.jsonl.zst", 200)
	var tree Tree
	parsers := []struct {
		name  string
		parse func([]byte)
	}{
		{name: "dom", parse: func(page []byte) { _ = tree.Parse(page) }},
		{name: "x-net-tokenizer", parse: func(page []byte) {
			for t := html.NewTokenizer(bytes.NewReader(page)); t.Next() != html.ErrorToken; {
			}
		}},
	}
	for _, parser := range parsers {
		b.Run(parser.name, func(b *testing.B) {
			b.SetBytes(int64(len(bytes.Join(pages, nil))))
			for b.Loop() {
				for _, page := range pages {
					parser.parse(page)
				}
			}
		})
	}
}
