package pii

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"jsieve/internal/text/ascii"
)

// The digits in a phone number: local, with a country code, and at most (E.164).
const (
	minPhoneDigits         = 7
	minInternationalDigits = 10
	maxPhoneDigits         = 15
	maxUngroupedDigits     = 13 // more in a row without a "+" are a bar code
)

// matchPhone matches a number that follows a label, another phone number or the "+" of a country code,
// or that is written as only phone numbers are.
func (s *scanner) matchPhone(first, end int) int {
	digits := end - first
	for next := s.findNextPhoneGroup(end); next > 0; next = s.findNextPhoneGroup(end) {
		groupEnd := s.findDigitsEnd(next)
		if digits+groupEnd-next > maxPhoneDigits {
			break
		}
		digits += groupEnd - next
		end = groupEnd
	}
	if digits < minPhoneDigits || digits > maxPhoneDigits || isDateOrYears(s.text[first:end]) || s.getRole(s.findWordAfter(end))&currency != 0 {
		return 0
	}
	start := first
	if s.byteAt(start-1) == ' ' && s.byteAt(start-2) == '+' {
		start--
	}
	international := s.byteAt(start-1) == '+'
	if international {
		start--
	}
	if s.byteAt(start-1) == '(' && bytes.IndexByte(s.text[start:end], ')') >= 0 {
		start--
	}
	isGrouped := digits < end-first
	if !isGrouped && digits > maxUngroupedDigits && s.byteAt(first-1) != '+' {
		return 0
	}
	if !isGrouped && s.byteAt(first-1) == '/' && s.byteAt(s.findWordBefore(first).start-1) == '/' { // a segment of a URL's path
		return 0
	}
	international = international && s.byteAt(first-1) == '+' && digits >= minInternationalDigits && s.text[first] != '0' &&
		(!s.followsAlnum(start) || isGrouped && s.followsWord(start)) && !isAmount(s.text[first:end])
	if international || s.hasLabel(start, phoneLabel) || s.followsPhoneSign(start) {
		return s.addMatch(Phone, start, end)
	}
	isPhone := s.followsPhone(start) || s.hasPhoneForm(start, first, end) || s.hasPhoneContext(start, end, digits)
	if isPhone && !s.hasOtherLabel(start) {
		return s.addMatch(Phone, start, end)
	}
	return 0
}

// hasOtherLabel reports whether the nearest label before offset i names another kind of number.
func (s *scanner) hasOtherLabel(i int) bool {
	for range maxContextWords {
		w := s.findWordBefore(i)
		r := s.getRole(w)
		if w.end == 0 || ascii.IsDigit(s.text[w.start]) || r&(phoneLabel|phoneContext) != 0 {
			return false
		}
		if r&otherIDLabel != 0 {
			return true
		}
		if r&labelLink == 0 {
			return false
		}
		i = w.start
	}
	return false
}

// hasPhoneContext reports whether the number text[start:end] is in a sentence about telephoning or is
// followed by a label, as in "(mobile)". This evidence is weak, so amounts and dates are excluded.
func (s *scanner) hasPhoneContext(start, end, digitCount int) bool {
	number := s.text[start:end]
	if !s.isPhoneDelimited(start, end) || ascii.IsDigit(s.byteAt(start-2)) && s.byteAt(start-1) != '\n' || isAmount(number) ||
		bytes.HasSuffix(number, []byte("000")) || bytes.Count(number, []byte("/")) > 1 || hasThousandsGroups(number) && digitCount != 9 ||
		startsWithDate(number) || number[1] == '.' || s.byteAt(end) == ':' || s.byteAt(end) == ',' && ascii.IsDigit(s.byteAt(end+1)) {
		return false
	}
	suffixStart := end + s.spaceSizeAt(end)
	if c := s.byteAt(suffixStart); c == '(' || c == '-' {
		suffixStart++
	}
	if suffix := s.findWordAt(suffixStart); s.getRole(suffix)&phoneSuffix != 0 && !ascii.IsLetter(s.byteAt(suffix.end+1)) {
		return true
	}
	return s.hasLabelNearby(start, phoneContext)
}

