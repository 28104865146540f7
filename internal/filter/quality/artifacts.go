package quality

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
	"jsieve/internal/text/ascii"
)

// artifactCounts counts the remnants of markup and of wrong encodings.
type artifactCounts struct {
	hashes, ellipses, markup, encodingErrors int
	headingHashes                            int // those that mark a Markdown heading
	isolatedEllipses                         int // ellipses that stand alone, unlike the dots of a leader or a blank
}

// UTF-8 that was read as Windows-1252 or -1250 turns each letter into a lead and a trail character.
const (
	mojibakeLeads  = "ÎÏÐÑĂĹ"              // apart from Â, Ã, Ä and Å
	mojibakeTrails = "‚ƒ„†‡ˆ‰‹Œ˜™œŸˇ˘˛˝ľŤ" // apart from U+0080 to U+00BF
	// latin2AsLatin1 are letters of ISO 8859-2 and Windows-1250, when read as Latin-1.
	latin2AsLatin1 = "¹³¾¿±¶¼"
)

func countArtifacts(doc []byte) (c artifactCounts) {
	for at := artifactTables.indexCandidate(doc); at < len(doc); at += artifactTables.indexCandidate(doc[at:]) {
		if doc[at] < utf8.RuneSelf {
			at += c.addASCII(doc[:at], doc[at], doc[at+1:])
			continue
		}
		for back := 1; back < utf8.UTFMax && at > 0 && !utf8.RuneStart(doc[at]) && doc[at-1] >= utf8.RuneSelf; back++ {
			at--
		}
		r, size := utf8.DecodeRune(doc[at:])
		c.addNonASCII(doc[:at], r, doc[at+size:])
		for at += size; at < len(doc) && !utf8.RuneStart(doc[at]); {
			at++ // only in invalid UTF-8
		}
	}
	c.markup = zeroIfRare(c.markup)
	return c
}

// addASCII counts what starts at a candidate byte, if anything, and returns the bytes to skip.
func (c *artifactCounts) addASCII(before []byte, candidate byte, after []byte) int {
	previous, _ := utf8.DecodeLastRune(before)
	next, _ := utf8.DecodeRune(after)
	switch candidate {
	case '#':
		size := 1 + len(after) - len(bytes.TrimLeft(after, "#"))
		c.hashes += size
		if isHeadingMarker(before, size, after[size-1:]) {
			c.headingHashes += size
		}
		return size
	case '.':
		if bytes.HasPrefix(after, []byte("..")) {
			c.addEllipsis(previous, after[len(".."):])
			return len("...")
		}
	case '<':
		c.markup += branchless.BoolToInt(isTag(after)) + branchless.BoolToInt(next == '/') // for the opening tag too
	case '&':
		c.markup += branchless.BoolToInt(isEntity(after))
	case '\\':
		c.markup += branchless.BoolToInt(isEscape(after))
	case '{':
		c.markup += 2 * branchless.BoolToInt(previous == ')' || opensCode(after)) // for the closing one too
	case '[':
		c.markup += branchless.BoolToInt(next == '[' && previous != '[' || next == '/')
	case ']':
		c.markup += branchless.BoolToInt(next == ']' && previous != ']' || next == '(')
	case '=':
		c.markup += branchless.BoolToInt(next == '=' && previous != '=' || next == '"' || next == '\'')
	case '(':
		c.markup += branchless.BoolToInt(next == ')' && unicode.IsLetter(previous))
	case '?': // in place of a letter that the encoding lacked
		c.encodingErrors += branchless.BoolToInt('a' <= next && next <= 'z' && unicode.IsLower(previous) && !isQuery(after))
	default:
		c.encodingErrors += branchless.BoolToInt(candidate < '\b')
	}
	return 1
}

// isHeadingMarker takes the size of a run of "#", and the text around it. A heading
// can be inside a list item or a quotation.
func isHeadingMarker(before []byte, size int, after []byte) bool {
	const maxLevel, maxPrefixSize = 6, 16
	prefix := bytes.TrimRight(before[max(len(before)-maxPrefixSize, 0):], " \t->")
	return size <= maxLevel && bytes.HasPrefix(after, []byte(" ")) && (len(prefix) == 0 || prefix[len(prefix)-1] == '\n')
}

