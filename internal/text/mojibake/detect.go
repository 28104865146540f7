package mojibake

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/platform/swar"
)

// A Detector counts the characters and words that a wrong code page has garbled. It
// reuses its memory, and is not safe for concurrent use. The zero value is ready.
type Detector struct{ repairer Repairer }

// probeCount is the number of positions at which a text is sampled. A wrong code
// page garbles nearly every non-ASCII character, so a sample finds it, and only
// then is the entire text examined.
const probeCount = 6

// Count returns the number of encoding errors in text. language is its ISO 639-1
// code, or "" if it is unknown.
func (d *Detector) Count(text []byte, language string) int {
	offset := indexNonASCII(text)
	if offset == len(text) {
		return 0
	}
	table := getRoleTable()
	var fitOnce, fitTwice pageSet // the code pages that explain one probe, and two
	isLegacyCandidate, thaiOffset := false, -1
	stride, probes, eastAsianOffset := max(len(text)/probeCount, 64), 0, -1
	for ; offset < len(text); probes++ {
		if text[offset] >= 0xE3 && (eastAsianOffset < 0 || probes == 1) { // from U+3000
			eastAsianOffset = offset
		}
		if bytes.HasPrefix(text[offset:], []byte("\xE0\xB9")) || bytes.HasPrefix(text[offset:], []byte("\xE0\xB8")) {
			thaiOffset = offset
		}
		pages := findFittingPages(table, text, offset)
		fitOnce, fitTwice = fitOnce|pages, fitTwice|fitOnce&pages
		isLegacyCandidate = isLegacyCandidate || isLegacyError(text, offset)
		offset = min(offset+stride, len(text))
		for offset < len(text) && !utf8.RuneStart(text[offset]) {
			offset++
		}
		offset += indexNonASCII(text[offset:])
	}
	isUTF8Candidate := fitTwice != 0 || fitOnce != 0 && probes <= 3
	for index := 0; eastAsianOffset >= 0 && index < len(multiByteEncodings) && !isUTF8Candidate; index++ {
		isUTF8Candidate = d.repairer.isMultiByteCandidate(index, text[max(eastAsianOffset-1, 0):])
	}
	count := countMisreadLetters(text, language)
	if isLegacyCandidate {
		count = max(count, countLegacyErrors(text))
	}
	if thaiOffset >= 0 {
		count = max(count, countThaiLeads(text, thaiOffset))
	}
	if isUTF8Candidate {
		d.repairer.isLenient = true
		d.repairer.repairOnce(0, text)
		count = max(count, d.repairer.count)
	}
	return count
}

// findFittingPages returns the code pages in which the run of non-ASCII characters
// at offset has the shape of sequences: each lead has a trail, and each trail a lead.
// The offset may be inside a sequence.
func findFittingPages(table *[roleTableSize]pageRoles, text []byte, offset int) pageSet {
	const maxChars = 16
	if text[offset] < 0xE0 && (offset+2 >= len(text) || text[offset+2] < utf8.RuneSelf) {
		return 0 // a single character, the common case in Latin text
	}
	fitting, paired := ^pageSet(0), pageSet(0)
	// recentLeads are the code pages in which the character 1, 2 and 3 back is a lead.
	var recentLeads [3]pageSet
	if offset > 0 && text[offset-1] >= utf8.RuneSelf {
		recentLeads[1], recentLeads[2] = fitting, fitting
	}
	for range maxChars {
		if offset == len(text) || text[offset] < utf8.RuneSelf {
			return fitting & paired &^ recentLeads[0]
		}
		r, size := utf8.DecodeRune(text[offset:])
		if r >= roleTableSize {
			break
		}
		roles := table[r]
		fitting &= roles.lead&^recentLeads[0] | roles.trail&(recentLeads[0]|recentLeads[1]|recentLeads[2])
		if fitting == 0 {
			break
		}
		paired |= roles.trail & recentLeads[0]
		recentLeads = [3]pageSet{roles.lead, recentLeads[0], recentLeads[1]}
		offset += size
	}
	return fitting & paired
}

