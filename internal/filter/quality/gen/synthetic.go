package main

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/text/locale"
)

// syntheticSource is the source of the generated examples. The labeled pages had passed
// their corpus's own filters, so they lack the most obvious junk of a raw crawl, and
// trees do not extrapolate to it.
const syntheticSource = "synthetic"

// deriveJunk returns, for about one clean web page in 16, a keyword list or a notice
// made from its words.
func deriveJunk(r *record) (junk record, found bool) {
	const oneIn, minWords, maxWords = 16, 20, 250
	seed := crc32.ChecksumIEEE([]byte("synthetic " + r.ID))
	l := locale.Lookup(r.Metadata.Language)
	isCleanWebPage := r.Label == "clean" && strings.HasPrefix(r.Source, "hplt") || r.Source == "weborganizer-dclm" && seed/oneIn%4 == 0
	words := strings.Fields(r.Text)
	if !isCleanWebPage || seed%oneIn != 0 || l == nil || len(words) < 4*minWords {
		return junk, false
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	words = words[:min(len(words), 2*minWords+int(random.Float64()*random.Float64()*maxWords))]
	junk = *r
	junk.Source, junk.Label = syntheticSource, "unnatural"
	if random.IntN(3) == 0 {
		junk.Text = buildNotice(words, slices.Concat(l.Boilerplate, locale.Lookup("en").Boilerplate), random)
	} else {
		junk.Text = buildKeywordList(words, l.StopWords, random)
	}
	return junk, true
}

// deriveMistagged returns about one clean document in 12 with the tag of a random
// language. An identifier gives a language that it does not know the tag of another,
// so prose without that language's stop words must not be taken for junk.
func deriveMistagged(r *record) (mistagged record, found bool) {
	const oneIn = 12
	seed := crc32.ChecksumIEEE([]byte("mistagged " + r.ID))
	if r.Label != "clean" || seed%oneIn != 0 {
		return mistagged, false
	}
	locales := locale.All()
	mistagged = *r
	mistagged.Source, mistagged.Metadata.Language = syntheticSource, locales[int(seed/oneIn)%len(locales)].Codes[0]
	return mistagged, true
}

// deriveUnpunctuated returns the start of about one clean document in 12 without its
// punctuation, as one line or as short ones. Transcripts and free verse look like
// that, and differ from a keyword list by their stop words.
func deriveUnpunctuated(r *record) (unpunctuated record, found bool) {
	const oneIn, minWords = 12, 20
	seed := crc32.ChecksumIEEE([]byte("unpunctuated " + r.ID))
	words := strings.Fields(r.Text)
	if r.Label != "clean" || seed%oneIn != 0 || len(words) < 4*minWords {
		return unpunctuated, false
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	words = words[len(words)/3:]
	isVerse := random.IntN(3) > 0
	var text strings.Builder
	for i, word := range words[:min(len(words), minWords+random.IntN(80))] {
		word = strings.ToLower(strings.TrimFunc(word, unicode.IsPunct))
		if initial, size := utf8.DecodeRuneInString(word); isVerse && i%5 == 0 && size > 0 {
			word = "\n" + string(unicode.ToUpper(initial)) + word[size:]
		}
		text.WriteString(word + " ")
	}
	unpunctuated = *r
	unpunctuated.Source, unpunctuated.Text = syntheticSource, text.String()
	return unpunctuated, true
}

// buildKeywordList joins the words that are not stop words, in phrases of one to three.
func buildKeywordList(words, stopWords []string, random *rand.Rand) string {
	separator := []string{", ", ", ", " ", " | ", " - ", "\n"}[random.IntN(6)]
	var list strings.Builder
	for _, word := range words {
		word = strings.TrimFunc(word, unicode.IsPunct)
		if word == "" || slices.Contains(stopWords, strings.ToLower(word)) {
			continue
		}
		list.WriteString(word)
		if random.IntN(2) == 0 {
			list.WriteString(separator)
		} else {
			list.WriteByte(' ')
		}
	}
	return list.String()
}

// buildNotice replaces 20 to 40% of the words with those of cookie notices, forms and shops.
func buildNotice(words, boilerplate []string, random *rand.Rand) string {
	fraction := 0.2 + 0.2*random.Float64()
	for i := range words {
		if random.Float64() < fraction {
			words[i] = boilerplate[random.IntN(len(boilerplate))]
		}
	}
	return strings.Join(words, " ")
}
