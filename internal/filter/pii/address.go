package pii

import (
	"bytes"

	"jsieve/internal/text/ascii"
)

// maxAddressWords is how far before a house number the word that says "resides" may stand.
const maxAddressWords = 12

// matchAddress matches a street address around the house number text[start:end], if it is somebody's
// home: words such as "zamieszkały" or "home address" lead to it, or it names an apartment. The seat of
// an office or a street in a novel is no personal data.
func (s *scanner) matchAddress(start, end int) int {
	if s.byteAt(start-1) != ' ' && s.byteAt(start-1) != '\n' && s.byteAt(start-1) != 0xa0 && start > 0 {
		return 0
	}
	end = s.findHouseNumberEnd(end)
	if end == 0 {
		return 0
	}
	if matched := s.matchStreetAfterNumber(start, end); matched > 0 {
		return matched
	}
	return s.matchStreetBeforeNumber(start, end)
}

// findHouseNumberEnd extends a number that ends at i over the rest of "12a" or "12/14". It returns 0
// if the digits start something else, such as "12,5" or a postcode.
func (s *scanner) findHouseNumberEnd(i int) int {
	for range 3 {
		if ascii.IsLetter(s.byteAt(i)) {
			i++
		}
		if s.byteAt(i) != '/' || !ascii.IsDigit(s.byteAt(i+1)) {
			break
		}
		i = s.findDigitsEnd(i + 1)
	}
	if c := s.byteAt(i); isAlnum(c) || (c == ',' || c == '.' || c == '-' || c == ':') && ascii.IsDigit(s.byteAt(i+1)) {
		return 0
	}
	return i
}

// matchStreetAfterNumber matches the English order: "12 Elm Street, Apt 4".
func (s *scanner) matchStreetAfterNumber(start, end int) int {
	if s.byteAt(end) != ' ' || !ascii.IsUpper(s.byteAt(end+1)) && !ascii.IsDigit(s.byteAt(end+1)) {
		return 0
	}
	for n := range 4 {
		w := s.findWordAfter(end)
		if w.end == 0 {
			return 0
		}
		end = w.end
		if n > 0 && s.getRole(w)&streetSuffix != 0 {
			end, isApartment := s.findApartmentEnd(end)
			if from, resides, _ := s.scanAddressPrefix(start); resides {
				return s.addMatch(Address, from, s.findTownEnd(end))
			} else if isApartment {
				return s.addMatch(Address, start, s.findTownEnd(end))
			}
			return 0
		}
		if !s.isCapitalized(w) && (n > 0 || !ascii.IsDigit(s.text[w.start])) {
			return 0
		}
	}
	return 0
}

// matchStreetBeforeNumber matches the Polish and Slovene order: "ul. Długa 5 m. 3", "Tržaška cesta 12".
func (s *scanner) matchStreetBeforeNumber(start, end int) int {
	if s.letterSizeBefore(start-1) == 0 && s.byteAt(start-1) != 0xa0 {
		return 0
	}
	name := s.findWordBefore(start)
	if name.end-name.start == 2 && s.getRole(name)&labelLink != 0 { // "ul. Długa nr 5"
		name = s.findWordBefore(name.start)
	}
	if !s.isCapitalized(name) && (name.end-name.start > len("nabrežje") || s.getRole(name)&streetSuffix == 0) {
		return 0
	}
	from, resides, street := s.scanAddressPrefix(name.end)
	// A village has no streets, and Slovene omits the word for one. A town must then follow.
	if street < 0 {
		inVillage := resides && end-start < len("1900") && s.byteAt(end) == ',' && (s.findTownEnd(end) > end || s.isCapitalized(s.findWordAfter(end)))
		if !inVillage {
			return 0
		}
	}
	end, isApartment := s.findApartmentEnd(end)
	if resides {
		return s.addMatch(Address, from, s.findTownEnd(end))
	}
	if isApartment && s.getRole(s.findWordAt(street))&streetPrefix != 0 {
		return s.addMatch(Address, street, s.findTownEnd(end))
	}
	return 0
}

// scanAddressPrefix walks back from i over the words that can be part of an address. It returns the start
// of the earliest toponym, whether the walk ended at words of residence, and the start of the
// nearest word that shows this to be a street address (-1 if there is none).
func (s *scanner) scanAddressPrefix(i int) (from int, resides bool, street int) {
	from, street = i, -1
	var next role // of the word after the current one
	for range maxAddressWords {
		w := s.findWordBefore(i)
		if w.end == 0 {
			break
		}
		r := s.getRole(w)
		if street < 0 && (r&(streetPrefix|streetSuffix|addressWord) != 0 || r&residence != 0 && s.byteAt(w.end) == ':') {
			street = w.start
		}
		switch word := s.text[w.start:w.end]; {
		case bytes.EqualFold(word, []byte("stan")) && s.byteAt(w.end) != '.': // a state, or a name
			return from, false, street
		case string(word) == "live" && s.byteAt(w.start-2) == 'I',
			r&residence != 0, r&home != 0 && next&addressWord != 0, r&addressWord != 0 && next&residenceOf != 0:
			return from, true, street
		case r&(addressLink|addressWord|residenceOf) != 0 && r&streetSuffix == 0:
		case r&(streetPrefix|streetSuffix) != 0 || s.isCapitalized(w) || ascii.IsDigit(s.text[w.start]):
			from = w.start
		default:
			return from, false, street
		}
		i, next = w.start, r
	}
	return from, false, street
}

// findApartmentEnd extends an address that ends at i over "m. 3" or "Suite 200", and reports an apartment.
func (s *scanner) findApartmentEnd(i int) (end int, isApartment bool) {
	w := s.findWordAfter(i)
	r := s.getRole(w)
	if r&(apartment|unit) == 0 {
		return i, false
	}
	number := s.findWordAfter(w.end)
	if number.end == 0 || !ascii.IsDigit(s.text[number.start]) {
		return i, false
	}
	return number.end, r&apartment != 0
}

// findTownEnd extends an address that ends at i over ", 00-950 Warszawa" or ", 1000 Ljubljana".
func (s *scanner) findTownEnd(i int) int {
	code := s.findWordAfter(i)
	if code.end-code.start == 2 && s.byteAt(code.end) == '-' {
		code.end = s.findDigitsEnd(code.end + 1)
	}
	if code.end-code.start < 4 || !ascii.IsDigit(s.text[code.start]) || s.byteAt(i) == '.' {
		return i
	}
	if town := s.findWordAfter(code.end); s.isCapitalized(town) {
		return town.end
	}
	return i
}
