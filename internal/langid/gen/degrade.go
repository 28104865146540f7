package main

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"jsieve/internal/langid"
)

// One training line in unaccentedInterval is also counted without diacritics, and
// one in misdecodedInterval as it looks when its code page is read as Windows-1252.
const unaccentedInterval, misdecodedInterval = 12, 25

// strokeRemover replaces the letters whose diacritic has no decomposition.
var strokeRemover = strings.NewReplacer("ł", "l", "Ł", "L", "đ", "d", "Đ", "D", "ı", "i", "ħ", "h", "ə", "e")

// addDegradedCopies appends parts of a Latin-script training text in the two
// degraded forms that are common on the web. Such text would otherwise be
// unknown, and jquality needs its language to detect the wrong code page.
func (c *corpus) addDegradedCopies() {
	unaccented := bytes.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.Bytes(sampleLines(c.training, unaccentedInterval)))
	var misdecoded []byte
	for _, page := range langid.LegacyCodePages {
		if !slices.Contains(page.Languages, c.code) {
			continue
		}
		misdecoded = bytes.Map(func(r rune) rune {
			encoded, ok := page.Charmap.EncodeRune(r)
			if !ok {
				return r
			}
			return charmap.Windows1252.DecodeByte(encoded)
		}, sampleLines(c.training, misdecodedInterval))
	}
	c.training = append(c.training, strokeRemover.Replace(string(unaccented))...)
	c.training = append(c.training, misdecoded...)
}

// sampleLines returns one line of text in every interval.
func sampleLines(text []byte, interval int) (sample []byte) {
	index := 0
	for line := range bytes.Lines(text) {
		index++
		if index%interval == 0 {
			sample = append(sample, line...)
		}
	}
	return sample
}
