package locale

import (
	"bytes"
	_ "embed"
	"strings"
	"sync"

	"jsieve/internal/text/ascii"
)

// codeTable has one line for each language: its canonical code, then its
// aliases. The canonical code is the ISO 639-1 code if the language or its
// macrolanguage has one, else the ISO 639-3 code. The aliases are its ISO 639-3
// and 639-2/B codes and those of its regional varieties.
//
//go:embed codes.txt
var codeTable string

// getCanonicalCodes maps every code in codeTable to the first of its line.
var getCanonicalCodes = sync.OnceValue(func() map[string]string {
	codes := make(map[string]string, 512)
	for line := range strings.Lines(codeTable) {
		canonical, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		for code := range strings.FieldsSeq(line) {
			codes[code] = canonical
		}
	}
	return codes
})

// MinCertainScore is the lowest language_score at which a document's language
// tag is certain enough to reject the document by that language's stop words.
const MinCertainScore = 0.65

// Canonical returns the code that jlang writes for the language of a tag: "sl"
// for "sl", "slv", "slv_Latn" and "sl-SI". It ignores case, script and region,
// and does not allocate. For an unknown language it returns tag and false.
func Canonical(tag string) (code string, ok bool) {
	var buffer [maxTagBytes]byte
	language, _ := splitTag(appendFolded(buffer[:0], tag))
	code, ok = getCanonicalCodes()[string(language)]
	if !ok {
		return tag, false
	}
	return code, true
}

// Script returns the ISO 15924 script of a tag, such as "Latn" for "srp_Latn"
// and "sr-latn-RS", or "" if the tag has none.
func Script(tag string) string {
	_, script := splitTag(appendFolded(nil, tag))
	if len(script) == 0 {
		return ""
	}
	return strings.ToUpper(string(script[:1])) + string(script[1:])
}

// maxTagBytes is the length up to which a tag is folded without allocation.
const maxTagBytes = 24

// splitTag returns the language and script subtags of a folded tag. The script
// is empty if the second subtag is missing or is a region.
func splitTag(tag []byte) (language, script []byte) {
	const scriptLength = 4
	language, rest, _ := bytes.Cut(tag, []byte("_"))
	script, _, _ = bytes.Cut(rest, []byte("_"))
	if len(script) != scriptLength {
		return language, nil
	}
	return language, script
}

// appendFolded appends tag in lower case, with underscores between its subtags.
func appendFolded(dst []byte, tag string) []byte {
	for _, c := range []byte(strings.TrimSpace(tag)) {
		if c == '-' {
			c = '_'
		}
		dst = append(dst, ascii.ToLower(c))
	}
	return dst
}
