// Package mojibake detects and repairs text that was decoded with the wrong code page.
//
// When UTF-8 is decoded with a single-byte code page, each non-ASCII character
// becomes a sequence: a lead character and one to three trail characters, such as
// "Ã©" for "é". Encoding the sequence with that code page restores the character.
// Correct text contains such sequences too, by chance ("CAFÉ’S"), so a repair needs
// the evidence of its scope: the document, the line or the word. A non-ASCII
// character that is in no sequence is unmatched, and is evidence against.
//
// Text in a legacy encoding that was decoded with another code page ("Domaèini"
// for "Domačini") has no such structure. It is detected, but not repaired.
package mojibake

import (
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// codePages are the single-byte code pages, in descending order of how often UTF-8
// is decoded with them.
var codePages = [...]*charmap.Charmap{
	charmap.Windows1252, charmap.ISO8859_1, charmap.Windows1250, charmap.Windows1251, charmap.Macintosh,
	charmap.ISO8859_2, charmap.ISO8859_15, charmap.Windows1254, charmap.ISO8859_9,
	charmap.Windows1253, charmap.Windows1257, charmap.Windows1256, charmap.Windows1255,
	charmap.Windows1258, charmap.Windows874, charmap.CodePage437, charmap.CodePage850,
	charmap.CodePage852, charmap.CodePage866, charmap.KOI8R, charmap.ISO8859_5,
	charmap.ISO8859_7, charmap.ISO8859_13, charmap.MacintoshCyrillic,
}

// pageSet has bit i set for codePages[i].
type pageSet uint32

// wordScopePages are the code pages that are tried on single words. The others
// would match too many words of correct text.
const wordScopePages pageSet = 1<<3 - 1

// pageRoles are the code pages in which a character is a lead byte of UTF-8, and a trail byte.
type pageRoles struct{ lead, trail pageSet }

// roleTableSize covers all characters of the code pages but three of Mac Roman.
const roleTableSize = 0x2600

var getRoleTable = sync.OnceValue(func() *[roleTableSize]pageRoles {
	table := new([roleTableSize]pageRoles)
	for index, page := range codePages {
		for c := 0x80; c <= 0xF4; c++ {
			r := page.DecodeByte(byte(c))
			if c < 0xA0 && r == utf8.RuneError {
				table[c].trail |= 1 << index // see encodeRune
			}
			switch {
			case r >= roleTableSize:
			case c < 0xC0:
				table[r].trail |= 1 << index
			case c >= 0xC2:
				table[r].lead |= 1 << index
			}
		}
	}
	return table
})

// findPairPages returns the code pages in which first and second can start a sequence.
func findPairPages(table *[roleTableSize]pageRoles, first, second rune) pageSet {
	if uint32(first) >= roleTableSize || uint32(second) >= roleTableSize {
		return 0
	}
	return table[first].lead & table[second].trail
}

// encodeRune returns the byte of r in a code page. Browsers decode the unassigned
// bytes of a Windows code page as C1 controls.
func encodeRune(page *charmap.Charmap, r rune) (c byte, found bool) {
	if 0x80 <= r && r < 0xA0 && page.DecodeByte(byte(r)) == utf8.RuneError {
		return byte(r), true
	}
	if r == utf8.RuneError {
		return 0, false
	}
	return page.EncodeRune(r)
}

// decodeSequence returns the character that the sequence at the start of text
// encodes, and the size of the sequence, which is 0 if there is none.
func decodeSequence(page *charmap.Charmap, text []byte) (original rune, size int) {
	var encoded [utf8.UTFMax]byte
	length := 0
	for size < len(text) && !utf8.FullRune(encoded[:length]) {
		r, runeSize := utf8.DecodeRune(text[size:])
		c, found := encodeRune(page, r)
		if !found {
			return 0, 0
		}
		encoded[length] = c
		length, size = length+1, size+runeSize
	}
	original, originalSize := utf8.DecodeRune(encoded[:length])
	if originalSize < 2 {
		return 0, 0
	}
	return original, size
}
