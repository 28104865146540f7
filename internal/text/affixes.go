package text

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/text/ascii"
)

// dialect selects one of spaCy's sets of rules.
type dialect uint8

const (
	generic dialect = iota
	english
	polish
	slovene
)

var dialects = map[string]dialect{"en": english, "pl": polish, "sl": slovene}

// affix is the roles that a character can play at the edge of a token.
type affix uint8

const (
	prefix affix = 1 << iota
	suffix
	quote
	symbolToken  // a token in any position
	hyphen       // in Slovene, also a prefix and a suffix
	sloveneAffix // a prefix and a suffix in Slovene only
	currency
	punctuation // in datatrove's own, shorter list
)

func lookUpAffix(r rune) (roles affix) {
	for _, set := range [...]struct {
		members string
		roles   affix
	}{
		{"…,:;!?¿؟¡()[]{}<>_#*&。？！，、；：～·।،۔؛٪–—", prefix | suffix},
		{"'\"”“`‘´’‚,„»«「」『』（）〔〕【】《》〈〉⟦⟧", prefix | suffix | quote},
		{"§%=", prefix},
		{"-–—~", hyphen | sloveneAffix},
		{"+/•¯=×", sloveneAffix},
		{"«»´–—’“”„…∶━►〈〉《》「」【】、（）％，．：；～", punctuation},
	} {
		if strings.ContainsRune(set.members, r) {
			roles |= set.roles
		}
	}
	switch {
	case unicode.Is(unicode.Sc, r) && r != '¢' && r != '¤':
		roles |= prefix | currency
	case unicode.Is(unicode.So, r):
		roles |= prefix | suffix | symbolToken
	}
	if r < 0xA0 && ClassOf(r)&(Letter|Digit) == 0 || isTerminal(r) {
		roles |= punctuation
	}
	return roles
}

// The roles of Latin-1 and of general punctuation. Tokens and TokenSentences call
// loadAffixes first, so a command that does not tokenize starts sooner.
var latinAffixes, dashAffixes [256]affix

var loadAffixes = sync.OnceFunc(func() { latinAffixes, dashAffixes = buildAffixTable(0), buildAffixTable(0x2000) })

func buildAffixTable(base rune) (table [256]affix) {
	for i := range table {
		table[i] = lookUpAffix(base + rune(i))
	}
	return table
}

func getAffix(r rune) affix {
	switch {
	case r>>8 == 0:
		return latinAffixes[byte(r)]
	case r>>8 == 0x20:
		return dashAffixes[byte(r)]
	case ClassOf(r)&(Letter|Digit|Mark) != 0:
		return 0
	case isEmoji(r):
		return prefix | suffix | symbolToken
	}
	return lookUpAffix(r)
}

// splitter cuts a run between spaces as spaCy does: it removes prefixes and
// suffixes until an exception is left, then cuts what is not a URL at its infixes.
type splitter struct {
	*Language
	tokens   []Word
	suffixes []Span
	units    []Span
	weights  []uint8
}

func (p *splitter) split(text []byte, start, end int) {
	if !p.isVersion1 && containsUnspaced(text[start:end]) {
		p.splitUnspaced(text, start, end)
		return
	}
	p.suffixes = p.suffixes[:0]
	exception := false
	for start < end {
		exception = p.isException(text[start:end], text[end:])
		if exception {
			break
		}
		before := p.prefixSize(text[start:end])
		if before > 0 {
			p.appendToken(text, start, start+before)
			start += before
			if start == end || p.isException(text[start:end], text[end:]) {
				continue
			}
		}
		after := p.suffixSize(text[start:end])
		if after > 0 {
			p.suffixes = append(p.suffixes, makeSpan(end-after, end))
			end -= after
		} else if before == 0 {
			break
		}
	}
	if exception {
		for p.dialect == slovene && end-start > 2 && text[start+1] == '.' { // "d.o.o." is three tokens
			p.appendToken(text, start, start+2)
			start += 2
		}
		p.appendToken(text, start, end)
	} else {
		p.splitAtInfixes(text, start, end)
	}
	for _, s := range slices.Backward(p.suffixes) {
		p.appendToken(text, int(s.Start), int(s.End))
	}
}

func (p *splitter) appendToken(text []byte, start, end int) {
	if start == end {
		return
	}
	token, all := Word{Span: makeSpan(start, end)}, punctuation
	for rest := text[start:end]; len(rest) > 0; token.Chars++ {
		if c := rest[0]; c < utf8.RuneSelf {
			token.Class, all, rest = token.Class|classes[c], all&latinAffixes[c], rest[1:]
			continue
		}
		r, class, size := decodeFirstRune(rest)
		token.Class, all, rest = token.Class|class, all&getAffix(r), rest[size:]
	}
	token.Class = token.Class&(Letter|Digit|Upper|Lower) | classIfSet(uint64(all), Punct)
	p.tokens = append(p.tokens, token)
}

