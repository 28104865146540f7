package quality

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"jsieve/internal/filter/repetition"
	"jsieve/internal/text"
	"jsieve/internal/text/mojibake"
)

// The pieces include invalid UTF-8, stray marks and unbalanced delimiters, at which the fast paths end.
func TestTextFiltersAcceptAnyBytes(t *testing.T) {
	pieces := strings.Split("漢|の|カ|ก|เ|่|ๅ|မ|်|္|့|ខ|្|བ|ོ|་|𠮷|a|1|'|’| |\n|.|[|]|1]|»|;|Ω|:|\xe5|\x80|\xe0\xb8|\xed\xa0\x80|\xf0|"+
		"Ã|©|â€|$|`|```|\\[|~~~|#|\u0301|\u00ad|ｶ|ﾞ|&amp;|&#|Ð|ý|³|ю|漢字漢字漢字漢字漢字", "|")
	random := rand.New(rand.NewPCG(1, 1))
	settings := DefaultSettings()
	filter := NewFilter(settings)
	settings.Datatrove, settings.LineRules = true, true
	datatroveFilter := NewFilter(settings)
	language := text.NewLanguage("", nil, false)
	var repairer mojibake.Repairer
	var analyzer repetition.Analyzer
	for i := range 2000 {
		doc := []byte("a")
		first, alphabetSize := random.IntN(len(pieces)), 2+random.IntN(len(pieces))
		for range random.IntN(60) {
			doc = append(doc, pieces[(first+random.IntN(alphabetSize))%len(pieces)]...)
		}
		if i%50 == 0 {
			doc = []byte(strings.Repeat(string(doc), 90))
		}
		doc = doc[:len(doc):len(doc)]
		filter.Evaluate(doc, []string{"zh", "th", "", "pl"}[i%4])
		datatroveFilter.Evaluate(doc, "ja")
		analyzer.Measure(doc)
		analyzer.MeasureLikeDatatrove(doc, language)
		for end := range language.BreaksBefore(doc, len(doc)/2) {
			if end > len(doc)/2 {
				t.Fatalf("%q has a break at %d, past the limit", doc, end)
			}
		}
		for _, result := range [][]byte{text.AppendComparisonForm(nil, doc), repairer.Repair(mojibake.AppendUnescaped(nil, doc))} {
			if utf8.Valid(doc) && !utf8.Valid(result) {
				t.Fatalf("%q became %q, which is not UTF-8", doc, result)
			}
		}
	}
}
