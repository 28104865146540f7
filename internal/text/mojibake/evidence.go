package mojibake

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// evidence is what a scope shows about one code page.
type evidence struct {
	sequences   int
	unmatched   int
	unambiguous int // sequences that correct text does not contain
	implausible int // sequences that encode a character which does not fit its context
	unusual     int // capitals and rare letters, which decide between similar code pages
	distinct    int // different characters encoded, counted up to minDistinct
	seen        [minDistinct]rune
	// scriptSwitches counts the letters whose script is not that of the letter before.
	scriptSwitches int
	lastScript     rune
}

// So many sequences, of so many different characters, do not fill a scope by chance.
const (
	minSequences = 8
	minDistinct  = 4
)

// addSequence records a sequence that encodes original, between the characters previous and next.
func (e *evidence) addSequence(original, previous, next rune, isAmbiguous bool) {
	e.sequences++
	if !isPlausible(original, previous, next) {
		e.implausible++
	} else if !isAmbiguous {
		e.unambiguous++
	}
	if e.distinct < minDistinct && e.seen[0] != original && e.seen[1] != original && e.seen[2] != original {
		e.seen[e.distinct] = original
		e.distinct++
	}
	if unicode.IsLetter(original) {
		if unicode.IsUpper(original) || strings.ContainsRune("ĉĕĝĥĩĭĳĵĸŀŉŏŗŝŧŭŵŷſ", original) {
			e.unusual++
		}
		script := getScriptGroup(original)
		if e.lastScript != 0 && script != e.lastScript {
			e.scriptSwitches++
		}
		e.lastScript = script
	}
}

// isConclusive reports whether the scope is mojibake, if it may have one unmatched character
// for every sequencesPerUnmatched sequences.
func (e *evidence) isConclusive(sequencesPerUnmatched int) bool {
	if e.unmatched*sequencesPerUnmatched > e.sequences {
		return false
	}
	if e.unambiguous > 0 && e.implausible <= e.unambiguous {
		return true
	}
	return e.sequences >= minSequences && e.distinct == minDistinct && (e.implausible+e.scriptSwitches+e.unmatched)*minSequences <= e.sequences
}

func collectEvidence(page *charmap.Charmap, text []byte) (e evidence) {
	var previous rune
	for len(text) > 0 {
		if text[0] < utf8.RuneSelf {
			previous, text = rune(text[0]), text[1:]
			continue
		}
		original, size := decodeSequence(page, text)
		if size == 0 {
			e.unmatched++
			previous, size = utf8.DecodeRune(text)
		} else {
			next, _ := utf8.DecodeRune(text[size:])
			e.addSequence(original, previous, next, isAmbiguous(text[:size], previous, next))
			previous = original
		}
		text = text[size:]
	}
	return e
}

// getScriptGroup returns a nonzero number that the letters of one writing system share.
func getScriptGroup(r rune) rune {
	switch {
	case r < 0x370 || 0x1E00 <= r && r < 0x1F00:
		return 'A'
	case r < 0x400 || 0x1F00 <= r && r < 0x2000:
		return 'Ω'
	case r < 0x530:
		return 'Я'
	case r < 0x590:
		return 'Ա'
	case r < 0x600:
		return 'א'
	case r < 0x700:
		return 'ا'
	case r < 0x1200:
		return r &^ 0x7F
	case r < 0x3000:
		return r &^ 0x1FF
	}
	return '漢'
}

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// isPlausible reports whether text is likely to have r between previous and next.
func isPlausible(r, previous, next rune) bool {
	switch {
	case r < 0xA0:
		return true // text that was misread twice has C1 controls after the first repair
	case 0x180 <= r && r < 0x300:
		return strings.ContainsRune("ƒơƠưƯșȘțȚəƏɛɔɓɗƙʻʼˆ˜ˇ˘˙˚˛˝", r)
	case 0x700 <= r && r < 0x780, 0x7C0 <= r && r < 0x900, 0x1800 <= r && r < 0x1E00, 0xA000 <= r && r < 0xAC00:
		return false // rare scripts
	case r >= 0x370 && r < 0x1E00 && (isASCIILetter(previous) || isASCIILetter(next)):
		return false
	case 0x3400 <= r && r < 0xD800 && isASCIILetter(previous):
		return !isASCIILetter(next) && next >= utf8.RuneSelf
	}
	return unicode.IsGraphic(r) || unicode.Is(unicode.Cf, r)
}

// isAmbiguous reports whether correct text could have sequence between previous and next.
func isAmbiguous(sequence []byte, previous, next rune) bool {
	lead, leadSize := utf8.DecodeRune(sequence)
	trails := string(sequence[leadSize:])
	touchesASCII := isASCIILetter(previous) || isASCIILetter(next)
	switch {
	case strings.ContainsFunc(trails, unicode.IsControl):
		return false
	case !unicode.IsLetter(lead) && !unicode.IsMark(lead):
		// Mac Roman and the DOS code pages have symbols as leads: "‚Äô" and "√º" are
		// sequences, but so are "l’été", "«École" and "2√π".
		if strings.HasPrefix(string(sequence), "‚Ä") {
			return false
		}
		return !touchesASCII || strings.ContainsRune("«»…–—“”‘’‚„‹›·\u00A0", lead) || strings.ContainsAny(trails, "πµΩ∑∏∫∂∞±│║")
	case lead >= 0x370 && (isASCIILetter(previous) && isASCIILetter(next) || unicode.IsUpper(lead) && 'a' <= previous && previous <= 'z'):
		return false
	case unicode.IsUpper(lead) && 'a' <= previous && previous <= 'z':
		return false
	case (lead == 'Â' || lead == 'Ã') && !unicode.IsUpper(previous) && !strings.ContainsAny(trails, "”’»“"):
		return false
	}
	// What remains is natural if it is letters, or a letter that ends a word.
	for _, trail := range trails {
		isLetter := (unicode.IsLetter(trail) || unicode.IsMark(trail)) && !strings.ContainsRune("ªºµƒˆˇ", trail)
		if !isLetter && !strings.ContainsRune("’”“‘»«›‹…–—™®©°·•†¹²³´§،؛؟\u00A0\u00AD\u200C\u200D\u200E\u200F", trail) {
			return false
		}
	}
	return true
}
