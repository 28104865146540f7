package text

import (
	"iter"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// drawText draws texts that put multi-byte characters and joiners on block and window edges.
func drawText(t *rapid.T) []byte {
	pieces := []string{"a", "Z", "word", "č", "Ž", "ß", "İ", "я", "語", "語の文字カ々", "ก่", "한글", "𝒜", "7", "٣", " ", " ", "\n", "\r\n", "\u00a0", "\u2003",
		"'", "’", ".", ",", "-", "!", "…", "。", "\"", "(", ")", "\u0301", "\u00ad", "😀", "×", "\x00", "dr", "@", "[", "`", "{"}
	piece := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 90).Draw(t, "pieces")
	return []byte(strings.Repeat(strings.Join(piece, ""), rapid.SampledFrom([]int{1, 1, 3, 131}).Draw(t, "times")))
}

// describeAllWords yields the words of Spans with their lengths and classes.
func describeAllWords(s *Segmenter, text []byte) iter.Seq[[]Word] {
	return func(yield func([]Word) bool) {
		for offset := 0; offset < len(text); {
			end := s.findWords(text, offset)
			if !yield(s.describeWords(offset, s.listRuns(offset))) {
				return
			}
			offset = end
		}
	}
}

func referenceWords(text []byte) (words []Word) {
	runes := []rune(string(text))
	classAt := func(i int) Class {
		if i < 0 || i >= len(runes) {
			return 0
		}
		return ClassOf(runes[i])
	}
	at, open := 0, false
	for i, r := range runes {
		around := classAt(i-1) & classAt(i+1)
		inside := classAt(i)&(Letter|Digit) != 0 || open && classAt(i) == Mark ||
			(r == '\'' || r == '’') && around&Letter != 0 || (r == '.' || r == ',') && around&Digit != 0
		if inside && !open {
			words = append(words, Word{Span: makeSpan(at, at)})
		}
		at, open = at+utf8.RuneLen(r), inside
		if inside {
			w := &words[len(words)-1]
			w.End, w.Chars, w.Class = uint32(at), w.Chars+1, w.Class|classAt(i)&(Letter|Digit|Upper|Lower)
		}
	}
	return words
}

func TestWordsEqualReference(t *testing.T) {
	var s Segmenter
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t)
		expected := referenceWords(text)
		var words []Word
		for batch := range describeAllWords(&s, text) {
			words = append(words, batch...)
		}
		var spans []Span
		for batch := range s.Spans(text) {
			spans = append(spans, batch...)
		}
		if !slices.Equal(words, expected) {
			t.Fatalf("words %v, expected %v", words, expected)
		}
		if !slices.EqualFunc(spans, expected, func(s Span, w Word) bool { return s == w.Span }) {
			t.Fatalf("spans %v, expected %v", spans, expected)
		}
	})
}
