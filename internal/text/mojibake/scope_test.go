package mojibake

import (
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// summarizeNaively decodes every character.
func summarizeNaively(text string) (s scopeSummary) {
	var previous rune
	for _, current := range text {
		pages := findPairPages(getRoleTable(), previous, current)
		s.pairPages |= pages
		for index := range s.pairCounts {
			s.pairCounts[index] += int(pages >> index & 1)
		}
		if current >= utf8.RuneSelf {
			s.nonASCIICount++
		}
		s.hasEastAsian = s.hasEastAsian || firstEastAsian <= current && current < 0xFFF0
		previous = current
	}
	return s
}

func TestScopeSummaryEqualsANaiveOne(t *testing.T) {
	texts := rapid.StringOf(rapid.RuneFrom([]rune("ab \nÃ©â€™ščРџ√º\u2fff\u3000中\uffef\ufffd😀")))
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		if actual, expected := summarizeScope([]byte(text)), summarizeNaively(text); actual != expected {
			t.Fatalf("%q: %+v, expected %+v", text, actual, expected)
		}
	})
}
