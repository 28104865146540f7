package text

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestCharactersEqualTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t)
		runes := bytes.Runes(text)
		if actual := AppendLower([]byte("X"), text); string(actual) != "X"+strings.ToLower(string(text)) {
			t.Fatalf("lower case %q", actual)
		}
		if actual := CountChars(text); actual != len(runes) {
			t.Fatalf("%d characters, expected %d", actual, len(runes))
		}
		n := rapid.IntRange(0, len(runes)+1).Draw(t, "n")
		if actual, expected := CharsEnd(text, n), len(string(runes[:min(n, len(runes))])); actual != expected {
			t.Fatalf("%d characters end at %d, expected %d", n, actual, expected)
		}
	})
}

func TestEveryCharacterIsLowered(t *testing.T) {
	var all []byte
	for r := range rune(0x20000) {
		all = append(all, string(r)...)
	}
	if !bytes.Equal(AppendLower(nil, all), bytes.Map(unicode.ToLower, all)) {
		t.Error("differs from unicode.ToLower")
	}
}

func TestAppendUnaccented(t *testing.T) {
	if actual := string(AppendUnaccented(nil, []byte("Čas je zdaj, Łódź, e\u0301, ệ, й, ß…"))); actual != "Cas je zdaj, Łodz, e, e, и, ß…" {
		t.Error(actual)
	}
}

func TestHashIgnoresSpareCapacity(t *testing.T) {
	var s Segmenter
	words := map[uint64]string{}
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t)
		var expected, ofSpans, ofWords []uint64
		for batch := range s.Spans(text) {
			ofSpans = HashSpans(ofSpans, text, batch)
			for _, span := range batch {
				word := slices.Clip(span.Of(text))
				if other, seen := words[Hash(word)]; seen && other != string(word) {
					t.Fatalf("%q and %q collide", word, other)
				}
				words[Hash(word)], expected = string(word), append(expected, Hash(word))
			}
		}
		for batch := range describeAllWords(&s, text) {
			ofWords = HashWords(ofWords, text, batch)
		}
		if !slices.Equal(ofSpans, expected) || !slices.Equal(ofWords, expected) {
			t.Fatal("a hash depends on what follows the word")
		}
	})
}

func TestClassTableEqualsUnicode(t *testing.T) {
	for r := range rune(len(classes)) {
		if expected := lookUpClass(r); ClassOf(r) != expected && !strings.ContainsRune("\u00ad\u200c\u200d", r) {
			t.Fatalf("%U has class %b, expected %b", r, ClassOf(r), expected)
		}
	}
}
