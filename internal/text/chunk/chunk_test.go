package chunk

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"jsieve/internal/text"
)

var english = text.NewLanguage("en", []string{"dr"}, false)

func splitDocument(t rapid.TB, c *Chunker, doc string) (chunks []string) {
	if err := c.Split([]byte(doc), english, func(chunk []byte) { chunks = append(chunks, string(chunk)) }); err != nil {
		t.Fatal(err)
	}
	return chunks
}

func TestCuts(t *testing.T) {
	for _, c := range []struct {
		maxChars      int
		doc, expected string
	}{
		{maxChars: 25, doc: "It rained. We met Dr. Ames there.", expected: "It rained.|We met Dr. Ames there."},
		{maxChars: 20, doc: `He said "Go." We all went home.`, expected: `He said "Go."|We all went home.`},
		{maxChars: 9, doc: "Čas teče. Vse mine.", expected: "Čas teče.|Vse mine."},
		{maxChars: 30, doc: "It was late. We saw that\nLondon slept.", expected: "It was late.|We saw that\nLondon slept."},
		{maxChars: 24, doc: "Menu. Green tea\nBlack tea\nCoffee", expected: "Menu. Green tea|Black tea\nCoffee"},
		{maxChars: 7, doc: "\n\none two\nthree", expected: "one two|three"},
		{maxChars: 4, doc: "abcdefghij", expected: "abcd|efgh|ij"},
		{maxChars: 3, doc: "🇸🇮🇵🇱e\u0301e\u0301", expected: "🇸🇮|🇵🇱|e\u0301|e\u0301"},
		{maxChars: 2, doc: "e\u0301\u0302\u0303", expected: "e\u0301|\u0302\u0303"},
		{maxChars: 9, doc: "今日は晴れ。明日は雨です。", expected: "今日は晴れ。|明日は雨です。"},
		{maxChars: 12, doc: "A 我们昨天买了iPhone15手机", expected: "A 我们昨天买了|iPhone15手机"},
		{maxChars: 10, doc: "今天天气很好，我们一起去公园散步", expected: "今天天气很好，|我们一起去公园散步"},
		{maxChars: 6, doc: "彼は静かに「行こう」", expected: "彼は静かに|「行こう」"},
		{maxChars: 3, doc: "คนไทย", expected: "คน|ไทย"},
		{maxChars: 4, doc: "ຄົນໄປ", expected: "ຄົນ|ໄປ"},
		{maxChars: 16, doc: "ខ្ញុំទៅផ្សារ។ គាត់នៅផ្ទះ។", expected: "ខ្ញុំទៅផ្សារ។|គាត់នៅផ្ទះ។"},
		{maxChars: 5, doc: "မြန်မာစာ", expected: "မြန်|မာစာ"},
		{maxChars: 7, doc: "བོད་སྐད་ཡིག", expected: "བོད་|སྐད་ཡིག"},
	} {
		if actual := strings.Join(splitDocument(t, &Chunker{MaxChars: c.maxChars}, c.doc), "|"); actual != c.expected {
			t.Errorf("actual %q, expected %q", actual, c.expected)
		}
	}
}

// countNonAdditive is not additive: a piece has more tokens than its parts.
func countNonAdditive(piece []byte) int {
	return len(bytes.Fields(piece)) + utf8.RuneCount(piece)/7 + 3*bytes.Count(piece, []byte(". W"))
}

