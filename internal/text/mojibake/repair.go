package mojibake

import (
	"bytes"
	"math/bits"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// maxRounds is the number of times that text may have been misread.
const maxRounds = 3

// A Repairer restores UTF-8 that was decoded with another code page. It reuses its
// memory, and is not safe for concurrent use. The zero value is ready.
type Repairer struct {
	// isLenient accepts documents and lines that lost characters, and skips single
	// words. The result is then only counted.
	isLenient bool
	count     int // sequences replaced in this round
	multiByte multiByteEncoder
	buffers   [2][]byte
}

// Repair returns text with its mojibake restored, or text itself if it has none.
// The result is valid until the next call.
func (r *Repairer) Repair(text []byte) []byte {
	for round := range maxRounds {
		repaired := r.repairOnce(round%2, text)
		if r.count == 0 {
			break
		}
		text = repaired
	}
	return text
}

// repairOnce tries the document, then each line, then each word. It writes to
// r.buffers[bufferIndex], and sets r.count.
func (r *Repairer) repairOnce(bufferIndex int, text []byte) []byte {
	r.count = 0
	summary := summarizeScope(text)
	if summary.pairPages == 0 && !summary.hasEastAsian {
		return text
	}
	dst, isRepaired := r.appendScope(r.buffers[bufferIndex][:0], text, &summary)
	if !isRepaired {
		for line := range bytes.Lines(text) {
			if len(line) < len(text) {
				summary = summarizeScope(line)
				dst, isRepaired = r.appendScope(dst, line, &summary)
			}
			if !isRepaired {
				dst = r.appendWords(dst, line, &summary)
			}
		}
	}
	r.buffers[bufferIndex] = dst
	return dst
}

// appendWords appends a line whose own evidence is not conclusive, with single words repaired.
func (r *Repairer) appendWords(dst, line []byte, lineSummary *scopeSummary) []byte {
	if r.isLenient || lineSummary.pairPages&wordScopePages == 0 {
		return append(dst, line...)
	}
	for word := range bytes.SplitAfterSeq(line, []byte(" ")) {
		var page *charmap.Charmap
		var e evidence
		if indexNonASCII(word) < len(word) {
			summary := summarizeScope(word)
			page, e = selectPage(word, summary.findCandidatePages(1)&wordScopePages, 1<<10)
		}
		if page != nil && e.implausible == 0 {
			dst = r.appendDecoded(dst, page, word)
		} else {
			dst = append(dst, word...)
		}
	}
	return dst
}

// appendScope appends text repaired, if the evidence of all of it is conclusive.
// Otherwise it appends nothing.
func (r *Repairer) appendScope(dst, text []byte, summary *scopeSummary) (extended []byte, isRepaired bool) {
	sequencesPerUnmatched := 8
	if r.isLenient {
		sequencesPerUnmatched = 2
	}
	if page, _ := selectPage(text, summary.findCandidatePages(sequencesPerUnmatched), sequencesPerUnmatched); page != nil {
		return r.appendDecoded(dst, page, text), true
	}
	if !summary.hasEastAsian {
		return dst, false
	}
	// A repair allows no unmatched character, unless U+FFFD accounts for it.
	mayBeUnmatched := r.isLenient || bytes.Contains(text, []byte("\uFFFD"))
	for index := range multiByteEncodings {
		if !mayBeUnmatched && !r.multiByte.startsMatched(index, text) || !r.isMultiByteCandidate(index, text) {
			continue
		}
		e, encoded := r.multiByte.collectEvidence(index, text)
		if e.isConclusiveForMultiByte() && (r.isLenient || e.unmatched == 0) {
			r.count += e.sequences
			return append(dst, encoded...), true
		}
	}
	return dst, false
}

// isMultiByteCandidate examines a sample of text, which saves encoding all of a correct one.
func (r *Repairer) isMultiByteCandidate(index int, text []byte) bool {
	const sampleSize = 48
	e, _ := r.multiByte.collectEvidence(index, getSample(text, sampleSize))
	return e.sequences > 0 && (e.unmatched+e.implausible+e.scriptSwitches)*3 <= e.sequences*2
}

// selectPage returns the code page among pages that explains text best, or nil if
// the evidence is conclusive for none.
func selectPage(text []byte, pages pageSet, sequencesPerUnmatched int) (best *charmap.Charmap, bestEvidence evidence) {
	bestCost := 0
	for ; pages != 0; pages &= pages - 1 {
		page := codePages[bits.TrailingZeros32(uint32(pages))]
		e := collectEvidence(page, text)
		cost := 4*(e.unmatched+e.implausible+e.scriptSwitches) + e.unusual
		if e.isConclusive(sequencesPerUnmatched) && (best == nil || cost < bestCost) {
			best, bestEvidence, bestCost = page, e, cost
			if cost == 0 {
				break
			}
		}
	}
	return best, bestEvidence
}

// appendDecoded appends text with each sequence replaced by the character that it encodes.
func (r *Repairer) appendDecoded(dst []byte, page *charmap.Charmap, text []byte) []byte {
	for {
		asciiSize := indexNonASCII(text)
		dst, text = append(dst, text[:asciiSize]...), text[asciiSize:]
		if len(text) == 0 {
			return dst
		}
		original, size := decodeSequence(page, text)
		if size > 0 {
			dst = utf8.AppendRune(dst, original)
			r.count++
		} else {
			_, size = utf8.DecodeRune(text)
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
}
