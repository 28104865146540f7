package text

import (
	"bytes"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/platform/memory"
)

// AppendComparisonForm appends text in the form in which deduplication compares
// it. Two texts have the same comparison form if they differ only in
//
//   - canonical equivalence (composed or decomposed accents);
//   - case, with full folding: ß is ss, the Turkish İ and ı are i, and Greek
//     has no accents, because its capitals drop them;
//   - compatibility variants of letters and digits: full-width and half-width
//     forms, ligatures, Arabic presentation forms, mathematical alphabets;
//   - invisible characters: soft hyphens, zero-width characters, direction
//     marks and variation selectors;
//   - the shape of the apostrophe.
//
// Offsets change, so segment the result. Text that is split at white space can
// be converted piece by piece. Invalid UTF-8 is copied.
func AppendComparisonForm(dst, text []byte) []byte {
	start := len(dst)
	for len(text) > 0 {
		dst = memory.Grow(dst, len(text))
		size := foldPrefix(dst[len(dst):len(dst)+len(text)], text)
		dst, text = dst[:len(dst)+size], text[size:]
		dst, text = appendFoldedRun(dst, start, text)
	}
	return dst
}

// appendFoldedRun folds the non-ASCII characters at the start of text, and
// returns the rest of text. dst[start:] is the output so far.
func appendFoldedRun(dst []byte, start int, text []byte) (extended, rest []byte) {
	var previous *foldEntry // of text[:size]'s last character; nil if size is 0
	size := 0               // text[:size] is unchanged and not yet copied
	for size < len(text) {
		if text[size] >= 0xE0 {
			size, previous = skipUnchanged(text, size, previous)
		}
		var r rune
		var runeSize int
		switch lead := text[size]; {
		case lead >= utf8.RuneSelf:
			r, runeSize = utf8.DecodeRune(text[size:])
		case lead == ' ' && size+1 < len(text) && text[size+1] >= 0xCE && text[size+1]&0xFE != 0xD0:
			r, runeSize = ' ', 1 // between words of a script that foldPrefix does not handle
		default:
			return append(dst, text[:size]...), text[size:]
		}
		entry := getFoldEntry(r)
		if entry.action == foldKeep || entry.action == foldMark && previous != nil && entry.canFollow(previous) {
			size += runeSize
			previous = entry
			continue
		}
		dst, text = append(dst, text[:size]...), text[size:]
		if entry.action == foldReplace {
			dst, text = append(dst, entry.replacement...), text[runeSize:]
		} else {
			dst, text = refoldSegment(dst, start, text)
		}
		size, previous = 0, nil
	}
	return append(dst, text...), nil
}

// skipUnchanged is the fast path of appendFoldedRun for Asian scripts. It skips the
// 3-byte characters from offset on that are copied, but never the last character of
// text, and returns the offset after them and the entry of the last one.
func skipUnchanged(text []byte, offset int, previous *foldEntry) (int, *foldEntry) {
	for ; ; offset += 3 {
		r, isThreeBytes := decodeThreeBytes(text, offset)
		page := foldPages[r/foldPageSize].Load()
		if !isThreeBytes || page == nil {
			return offset, previous
		}
		entry := &page[r%foldPageSize]
		if entry.action != foldKeep && (entry.action != foldMark || previous == nil || !entry.canFollow(previous)) {
			return offset, previous
		}
		previous = entry
	}
}

// refoldSegment handles a combining character at the start of text. It folds
// the combining sequence again, from its base character at the end of dst[start:].
func refoldSegment(dst []byte, start int, text []byte) (extended, rest []byte) {
	size := 0
	for size < len(text) {
		r, runeSize := utf8.DecodeRune(text[size:])
		entry := getFoldEntry(r)
		if entry.action == foldKeep || entry.action == foldReplace && entry.replacement != "" {
			break
		}
		size += runeSize
	}
	base := len(dst)
	for base > start {
		r, runeSize := utf8.DecodeLastRune(dst[start:base])
		base -= runeSize
		if getFoldEntry(r).action < foldMark {
			break
		}
	}
	var buffer [64]byte
	segment := append(append(buffer[:0], dst[base:]...), text[:size]...)
	return appendFoldedSlowly(dst[:base], segment), text[size:]
}

