// Package stats describes a corpus: totals, groups, distributions, word and
// n-gram tables and keywords.
//
// Every quantity is a count under a byte-string key in package counter. So
// spilling, combining workers and merging partial results are all one merge of
// sorted runs, and give the same figures however the input was divided.
//
// A group key is a document's dataset and domain, each prefixed by its length.
// A term is a word, n-gram, host or line: anything of which only the most
// frequent are reported.
package stats

import (
	"bytes"
	"encoding/binary"
	"math"
)

// The first byte of a key, unless it is a word's. Partial results store these
// values. They sort before every word, and the totals sort before every term.
const (
	keyLength   = iota + 1 // group key, number of words → documents
	keyBytes               // group key → bytes of text
	keyGroup               // field index, value, measure → the sum of the measure
	keyValue               // field index, number → documents
	keyTokens              // group key → tokens
	keyCrosstab            // row value, column value → documents
	keyHost                // host → documents
	keyLine                // line → occurrences
	firstWordKey

	firstTermKey = keyHost
)

// The last byte of a keyGroup key.
const (
	measureDocs = iota
	measureWords
	measureBytes
	measureTokens
)

// A key that is only a word holds its count in the corpus. Otherwise one of these
// separators, which sort before every byte of a word, says what follows the word.
const (
	lemmaSeparator = 0   // a line number of the lemma table, and a lemma
	groupSeparator = 1   // the group key under which the word was counted
	wordSeparator  = ' ' // the next word of an n-gram
)

// trimToFirstWord returns the smallest key that starts with the same word as
// key, so that a range boundary never separates the counts of one word.
func trimToFirstWord(key []byte) []byte {
	end := bytes.IndexFunc(key, func(r rune) bool { return r <= wordSeparator })
	if key[0] < firstWordKey || end < 0 {
		return key
	}
	return key[:end]
}

func appendName(key, name []byte) []byte {
	return append(binary.AppendUvarint(key, uint64(len(name))), name...)
}

func cutName(key []byte) (name string, rest []byte) {
	size, offset := binary.Uvarint(key)
	return string(key[offset:][:size]), key[offset:][size:]
}

// appendNumber appends eight bytes that sort as the numbers do: a positive
// number's bits with the sign flipped, and a negative number's all flipped.
func appendNumber(key []byte, x float64) []byte {
	b := math.Float64bits(x + 0) // -0 + 0 is 0
	return binary.BigEndian.AppendUint64(key, b^(uint64(int64(b)>>63)|1<<63))
}

func decodeNumber(key []byte) float64 {
	b := binary.BigEndian.Uint64(key)
	return math.Float64frombits(b ^ (uint64(int64(^b)>>63) | 1<<63))
}
