package tokenizer

import (
	"bytes"
	"unicode/utf8"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text/ascii"
)

// DeepSeek V3 applies three Split steps in sequence. None of the patterns matches every character,
// so the text between two matches is a piece too.
const (
	digitGroupPattern = `\p{N}{1,3}`
	hanKanaPattern    = "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+"
	deepSeekPattern   = `[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_` + "`" + `{|}~][A-Za-z]+` +
		`|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*` + whitespace
)

// splitDigitGroups isolates the matches of digitGroupPattern.
func splitDigitGroups(text []byte) (start, end int) {
	end = findDigitsEnd(text, 3)
	if end == 0 {
		end = skipUntilClass(text, 0, number)
	}
	return 0, end
}

func isHanOrKana(r rune) bool { return r >= 0x4e00 && r <= 0x9fa5 || r >= 0x3040 && r <= 0x30ff }

// splitHanKana isolates the matches of hanKanaPattern.
func splitHanKana(text []byte) (start, end int) {
	first, _ := utf8.DecodeRune(text)
	isMatch := isHanOrKana(first)
	for i, r := range asString(text) {
		if isHanOrKana(r) != isMatch {
			return 0, i
		}
	}
	return 0, len(text)
}

// splitDeepSeek isolates the matches of deepSeekPattern.
func splitDeepSeek(text []byte) (start, end int) {
	if size := matchDeepSeek(text); size > 0 {
		return 0, size
	}
	for {
		_, size := utf8.DecodeRune(text[end:])
		end += size
		if end == len(text) || matchDeepSeek(text[end:]) > 0 {
			return 0, end
		}
	}
}

// matchDeepSeek returns the size of the match of deepSeekPattern at the start of text, or 0.
func matchDeepSeek(text []byte) int {
	c, size := classAt(text, 0)
	if size == 1 && c&punct != 0 {
		end := 1
		for end < len(text) && ascii.IsLetter(text[end]) {
			end++
		}
		if end > 1 {
			return end
		}
	}
	wordStart := 0
	if c&(letter|mark|punct|symbol) == 0 && text[0] != '\r' && text[0] != '\n' {
		wordStart = size
	}
	if end := skipClass(text, wordStart, letter|mark); end > wordStart {
		return end
	}
	symbolStart := branchless.BoolToInt(text[0] == ' ')
	if end := skipClass(text, symbolStart, punct|symbol); end > symbolStart {
		return len(text) - len(bytes.TrimLeft(text[end:], "\r\n"))
	}
	return findWhitespaceEnd(text)
}
