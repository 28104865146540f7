package langid

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"

	"jsieve/internal/text/ascii"
)

// Non-linguistic text is URLs, e-mail addresses and encoded data such as base64
// and hexadecimal. Its letters are not evidence of any language.

const (
	// A chunk is encoded data if it has at least minEncodedBytes bytes and minEncodedScore
	// points. It gets digitScore for each letter after a digit, and 1 for each capital
	// after a lower-case letter. Base64 gets a point for every two bytes.
	minEncodedBytes             = 20
	minEncodedScore, digitScore = 9, 3
	// maxChunkContext is how many bytes outside a sample window are examined.
	maxChunkContext = 256
	// maxLabelLetters is the length of the longest word that counts as the label of a number.
	maxLabelLetters = 4
)

// isChunkByte marks the ASCII bytes of a chunk: those of URLs and base64,
// without the brackets, quotes and commas that surround them in prose.
var isChunkByte = func() (marks [256]bool) {
	for c := range marks {
		marks[c] = ascii.IsLetter(byte(c)) || ascii.IsDigit(byte(c)) || bytes.IndexByte([]byte("-._~:/?#@!$&*+=%;"), byte(c)) >= 0
	}
	return marks
}()

// classifyBlock is classifyBytes for the 64 bytes of text from offset on, without those from end on.
func classifyBlock(text []byte, offset, end int) (wordBytes, separators uint64) {
	if offset+64 <= cap(text) {
		wordBytes, separators = classifyBytes((*[64]byte)(text[offset : offset+64]))
	} else {
		var tail [64]byte
		copy(tail[:], text[offset:])
		wordBytes, separators = classifyBytes(&tail)
	}
	if end-offset < 64 {
		mask := uint64(1)<<(end-offset) - 1
		return wordBytes & mask, separators & mask
	}
	return wordBytes, separators
}

// findNonLinguistic returns the first non-linguistic span in text[start:end],
// or end and end. It examines only chunks in which a letter directly follows a
// digit or a separator, which is rare in prose.
func findNonLinguistic(text []byte, start, end int) (spanStart, spanEnd int) {
	examinedEnd, carry := start, uint64(0)
	for offset := start; offset < end; offset += 64 {
		wordBytes, separators := classifyBlock(text, offset, end)
		for candidates := wordBytes & (separators<<1 | carry); candidates != 0; candidates &= candidates - 1 {
			position := offset + bits.TrailingZeros64(candidates)
			if position < examinedEnd || !ascii.IsLetter(text[position]) {
				continue
			}
			chunkStart, chunkEnd := position, position
			for chunkStart > max(0, start-maxChunkContext) && isChunkByte[text[chunkStart-1]] {
				chunkStart--
			}
			for chunkEnd < min(len(text), end+maxChunkContext) && isChunkByte[text[chunkEnd]] {
				chunkEnd++
			}
			chunk := text[chunkStart:chunkEnd]
			if bytes.Contains(chunk, []byte("://")) {
				return max(start, chunkStart), skipURLPath(text[:end], min(end, chunkEnd))
			}
			if isAddress(chunk) || isEncodedData(chunk) {
				return max(start, chunkStart), min(end, chunkEnd)
			}
			examinedEnd = chunkEnd
		}
		carry = separators >> 63
	}
	return end, end
}

// skipURLPath returns the end of a URL whose path continues at offset with
// two-byte characters, such as accented or Cyrillic letters. A longer character
// ends it, because scripts without spaces put none after a URL.
func skipURLPath(text []byte, offset int) int {
	const firstLetterLead, lastTwoByteLead = 0xc3, 0xdf
	for offset < len(text) {
		switch c := text[offset]; {
		case isChunkByte[c]:
			offset++
		case firstLetterLead <= c && c <= lastTwoByteLead:
			offset += 2
		default:
			return offset
		}
	}
	return len(text)
}

// isAddress reports whether a chunk is an e-mail address, or a URL without a scheme.
func isAddress(chunk []byte) bool {
	chunk = bytes.TrimRight(chunk, ".:;!?")
	dot := bytes.IndexByte(chunk, '.')
	if dot < 0 {
		return false
	}
	return bytes.IndexByte(chunk, '@') > 0 || bytes.IndexByte(chunk[dot:], '/') > 2 || bytes.HasPrefix(chunk, []byte("www.")) ||
		slices.ContainsFunc([]string{".com", ".org", ".net"}, func(domain string) bool { return bytes.HasSuffix(chunk, []byte(domain)) })
}

func isEncodedData(chunk []byte) bool {
	if len(chunk) < minEncodedBytes {
		return false
	}
	score := 0
	for i := 1; i < len(chunk) && score < minEncodedScore; i++ {
		switch {
		case ascii.IsDigit(chunk[i-1]) && ascii.IsLetter(chunk[i]):
			score += digitScore
		case ascii.IsLower(chunk[i-1]) && ascii.IsUpper(chunk[i]):
			score++
		}
	}
	return score >= minEncodedScore
}

// AppendLinguistic appends text with a space instead of each URL, e-mail address and run of encoded data.
func AppendLinguistic(dst, text []byte) []byte {
	for start := 0; start < len(text); {
		spanStart, spanEnd := findNonLinguistic(text, start, len(text))
		dst = append(dst, text[start:spanStart]...)
		if spanStart < spanEnd {
			dst = append(dst, ' ')
		}
		start = spanEnd
	}
	return dst
}

// appendUnlabeled appends text without each number and the short ASCII
// word before it, as in "art. 4" and "No 12". In a citation list or a
// table such labels are most of the words, and they are alike in many languages.
func appendUnlabeled(dst, text []byte) []byte {
	start := len(dst)
	for _, c := range text {
		if !ascii.IsDigit(c) {
			dst = append(dst, c)
			continue
		}
		end := len(dst)
		if end > start && dst[end-1] == 0 { // a further digit of the same number
			continue
		}
		end = start + len(bytes.TrimRight(dst[start:], ". "))
		labelStart := end
		for labelStart > start && end-labelStart <= maxLabelLetters && ascii.IsLetter(dst[labelStart-1]) {
			labelStart--
		}
		if end-labelStart <= maxLabelLetters && (labelStart == start || dst[labelStart-1] < utf8.RuneSelf) {
			end = labelStart
		}
		// The number becomes a zero byte, which separates words and stops the next number's search.
		dst = append(dst[:end], 0)
	}
	return dst
}
