// Package pii finds personal data in text: contact details, addresses and identifiers.
//
// Every match contains a trigger: a digit, an "@", a ":" or the bracket of "[at]". One pass skips to
// the triggers, and only then reads the few words around them. A label is a word that says what
// the next number is, such as "tel."; a role is the set of meanings that a word can have there.
package pii

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

	"jsieve/internal/platform/swar"
	"jsieve/internal/text/ascii"
)

// Match is one piece of personal data, at the bytes text[Start:End].
type Match struct {
	Kind       Kind
	Start, End int
}

// Find returns the personal data of the given kinds, in text order and without overlaps.
// It reuses the storage of buffer, which may be nil.
func Find(buffer []Match, text []byte, kinds Kind) []Match {
	if needsFolding(text) {
		return findFolded(buffer, text, kinds)
	}
	matches, hasInvisible := findASCII(buffer, text, kinds)
	if hasInvisible {
		return findFolded(matches, text, kinds)
	}
	return matches
}

// findASCII is Find for a text whose triggers are all ASCII. hasInvisible reports that an invisible
// character beside a trigger may have hidden a match; searching the entire text for one would be slower.
func findASCII(buffer []Match, text []byte, kinds Kind) (matches []Match, hasInvisible bool) {
	s := scanner{text: text, kinds: kinds, matches: buffer[:0]}
	for i := findNextTrigger(text, 0); i < len(text); i = findNextTrigger(text, i) {
		switch c := text[i]; {
		case ascii.IsDigit(c):
			start := i
			i = s.matchNumber(start)
			hasInvisible = hasInvisible || touchesInvisible(text, start, i)
		case c == '@' && kinds&Email != 0:
			hasInvisible = hasInvisible || hasInvisibleNearby(text, i)
			i = max(i+1, s.matchPlainEmail(i))
		case isBracket(c) && kinds&Email != 0:
			i = max(i+1, s.matchObfuscatedEmail(i))
		case c == ':' && kinds&(IP|PublicIP) != 0:
			i = s.matchIPv6(i)
		default:
			i++
		}
	}
	return s.matches, hasInvisible
}

// AppendMasked appends text to dst with each match replaced by its kind, as in "[EMAIL]".
func AppendMasked(dst, text []byte, matches []Match) []byte {
	return appendReplaced(dst, text, matches, false)
}

// AppendPseudonymized is AppendMasked with a digest of each match, as in "[EMAIL-5d41402abc4b2a76]",
// so that distinct ids stay distinct and references to them stay valid.
func AppendPseudonymized(dst, id []byte, matches []Match) []byte {
	return appendReplaced(dst, id, matches, true)
}

func appendReplaced(dst, text []byte, matches []Match, hasDigest bool) []byte {
	const digestBytes = 8
	from := 0
	for _, m := range matches {
		dst = append(append(dst, text[from:m.Start]...), '[')
		for _, c := range []byte(m.Kind.String()) {
			dst = append(dst, toUpper(c))
		}
		if hasDigest {
			digest := sha256.Sum256(text[m.Start:m.End])
			dst = hex.AppendEncode(append(dst, '-'), digest[:digestBytes])
		}
		dst = append(dst, ']')
		from = m.End
	}
	return append(dst, text[from:]...)
}

// Mask returns a copy of text with every kind masked. Mask a text before cutting an excerpt
// from it: a truncated address does not match.
func Mask(text []byte) []byte {
	return AppendMasked(nil, text, Find(nil, text, All))
}

// scanner holds one search. Its match methods return the end of the match they
// recorded, or 0.
type scanner struct {
	text    []byte
	kinds   Kind
	matches []Match
}

// addMatch records a match and returns its end. Matches that overlap become one.
// It rejects a number that starts inside a UUID, and then returns 0.
func (s *scanner) addMatch(kind Kind, start, end int) int {
	if kind&(IBAN|Card|Phone|PESEL|EMSO) != 0 && s.isInsideUUID(start) {
		return 0
	}
	for n := len(s.matches); n > 0 && s.matches[n-1].End > start; n-- {
		last := s.matches[n-1]
		if last.Start < start {
			kind, start = last.Kind, last.Start
		}
		end = max(end, last.End)
		s.matches = s.matches[:n-1]
	}
	s.matches = append(s.matches, Match{Kind: kind, Start: start, End: end})
	return end
}

// isInsideUUID reports whether offset lies in a UUID, whose groups can pass a checksum by chance.
func (s *scanner) isInsideUUID(offset int) bool {
	for start := max(0, offset-len(uuidPattern)+1); start <= offset; start++ {
		if hasUUIDPrefix(s.text[start:]) {
			return true
		}
	}
	return false
}

const uuidPattern = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"

func hasUUIDPrefix(text []byte) bool {
	if len(text) < len(uuidPattern) {
		return false
	}
	for i, c := range text[:len(uuidPattern)] {
		if isHyphen := uuidPattern[i] == '-'; isHyphen && c != '-' || !isHyphen && !isHex(c) {
			return false
		}
	}
	return true
}

// matchNumber tries every kind that could hold the run of digits at start, and returns the offset at which to continue.
func (s *scanner) matchNumber(start int) int {
	end := s.findDigitsEnd(start)
	n, matched := end-start, 0
	if s.kinds&Email != 0 {
		matched = s.matchEscapedEmail(start)
	}
	if matched == 0 && n <= 11 && s.kinds&PESEL != 0 {
		matched = s.matchPESEL(start, end)
	}
	if matched == 0 && n == 13 && s.kinds&EMSO != 0 {
		matched = s.matchEMSO(start, end)
	}
	if matched == 0 && n >= 2 && s.kinds&IBAN != 0 {
		matched = s.matchIBAN(start, end)
	}
	if matched == 0 && n >= 4 && s.kinds&Card != 0 {
		matched = s.matchCard(start, end)
	}
	if matched == 0 && n <= 3 && s.kinds&(IP|PublicIP) != 0 {
		matched = s.matchIPv4(start, end)
	}
	if matched == 0 && s.kinds&Phone != 0 {
		matched = s.matchPhone(start, end)
	}
	if matched == 0 && n <= 5 && s.kinds&Address != 0 {
		matched = s.matchAddress(start, end)
	}
	return max(end, matched)
}

// isTrigger accepts the opening brackets and a range that holds the digits, ':' and '@'.
func isTrigger(c byte) bool { return c >= '0' && c <= '@' || isBracket(c) }

func isBracket(c byte) bool { return c == '(' || c|0x20 == '{' }

// findNextTrigger returns the position of the first trigger at or after i, or len(text).
func findNextTrigger(text []byte, i int) int {
	for ; i+swar.Size <= len(text); i += swar.Size {
		word := binary.LittleEndian.Uint64(text[i:])
		low := word &^ swar.HighBits
		nonBrackets := swar.MatchOthers(low|swar.LowercaseBits, '{') & swar.MatchOthers(low, '(')
		if triggers := (swar.MatchASCIIRange(low, '0', '@') | ^nonBrackets) &^ word & swar.HighBits; triggers != 0 {
			return i + swar.FindFirst(triggers)
		}
	}
	for i < len(text) && !isTrigger(text[i]) {
		i++
	}
	return i
}
