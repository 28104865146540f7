package langid

import (
	"bytes"
	"math/bits"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/langid/model"
	"jsieve/internal/platform/swar"
)

const (
	// A word's deficit is limited, or one name or quotation would outweigh a
	// sentence. Capitalized words are often names and have a lower limit.
	maxWordDeficit = 10 * model.Nat
	maxNameDeficit = 5 * model.Nat

	// The row of a word holds its deficit in each language, and in these lanes
	// its cost in the likeliest one and its length. Summing rows sums them too.
	costLowLane  = 0
	costHighLane = 1
	lettersLane  = 2

	// combiningLead is the first byte of the common combining accents.
	combiningLead = 0xcc
	// lookBack is how far an n-gram reaches before its last symbol.
	lookBack  = model.Order - 1
	queueSize = (maxBatch+1)*(model.MaxWordLetters+1) + 16
)

// A queue holds the symbols of the words that are to be scored, each followed by a boundary.
type queue struct {
	symbols    [lookBack + queueSize]byte // the first word is preceded by a boundary too
	length     int
	rowOffsets [queueSize]uint32 // in the n-gram table, for each symbol

	// The location of each word in the dictionary.
	bucketOffsets [maxBatch]uint32
	fingerprints  [maxBatch]uint16
}

// getTail returns the space for the next word.
func (q *queue) getTail() *[model.MaxWordLetters + 1]byte {
	return (*[model.MaxWordLetters + 1]byte)(q.symbols[lookBack+q.length:])
}

// commit keeps the symbols of w, which were written to the tail, if its script has a table.
func (q *queue) commit(w model.Word) {
	if w.HasTable() {
		q.length += w.Letters() + 1
	}
}

// pushASCII queues a short token of ASCII letters, which are their own symbols. It reports false for any other token.
func (q *queue) pushASCII(token []byte) (w model.Word, ok bool) {
	if len(token) > 16 || cap(token) < 16 {
		return 0, false
	}
	mask := &swar.PrefixMasks[len(token)]
	first, second := le.Uint64(token[:16]), le.Uint64(token[8:16])
	if (first&mask[0]|second&mask[1])&swar.HighBits != 0 {
		return 0, false
	}
	symbols := q.getTail()
	le.PutUint64(symbols[:], first|swar.LowercaseBits)
	le.PutUint64(symbols[8:], second|swar.LowercaseBits)
	symbols[len(token)] = model.Boundary
	q.length += len(token) + 1
	// A clear lower-case bit, 0x20, becomes model.Capitalized, 0x40.
	return model.NewWord(model.Latin|uint8(^first&0x20)<<1, len(token)), true
}

// compose returns token in NFC if it has a combining accent, because the model has only composed letters.
func (d *Detector) compose(token []byte) []byte {
	if bytes.IndexByte(token, combiningLead) < 0 {
		return token
	}
	d.composed = norm.NFC.Append(d.composed[:0], token...)
	return d.composed
}

// pushToken queues the word of a token. If the token has several, as when it
// contains non-ASCII punctuation, it queues nothing and reports false.
func (d *Detector) pushToken(token []byte) (w model.Word, isSingle bool) {
	w, rest := d.model.ReadWord(d.queue.getTail(), d.compose(token))
	if len(rest) > 0 {
		return 0, false
	}
	d.queue.commit(w)
	return w, true
}

// readWords adds the words of a token to the evidence without caching them. The queue must be empty.
func (d *Detector) readWords(token []byte) {
	var words [maxBatch]model.Word
	var offsets [maxBatch]uint32
	for rest := d.compose(token); len(rest) > 0; {
		count := 0
		for ; count < maxBatch && len(rest) > 0; count++ {
			words[count], rest = d.model.ReadWord(d.queue.getTail(), rest)
			offsets[count] = uint32(firstSplitRow+count) * model.WideRow
			d.queue.commit(words[count])
		}
		d.scoreQueue(d.cache.rows[firstSplitRow:], words[:count])
		d.addWords(words[:count], offsets[:count])
	}
}

// countSameScript returns how many words at the start of words have the script of the first.
func countSameScript(words []model.Word) int {
	count := 1
	for count < len(words) && words[count].Script() == words[0].Script() {
		count++
	}
	return count
}

// scoreQueue writes the row of each of the queued words, and empties the queue.
func (d *Detector) scoreQueue(rows []row, words []model.Word) {
	d.queue.length = 0
	for start := 0; len(words) > 0; {
		count := countSameScript(words)
		if words[0].HasTable() {
			start = d.queue.scoreWords(rows, words[:count], &d.model.Tables[words[0].Script()], start)
		}
		rows, words = rows[count:], words[count:]
	}
}

// scoreWords writes the rows of words of one script, whose symbols are queued
// from start on, and returns the end of those symbols. The cost of a word in a
// language is the sum of its n-gram costs, or its dictionary cost if it has one.
func (q *queue) scoreWords(rows []row, words []model.Word, table *model.Table, start int) (end int) {
	end = start
	for i, w := range words {
		hash := model.HashPrefix((*[16]byte)(q.symbols[lookBack+end:]), min(w.Letters(), model.MaxDictionaryLetters))
		q.bucketOffsets[i], q.fingerprints[i] = table.Words.Locate(hash)
		end += w.Letters() + 1
	}
	prefetchRows(table.Words, q.bucketOffsets[:len(words)], model.BucketSize)
	findRows(q.rowOffsets[start:end], q.symbols[start:], table)
	prefetchRows(table.Rows, q.rowOffsets[start:end], table.Width)
	for i, w := range words {
		var costs sums
		sumRows(&costs, table.Rows, q.rowOffsets[start:][:w.Letters()+1], table.Width)
		start += w.Letters() + 1
		if w.Letters() <= model.MaxDictionaryLetters {
			bucket := (*[model.BucketSize]byte)(table.Words[q.bucketOffsets[i]:])
			for matches := matchFingerprint(bucket, q.fingerprints[i]); matches != 0; matches &= matches - 1 {
				entry := bucket[2*model.BucketEntries+bits.TrailingZeros32(matches):]
				costs[entry[0]] = uint16(entry[1])
			}
		}
		limit := uint16(maxWordDeficit)
		if w.IsCapitalized() {
			limit = maxNameDeficit
		}
		out := &rows[i]
		le.PutUint16(out[costLowLane:], subtractMinimum(out, &costs, table.Width, limit))
		out[lettersLane] = uint8(w.Letters())
	}
	return end
}
