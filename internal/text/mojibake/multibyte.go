package mojibake

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// multiByteEncodings are the East Asian encodings. Decoding UTF-8 with one usually
// loses bytes, so the result can be detected but often not repaired.
var multiByteEncodings = [...]encoding.Encoding{
	simplifiedchinese.GBK, japanese.ShiftJIS, traditionalchinese.Big5, korean.EUCKR,
}

// firstEastAsian is the first character that suggests one of multiByteEncodings.
const firstEastAsian = 0x3000

// multiByteEncoder encodes text back into one of multiByteEncodings, reusing its memory.
type multiByteEncoder struct {
	encoders [len(multiByteEncodings)]*encoding.Encoder
	encoded  []byte
}

// encode returns text in multiByteEncodings[index], without the characters that
// the encoding lacks, and their number. It stops after maxMissing of them.
func (m *multiByteEncoder) encode(index int, text []byte, maxMissing int) (encoded []byte, missingCount int) {
	if m.encoders[index] == nil {
		m.encoders[index] = multiByteEncodings[index].NewEncoder()
	}
	if cap(m.encoded) < len(text) {
		m.encoded = make([]byte, len(text)) // no character is longer than in UTF-8
	}
	written := 0
	for len(text) > 0 && missingCount <= maxMissing {
		size, read, err := m.encoders[index].Transform(m.encoded[written:cap(m.encoded)], text, true)
		written, text = written+size, text[read:]
		if err != nil {
			_, size = utf8.DecodeRune(text)
			text = text[size:]
			missingCount++
		}
	}
	return m.encoded[:written], missingCount
}

// getSample returns about size bytes from the first non-ASCII character of text, with the byte before it.
func getSample(text []byte, size int) []byte {
	start := indexNonASCII(text)
	end := min(start+size, len(text))
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return text[max(start-1, 0):end]
}

// startsMatched reports whether the first few characters of text, encoded back,
// are a prefix of valid UTF-8. Those of correct text rarely are.
func (m *multiByteEncoder) startsMatched(index int, text []byte) bool {
	const sampleSize = 9
	encoded, missingCount := m.encode(index, getSample(text, sampleSize), 0)
	for utf8.FullRune(encoded) {
		r, size := utf8.DecodeRune(encoded)
		if r == utf8.RuneError && size == 1 {
			return false
		}
		encoded = encoded[size:]
	}
	return missingCount == 0
}

// collectEvidence encodes text back, and reads the result as UTF-8.
func (m *multiByteEncoder) collectEvidence(index int, text []byte) (e evidence, encoded []byte) {
	maxMissing := len(text) / 8
	encoded, missingCount := m.encode(index, text, maxMissing)
	if missingCount > maxMissing {
		return evidence{unmatched: missingCount}, nil
	}
	// A decoder wrote U+FFFD for bytes that it lost, whose remains are counted below.
	e.unmatched = missingCount - bytes.Count(text, []byte("\uFFFD"))/2
	var previous rune
	wasInvalid := false
	for rest := encoded; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		isInvalid := r == utf8.RuneError && size == 1
		if isInvalid && !wasInvalid {
			e.unmatched++
		} else if size > 1 {
			// One ideograph inside a lower-case Latin word, as in "Doma膷ini", is unambiguous.
			next, _ := utf8.DecodeRune(rest)
			isInsideWord := 'a' <= previous && previous <= 'z' && 'a' <= next && next <= 'z'
			e.addSequence(r, previous, next, !isInsideWord || r >= 0x180 || r < 0xC0)
		}
		previous, wasInvalid = r, isInvalid
	}
	return e, encoded
}

// isConclusiveForMultiByte is isConclusive for text that lost bytes, which leaves
// up to one unmatched character for every two sequences. Correct text has the opposite ratio.
func (e *evidence) isConclusiveForMultiByte() bool {
	if e.unambiguous >= 2 && e.unmatched*2 <= e.unambiguous {
		return true
	}
	return e.sequences >= minSequences && e.distinct == minDistinct && e.unmatched*2 <= e.sequences && (e.implausible+e.scriptSwitches)*4 <= e.sequences
}