// isLegacyError reports whether the non-ASCII character at offset starts one of
// the patterns that a legacy encoding leaves when it is decoded as another:
//
//   - four or more Latin-1 characters in a row, from any non-Latin script ("Ïðèâåò");
//   - a Cyrillic letter inside a Latin word ("Mьhle");
//   - a Cyrillic word with its case inverted, from confusing KOI8 and Windows-1251 ("оПХБЕР").
func isLegacyError(text []byte, offset int) bool {
	rest := text[offset:]
	switch {
	case len(rest) < 8:
		return false
	case rest[0]&0xFE == 0xC2:
		letterCount := 0
		for i := 0; i < 8; i += 2 {
			if rest[i]&0xFE != 0xC2 || rest[i+1] == 0xA0 && rest[i] == 0xC2 {
				return false
			}
			letterCount += int(rest[i] & 1)
		}
		// Finnish and Estonian have long runs too, but of one or two vowels.
		return letterCount >= 2 && rest[1] != rest[3] && rest[3] != rest[5] && rest[5] != rest[7]
	case rest[0]&0xFE != 0xD0:
		return false
	case offset > 0 && 'a' <= rest[2] && rest[2] <= 'z':
		return isASCIILetter(rune(text[offset-1]))
	}
	second, _ := utf8.DecodeRune(rest[2:])
	third, _ := utf8.DecodeRune(rest[4:])
	fourth, _ := utf8.DecodeRune(rest[6:])
	return isCyrillicCapital(second) && isCyrillicCapital(third) && isCyrillicCapital(fourth)
}

func isCyrillicCapital(r rune) bool { return 'А' <= r && r <= 'Я' }

// countLegacyErrors counts the runs of non-ASCII characters that start with one of
// isLegacyError's patterns. They must be typical of the text.
func countLegacyErrors(text []byte) int {
	errorCount, runCount := 0, 0
	for offset := indexNonASCII(text); offset < len(text); offset += indexNonASCII(text[offset:]) {
		runCount++
		first, _ := utf8.DecodeRune(text[offset:])
		isAllCapitals := isCyrillicCapital(first) && offset+2 < len(text) && text[offset+2] >= utf8.RuneSelf
		if !isAllCapitals && (first < 0x100 || unicode.IsLetter(first)) && isLegacyError(text, offset) {
			errorCount++
		}
		for offset < len(text) && text[offset] >= utf8.RuneSelf {
			offset++
		}
	}
	if errorCount < minLegacyErrors || errorCount*30 < runCount {
		return 0
	}
	return errorCount
}

// countThaiLeads detects Chinese and Korean UTF-8 that was decoded as TIS-620, which
// discards most trail bytes. Three of the lead bytes become signs that are rare in
// Thai. If a sample around offset is full of them, it returns their number in text.
func countThaiLeads(text []byte, offset int) int {
	const reach, maxBytesPerSign = 150, 30
	countSigns := func(text []byte) int {
		return bytes.Count(text, []byte("\u0E45")) + bytes.Count(text, []byte("\u0E4B")) + bytes.Count(text, []byte("\u0E4D"))
	}
	sample := text[max(offset-reach, 0):min(offset+reach, len(text))]
	if countSigns(sample) < max(len(sample)/maxBytesPerSign, minLegacyErrors) {
		return 0
	}
	return countSigns(text)
}

// minLegacyErrors is the number of errors below which they may be foreign names.
const minLegacyErrors = 3

