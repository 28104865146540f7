package extract

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"jsieve/internal/extract/model"
)

var defaultOptions = Options{Format: Text, Threshold: DefaultThreshold}

func newTestExtractor(tb testing.TB, options Options) *Extractor {
	classifier, err := model.LoadEmbedded()
	if err != nil {
		tb.Fatal(err)
	}
	return NewExtractor(classifier, options)
}

func extractText(t *testing.T, options Options, html string) string {
	t.Helper()
	result, err := newTestExtractor(t, options).Extract([]byte(html))
	if err != nil {
		t.Fatalf("%v: %.200s", err, html)
	}
	return string(result.Text)
}

func readGoldenFiles(tb testing.TB) map[string]string {
	archive, err := txtar.ParseFile("testdata/render.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = strings.TrimSuffix(string(file.Data), "\n")
	}
	return files
}

func TestRenderingEqualsGoldenFiles(t *testing.T) {
	files := readGoldenFiles(t)
	for fileName, html := range files {
		name, isPage := strings.CutSuffix(fileName, ".html")
		if !isPage {
			continue
		}
		for _, format := range []Format{Text, Markdown} {
			expected, exists := files[name+".md"]
			if format == Text || !exists {
				expected = files[name+".txt"]
			}
			if actual := extractText(t, Options{Format: format, AllText: true}, html); actual != expected {
				t.Errorf("%s as %s is\n%s\nexpected\n%s", fileName, format, actual, expected)
			}
		}
	}
}

func TestLinesFormatHasBlankLinesOnlyInCode(t *testing.T) {
	actual := extractText(t, Options{Format: Lines, AllText: true}, "<h1>A</h1><p>b<ul><li>c</ul><pre>d\n\ne</pre><p>f")
	if expected := "A\nb\n- c\nd\n\ne\nf"; actual != expected {
		t.Errorf("the text is %q, expected %q", actual, expected)
	}
}

// wrapInTemplate puts content among the menus and footers of a typical site.
func wrapInTemplate(content string) string {
	var links strings.Builder
	for i := range 12 {
		fmt.Fprintf(&links, `<li><a href="/%d">Section %d</a></li>`, i, i)
	}
	return `<title>Site</title><header><nav><ul>` + links.String() + `</ul></nav></header><main><article>` + content +
		`</article></main><aside class="sidebar"><h3>Most read</h3><ul>` + links.String() + `</ul></aside>` +
		`<footer><p>Copyright 2026 Example Media. All rights reserved. Read our <a href="/p">privacy policy</a>.</p></footer>`
}

var sentences = map[string]string{
	"English":  "The council voted on Tuesday to rebuild the old bridge, which floods have closed three times. ",
	"Russian":  "Во вторник совет решил перестроить старый мост, который трижды закрывали из-за паводков. ",
	"Chinese":  "市议会周二投票决定重建这座旧桥，它已经因洪水关闭过三次。",
	"Arabic":   "صوّت المجلس يوم الثلاثاء على إعادة بناء الجسر القديم، الذي أغلقته الفيضانات ثلاث مرات. ",
	"Hindi":    "परिषद ने मंगलवार को पुराने पुल को फिर से बनाने का फ़ैसला किया, जो बाढ़ से तीन बार बंद हो चुका है। ",
	"Thai":     "สภามีมติเมื่อวันอังคารให้สร้างสะพานเก่าขึ้นใหม่ หลังจากต้องปิดเพราะน้ำท่วมถึงสามครั้ง ",
	"Japanese": "議会は火曜日、洪水で三度閉鎖された古い橋の再建を決めた。",
}

func TestMainContentIsSelectedInEveryScript(t *testing.T) {
	for language, sentence := range sentences {
		var paragraphs []string
		for count := range 4 {
			paragraphs = append(paragraphs, strings.TrimSpace(strings.Repeat(sentence, count+1)))
		}
		actual := extractText(t, defaultOptions, wrapInTemplate("<p>"+strings.Join(paragraphs, "<p>")))
		if expected := strings.Join(paragraphs, "\n\n"); actual != expected {
			t.Errorf("%s: the text is\n%s\nexpected\n%s", language, actual, expected)
		}
	}
}

func TestStructureInsideAnArticleIsSelected(t *testing.T) {
	files := readGoldenFiles(t)
	introduction, conclusion := strings.Repeat(sentences["English"], 3), strings.Repeat(sentences["English"], 2)
	for _, name := range []string{"headings", "lists", "quotations", "code", "scripts", "mathjax", "katex", "mathml"} {
		actual := extractText(t, defaultOptions, wrapInTemplate("<p>"+introduction+"</p>"+files[name+".html"]+"<p>"+conclusion))
		if !strings.Contains(actual, files[name+".txt"]) {
			t.Errorf("%s: the text is\n%s\nexpected it to contain\n%s", name, actual, files[name+".txt"])
		}
	}
}

func TestPagesWithoutATemplateAreKept(t *testing.T) {
	for html, expected := range map[string]string{
		"<p>Hello, world.</p>":                        "Hello, world.",
		"Plain text without any tag":                  "Plain text without any tag",
		"<h1>Notes</h1><p>The lab is closed today.":   "Notes\n\nThe lab is closed today.",
		"<pre>x = 1\n  y = 2</pre>":                   "x = 1\n  y = 2",
		"<table><tr><td>a<td>1<tr><td>b<td>2</table>": "a | 1\nb | 2",
	} {
		if actual := extractText(t, defaultOptions, html); actual != expected {
			t.Errorf("the text of %q is %q, expected %q", html, actual, expected)
		}
	}
}

