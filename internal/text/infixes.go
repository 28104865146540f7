package text

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// keptInfixes are the characters at which spaCy's generic rules split a word, and
// a language's own rules do not.
type keptInfixes struct{ betweenLetters, betweenDigits string }

var keptInfixesByLanguage = map[string]keptInfixes{
	"fi": {betweenLetters: "-:", betweenDigits: "-+*^"},
	"sv": {betweenLetters: "-–—:", betweenDigits: "-+*^"},
	"de": {betweenLetters: "-–—:", betweenDigits: "+*^"},
	"da": {betweenLetters: "-–—", betweenDigits: "-+*^"},
	"nb": {betweenLetters: "-–—", betweenDigits: "-+*^"},
	"nl": {betweenLetters: "-–—/", betweenDigits: "-+*^"},
	"hu": {betweenLetters: "-–—/", betweenDigits: "-+*^"},
	"lb": {betweenLetters: "-–—/", betweenDigits: "+*^"},
	"es": {betweenLetters: "-–—", betweenDigits: "-"},
	"ro": {betweenLetters: "-–—/", betweenDigits: "-"},
	"pt": {betweenLetters: "-", betweenDigits: "-"},
	"el": {betweenLetters: "-", betweenDigits: "-"},
	"ca": {betweenLetters: "-–—"},
	"sr": {betweenLetters: "-–—"},
	"lt": {betweenDigits: "-"},
}

// splitAtInfixes cuts a word that has no prefix or suffix left.
func (p *splitter) splitAtInfixes(text []byte, start, end int) {
	word := text[start:end]
	done, maybeURL := 0, true
	for at := 0; at < len(word); {
		if c := word[at]; c < utf8.RuneSelf && classes[c]&(Letter|Digit) != 0 {
			at++
			continue
		}
		if n := p.cliticSize(word, at); n > 0 && done == 0 {
			p.appendToken(text, start, end-n)
			p.appendToken(text, end-n, end)
			return
		}
		size := p.infixSize(word, at)
		if size == 0 || at == 0 {
			_, _, size = decodeFirstRune(word[at:])
			at += size
			continue
		}
		if maybeURL && isURL(word) {
			break
		}
		p.appendToken(text, start+done, start+at)
		p.appendToken(text, start+at, start+at+size)
		at += size
		done, maybeURL = at, false
	}
	p.appendToken(text, start+done, end)
}

// cliticSize returns the size of the English ending ("n't", "'ll") whose apostrophe is at i.
func (p *splitter) cliticSize(word []byte, i int) int {
	r, _, size := decodeFirstRune(word[i:])
	if p.dialect != english || i == 0 || r != '\'' && r != '’' {
		return 0
	}
	switch string(word[i+size:]) {
	case "t":
		if i > 1 && word[i-1] == 'n' {
			return size + 2
		}
	case "m", "d", "ll", "re", "ve":
		return len(word) - i
	}
	return 0
}

func (p *splitter) infixSize(word []byte, i int) int {
	r, class, size := decodeFirstRune(word[i:])
	if class&Letter != 0 {
		return 0
	}
	roles := getAffix(r)
	if r == '…' || roles&symbolToken != 0 {
		return size
	}
	if dots := countLeadingBytes(word[i:], '.'); dots > 1 {
		return dots
	}
	previous, before, _ := decodeLastRune(word[:i])
	next, after, _ := decodeFirstRune(word[i+size:])
	var splits bool
	switch {
	case before&after&Letter != 0 && strings.ContainsRune(p.keptInfixes.betweenLetters, r),
		before&after&Digit != 0 && strings.ContainsRune(p.keptInfixes.betweenDigits, r):
	case p.dialect == polish:
		splits = roles&hyphen != 0 || r == '.' && before&(Letter|Digit) != 0 && after&(Upper|Digit) != 0 ||
			before&after&Letter != 0 && (strings.ContainsRune(",!?:<>=/()[]", r) || roles&quote != 0 && r != '\'')
	case before == Digit && (after == Digit || next == '-') && strings.ContainsRune("+-*^", r):
		splits = true
	case r == '.':
		splits = (before&Lower != 0 || getAffix(previous)&quote != 0) && (after&Upper != 0 || getAffix(next)&quote != 0)
	case r == ',':
		splits = before&after&Letter != 0
	case roles&hyphen != 0:
		return p.hyphenSize(word, i, size)
	default:
		splits = before&(Letter|Digit) != 0 && after&Letter != 0 && strings.ContainsRune(":<>=/", r)
	}
	if !splits {
		return 0
	}
	return size
}

func (p *splitter) hyphenSize(word []byte, i, size int) int {
	if word[i] == '-' {
		size = countLeadingBytes(word[i:min(i+3, len(word))], '-')
	}
	before, rest := getLastClass(word[:i]), word[i+size:]
	if getFirstClass(rest)&Letter == 0 || before&Letter == 0 && (before != Digit || p.dialect == generic) {
		return 0
	}
	if p.dialect == slovene && isSloveneEnding(rest) {
		return 0
	}
	return size
}

// isSloveneEnding recognizes the case endings that a hyphen attaches to an acronym
// or a number, as in "BTC-jev".
func isSloveneEnding(ending []byte) bool {
	for _, stem := range [...]string{"j", "ov", "ev", "sk", "t"} {
		ending = bytes.TrimPrefix(ending, []byte(stem))
	}
	switch string(ending) {
	case "", "a", "e", "i", "o", "u", "em", "om", "ih", "im", "ega", "emu", "ima", "imi":
		return true
	}
	return false
}

// isURL reports whether word is a host name, with or without a scheme, user, port and path.
func isURL(word []byte) bool {
	if bytes.IndexByte(word, '.') < 0 {
		return false
	}
	if _, rest, found := bytes.Cut(word, []byte("://")); found {
		word = rest
	}
	if end := bytes.IndexAny(word, "/?#"); end >= 0 {
		word = word[:end]
	}
	word = word[bytes.LastIndexByte(word, '@')+1:]
	if port := skipClassBackward(word, len(word), Digit); 0 < port && port < len(word) && word[port-1] == ':' {
		word = word[:port-1]
	}
	domain := skipClassBackward(word, len(word), Lower)
	if domain < 2 || len(word)-domain < 2 || word[domain-1] != '.' || bytes.Contains(word, []byte("..")) {
		return false
	}
	for _, c := range word {
		if !letterEndBytes[c] && classes[c] != Digit && c != '.' && c != '-' && c != '_' {
			return false
		}
	}
	return true
}