func TestChunksFitAndLoseOnlyWhiteSpace(t *testing.T) {
	pieces := []string{"word", "Word", " ", " ", ". ", "\n", "\u00a0", "Dr.", `"`, "č", "😀", "\u200d", "\u0301", "。", "!", "中", "「", "，", "เก่ง"}
	rapid.Check(t, func(t *rapid.T) {
		doc := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 150).Draw(t, "pieces"), "")
		c := Chunker{MaxChars: rapid.IntRange(1, 100).Draw(t, "chars"), MaxTokens: rapid.IntRange(0, 12).Draw(t, "tokens")}
		if c.MaxTokens > 0 {
			c.CountTokens = countNonAdditive
		}
		rest := strings.TrimSpace(doc)
		for _, chunk := range splitDocument(t, &c, doc) {
			after, next := strings.CutPrefix(rest, chunk)
			if !next || !utf8.ValidString(chunk) || chunk != strings.TrimSpace(chunk) ||
				utf8.RuneCountInString(chunk) > c.MaxChars || c.MaxTokens > 0 && countNonAdditive([]byte(chunk)) > c.MaxTokens {
				t.Fatalf("chunk %q of %q", chunk, rest)
			}
			rest = strings.TrimSpace(after)
		}
		if rest != "" {
			t.Fatalf("lost %q", rest)
		}
	})
}

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		maxChars, overlap int
		doc, expected     string
	}{
		{maxChars: 24, overlap: 12, doc: "It rained. We left. He came. So be it.", expected: "It rained. We left.|We left. He came.|He came. So be it."},
		{maxChars: 13, overlap: 5, doc: "one two three four five", expected: "one two three|three four|four five"},
		{maxChars: 9, overlap: 4, doc: "one two abcdefghi", expected: "one two|abcdefghi"},
		{maxChars: 4, overlap: 1, doc: "abcdefg", expected: "abcd|defg"},
		{maxChars: 5, overlap: 2, doc: "我们一起去公园里", expected: "我们一起去|起去公园里"},
	} {
		actual := strings.Join(splitDocument(t, &Chunker{MaxChars: c.maxChars, Overlap: c.overlap}, c.doc), "|")
		if actual != c.expected {
			t.Errorf("actual %q, expected %q", actual, c.expected)
		}
	}
}

func TestOverlappingChunksFitAndCoverTheDocument(t *testing.T) {
	pieces := []string{"word", "Word", " ", " ", ". ", "\n", `"`, "😀", "\u0301", "。", "中", "「", "เก่ง"}
	rapid.Check(t, func(t *rapid.T) {
		doc := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 150).Draw(t, "pieces"), ""))
		c := Chunker{MaxChars: rapid.IntRange(2, 60).Draw(t, "chars"), MaxTokens: rapid.IntRange(0, 12).Draw(t, "tokens")}
		c.Overlap = rapid.IntRange(1, c.MaxChars-1).Draw(t, "overlap")
		measure := utf8.RuneCount
		if c.MaxTokens > 0 {
			c.CountTokens = countNonAdditive
			measure = countNonAdditive
		}
		previousEnd := 0
		err := c.Split(doc, english, func(chunk []byte) {
			start := cap(doc) - cap(chunk)
			isValid := start+len(chunk) > previousEnd && utf8.Valid(chunk) && len(bytes.TrimSpace(chunk)) == len(chunk) &&
				utf8.RuneCount(chunk) <= c.MaxChars && (c.MaxTokens == 0 || measure(chunk) <= c.MaxTokens)
			if start < previousEnd {
				isValid = isValid && measure(doc[start:previousEnd]) <= c.Overlap
			} else {
				isValid = isValid && len(bytes.TrimSpace(doc[previousEnd:start])) == 0
			}
			if !isValid {
				t.Fatalf("chunk %q at %d, after a chunk that ends at %d", chunk, start, previousEnd)
			}
			previousEnd = start + len(chunk)
		})
		if err != nil || len(bytes.TrimSpace(doc[previousEnd:])) > 0 {
			t.Fatalf("lost %q; error %v", doc[previousEnd:], err)
		}
	})
}

func TestTokenLimitIsFilled(t *testing.T) {
	c := Chunker{MaxChars: math.MaxInt32, MaxTokens: 50, CountTokens: func(piece []byte) int { return len(bytes.Fields(piece)) }}
	for _, chunk := range splitDocument(t, &c, strings.Repeat("a few unremarkable words of text ", 100)) {
		if n := len(strings.Fields(chunk)); n != 50 {
			t.Fatalf("a chunk of %d tokens", n)
		}
	}
}

func TestCharacterWithTooManyTokens(t *testing.T) {
	c := Chunker{MaxChars: 10, MaxTokens: 3, CountTokens: func(piece []byte) int { return len(piece) }}
	if err := c.Split([]byte("😀"), english, func([]byte) {}); !errors.Is(err, ErrLimitTooSmall) {
		t.Errorf("actual %v", err)
	}
}
