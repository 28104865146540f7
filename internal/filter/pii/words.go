package pii

import (
	"unicode"
	"unicode/utf8"

	"jsieve/internal/text/ascii"
)

func isAlnum(c byte) bool { return ascii.IsDigit(c) || ascii.IsLetter(c) }

func toUpper(c byte) byte {
	if ascii.IsLetter(c) {
		return c &^ 0x20
	}
	return c
}

// followsAlnum reports whether an ASCII letter or digit precedes offset i. The letter of an escape
// such as \n, in a string that contains JSON, does not count.
func (s *scanner) followsAlnum(i int) bool {
	return isAlnum(s.byteAt(i-1)) && s.byteAt(i-2) != '\\'
}

// byteAt returns the byte at i, or 0 outside the text.
func (s *scanner) byteAt(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) findDigitsEnd(i int) int {
	for ascii.IsDigit(s.byteAt(i)) {
		i++
	}
	return i
}

// letterSizeAt returns the size of the letter that starts at i, or 0. Only alphabets written with
// spaces count: Chinese that touches an e-mail address is no part of it.
func (s *scanner) letterSizeAt(i int) int {
	c := s.byteAt(i)
	if ascii.IsLetter(c) {
		return 1
	}
	if c >= 0xc3 && c <= 0xd4 { // U+00C0 to U+053F: Latin, combining marks, Greek, Cyrillic
		if r, size := utf8.DecodeRune(s.text[i:]); size == 2 && r != '×' && r != '÷' {
			return 2
		}
	}
	return 0
}

// letterSizeBefore returns the size of the letter that ends at i, or 0.
func (s *scanner) letterSizeBefore(i int) int {
	c := s.byteAt(i - 1)
	if ascii.IsLetter(c) {
		return 1
	}
	if c >= utf8.RuneSelf && s.letterSizeAt(i-2) == 2 {
		return 2
	}
	return 0
}

// spaceSizeAt returns the size of the space, plain or no-break, that starts at i, or 0.
func (s *scanner) spaceSizeAt(i int) int {
	switch c := s.byteAt(i); {
	case c == ' ':
		return 1
	case c == 0xc2 && s.byteAt(i+1) == 0xa0:
		return 2
	case c == 0xe2 && s.byteAt(i+1) == 0x80 && (s.byteAt(i+2) == 0xaf || s.byteAt(i+2) == 0x89):
		return 3
	}
	return 0
}

// dashSizeAt returns the size of the hyphen or dash that starts at i, or 0.
func (s *scanner) dashSizeAt(i int) int {
	switch c := s.byteAt(i); {
	case c == '-':
		return 1
	case c == 0xe2 && s.byteAt(i+1) == 0x80 && s.byteAt(i+2)-0x90 <= 4:
		return 3
	}
	return 0
}

// maxWordBytes is the length in bytes past which a word is neither a label nor a street name.
const maxWordBytes = 40

// word is a run of letters and digits. The zero value means no word.
type word struct{ start, end int }

// maxLabelGap is the most bytes of spaces and punctuation between a label and what it labels.
const maxLabelGap = 12

// findWordBefore returns the word before i, across spaces and punctuation other than "!" and ";".
func (s *scanner) findWordBefore(i int) word {
	for stop := i - maxLabelGap; !isAlnum(s.byteAt(i-1)) && s.letterSizeBefore(i) == 0; i-- {
		if c := s.byteAt(i - 1); i <= stop || c == 0 || c == '!' || c == ';' {
			return word{}
		}
	}
	for start := i; i-start <= maxWordBytes; {
		if isAlnum(s.byteAt(start - 1)) {
			start--
		} else if size := s.letterSizeBefore(start); size > 0 {
			start -= size
		} else {
			return word{start: start, end: i}
		}
	}
	return word{}
}

// findWordAt returns the word that starts at i.
func (s *scanner) findWordAt(i int) word {
	for end := i; end-i <= maxWordBytes; {
		if isAlnum(s.byteAt(end)) {
			end++
		} else if size := s.letterSizeAt(end); size > 0 {
			end += size
		} else if end > i {
			return word{start: i, end: end}
		} else {
			break
		}
	}
	return word{}
}

// findWordAfter returns the word after i, across an optional full stop, comma and space.
func (s *scanner) findWordAfter(i int) word {
	if s.byteAt(i) == '.' {
		i++
	}
	if s.byteAt(i) == ',' {
		i++
	}
	return s.findWordAt(i + s.spaceSizeAt(i))
}

func (s *scanner) isCapitalized(w word) bool {
	if w.end == 0 {
		return false
	}
	if c := s.text[w.start]; c < utf8.RuneSelf {
		return ascii.IsUpper(c)
	}
	r, _ := utf8.DecodeRune(s.text[w.start:])
	return unicode.IsUpper(r)
}

// getRole returns what w can mean near a number, whatever its case.
func (s *scanner) getRole(w word) role {
	var buf [2 * maxWordBytes]byte
	lower := buf[:0]
	for i := w.start; i < w.end; i++ {
		if c := s.text[i]; c < utf8.RuneSelf {
			lower = append(lower, c|0x20)
		} else {
			r, _ := utf8.DecodeRune(s.text[i:])
			lower = utf8.AppendRune(lower, unicode.ToLower(r))
			i++
		}
	}
	return roles[string(lower)]
}
