package quality

// candidatePairs are the pairs of bytes at which an artifact can start: a first byte,
// and a second byte or "" for any. Prose has very few, so finding them is
// nearly all the work, and that is done 32 bytes at a time.
var candidatePairs = [8][2]string{
	{"<\\{[", ""},
	{"#&", ""},
	{"\x00\x01\x02\x03\x04\x05\x06\x07\x08", ""},
	{".(", ".)"},
	{"=?]", ""},
	{"\xC2", ""},                     // U+0080 to U+00BF
	{"\xC3", "\x82\x83\x84\x85"},     // Â Ã Ä Å
	{"\x80\x82\xBF", "\xA6\xAC\xBD"}, // the ends of … € and U+FFFD
}

// pairTables give each nibble of the first and the second byte a bit for every
// kind of pair that it occurs in. A pair is a candidate if its four nibbles share a
// bit, which admits a few pairs beyond those listed.
type pairTables struct {
	firstLow, firstHigh, secondLow, secondHigh [16]uint8 // in this order, for the assembly
	// first joins the nibbles of the first byte, to save the portable code a look-up.
	first [256]uint8
}

var artifactTables = newPairTables(candidatePairs[:])

// newPairTables takes up to 8 kinds of pair.
func newPairTables(pairs [][2]string) *pairTables {
	t := new(pairTables)
	for kind, pair := range pairs {
		for _, c := range []byte(pair[0]) {
			t.firstLow[c&15] |= 1 << kind
			t.firstHigh[c>>4] |= 1 << kind
		}
		for _, c := range []byte(pair[1]) {
			t.secondLow[c&15] |= 1 << kind
			t.secondHigh[c>>4] |= 1 << kind
		}
		for nibble := 0; nibble < 16 && pair[1] == ""; nibble++ {
			t.secondLow[nibble] |= 1 << kind
			t.secondHigh[nibble] |= 1 << kind
		}
	}
	for c := range t.first {
		t.first[c] = t.firstLow[c&15] & t.firstHigh[c>>4]
	}
	return t
}

// indexCandidatePortable returns the offset of the first candidate pair, or len(doc).
// The last byte is paired with zero.
func (t *pairTables) indexCandidatePortable(doc []byte) int {
	for i, c := range doc {
		if kinds := t.first[c]; kinds != 0 {
			var second byte
			if i+1 < len(doc) {
				second = doc[i+1]
			}
			if kinds&t.secondLow[second&15]&t.secondHigh[second>>4] != 0 {
				return i
			}
		}
	}
	return len(doc)
}
