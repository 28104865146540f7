package repetition

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/text"
)

// blockCounter counts the lines or paragraphs that repeat an earlier one.
type blockCounter struct {
	seen                        hashSet
	longest                     int // size of the longest block that can occur twice
	count, repeats, repeatChars int
	last                        int // the characters in the latest block if it is a repeat, or else 0
}

func (b *blockCounter) reset(textSize int) {
	b.seen.reset(textSize / 128)
	*b = blockCounter{seen: b.seen, longest: textSize / 2}
}

func (b *blockCounter) add(block []byte) {
	b.count++
	b.last = 0
	if len(block) <= b.longest && b.seen.add(xxhash.Sum64(block)) {
		b.last = text.CountChars(block)
		b.repeats++
		b.repeatChars += b.last
	}
}

// mayRepeatLine is false only if all lines of part differ. It compares their sizes and last bytes.
func (b *blockCounter) mayRepeatLine(part []byte) bool {
	const suffixSize = 16
	b.reset(len(part))
	for span := range text.Lines(part) {
		line := span.Of(part)
		if b.seen.add(text.Hash(line[max(len(line)-suffixSize, 0):]) + uint64(len(line))) {
			return true
		}
	}
	return false
}

// maxSpeakerChars is the length of the longest line that is taken for a speaker's name.
const maxSpeakerChars = 30

// addExemptingSpeaker is add, but exempts a short repeat that introduces
// a new sentence, as a speaker's name does and a shop's button does not.
func (b *blockCounter) addExemptingSpeaker(block []byte) {
	name := b.last
	if b.add(block); 0 < name && name <= maxSpeakerChars && b.last == 0 && endsSpeech(block) {
		b.repeats--
		b.repeatChars -= name
	}
}

func endsSpeech(block []byte) bool {
	last, _ := utf8.DecodeLastRune(block)
	return strings.ContainsRune(".!?…,;:—–)”“»«\"。！？，」』؟।", last)
}

// split resets b and adds the pieces of doc between runs of line feeds at
// least as long as separator.
func (b *blockCounter) split(doc []byte, separator string) {
	b.reset(len(doc))
	for more := true; more; doc = bytes.TrimLeft(doc, "\n") {
		var block []byte
		block, doc, more = bytes.Cut(doc, []byte(separator))
		b.add(block)
	}
}

func (b *blockCounter) computeFractions(chars int) (ofBlocks, ofChars float64) {
	return computeFraction(b.repeats, b.count), computeFraction(b.repeatChars, chars)
}

// loopCounter finds long passages that recur at any distance. It stores a
// sample of the passages, selected by content so that their copies are selected too.
type loopCounter struct {
	seen                   hashSet
	recent                 uint64 // a hash of the last passage: each unit shifts the older ones out
	sampledEnd, countedEnd int    // where the last passage that was sampled ends, and the last repeat
	units, repeated        int
}

const (
	passageWords = 32
	sampleBits   = 4 // one passage in 16
)

func (l *loopCounter) reset(textSize int) {
	l.seen.reset(textSize / 256)
	*l = loopCounter{seen: l.seen}
}

// add appends units. If they are about half a word or less each, a passage has twice as many.
func (l *loopCounter) add(units []uint64, areUnitsShort bool) {
	passageUnits, shift := passageWords, uint(64/passageWords)
	if areUnitsShort {
		passageUnits, shift = 2*passageUnits, shift/2
	}
	recent, sampledEnd := l.recent, l.sampledEnd
	for i, unit := range units {
		recent = recent<<(shift&63) + unit
		// A short loop may contain no sampled passage.
		if end := l.units + i + 1; recent>>(64-sampleBits) == 0 || end-sampledEnd >= 2*passageUnits {
			if l.seen.add(text.Mix(recent, 0)) {
				l.repeated += end - max(l.countedEnd, min(sampledEnd, end-passageUnits))
				l.countedEnd = end
			}
			sampledEnd = end
		}
	}
	l.recent, l.sampledEnd, l.units = recent, sampledEnd, l.units+len(units)
}

// boundFraction returns an upper bound on fraction after at most unitCount more units.
func (l *loopCounter) boundFraction(unitCount int) float64 {
	const maxLookBack = 4 * passageWords // the most units from one sampled passage to the next
	return computeFraction(l.repeated+maxLookBack+unitCount, l.units+unitCount)
}

func (l *loopCounter) computeFraction() float64 { return computeFraction(l.repeated, l.units) }