// misreadLetters has, for each language, pairs of a lower-case letter of its
// alphabet and what that becomes when the language's legacy encoding is decoded as
// Windows-1252, or Windows-1252 as Windows-1250.
var misreadLetters = map[string]string{
	"bs": "čèćæđð", "hr": "čèćæđð", "sr": "čèćæđð", "sl": "čè",
	"cs": "čèěìřøůùňò", "sk": "čèňòď\u00EFľ¾ľµ", "pl": "ł³ęêą¹ą±ż¿ćæńñ", "hu": "őõűû", "ro": "ăãşºţþ",
	"tr": "ıýşþğð", "az": "ıýşþğð", "lt": "ėëčèšðžþųøąàįá", "lv": "āâēçīîšðūû",
	"fr": "èčàŕêę", "it": "èčàŕòňùůìě", "pt": "ãăõőêę", "es": "ñń", "ca": "èčàŕòň",
	"da": "åĺæćøř", "nb": "åĺæćøř", "nn": "åĺæćøř", "sv": "åĺ",
}

// ListCandidateLanguages yields the languages whose legacy encoding, decoded as Windows-1252,
// would explain the start of text. It is for a text that is too garbled for a language
// identifier. The caller must confirm a language, since "ð" is also Icelandic.
func ListCandidateLanguages(text []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		sample := text[:min(len(text), 600)]
		// The other languages' letters become vowels with accents, which many alphabets have.
		for _, language := range [...]string{"tr", "pl"} {
			if containsLetter(sample, markers[language]) && countMisreadLetters(sample, language) > 0 && !yield(language) {
				return
			}
		}
	}
}

// markers are what the most frequent letters, ı and ł, become.
var markers = map[string]string{"tr": "ý", "pl": "³"}

// countMisreadLetters counts the characters that replace a letter of the language's
// alphabet, if the text has none of the letters that they replace. In correct text,
// the search for the first of those ends early.
func countMisreadLetters(text []byte, language string) int {
	const pairSize = 4 // every letter takes 2 bytes
	pairs := misreadLetters[language]
	for i := 0; i < len(pairs); i += pairSize {
		if containsLetter(text, pairs[i:i+2]) {
			return 0
		}
	}
	count := 0
	for i := 0; i < len(pairs); i += pairSize {
		if containsLetter(text, pairs[i+2:i+4]) {
			count += countBesideLetters(text, []byte(pairs[i+2:i+4]))
		}
	}
	if count < minLegacyErrors {
		return 0
	}
	return count
}

// containsLetter searches for the second byte, which is much rarer than the first.
func containsLetter(text []byte, letter string) bool {
	for offset := 1; offset < len(text); offset++ {
		distance := bytes.IndexByte(text[offset:], letter[1])
		if distance < 0 {
			break
		}
		offset += distance
		if text[offset-1] == letter[0] {
			return true
		}
	}
	return false
}

// countBesideLetters counts the occurrences of char inside or at the edge of a Latin word.
func countBesideLetters(text, char []byte) (count int) {
	for {
		before, after, found := bytes.Cut(text, char)
		if !found {
			return count
		}
		isSymbol := char[0] == 0xC2 // as in "m³", which a word does not continue after
		if len(after) > 0 && isASCIILetter(rune(after[0])) || !isSymbol && len(before) > 0 && isASCIILetter(rune(before[len(before)-1])) {
			count++
		}
		text = after
	}
}

// indexNonASCII returns the offset of the first non-ASCII byte, or len(text).
func indexNonASCII(text []byte) int {
	offset := 0
	for ; offset+32 <= len(text); offset += 32 {
		block := text[offset : offset+32]
		a, b := binary.LittleEndian.Uint64(block), binary.LittleEndian.Uint64(block[8:])
		if (a|b|binary.LittleEndian.Uint64(block[16:])|binary.LittleEndian.Uint64(block[24:]))&swar.HighBits != 0 {
			break
		}
	}
	for ; offset+8 <= len(text); offset += 8 {
		if found := binary.LittleEndian.Uint64(text[offset:]) & swar.HighBits; found != 0 {
			return offset + bits.TrailingZeros64(found)/8
		}
	}
	for offset < len(text) && text[offset] < utf8.RuneSelf {
		offset++
	}
	return offset
}
