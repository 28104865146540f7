package pii

import (
	"strings"
	"time"

	"jsieve/internal/text/ascii"
)

// isDelimited reports whether text[start:end] is an entire number, rather than part of a decimal,
// a URL or a longer code, where one in ten would pass a checksum by chance.
func (s *scanner) isDelimited(start, end int) bool {
	return s.isStartDelimited(start) && s.isEndDelimited(end)
}

func (s *scanner) isStartDelimited(start int) bool {
	before := s.byteAt(start - 1)
	switch {
	case s.followsAlnum(start), before == '_':
		return false
	case strings.IndexByte("/=-", before) >= 0 && isAlnum(s.byteAt(start-2)):
		return false
	case before == '.' && ascii.IsDigit(s.byteAt(start-2)), before == ',' && s.byteAt(start-2) == '0' && !ascii.IsDigit(s.byteAt(start-3)):
		return false
	}
	return true
}

func (s *scanner) isEndDelimited(end int) bool {
	after := s.byteAt(end)
	return !isAlnum(after) && after != '_' && (after != '.' && after != '-' || !ascii.IsDigit(s.byteAt(end+1)))
}

// matchPESEL matches the Polish national number: YYMMDD with the century in the month, four digits
// and a check digit.
func (s *scanner) matchPESEL(start, end int) int {
	var buffer [11]byte
	digits := append(buffer[:0], s.text[start:end]...)
	isGrouped := len(digits) < len(buffer)
	for len(digits) < len(buffer) {
		if c := s.byteAt(end); c != ' ' && c != '-' || !ascii.IsDigit(s.byteAt(end+1)) {
			return 0
		}
		next := s.findDigitsEnd(end + 1)
		if len(digits)+next-end-1 > len(buffer) {
			return 0
		}
		digits = append(digits, s.text[end+1:next]...)
		end = next
	}
	month := parseDecimal(digits[2:4])
	year := [...]int{1900, 2000, 2100, 2200, 1800}[month/20] + parseDecimal(digits[:2])
	if computeWeightedSum(digits, "13791379131")%10 != 0 || !isDate(year, month%20, parseDecimal(digits[4:6])) {
		return 0
	}
	// Without a label, an unlikely birth year means some other number, such as a US patent's.
	if !isGrouped && s.isDelimited(start, end) && year >= 1925 && year < 2050 || s.hasLabel(start, idLabel) {
		return s.addMatch(PESEL, start, end)
	}
	return 0
}

// matchEMSO matches the Slovene national number: DDMMYYY, a register, three digits and a check digit.
func (s *scanner) matchEMSO(start, end int) int {
	digits := s.text[start:end]
	year := 1000 + parseDecimal(digits[4:7])
	if year < 1100 {
		year += 1000
	}
	if year >= 1800 && computeWeightedSum(digits, "7654327654321")%11 == 0 && isDate(year, parseDecimal(digits[2:4]), parseDecimal(digits[:2])) &&
		(year >= 1925 && year < 2050 && s.isDelimited(start, end) && !isBarcode(digits) || s.hasLabelNearby(start, idLabel)) {
		return s.addMatch(EMSO, start, end)
	}
	return 0
}

func parseDecimal(digits []byte) (n int) {
	for _, c := range digits {
		n = n*10 + int(c-'0')
	}
	return n
}

func computeWeightedSum(digits []byte, weights string) (sum int) {
	for i, c := range digits {
		sum += int(c-'0') * int(weights[i]-'0')
	}
	return sum
}

func isDate(year, month, day int) bool {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return int(date.Month()) == month && date.Day() == day
}