func TestRepeatedParagraphIsWrittenOnce(t *testing.T) {
	first, second := "<p>"+sentences["English"]+"First.", "<p>"+sentences["English"]+"Second."
	actual := extractText(t, defaultOptions, wrapInTemplate(first+second+first+strings.Replace(first, "bridge", "<code>bridge</code>", 1)))
	if strings.Count(actual, "First.") != 1 || strings.Count(actual, "Second.") != 1 {
		t.Errorf("the text is %q, expected each paragraph once", actual)
	}
}

func TestPagesWithoutContentAreErrors(t *testing.T) {
	for html, expected := range map[string]error{
		"": ErrNoText,
		`<div id="app"></div><script>render()</script>`: ErrNoText,
		wrapInTemplate(""): ErrNoMainContent,
	} {
		if result, err := newTestExtractor(t, defaultOptions).Extract([]byte(html)); !errors.Is(err, expected) {
			t.Errorf("%.60q gives %q and error %v, expected %v", html, result.Text, err, expected)
		}
	}
}

func TestTitleHasFallbacks(t *testing.T) {
	for html, expected := range map[string]string{
		"<title>\n A &amp;  B </title><h1>C</h1>":                       "A & B",
		`<meta property="og:title" content="B"><title></title><h1>C`:    "B",
		"<svg><title>Icon</title></svg><h2>B</h2><h1><code>C</code>, D": "C, D",
	} {
		result, _ := newTestExtractor(t, defaultOptions).Extract([]byte(html))
		if string(result.Title) != expected {
			t.Errorf("the title of %q is %q, expected %q", html, result.Title, expected)
		}
	}
}

// The output is bounded by the input, however deep the markup is.
func TestDeepMarkupGivesBoundedOutput(t *testing.T) {
	const depth = 100_000
	extractor := newTestExtractor(t, Options{Format: Markdown, AllText: true})
	for _, markup := range deepMarkups {
		result, err := extractor.Extract([]byte(strings.Repeat(markup, depth)))
		if count := bytes.Count(result.Text, []byte("w")); err != nil || count != depth || len(result.Text) > 100*depth {
			t.Errorf("%q gives %d bytes with %d words and error %v, expected %d words", markup, len(result.Text), count, err, depth)
		}
	}
}

var deepMarkups = []string{
	"<div>w", "<b>w", "<a href=x>w", "<ul><li>w", "<blockquote>w", "<table><tr><td>w", "<span>w</p>", "<sup>w",
	"<math><msqrt>w", `<span class="katex">w`, "<x-y>w</z>", "<tr><td>w<div><table>",
}

// newInvariantCheck returns a function that checks what holds for the output of any page.
func newInvariantCheck(tb testing.TB) func(*testing.T, []byte) {
	allOptions := []Options{defaultOptions, {Format: Markdown, AllText: true}, {Format: Lines, AllText: true}}
	var reused []*Extractor
	for _, options := range allOptions {
		reused = append(reused, newTestExtractor(tb, options))
	}
	isControl := func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }
	return func(t *testing.T, html []byte) {
		for i, options := range allOptions {
			actual, _ := reused[i].Extract(html)
			// Neither earlier pages nor the bytes after this one have an effect.
			expected, _ := newTestExtractor(t, options).Extract(append(bytes.Clone(html), "abcdefgh"...)[:len(html)])
			if !bytes.Equal(actual.Text, expected.Text) {
				t.Fatalf("a reused extractor gives %q, expected %q, for %q", actual.Text, expected.Text, html)
			}
			for _, output := range [][]byte{actual.Text, actual.Title} {
				if !utf8.Valid(output) || bytes.ContainsFunc(output, isControl) {
					t.Fatalf("the output %q has invalid UTF-8 or a control character, for %q", output, html)
				}
			}
			// No text is lost or repeated.
			if options.AllText && bytes.HasPrefix(html, []byte(generatedPrefix)) {
				if actual, expected := bytes.Count(actual.Text, []byte("Ж")), bytes.Count(html, []byte("Ж")); actual != expected {
					t.Fatalf("the output has %d words, expected %d, for %q", actual, expected, html)
				}
			}
		}
	}
}

const generatedPrefix = "<!-- generated -->"

func TestInvariantsHoldOnGeneratedMarkup(t *testing.T) {
	fragments := []string{
		"Ж", "Ж", "Ж ", " ", "\n", "2", "&nbsp;", "&shy;", "\x01", "`", "$", "|", "<br>", "<img>", `<img class=tex alt="">`,
		`<script type="math/tex">Ж</script>`, "<math><mi>Ж</mi></math>", "<table><tr><td>", "<td colspan=2>", "<a href=x>",
	}
	for name := range strings.FieldsSeq("p div h1 ul ol li blockquote pre code sup sub b a table tr td x-y") {
		fragments = append(fragments, "<"+name+">", "</"+name+">")
	}
	check := newInvariantCheck(t)
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		html := []byte(generatedPrefix)
		for range random.IntN(20) {
			html = append(html, fragments[random.IntN(len(fragments))]...)
		}
		check(t, html)
	}
}

func FuzzExtract(f *testing.F) {
	for name, html := range readGoldenFiles(f) {
		if strings.HasSuffix(name, ".html") {
			f.Add([]byte(html))
		}
	}
	check := newInvariantCheck(f)
	f.Fuzz(func(t *testing.T, html []byte) {
		if utf8.Valid(html) {
			check(t, html)
		}
	})
}