// hasThousandsGroups reports whether number is grouped like 12 345 678 or 12.345.678.
func hasThousandsGroups(number []byte) bool {
	for i, c := range number {
		isSeparator := c == ' ' || c == '.'
		if isSeparator != ((len(number)-i)%4 == 0) {
			return false
		}
	}
	return true
}

// startsWithDate reports whether the first groups of number are a date, as in "2019-01-31 12".
func startsWithDate(number []byte) bool {
	const dateLength = len("2019-01-31")
	return len(number) > dateLength && !ascii.IsDigit(number[dateLength]) && isDateOrYears(number[:dateLength])
}

// followsWord reports whether lowercase letters precede offset i, as where text extraction has lost
// the space before a number. Codes have capitals there, and hashes have digits among the letters.
func (s *scanner) followsWord(i int) bool {
	for j := i - 3; j < i; j++ {
		if c := s.byteAt(j); !ascii.IsLetter(c) || ascii.IsUpper(c) && j > i-3 {
			return false
		}
	}
	w := s.findWordBefore(i)
	return w.end == i && s.isStartDelimited(w.start) && !bytes.ContainsAny(s.text[w.start:i], "0123456789")
}

// phoneSigns are pictures of a telephone, and labels in the scripts that findWordBefore does not read.
var phoneSigns = strings.Fields(`☎ ☏ ✆ 📞 📱 📲 ℡ 電話 电话 電話番号 电话号码 電話號碼 手机 手機 手机号 手机号码 携帯 传真 傳真 热线
	전화 전화번호 연락처 휴대폰 팩스 هاتف الهاتف جوال تلفن موبايل موبایل טלפון טל נייד फोन फ़ोन मोबाइल ফোন মোবাইল โทร โทรศัพท์`)

// followsPhoneSign reports whether one of phoneSigns precedes offset i.
func (s *scanner) followsPhoneSign(i int) bool {
	const maxSignBytes = 32
	before := bytes.TrimRight(s.text[max(0, i-maxSignBytes-maxLabelGap):i], " :.\ufe0f：は")
	if len(before) == 0 || before[len(before)-1] < utf8.RuneSelf {
		return false
	}
	return slices.ContainsFunc(phoneSigns, func(sign string) bool { return bytes.HasSuffix(before, []byte(sign)) })
}

// isPhoneDelimited is isDelimited, except that a word or an extension may touch the number.
func (s *scanner) isPhoneDelimited(start, end int) bool {
	hasExtension := s.byteAt(end) == 'x' && ascii.IsDigit(s.byteAt(end+1))
	precedesWord := ascii.IsUpper(s.byteAt(end)) && ascii.IsLetter(s.byteAt(end+1)) && !ascii.IsUpper(s.byteAt(end+1)) && ascii.IsLetter(s.byteAt(end+2))
	return (s.isStartDelimited(start) || s.followsWord(start)) && (s.isEndDelimited(end) || hasExtension || precedesWord)
}

// hasPhoneForm reports whether the number text[start:end], whose digits begin at first, needs no
// label: it is North American, a Polish mobile with hyphens, or opens with the 0 of a trunk code, as no amount does.
func (s *scanner) hasPhoneForm(start, first, end int) bool {
	// A postcode may stand before an American number, but digits before a 0 make it part of an account or amount.
	endsLongerNumber := ascii.IsDigit(s.byteAt(start-2)) && s.byteAt(start-1) != '\n' && (s.byteAt(start-1) != ' ' || s.text[first] == '0')
	if !s.isPhoneDelimited(start, end) || endsLongerNumber || s.findNextPhoneGroup(end) > 0 || s.byteAt(end) == ':' {
		return false
	}
	// The form has the size of each group of digits, each followed by its separator.
	var buf [2 * maxPhoneDigits]byte
	form, digits := buf[:0], 0
	for i := first; i > 0 || len(form) == 0; i = s.findNextPhoneGroup(i) {
		size := s.findDigitsEnd(i) - i
		digits += size
		i += size
		form = append(form, '0'+byte(size), s.byteAt(i))
	}
	form = form[:len(form)-1]
	if bytes.HasPrefix(s.text[first:], []byte("00")) { // the international prefix, then a country code
		return s.byteAt(first+2) > '0' && digits >= 2+minInternationalDigits && form[0] <= '5' && len(form) >= 7 && bytes.IndexByte(form, '/') < 0
	}
	if s.text[first] == '0' {
		if form[0] == '3' && digits == 10 && isNIP(s.text[first:end]) {
			return false
		}
		// Only the area code is separated by a slash; a later one marks a case number, as in 018-179/2014.
		return digits >= 9 && digits <= 11 && isTrunkForm(form) && bytes.LastIndexByte(form, '/') <= 1
	}
	if s.text[first] == '1' && form[0] == '1' && form[1] != '.' {
		form = form[2:]
	}
	switch string(form) {
	case "3-3-4", "3.3.4", "3)3-4", "3)3 4", "3)3.4", "3 3-4", "3/3-4", "2)4-4", "2)5-4", "2)3 2 2", "2)3-2-2":
		return true
	case "3-3-3": // Poland's mobile numbers start with 5 to 8
		return s.text[first] >= '5' && s.text[first] <= '8'
	}
	return false
}

