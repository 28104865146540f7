package pii

import (
	"slices"
	"strings"

	"jsieve/internal/text/ascii"
)

// ibanLengths maps the country codes of the IBAN registry (ISO 13616) to the length of their IBANs.
var ibanLengths = func() map[string]int {
	lengths := map[string]int{}
	for length, countries := range map[int]string{
		15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK",
		21: "CH HR LI LV", 22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL",
		24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM",
		28: "AL AZ BY CY DO GT HN HU LB NI PL SV", 29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC",
		32: "LC", 33: "RU",
	} {
		for country := range strings.FieldsSeq(countries) {
			lengths[country] = length
		}
	}
	return lengths
}()

// numericHexCountries have a code that a hexadecimal id can start with, and only digits after it.
var numericHexCountries = [][2]byte{{'A', 'E'}, {'B', 'A'}, {'B', 'E'}, {'D', 'E'}, {'E', 'E'}}

const (
	minIBANLength    = 15
	maxIBANLength    = 34
	polishIBANLength = 28
	// maxUnregisteredLetters limits the letters after the check digits of an IBAN whose length is not
	// registered. A hexadecimal or base32 digest has more, and passes the checksum once in 97.
	maxUnregisteredLetters = 4
)

// matchIBAN matches an account number whose check digits start at first. Polish ones are also
// written without their "PL".
func (s *scanner) matchIBAN(first, digitsEnd int) int {
	countryEnd := first
	if c := s.byteAt(first - 1); c == ' ' || c == '-' {
		countryEnd--
	}
	start := countryEnd - 2
	if ascii.IsLetter(s.byteAt(start)) && ascii.IsLetter(s.byteAt(start+1)) && !s.followsAlnum(start) {
		country := [2]byte{toUpper(s.text[start]), toUpper(s.text[start+1])}
		// Some countries outside the registry issue IBANs. They are accepted in the standard form only.
		isStandardForm := countryEnd == first && ascii.IsUpper(s.text[start]) && ascii.IsUpper(s.text[start+1])
		length := ibanLengths[string(country[:])]
		if isStandardForm {
			length = 0
		}
		if length > 0 || isStandardForm {
			if end := s.findIBANEnd(country, first, length); end > 0 {
				return s.addMatch(IBAN, start, end)
			}
		}
	}
	digitCount := digitsEnd - first
	isPolishForm := digitCount == polishIBANLength-2 || digitCount == 2 && ascii.IsDigit(s.byteAt(digitsEnd+4))
	if isPolishForm && !s.followsAlnum(first) {
		if end := s.findIBANEnd([2]byte{'P', 'L'}, first, polishIBANLength); end > 0 && s.isNumeric(first, end) {
			return s.addMatch(IBAN, first, end)
		}
	}
	return 0
}

// isNumeric reports whether text[start:end] has no ASCII letter.
func (s *scanner) isNumeric(start, end int) bool {
	return !strings.ContainsFunc(string(s.text[start:end]), func(r rune) bool { return r < 0x80 && ascii.IsLetter(byte(r)) })
}

// findIBANEnd returns the end of the IBAN whose check digits start at first, or 0. With an
// expectedLength of 0 it takes upper case in groups of four, and ends at the last group where the
// checksum holds; the length of a registered country is accepted in any case and any grouping.
func (s *scanner) findIBANEnd(country [2]byte, first, expectedLength int) int {
	registeredLength := ibanLengths[string(country[:])]
	remainder, end, letterCount := 0, 0, 0
	isStandardForm := expectedLength == 0
	for i, length := first+2, 4; length < maxIBANLength && ascii.IsDigit(s.byteAt(first+1)); {
		separatorSize := s.spaceSizeAt(i) + s.dashSizeAt(i)
		if s.byteAt(i) == '\n' {
			separatorSize = 1
		}
		i += separatorSize
		c := s.byteAt(i)
		isStandardForm = isStandardForm && (separatorSize == 0 || length%4 == 0) && (ascii.IsDigit(c) || ascii.IsUpper(c))
		if !isAlnum(c) || !isStandardForm && length >= registeredLength {
			break
		}
		remainder = mod97(remainder, toUpper(c))
		i++
		length++
		if ascii.IsLetter(c) {
			if slices.Contains(numericHexCountries, country) {
				break
			}
			letterCount++
		}
		hasValidLength := length == registeredLength || isStandardForm && length >= minIBANLength && letterCount <= maxUnregisteredLetters
		if hasValidLength && !isAlnum(s.byteAt(i)) && mod97(remainder, country[0], country[1], s.text[first], s.text[first+1]) == 1 {
			end = i
			if length == registeredLength {
				break
			}
		}
	}
	return end
}

