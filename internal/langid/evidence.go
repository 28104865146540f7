package langid

import (
	"math"
	"unsafe"

	"jsieve/internal/langid/model"
)

const (
	// passageWords is about a sentence: enough words to identify their language by themselves.
	passageWords = 16
	// maxPassageDeficit limits the influence of one passage on the language of the text.
	maxPassageDeficit = math.MaxUint8
	// foreignDeficit is the deficit above which a passage counts as written in another language.
	foreignDeficit = 16 * model.Nat
	// maxSummedPassages is how many passage rows, with the prior row, 16-bit sums can hold.
	maxSummedPassages = math.MaxUint16/maxPassageDeficit - 1
)

// A passage is a run of words of one script, kept to find the parts of a text that are in another language.
type passage struct {
	// deficits is how much more the passage costs in each language than in its likeliest.
	deficits row
	// wordDeficit is the sum of its words' deficits in that likeliest language.
	wordDeficit int32
	// cost is the sum of its words' costs, each in the word's own likeliest language.
	cost                   int32
	wordCount, letterCount int32
}

// evidence is what the words of one script say about the language of a text.
type evidence struct {
	passages      []passage
	open          sums // of the words since the last passage was closed
	openWordCount int
}

// addRows counts the words whose rows are at the given offsets of rows.
func (e *evidence) addRows(rows []byte, offsets []uint32, width int) {
	for len(offsets) > 0 {
		count := min(len(offsets), passageWords-e.openWordCount)
		sumRows(&e.open, rows, offsets[:count], width)
		e.openWordCount += count
		if e.openWordCount == passageWords {
			e.closePassage(width)
		}
		offsets = offsets[count:]
	}
}

// closePassage turns the open words, if there are any, into a passage.
func (e *evidence) closePassage(width int) {
	if e.openWordCount == 0 {
		return
	}
	e.passages = append(e.passages, passage{})
	p := &e.passages[len(e.passages)-1]
	p.wordDeficit = int32(subtractMinimum(&p.deficits, &e.open, width, maxPassageDeficit))
	p.cost = int32(e.open[costLowLane]) + int32(e.open[costHighLane])<<8
	p.wordCount, p.letterCount = int32(e.openWordCount), int32(e.open[lettersLane])
	e.open, e.openWordCount = sums{}, 0
}

// passageOffsets holds the offsets of consecutive passages in a slice.
var passageOffsets = func() (offsets [maxSummedPassages]uint32) {
	for i := range offsets {
		offsets[i] = uint32(i) * uint32(unsafe.Sizeof(passage{}))
	}
	return offsets
}()

// sumPassages adds the deficits of at most maxSummedPassages passages to out.
func sumPassages(out *sums, passages []passage, width int) {
	rows := unsafe.Slice(&passages[0].deficits[0], len(passages)*int(unsafe.Sizeof(passage{})))
	sumRows(out, rows, passageOffsets[:len(passages)], width)
}

// sumDeficits adds to the zeroed totals each language's prior cost and its
// deficits in all passages. The totals of a long text are divided by the
// returned scale, so that they fit in 16 bits.
func (e *evidence) sumDeficits(totals *sums, table *model.Table) (scale int) {
	sumRows(totals, table.Rows, []uint32{model.PriorRow}, table.Width)
	scale = (len(e.passages) + maxSummedPassages - 1) / maxSummedPassages
	if scale == 1 {
		sumPassages(totals, e.passages, table.Width)
		return scale
	}
	var wideTotals [model.WideRow]int
	for start := 0; start < len(e.passages); start += maxSummedPassages {
		sumPassages(totals, e.passages[start:min(start+maxSummedPassages, len(e.passages))], table.Width)
		for lane, total := range totals {
			wideTotals[lane] += int(total)
		}
		*totals = sums{}
	}
	for lane, total := range &wideTotals {
		totals[lane] = uint16(total / scale)
	}
	return scale
}

// passageTotals holds sums over some passages, for one language.
type passageTotals struct{ cost, deficit, wordCount, letterCount int }

// crossEntropy is in nats for each letter and word end.
func (t *passageTotals) crossEntropy() float64 {
	return float64(t.cost+t.deficit) / model.Nat / float64(t.letterCount+t.wordCount)
}

// sumForLane returns the totals of all passages, and of those that are not foreign to the language of a lane.
func (e *evidence) sumForLane(lane int) (all, native passageTotals) {
	for i := range e.passages {
		p := &e.passages[i]
		all.add(p, lane)
		if p.deficits[lane] <= foreignDeficit {
			native.add(p, lane)
		}
	}
	return all, native
}

// meanDeficit is in nats a word.
func (t *passageTotals) meanDeficit() float64 {
	return float64(t.deficit) / model.Nat / float64(t.wordCount)
}

// sumBetterThan returns the totals of the passages whose deficit for each word,
// in the language of a lane, is at most that of reference. There is at least one.
func (e *evidence) sumBetterThan(reference passageTotals, lane int) (better passageTotals) {
	for i := range e.passages {
		p := &e.passages[i]
		if (int(p.wordDeficit)+int(p.deficits[lane]))*reference.wordCount <= reference.deficit*int(p.wordCount) {
			better.add(p, lane)
		}
	}
	return better
}

func (t *passageTotals) add(p *passage, lane int) {
	t.cost += int(p.cost)
	t.deficit += int(p.wordDeficit) + int(p.deficits[lane])
	t.wordCount += int(p.wordCount)
	t.letterCount += int(p.letterCount)
}
