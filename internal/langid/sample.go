package langid

import (
	"iter"
	"math/bits"
	"unicode/utf8"

	"jsieve/internal/platform/swar"
)

const (
	windowChars = 256
	// wordSlack is how many bytes the edge of a window may move to avoid splitting a word.
	wordSlack = 24
)

// Sample yields the start and end of the parts of text that are scored: all of
// it if maxChars is 0, else at most maxChars characters, in windows that are
// spread evenly, so that a menu or a preface does not represent the document.
func Sample(text []byte, maxChars int) iter.Seq2[int, int] {
	return sampleWindows(text, maxChars, fullWindows)
}

// A windowSize is the divisor of the length of each window.
type windowSize int

const (
	fullWindows windowSize = 1
	halfWindows windowSize = 2
)

func sampleWindows(text []byte, maxChars int, size windowSize) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		if maxChars == 0 || size == fullWindows && hasAtMostChars(text, maxChars) {
			yield(0, len(text))
			return
		}
		windows := (maxChars + windowChars - 1) / windowChars
		chars, stripe := maxChars/windows, len(text)/windows
		for i := range windows {
			// A window lies in the middle of its stripe, or earlier if its characters may not fit.
			start := i*stripe + max(0, stripe-2*chars)/2
			start = findWordEdge(text, start, +1)
			end := min(skipChars(text, start, chars/int(size)), (i+1)*stripe)
			end = findWordEdge(text, end, -1)
			if start < end && !yield(start, end) {
				return
			}
		}
	}
}

func hasAtMostChars(text []byte, chars int) bool {
	return len(text) <= chars || len(text)/utf8.UTFMax <= chars && skipChars(text, 0, chars) == len(text)
}

// skipChars returns the position that is chars characters after offset, or the end of text.
func skipChars(text []byte, offset, chars int) int {
	for ; chars >= 8 && offset+8 <= len(text); offset += 8 {
		chars -= 8 - bits.OnesCount64(swar.MatchContinuations(le.Uint64(text[offset:])))
	}
	for ; offset < len(text); offset++ {
		if utf8.RuneStart(text[offset]) {
			if chars == 0 {
				break
			}
			chars--
		}
	}
	return offset
}

// findWordEdge moves offset in the direction of step to a space, or if none is near, to the start of a character.
func findWordEdge(text []byte, offset, step int) int {
	for i := offset; i != offset+step*wordSlack; i += step {
		if i == 0 || i == len(text) || text[i] <= ' ' {
			return i
		}
	}
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset += step
	}
	return offset
}