func (c *artifactCounts) addEllipsis(previous rune, after []byte) {
	c.ellipses++
	c.isolatedEllipses += branchless.BoolToInt(previous != '.' && previous != '…' && !startsWithEllipsis(after))
}

func (c *artifactCounts) addNonASCII(before []byte, r rune, after []byte) {
	previous, _ := utf8.DecodeLastRune(before)
	if r == '…' {
		c.addEllipsis(previous, after)
		return
	}
	next, _ := utf8.DecodeRune(after)
	switch {
	case r == utf8.RuneError, r < 0xA0, r == '€' && previous == 'â':
		c.encodingErrors++
	case 'Â' <= r && r <= 'Å':
		// The trail byte is often a control character, and lost by now: "sreÄanje".
		c.encodingErrors += branchless.BoolToInt(unicode.IsLower(previous) || isLatin1Trail(next) || strings.ContainsRune(mojibakeTrails, next))
	case isLatin1Trail(r) && strings.ContainsRune(mojibakeLeads, previous):
		c.encodingErrors++
	case strings.ContainsRune(latin2AsLatin1, r):
		// Spanish questions and footnote marks come before a word, not inside one.
		inside := unicode.IsLetter(previous) || r == '¶' || r == '¾'
		c.encodingErrors += branchless.BoolToInt(inside && (unicode.IsLower(next) || strings.ContainsRune(latin2AsLatin1, next)))
	}
}

// isLatin1Trail excludes the characters that can follow a capital in correct text.
func isLatin1Trail(r rune) bool {
	return 0xA1 <= r && r <= 0xBF && r != '«' && r != '»' && r != '\u00ad'
}

// isTag takes what follows a "<". Angle brackets also quote words and transcriptions,
// so a bare name counts only in a closing tag or where HTML has none.
func isTag(after []byte) bool {
	name := 0
	for name < min(len(after), 12) && ascii.IsLetter(after[name]) {
		name++
	}
	rest := after[name:]
	if name == 0 {
		return len(rest) > 1 && (rest[0] == '/' || rest[0] == '!' || rest[0] == '?')
	}
	return bytes.HasPrefix(rest, []byte("/>")) || bytes.HasPrefix(rest, []byte(" />")) || bytes.EqualFold(after[:name], []byte("br"))
}

// isEscape takes what follows a backslash. TeX's \nu and \theta are mathematics, not escapes.
func isEscape(after []byte) bool {
	if len(after) < 2 {
		return false
	}
	if after[0] == 'u' {
		return ascii.IsDigit(after[1])
	}
	return after[0] == '"' || strings.IndexByte("nrt", after[0]) >= 0 && (after[1] < 'a' || after[1] > 'z')
}

// opensCode takes what follows a "{", and distinguishes a block, template or style
// from a formula or gloss.
func opensCode(after []byte) bool {
	const maxProperty = 20
	rest := bytes.TrimLeft(after[:min(len(after), maxProperty)], "abcdefghijklmnopqrstuvwxyz-")
	if len(rest) < min(len(after), maxProperty) {
		return len(rest) > 0 && rest[0] == ':'
	}
	return len(rest) > 0 && strings.IndexByte(" \t\r\n{\"'%", rest[0]) >= 0
}

// isEntity takes what follows an "&".
func isEntity(after []byte) bool {
	const maxName = 8
	end := bytes.IndexByte(after[:min(len(after), maxName+1)], ';')
	return end > 1 && bytes.IndexByte(after[:end], ' ') < 0
}

// isQuery reports whether what follows a "?" is the query of a URL.
func isQuery(after []byte) bool {
	const maxKey = 32
	for _, c := range after[:min(len(after), maxKey)] {
		if c == '=' || text.ClassOf(rune(c)) == text.Space {
			return c == '='
		}
	}
	return false
}
