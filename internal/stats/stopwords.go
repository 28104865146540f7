package stats

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"jsieve/internal/text"
)

// A word's class says which documents count it: all, none, or those whose stop
// list does not have it. Each distinct stop word has a class of its own.
const (
	classOrdinary = iota
	classNotAWord // a number or a single letter
	firstStopClass
)

// StopWords is a list of words to leave out of the tables.
type StopWords struct {
	words [][]byte
	// unspaced finds the words of unspaced scripts, which can be several units long. It may be nil.
	unspaced *text.TermSet
}

// NewStopWords takes words in any case, with either apostrophe.
func NewStopWords(words []string) *StopWords {
	s := &StopWords{}
	var unspaced []string
	for _, w := range words {
		lower := bytes.ReplaceAll(text.AppendLower(nil, []byte(w)), []byte("’"), []byte("'"))
		if len(lower) > 0 && !slices.ContainsFunc(lower, func(b byte) bool { return b <= wordSeparator }) {
			s.words = append(s.words, lower, bytes.ReplaceAll(lower, []byte("'"), []byte("’")))
		}
		if strings.ContainsFunc(w, text.IsUnspaced) {
			unspaced = append(unspaced, w)
		}
	}
	if unspaced != nil {
		s.unspaced = text.NewTermSet(unspaced)
	}
	return s
}

// A classFilter holds counted for each class that belongs in the tables, else 0.
// Its last element applies to the classes that were added later.
type classFilter []uint8

var noStopWordsFilter = classFilter{classOrdinary: counted, classNotAWord: 0, firstStopClass: counted}

func (f classFilter) getFlag(class uint32) uint32 { return uint32(f[min(int(class), len(f)-1)]) }

// getFilter returns the filter of a stop list, and assigns classes to its words
// on first use. The caller holds v.resizing for reading.
func (v *vocabulary) getFilter(stop *StopWords) classFilter {
	if stop == nil {
		return noStopWordsFilter
	}
	if v.filters[stop] == nil {
		v.runExclusively(func() { v.addFilter(stop) })
	}
	return v.filters[stop]
}

func (v *vocabulary) addFilter(stop *StopWords) {
	var classes []uint32
	for _, word := range stop.words {
		key := makeKey(word)
		if v.stopClasses[key] == 0 && isWord(word) {
			v.stopClasses[key] = uint32(firstStopClass + len(v.stopClasses))
			if id := *v.findSlot(key); id != 0 {
				v.words[id].class = v.stopClasses[key]
			}
		}
		classes = append(classes, cmp.Or(v.stopClasses[key], classNotAWord))
	}
	filter := slices.Repeat(classFilter{counted}, firstStopClass+len(v.stopClasses)+1)
	for _, class := range append(classes, classNotAWord) {
		filter[class] = 0
	}
	v.filters[stop] = filter
}
