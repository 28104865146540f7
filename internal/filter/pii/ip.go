package pii

import (
	"bytes"
	"net/netip"

	"jsieve/internal/text/ascii"
)

// matchIPv4 matches four dotted numbers, unless they look like a version or a section number.
func (s *scanner) matchIPv4(start, end int) int {
	if s.byteAt(end) != '.' || isAlnum(s.byteAt(start-1)) || s.byteAt(start-1) == '.' && ascii.IsDigit(s.byteAt(start-2)) {
		return 0
	}
	for part, from := 0, start; ; part++ {
		if n := end - from; n == 0 || n > 3 || parseDecimal(s.text[from:end]) > 255 || n > 1 && s.text[from] == '0' {
			return 0
		}
		if part == 3 {
			break
		}
		if s.byteAt(end) != '.' {
			return 0
		}
		from, end = end+1, s.findDigitsEnd(end+1)
	}
	if end-start == len("1.2.3.4") && !s.hasLabelNearby(start, ipLabel) || ascii.IsLetter(s.byteAt(end)) || s.byteAt(end) == '.' && ascii.IsDigit(s.byteAt(end+1)) ||
		s.getRole(s.findWordBefore(start))&sectionLabel != 0 {
		return 0
	}
	address, err := netip.ParseAddr(string(s.text[start:end]))
	if err != nil {
		return 0
	}
	return s.addIP(address, start, end)
}

func isHex(c byte) bool { return ascii.IsDigit(c) || (c|0x20)-'a' < 6 }

// matchIPv6 matches an address whose first colon is at i. Unlike the other kinds, it returns the offset
// at which to continue even without a match.
func (s *scanner) matchIPv6(i int) int {
	const maxLength = len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255")
	start, end := i, i
	for i-start < 4 && isHex(s.byteAt(start-1)) {
		start--
	}
	for c := s.byteAt(end); end-start <= maxLength && (isHex(c) || c == ':' || c == '.'); c = s.byteAt(end) {
		end++
	}
	for end > i+1 && (s.text[end-1] == '.' || s.text[end-1] == ':' && s.text[end-2] != ':') {
		end--
	}
	candidate := s.text[start:end]
	// The length and the digit exclude "a::b" in program text and "x[1::2]".
	if len(candidate) < len("fe80::1") || isAlnum(s.byteAt(start-1)) || isAlnum(s.byteAt(end)) ||
		!bytes.Contains(candidate, []byte("::")) && bytes.Count(candidate, []byte(":")) < 6 ||
		!bytes.ContainsAny(candidate, "0123456789") {
		return i + 1
	}
	address, err := netip.ParseAddr(string(candidate))
	if err != nil {
		return i + 1
	}
	return max(end, s.addIP(address, start, end))
}

// addIP records address, the content of text[start:end], if the selected kinds include it.
func (s *scanner) addIP(address netip.Addr, start, end int) int {
	if s.kinds&IP == 0 && (!address.IsGlobalUnicast() || address.IsPrivate()) {
		return 0
	}
	return s.addMatch(IP, start, end)
}
