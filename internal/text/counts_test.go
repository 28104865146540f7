package text

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestWordCountsEqualSumOfWords(t *testing.T) {
	pieces := strings.Split("a|Ž|reka|12|3.5|٣|'|’|日本|\u0301|.| | |\n|"+strings.Repeat("7", 70), "|")
	r := rand.New(rand.NewPCG(1, 2))
	var s Segmenter
	for range 200 {
		var text []byte
		for range r.IntN(3000) {
			text = append(text, pieces[r.IntN(len(pieces))]...)
		}
		var actual, expected, part WordCounts
		for batch := range s.Spans(text) {
			s.CountWordClasses(&part, batch)
			actual = WordCounts{actual.Bytes + part.Bytes, actual.Chars + part.Chars, actual.WithUpper + part.WithUpper, append(actual.Numbers, part.Numbers...)}
		}
		for batch := range describeAllWords(&s, text) {
			for _, word := range batch {
				expected.Bytes, expected.Chars = expected.Bytes+word.Len(), expected.Chars+int(word.Chars)
				expected.WithUpper += int(word.Class & Upper / Upper)
				if word.Class&Letter == 0 {
					expected.Numbers = append(expected.Numbers, word.Span)
				}
			}
		}
		if !reflect.DeepEqual(actual, expected) {
			t.Fatalf("actual %v, expected %v in %q", actual, expected, text)
		}
	}
}
