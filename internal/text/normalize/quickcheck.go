package normalize

import (
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The values of quickClasses. A character that passes NFC's quick check has
// classStarter plus its canonical combining class.
const (
	classUnknown = iota
	classUnsafe  // white space, or a character that NFC may change
	classStarter
)

// quickClasses has the class of each character of the Basic Multilingual Plane.
// It is filled on first use, since a text has few distinct characters.
var quickClasses [1 << 16]atomic.Uint32

func getQuickClass(r rune) uint32 {
	if int(r) >= len(quickClasses) {
		return classUnsafe
	}
	if class := quickClasses[r].Load(); class != classUnknown {
		return class
	}
	return computeQuickClass(r)
}

func computeQuickClass(r rune) uint32 {
	char := utf8.AppendRune(nil, r)
	class := uint32(classUnsafe)
	if !isGap(r) && norm.NFC.QuickSpan(char) == len(char) {
		class = classStarter + uint32(norm.NFC.Properties(char).CCC())
	}
	quickClasses[r].Store(class)
	return class
}

// quickCheckPrefixLen is normalizedPrefixLen for any script: the quick check of
// Unicode Standard Annex 15. src must be valid UTF-8. The prefix starts and
// ends with a character that is not ASCII. It ends before a run of ASCII, which the other
// function takes faster.
func quickCheckPrefixLen(src []byte) (length int) {
	const (
		maxASCIIRun = 4
		// maxMarkRun leaves long runs to package norm, which breaks them up.
		maxMarkRun = 4
	)
	previousClass, markCount := uint32(classStarter), 0
	for i := 0; i+2 < len(src); {
		var r rune
		switch lead := src[i]; {
		case lead >= 0xF0:
			return length
		case lead >= 0xE0:
			r = rune(lead&0x0F)<<12 | rune(src[i+1]&0x3F)<<6 | rune(src[i+2]&0x3F)
			i += 3
		case lead >= utf8.RuneSelf:
			r = rune(lead&0x1F)<<6 | rune(src[i+1]&0x3F)
			i += 2
		case i == 0 || lead < ' ' || lead == ' ' && src[i-1] == ' ' || i-length == maxASCIIRun:
			return length
		default:
			previousClass, markCount = classStarter, 0
			i++
			continue
		}
		class := quickClasses[r].Load()
		if class == classUnknown {
			class = computeQuickClass(r)
		}
		markCount++
		if class == classStarter {
			markCount = 0
		} else if class < previousClass || markCount > maxMarkRun {
			return length
		}
		previousClass, length = class, i
	}
	return length
}