// isException reports whether word is not split: an abbreviation or an emoticon.
func (p *splitter) isException(word, after []byte) bool {
	n := len(word) - 1
	if word[n] == '.' {
		_, class, size := decodeFirstRune(word)
		return p.dialect != polish && class&Letter != 0 && (size == n && class&Lower != 0 || p.isAbbreviation(word[:n]) ||
			p.dialect == slovene && isLikelyAbbreviation(word[:n], after))
	}
	switch n {
	case 1: // ":)", "a)" is two tokens but "8)" one
		return (word[0] == ':' || word[0] == ';') && strings.IndexByte(")(DP", word[1]) >= 0 || string(word) == "8)" ||
			p.dialect == english && string(word) == "'s"
	case 2:
		return (word[0] == ':' || word[0] == ';') && word[1] == '-' && strings.IndexByte(")(DP", word[2]) >= 0
	}
	return false
}

// isLikelyAbbreviation approximates spaCy's very long list of Slovene
// abbreviations: a short word after whose full stop the sentence goes on.
func isLikelyAbbreviation(word, after []byte) bool {
	switch string(word) {
	case "itd", "itn", "ipd": // these end sentences too, so a Language does not list them
		return true
	}
	if len(word) > 6 || len(after) < 2 || skipClass(word, 0, Lower) < len(word) {
		return false
	}
	return after[0] == ',' || after[0] == ';' || after[0] == ':' || after[0] == ' ' && getFirstClass(after[1:])&Lower != 0
}

// countLeadingBytes returns how many bytes at the start of word equal c.
func countLeadingBytes(word []byte, c byte) (n int) {
	for n < len(word) && word[n] == c {
		n++
	}
	return n
}

func (p *splitter) prefixSize(word []byte) int {
	r, class, size := decodeFirstRune(word)
	switch roles := getAffix(r); {
	case class&(Letter|Digit) != 0:
		return 0
	case r == '\'' && countLeadingBytes(word[:min(2, len(word))], '\'') == 2:
		return 2
	case roles&prefix != 0, roles&sloveneAffix != 0 && p.dialect == slovene:
		return size
	case r == '+' && getFirstClass(word[1:]) != Digit:
		return 1
	case r == '.' && countLeadingBytes(word, '.') > 1:
		return countLeadingBytes(word, '.')
	}
	return 0
}

func (p *splitter) suffixSize(word []byte) int {
	r, class, size := decodeLastRune(word)
	rest := word[:len(word)-size]
	previous, previousClass, previousSize := decodeLastRune(rest)
	switch roles := getAffix(r); {
	case class&Letter != 0:
		if (r == 's' || r == 'S') && (previous == '\'' || previous == '’') && p.dialect <= english {
			return size + previousSize
		}
		return measureUnitSize(word)
	case r == '.':
		return p.periodSuffixSize(word)
	case r == ':' && previous == ')': // spaCy sees an emoticon
		return 2
	case r == previous && (r == '…' || r == '\'' || r == '-' && p.dialect == slovene):
		return 2 * size
	case roles&suffix != 0, roles&sloveneAffix != 0 && p.dialect == slovene:
		return size
	case previousClass == Digit && (r == '+' || r == '%' || roles&currency != 0):
		return size
	}
	return 0
}

// measureUnitSize returns the size of the unit of measure that follows a number at the end of word.
func measureUnitSize(word []byte) int {
	for n := 1; n <= 4 && n < len(word); n++ {
		if ascii.IsDigit(word[len(word)-n-1]) {
			switch string(word[len(word)-n:]) {
			case "mm", "cm", "dm", "m", "km", "nm", "in", "ft", "yd", "ha", "mg", "g", "kg", "t", "lb", "oz",
				"km/h", "m/s", "mph", "kb", "KB", "mb", "MB", "gb", "GB", "TB", "K", "M", "G", "T":
				return n
			}
			break
		}
	}
	return 0
}

// periodSuffixSize is suffixSize for a word that ends in a full stop.
func (p *splitter) periodSuffixSize(word []byte) int {
	if p.dialect == polish {
		return 1
	}
	rest := bytes.TrimRight(word, ".")
	if dots := len(word) - len(rest); dots > 1 {
		return dots
	}
	r, class, size := decodeLastRune(rest)
	previous, previousClass, _ := decodeLastRune(rest[:len(rest)-size])
	switch {
	case class&Lower != 0, class == Digit && p.dialect != slovene,
		class&previousClass&Upper != 0, class&Upper != 0 && previous == '°',
		getAffix(r)&(suffix|symbolToken|hyphen) == suffix, strings.ContainsRune("%²-+|", r):
		return 1
	case p.dialect == slovene && class&Upper != 0 && previous == '.': // the second of two initials
		return size + 1
	}
	return 0
}