// isNIP reports whether number is a Polish tax number: ten digits, with hyphens, and a valid checksum.
func isNIP(number []byte) bool {
	digits := bytes.ReplaceAll(number, []byte("-"), nil)
	return len(digits) == 10 && len(number) == 13 && computeWeightedSum(digits[:9], "657234567")%11 == int(digits[9]-'0')
}

// isTrunkForm excludes the forms of ISBNs, dates, times, decimals and postcodes.
func isTrunkForm(form []byte) bool {
	switch string(form) {
	case "2 2 2 2 2", "2.2.2.2.2", "5 6", "4 6", "4 7", "4-7":
		return true
	}
	return len(form) >= 5 && form[0] <= '5' && !bytes.ContainsAny(form, "1.") && (form[0] != '2' || form[2] != '2' || form[4] == '3')
}

// findNextPhoneGroup returns the start of the digits that continue a number ending at i, or 0.
func (s *scanner) findNextPhoneGroup(i int) int {
	if s.byteAt(i) == '.' && ascii.IsDigit(s.byteAt(i+1)) {
		return i + 1
	}
	for range 3 {
		size := s.spaceSizeAt(i) + s.dashSizeAt(i)
		if c := s.byteAt(i); c == '(' || c == ')' || c == '/' {
			size = 1
		}
		if size == 0 {
			break
		}
		i += size
		if ascii.IsDigit(s.byteAt(i)) {
			return i
		}
	}
	return 0
}

// followsPhone reports whether a number at i is the next in a list of phone numbers.
func (s *scanner) followsPhone(i int) bool {
	if len(s.matches) == 0 || s.matches[len(s.matches)-1].Kind != Phone {
		return false
	}
	previous := s.matches[len(s.matches)-1].End
	if i-previous <= 3 {
		return true
	}
	w := s.findWordBefore(i)
	return w.start >= previous && w.start-previous <= 3 && s.getRole(w)&listLink != 0
}

// isAmount reports whether digits after a "+" are rather a decimal or a row of a table: a phone
// number written with dots has three or more groups and no spaces.
func isAmount(number []byte) bool {
	dots := bytes.Count(number, []byte("."))
	return dots == 1 || dots > 1 && bytes.IndexByte(number, ' ') >= 0
}

// isDateOrYears reports whether a number is written like 2019-01-31, 31.01.2019 or 1914-1918.
func isDateOrYears(number []byte) bool {
	isYear := func(b []byte) bool {
		return ascii.IsDigit(b[2]) && ascii.IsDigit(b[3]) && (b[0] == '1' && b[1]-'5' < 5 || b[0] == '2' && b[1] == '0')
	}
	n := len(number)
	switch {
	case n == 10 && !ascii.IsDigit(number[4]) && number[4] != ' ' && number[4] == number[7]:
		return isYear(number)
	case n == 10 && !ascii.IsDigit(number[2]) && number[2] != ' ' && number[2] == number[5]:
		return isYear(number[6:])
	case n == 9 && number[4] == '-', n == 11 && string(number[4:7]) == "–":
		return isYear(number) && isYear(number[n-4:])
	}
	return false
}