// appendFoldedSlowly defines the comparison form. The tables of the fast path
// are built from it.
func appendFoldedSlowly(dst, text []byte) []byte {
	var buffers [2][64]byte
	visible := buffers[0][:0]
	for len(text) > 0 {
		r, class, size := decodeFirstRune(text)
		switch {
		case isInvisible(r):
		case r == '’':
			visible = append(visible, '\'')
		case r != 'ำ' && r != 'ຳ' && (class&(Letter|Digit) != 0 || 0xFF00 < r && r < 0xFFEF): // the vowel AM stays one letter
			visible = append(visible, norm.NFKD.Bytes(text[:size])...)
		default:
			visible = append(visible, text[:size]...)
		}
		text = text[size:]
	}
	folded := buffers[1][:0]
	var base rune // the last character that is not a combining mark
	for rest := norm.NFD.Bytes(visible); len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		lower := unicode.ToLower(unicode.ToUpper(r))
		isAccent := 0x300 <= lower && lower < 0x370
		switch {
		case isAccent && isGreek(base), r == 0x307 && base == 'i':
		case lower == 'ß':
			folded = append(folded, "ss"...)
		case lower == r:
			folded = append(folded, rest[:size]...)
		default:
			folded = utf8.AppendRune(folded, lower)
		}
		if !isAccent && (lower != r || norm.NFD.Properties(rest).CCC() == 0) {
			base = lower
		}
		rest = rest[size:]
	}
	// NFC inserts a grapheme joiner into a sequence of over 30 marks.
	return append(dst, bytes.ReplaceAll(norm.NFC.Bytes(folded), []byte("\u034F"), nil)...)
}

func isGreek(r rune) bool { return 'α' <= r && r <= 'ω' }

// isInvisible reports whether r has no glyph, or only elongates one, as the Arabic tatweel does.
func isInvisible(r rune) bool {
	const tatweel = 0x0640
	return r >= 0xAD && (r == tatweel || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}

// foldAction is what the comparison form does with a character.
type foldAction uint8

const (
	foldKeep    foldAction = iota // it is copied
	foldReplace                   // it is replaced, whatever precedes it
	foldMark                      // it is a combining character, which is copied if canFollow
	foldSlowly                    // it is replaced by a combining character
)

type foldEntry struct {
	replacement      string
	action           foldAction
	combiningClass   uint8
	composesForward  bool // a mark after it may compose with it, or be removed
	composesBackward bool
}

// canFollow reports whether a mark is certainly in normal form after previous.
func (mark *foldEntry) canFollow(previous *foldEntry) bool {
	if mark.composesBackward {
		return !previous.composesForward
	}
	return mark.combiningClass == 0 || mark.combiningClass >= previous.combiningClass
}

const foldPageSize = 64

// foldPages holds the entries of all characters. A page is built on first use,
// because a text uses few of them and all would delay the start of a command.
var foldPages [(unicode.MaxRune + 1) / foldPageSize]atomic.Pointer[[foldPageSize]foldEntry]

func getFoldEntry(r rune) *foldEntry {
	page := foldPages[uint32(r)/foldPageSize].Load()
	if page == nil {
		page = buildFoldPage(r)
	}
	return &page[uint32(r)%foldPageSize]
}

// unchangedPage is shared by the large blocks that the comparison form copies.
var unchangedPage = func() (page [foldPageSize]foldEntry) {
	for i := range page {
		page[i].composesForward = true
	}
	return page
}()

// buildFoldPage builds and publishes the page that contains r.
func buildFoldPage(r rune) *[foldPageSize]foldEntry {
	first := r &^ (foldPageSize - 1)
	page := &unchangedPage
	isHanOrHangul := 0x3400 <= first && first < 0xA000 || 0xAC00 <= first && first < 0xD780
	isSurrogate := 0xD800 <= first && first < 0xE000
	if !isHanOrHangul && !isSurrogate {
		page = new([foldPageSize]foldEntry)
		for i := range page {
			page[i] = newFoldEntry(first + rune(i))
		}
	}
	foldPages[first/foldPageSize].Store(page)
	return page
}

func newFoldEntry(r rune) foldEntry {
	char := utf8.AppendRune(nil, r)
	folded := appendFoldedSlowly(nil, char)
	properties := norm.NFC.Properties(char)
	entry := foldEntry{
		combiningClass:   properties.CCC(),
		composesForward:  !properties.BoundaryAfter() || isGreek(r),
		composesBackward: norm.NFC.QuickSpan(char) < len(char) || 0x300 <= r && r < 0x370,
	}
	isCombining := len(folded) > 0 && (!properties.BoundaryBefore() || !norm.NFC.Properties(folded).BoundaryBefore())
	isUnchanged := bytes.Equal(folded, char)
	switch {
	case isCombining && isUnchanged:
		entry.action = foldMark
	case isCombining:
		entry.action = foldSlowly
	case !isUnchanged:
		entry.action, entry.replacement = foldReplace, string(folded)
	}
	return entry
}
