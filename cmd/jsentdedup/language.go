package main

import (
	"strings"
	"sync"

	"jsieve/internal/dedup"
	"jsieve/internal/text"
	"jsieve/internal/text/locale"
)

// version1Codes lists the languages that had abbreviations in word definition 1.
const version1Codes = "be bg bs ca cs cy da de el en es et eu fi fr ga gl hr hu is it la lt lv mk mt nb nl nn pl pt ro ru sk sl sq sr sv tr uk"

// getVersion1Languages maps those locales, and nil for all others, to the sentence
// rules of word definition 1.
var getVersion1Languages = sync.OnceValue(func() map[*locale.Locale]*text.Language {
	var unknown *locale.Locale
	languages := map[*locale.Locale]*text.Language{unknown: unknown.Language().Version1()}
	for code := range strings.FieldsSeq(version1Codes) {
		l := locale.Lookup(code)
		languages[l] = l.Language().Version1()
	}
	return languages
})

// lookUpLocale is locale.Lookup among the languages that version has.
func lookUpLocale(tag string, version dedup.WordVersion) *locale.Locale {
	l := locale.Lookup(tag)
	if version == dedup.WordVersion1 && getVersion1Languages()[l] == nil {
		return nil
	}
	return l
}

// lookUpLanguage returns the sentence rules of version for a language tag.
func lookUpLanguage(tag string, version dedup.WordVersion) *text.Language {
	l := lookUpLocale(tag, version)
	if version == dedup.WordVersion1 {
		return getVersion1Languages()[l]
	}
	return l.Language()
}
