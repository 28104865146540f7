// Package locale holds what the commands know about each language: its codes,
// stop words, abbreviations and thresholds. A curated language is one text file
// in data/, and users can load a file of their own. Every other language that
// jlang knows has generated data, derived from its training text.
package locale

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"jsieve/internal/text"
)

// A Locale is the data of one language. It is shared, so treat it as read-only.
// Lookup returns the same pointer for every code of a language, which makes
// the pointer a good key for caching whatever is derived from it.
type Locale struct {
	// Codes are the language's tags. The first is its shortest, as in
	// "sl", "slv", "slv_Latn".
	Codes []string
	// StopWords are function words, in lower case.
	StopWords []string
	// Abbreviations are words after whose full stop a sentence usually goes
	// on. They are in lower case and lack the final stop: "dr", "e.g".
	Abbreviations []string
	// Ordinals says that ordinal numbers take a full stop, as in "3. člen".
	Ordinals bool
	// Boilerplate are words typical of cookie notices, forms and shop
	// navigation, in lower case.
	Boilerplate []string
	// BaselineStopWordRatio and BaselineCapitalRatio are the fractions of the words of ordinary
	// prose that are stop words and that hold a capital; zero if not measured. In data/ they
	// are medians of 1,000 HPLT web excerpts (for Latin, of Lingua test sentences).
	BaselineStopWordRatio, BaselineCapitalRatio float64
	// Thresholds replace a command's defaults for this language. A key is the
	// name of a flag, such as "max-avg-word-length".
	Thresholds map[string]float64
	// Generated is true for data that was derived from training text. Its stop words are the
	// most widespread words, a few of which are content words, and it has no abbreviations.
	Generated bool

	once     sync.Once
	language *text.Language
}

var unknownLanguage = text.NewLanguage("", nil, false)

// Language returns what the segmenter needs to know. The receiver may be nil,
// as Lookup returns it for a language without data.
func (l *Locale) Language() *text.Language {
	if l == nil {
		return unknownLanguage
	}
	l.once.Do(func() { l.language = text.NewLanguage(l.Codes[0], l.Abbreviations, l.Ordinals) })
	return l.language
}

//go:embed data/*.txt
var data embed.FS

// All returns the curated languages, ordered by code.
var All = sync.OnceValue(func() []*Locale {
	entries, err := data.ReadDir("data")
	if err != nil {
		panic(err)
	}
	all := make([]*Locale, len(entries))
	for i, entry := range entries {
		content, err := data.ReadFile("data/" + entry.Name())
		if err == nil {
			all[i], err = Parse(entry.Name(), content)
		}
		if err != nil {
			panic(err) // the files are embedded, and a test parses them
		}
	}
	return all
})

var getBuiltInIndex = sync.OnceValue(func() Index { return NewIndex(All()) })

// Lookup returns the built-in data for a tag such as "sl", "slv", "slv_Latn"
// or "sl-SI", or nil if there is none. It does not allocate for a listed code.
func Lookup(tag string) *Locale { return getBuiltInIndex().Lookup(tag) }

// An Index finds locales by their codes.
type Index map[string]*Locale

// NewIndex indexes locales. Of two that share a code, the later replaces
// the earlier under all its codes.
func NewIndex(locales []*Locale) Index {
	index := Index{}
	for _, l := range locales {
		for _, code := range l.Codes {
			key := string(appendFolded(nil, code))
			if earlier := index[key]; earlier != nil {
				for _, alias := range earlier.Codes {
					index[string(appendFolded(nil, alias))] = l
				}
			}
			index[key] = l
		}
	}
	return index
}

// Lookup falls back to the generated data of a language that the index lacks. It
// ignores case and a region ("pt-BR"), but not a script: the stop words of
// "rus_Cyrl" say nothing about "rus_Latn".
func (index Index) Lookup(tag string) *Locale {
	var buffer [maxTagBytes]byte
	key := appendFolded(buffer[:0], tag)
	if l := index[string(key)]; l != nil {
		return l
	}
	code, script := splitTag(key)
	l := index[string(code)]
	if l == nil {
		canonical := getCanonicalCodes()[string(code)]
		l = index[canonical]
		if l == nil && canonical != "" {
			l = lookUpGenerated(canonical)
		}
	}
	if l != nil && script != nil && !l.hasScript(string(script)) {
		return nil
	}
	return l
}

func (l *Locale) hasScript(script string) bool {
	return slices.ContainsFunc(l.Codes, func(code string) bool {
		_, own, _ := strings.Cut(code, "_")
		return strings.EqualFold(own, script)
	})
}
