package text

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func listTokenSpans(s *Segmenter, text []byte, l *Language) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for batch := range s.Tokens(text, l) {
			for _, token := range batch {
				if !yield(token.Span) {
					return
				}
			}
		}
	}
}

// The expected tokens are those of spaCy 3.8.
func TestTokens(t *testing.T) {
	var s Segmenter
	for _, c := range []struct {
		language       *Language
		text, expected string
	}{
		{testEnglish, `Dr. Ames didn't pay $3.50 (20%) for well-known "tea"...`, `Dr.|Ames|did|n't|pay|$|3.50|(|20|%|)|for|well|-|known|"|tea|"|...`},
		{NewLanguage("fi", nil, false), "Ruotsi-ottelu MPK:n 25-54 ja/tai", "Ruotsi-ottelu|MPK:n|25-54|ja|/|tai"},
		{NewLanguage("de", nil, false), "Nord-Ostsee 25-54", "Nord-Ostsee|25|-|54"},
		{testEnglish, "See https://example.com/a-b, it's 5km.Then 1-2 in 1991.", "See|https://example.com/a-b|,|it|'s|5km|.|Then|1|-|2|in|1991|."},
		{testSlovene, "3. člen, npr. BTC-jev črno-beli znak.", "3.|člen|,|npr.|BTC-jev|črno|-|beli|znak|."},
		{testPolish, "Art. 3. np. 1.5 biało-czerwony", "Art|.|3|.|np|.|1|.|5|biało|-|czerwony"},
	} {
		if actual := joinSpans(c.text, listTokenSpans(&s, []byte(c.text), c.language)); actual != c.expected {
			t.Errorf("actual   %s\nexpected %s", actual, c.expected)
		}
	}
}

func TestTokensOfUnspacedScripts(t *testing.T) {
	const input, expected = "他用 Go，写了“2个”程序。 ไปไหน", "他|用|Go|，|写|了|“|2|个|”|程|序|。|ไป|ไห|น"
	if actual := joinSpans(input, listTokenSpans(new(Segmenter), []byte(input), testEnglish)); actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestTokenSentences(t *testing.T) {
	var s Segmenter
	const text = "Dr. Ames left. \"Why?\" he said.\n- Because… well"
	if actual, expected := joinSpans(text, s.TokenSentences([]byte(text), testEnglish)), `Dr. Ames left. "|Why?"|he said.|- Because… well`; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestTokenFastPathsEqualSlowPath(t *testing.T) {
	loadAffixes()
	var s Segmenter
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t)
		slow := splitter{Language: rapid.SampledFrom([]*Language{testEnglish, testSlovene, testPolish}).Draw(t, "language")}
		at := 0
		for run := range bytes.FieldsSeq(text) {
			at += bytes.Index(text[at:], run)
			slow.split(text, at, at+len(run))
			at += len(run)
		}
		var actual []Word
		for batch := range s.Tokens(text, slow.Language) {
			actual = append(actual, batch...)
		}
		if !slices.Equal(actual, slow.tokens) {
			t.Fatalf("%q: actual %v, expected %v", text, actual, slow.tokens)
		}
	})
}

func FuzzAnyBytesAreSafe(f *testing.F) {
	f.Add([]byte("Dr. A\xc4.\xe2\x80 1.\xff'' www.a.si/-"))
	f.Add([]byte(strings.Repeat("\x80", 130) + "\xc4"))
	var s Segmenter
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, l := range []*Language{testEnglish, testSlovene, testPolish} {
			for _, spans := range []iter.Seq[Span]{listTokenSpans(&s, text, l), s.TokenSentences(text, l), l.Sentences(text)} {
				var end uint32
				for span := range spans {
					if span.Start < end || span.End < span.Start || int(span.End) > len(text) {
						t.Fatalf("span %v after %d", span, end)
					}
					end = span.End
				}
			}
		}
	})
}
