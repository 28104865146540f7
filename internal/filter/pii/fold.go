package pii

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/text/ascii"
)

// The matchers read ASCII digits and punctuation. A text that has other digits or a full-width "@"
// is folded to ASCII first, and the offsets of its matches are then mapped back. Folding also removes
// invisible characters, which web pages put inside addresses and numbers to control line breaks and direction.

// foldLeadBytes start the UTF-8 encodings of the digits of Arabic, Persian, the Indic scripts, Thai,
// Lao, Tibetan, Burmese and Khmer, and of the full-width forms.
const foldLeadBytes = "\xd9\xdb\xe0\xe1\xef"

// needsFolding reports whether text has a non-ASCII digit or "@".
func needsFolding(text []byte) bool {
	if len(text) < 64 && !hasNonASCII(text) {
		return false
	}
	for _, lead := range []byte(foldLeadBytes) {
		for rest := text; ; {
			index := bytes.IndexByte(rest, lead)
			if index < 0 {
				break
			}
			r, size := utf8.DecodeRune(rest[index:])
			if r == '＠' || r == '﹫' || getDigitValue(r) >= 0 {
				return true
			}
			rest = rest[index+size:]
		}
	}
	return false
}

func hasNonASCII(text []byte) bool {
	var union byte
	for _, c := range text {
		union |= c
	}
	return union >= utf8.RuneSelf
}

// getDigitValue returns the value of a decimal digit of the Basic Multilingual Plane, or -1. Each
// script's digits start at a code point that ends in 0 or 6, and are consecutive.
func getDigitValue(r rune) int {
	if r > 0xffff || !unicode.IsDigit(r) {
		return -1
	}
	if unicode.IsDigit(r &^ 0xf) {
		return int(r & 0xf)
	}
	return int(r&0xf) - 6
}

// foldRune returns the ASCII equivalent of r, or 0 if it has none. previous is the last folded byte.
func foldRune(r rune, previous byte) byte {
	switch {
	case r < 0x660:
		return 0
	case r >= '！' && r <= '～':
		return byte(r - '！' + '!')
	case r == '\u3000':
		return ' '
	case r == '﹫':
		return '@'
	case (r == 'ー' || r == 'ｰ' || r == '−') && ascii.IsDigit(previous): // typed for a hyphen in Japanese
		return '-'
	}
	if value := getDigitValue(r); value >= 0 {
		return '0' + byte(value)
	}
	return 0
}

// isInvisible reports whether r is a format character, such as a soft hyphen or a zero-width space.
func isInvisible(r rune) bool {
	return r == '\u00ad' || r == '\ufeff' || r >= '\u200b' && r <= '\u2069' && unicode.Is(unicode.Cf, r)
}

// skipInvisible returns the offset of the first visible character of text at or after offset.
func skipInvisible(text []byte, offset int) int {
	for offset < len(text) && text[offset] >= utf8.RuneSelf {
		r, size := utf8.DecodeRune(text[offset:])
		if !isInvisible(r) {
			break
		}
		offset += size
	}
	return offset
}

// touchesInvisible reports whether an invisible character directly precedes or follows text[start:end].
func touchesInvisible(text []byte, start, end int) bool {
	if start > 0 && text[start-1] >= utf8.RuneSelf {
		if r, _ := utf8.DecodeLastRune(text[:start]); isInvisible(r) {
			return true
		}
	}
	return skipInvisible(text, end) > end
}

// hasInvisibleNearby reports whether an invisible character is close enough to offset to be in one address with it.
func hasInvisibleNearby(text []byte, offset int) bool {
	const maxDistance = 64
	return bytes.ContainsFunc(text[max(0, offset-maxDistance):min(len(text), offset+maxDistance)], isInvisible)
}

// findFolded is Find for a text that needs folding.
func findFolded(buffer []Match, text []byte, kinds Kind) []Match {
	folded := make([]byte, 0, len(text))
	var previous byte
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if isInvisible(r) {
			i += size
			continue
		}
		if c := foldRune(r, previous); c != 0 {
			folded = append(folded, c)
		} else {
			folded = append(folded, text[i:i+size]...)
		}
		previous = folded[len(folded)-1]
		i += size
	}
	matches, _ := findASCII(buffer, folded, kinds)

	// Advance through both texts together. A folded character is one ASCII byte.
	textOffset, foldedOffset := 0, 0
	mapOffset := func(target int) int {
		for ; foldedOffset < target; foldedOffset++ {
			textOffset = skipInvisible(text, textOffset)
			size := 1
			if folded[foldedOffset] != text[textOffset] {
				_, size = utf8.DecodeRune(text[textOffset:])
			}
			textOffset += size
		}
		return textOffset
	}
	for i := range matches {
		matches[i].Start = skipInvisible(text, mapOffset(matches[i].Start))
		matches[i].End = mapOffset(matches[i].End)
	}
	return matches
}