// mod97 appends characters to a remainder as ISO 13616 does: A is 10, Z is 35.
func mod97(remainder int, chars ...byte) int {
	for _, c := range chars {
		if ascii.IsDigit(c) {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c-'A') + 10) % 97
		}
	}
	return remainder
}

// The lengths of a payment card number.
const (
	minCardDigits = 12
	maxCardDigits = 19
)

// matchCard matches a payment card number, ungrouped or in the groups printed on cards. The number
// must pass the Luhn checksum, and have either an issuer's prefix and length or a label.
func (s *scanner) matchCard(start, end int) int {
	var buffer [maxCardDigits]byte
	if end-start > len(buffer) {
		return 0
	}
	digits := append(buffer[:0], s.text[start:end]...)
	isGrouped := len(digits) == 4
	// An expiry date or a security code may follow, so the longest valid prefix of the groups counts.
	matchEnd := 0
	for {
		if len(digits) >= minCardDigits && passesLuhn(digits) && s.isDelimited(start, end) {
			hasIssuer := hasCardIssuer(digits) && (len(digits) != 13 || !isBarcode(digits))
			if hasIssuer || s.hasLabelNearby(start, cardLabel) {
				matchEnd = end
			}
		}
		groupStart := end + s.spaceSizeAt(end) + s.dashSizeAt(end)
		groupEnd := s.findDigitsEnd(groupStart)
		groupSize := groupEnd - groupStart
		if !isGrouped || groupSize == 0 || groupSize > 6 || len(digits)+groupSize > len(buffer) || groupSize < 3 && len(digits) < 10 {
			break
		}
		if matchEnd > 0 && len(digits) >= 15 {
			break
		}
		digits = append(digits, s.text[groupStart:groupEnd]...)
		end = groupEnd
	}
	if matchEnd == 0 {
		return 0
	}
	return s.addMatch(Card, start, matchEnd)
}

func hasCardIssuer(digits []byte) bool {
	length := len(digits)
	switch prefix := parseDecimal(digits[:4]); {
	case prefix/100 == 34 || prefix/100 == 37: // American Express
		return length == 15
	case prefix == 1800 || prefix == 2131: // the old ranges of JCB
		return length == 15
	case prefix/100 == 30 || prefix/100 == 36 || prefix/100 == 38: // Diners Club
		return length == 14 || length == 16
	case prefix >= 2200 && prefix <= 2204 || prefix >= 2221 && prefix <= 2720 || prefix/100 == 35: // Mir, Mastercard, JCB
		return length == 16
	case prefix/1000 == 4: // Visa
		return length == 13 || length == 16 || length == 19
	case prefix == 5018 || prefix == 5020 || prefix == 5038 || prefix == 5893 || prefix == 6304 ||
		prefix == 6759 || prefix >= 6761 && prefix <= 6763: // Maestro, in every length
		return true
	default: // Mastercard, Discover, UnionPay
		return prefix >= 5000 && prefix < 7000 && (length == 16 || length == 19)
	}
}

// isBarcode reports whether 13 digits pass the checksum of an EAN-13 product code.
func isBarcode(digits []byte) bool { return computeWeightedSum(digits, "1313131313131")%10 == 0 }

func passesLuhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		n := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			n = 2*n%10 + n/5
		}
		sum += n
	}
	return sum%10 == 0
}
