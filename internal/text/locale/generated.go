package locale

import (
	_ "embed"
	"strings"
	"sync"
)

// generatedFile has a section in the format of Parse for each known language
// that has no file in data/. A blank line precedes each section.
//
//go:embed generated.txt
var generatedFile string

// getGeneratedLocales returns a map from a canonical code to a function that parses its section
// on the first call, so that a command pays only for the languages that it sees.
var getGeneratedLocales = sync.OnceValue(func() map[string]func() *Locale {
	locales := map[string]func() *Locale{}
	for section := range strings.SplitSeq(generatedFile, "\n\n") {
		codes, isLocale := strings.CutPrefix(section, "codes: ")
		if !isLocale {
			continue
		}
		code, _, _ := strings.Cut(codes, " ")
		locales[code] = sync.OnceValue(func() *Locale {
			l, err := Parse("generated.txt", []byte(section))
			if err != nil {
				panic(err) // the file is embedded, and a test parses every section
			}
			l.Generated = true
			return l
		})
	}
	return locales
})

// lookUpGenerated returns the generated data for a canonical code, or nil.
func lookUpGenerated(code string) *Locale {
	load := getGeneratedLocales()[code]
	if load == nil {
		return nil
	}
	return load()
}
