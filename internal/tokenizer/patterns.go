package tokenizer

import (
	"bytes"
	"unicode/utf8"

	"jsieve/internal/platform/branchless"
)

// The regular expressions of byte-level tokenizers need look-ahead, which Go's regexp lacks, so
// each pattern has its own matching function.
const (
	gpt2Pattern     = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	contractions    = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	wordLead        = `[^\r\n\p{L}\p{N}]?`
	upperClass      = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`
	lowerClass      = `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
	lowerWord       = wordLead + upperClass + `*` + lowerClass + `+`
	upperWord       = wordLead + upperClass + `+` + lowerClass + `*`
	whitespace      = `|\s*[\r\n]+|\s+(?!\S)|\s+`
	punctuation     = `| ?[^\s\p{L}\p{N}]+[\r\n]*` + whitespace
	pathPunctuation = `| ?[^\s\p{L}\p{N}]+[\r\n/]*` + whitespace

	gpt4Pattern   = contractions + `|` + wordLead + `\p{L}+|\p{N}{1,3}` + punctuation // also Llama 3 and OLMo 2
	qwenPattern   = contractions + `|` + wordLead + `\p{L}+|\p{N}` + punctuation
	qwen35Pattern = contractions + `|` + wordLead + `[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*` + whitespace
	gpt4oPattern  = lowerWord + contractions + `?|` + upperWord + contractions + `?|\p{N}{1,3}` + pathPunctuation // also Llama 4
	tekkenPattern = lowerWord + `|` + upperWord + `|\p{N}` + pathPunctuation
)

// knownPatterns holds the expressions that match every character.
var knownPatterns = map[string]func(text []byte) (start, end int){
	gpt2Pattern:   splitGPT2,
	gpt4Pattern:   pattern{contractions: true, digits: 3, trailing: "\r\n"}.split,
	qwenPattern:   pattern{contractions: true, digits: 1, trailing: "\r\n"}.split,
	qwen35Pattern: pattern{contractions: true, digits: 1, trailing: "\r\n", wordMarks: mark}.split,
	gpt4oPattern:  pattern{byCase: true, contractions: true, digits: 3, trailing: "\r\n/"}.split,
	tekkenPattern: pattern{byCase: true, digits: 1, trailing: "\r\n/"}.split,
}

func splitGPT2(text []byte) (start, end int) {
	if size := measureContraction(text, false); size > 0 {
		return 0, size
	}
	i := 0
	if text[0] == ' ' && len(text) > 1 {
		i = 1
	}
	switch c, _ := classAt(text, i); {
	case c&letter != 0:
		return 0, skipClass(text, i, letter)
	case c&number != 0:
		return 0, skipClass(text, i, number)
	case c&space == 0:
		return 0, skipUntilClass(text, i, letter|number|space)
	}
	return 0, trimLastSpace(text, skipClass(text, 0, space))
}

// measureContraction returns the size of the English contraction that starts text, or 0.
func measureContraction(text []byte, anyCase bool) int {
	if len(text) == 0 || text[0] != '\'' {
		return 0
	}
	for _, ending := range [...]string{"s", "t", "re", "ve", "m", "ll", "d", "ſ"} {
		if size := 1 + len(ending); size <= len(text) &&
			(string(text[1:size]) == ending && ending != "ſ" || anyCase && bytes.EqualFold(text[1:size], []byte(ending))) {
			return size
		}
	}
	return 0
}

// trimLastSpace matches \s+(?!\S)|\s+ on the white space text[:end].
func trimLastSpace(text []byte, end int) int {
	if _, size := utf8.DecodeLastRune(text[:end]); end < len(text) && size < end {
		return end - size
	}
	return end
}

// pattern describes GPT-4's expression and its descendants.
type pattern struct {
	byCase       bool // words end where lower case turns to upper, and include their contraction
	contractions bool
	wordMarks    class  // mark if combining marks count as letters, else 0
	digits       int    // the most in one piece
	trailing     string // the characters that may follow punctuation in its piece
}

func (p pattern) split(text []byte) (start, end int) {
	c, size := classAt(text, 0)
	lead := 0
	if c&(letter|number|p.wordMarks) == 0 && text[0] != '\r' && text[0] != '\n' {
		lead = size
	}
	if p.byCase {
		end = findCasedWordEnd(text, lead)
		if end > 0 && p.contractions {
			end += measureContraction(text[end:], true)
		}
	} else {
		end = measureContraction(text, true)
		if end == 0 {
			if wordEnd := skipClass(text, lead, letter|p.wordMarks); wordEnd > lead {
				end = wordEnd
			}
		}
	}
	if end > 0 {
		return 0, end
	}
	if c&number != 0 {
		return 0, findDigitsEnd(text, p.digits)
	}
	from := branchless.BoolToInt(text[0] == ' ')
	end = skipUntilClass(text, from, letter|number|space|p.wordMarks)
	if end > from {
		return 0, len(text) - len(bytes.TrimLeft(text[end:], p.trailing))
	}
	return 0, findWhitespaceEnd(text)
}

// findDigitsEnd matches \p{N}{0,maxDigits} at the start of text.
func findDigitsEnd(text []byte, maxDigits int) (end int) {
	for range maxDigits {
		c, size := classAt(text, end)
		if c&number == 0 {
			break
		}
		end += size
	}
	return end
}

// findWhitespaceEnd matches \s*[\r\n]+|\s+(?!\S)|\s+ at the start of text, and returns 0 for no match.
func findWhitespaceEnd(text []byte) int {
	end := skipClass(text, 0, space)
	if newline := bytes.LastIndexAny(text[:end], "\r\n"); newline >= 0 {
		return newline + 1
	}
	return trimLastSpace(text, end)
}

// findCasedWordEnd matches lowerWord, or else upperWord, and returns 0 for neither.
func findCasedWordEnd(text []byte, lead int) int {
	const both = caseless | mark
	capitalsEnd := skipClass(text, lead, upper|both)
	if end := skipClass(text, capitalsEnd, lower|both); end > capitalsEnd {
		return end
	}
	// Backtrack to the last character that also counts as lower case. A mark may be the lead itself.
	for end := capitalsEnd; end > 0; {
		r, size := utf8.DecodeLastRune(text[:end])
		if classes[r]&both != 0 {
			return end
		}
		end -= size
	}
	if capitalsEnd > lead {
		return capitalsEnd
	}
	return 0
}
