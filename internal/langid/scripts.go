package langid

import (
	"math/bits"

	"jsieve/internal/langid/model"
)

// maxTermWords is the most lower-case Latin words in a row that count as a
// term ("health check") within text in another script, and not as a passage.
const maxTermWords = 3

// scriptCounts counts the letters of each script in a text, to choose its main script.
type scriptCounts struct {
	seen    uint64 // a bit for each script
	scripts [len(model.Scripts)]struct{ letters, nameLetters int }
	// digits counts the digits, and the punctuation that classifyBytes groups with them.
	digits int
	// termLetters counts the lower-case Latin words in runs of at most maxTermWords.
	termLetters int
	// The lower-case words of the current run of Latin words.
	runWords, runLetters int
}

func (c *scriptCounts) reset() {
	for rest := c.seen; rest != 0; rest &= rest - 1 {
		counts := &c.scripts[bits.TrailingZeros64(rest)]
		counts.letters, counts.nameLetters = 0, 0
	}
	c.seen, c.digits, c.termLetters, c.runWords, c.runLetters = 0, 0, 0, 0, 0
}

// add counts the words at the start of words that have the script of the first, and returns their number.
func (c *scriptCounts) add(words []model.Word) (count int) {
	script := words[0].Script()
	letters, nameLetters, nameCount := 0, 0, 0
	for ; count < len(words) && words[count].Script() == script; count++ {
		isName := int(words[count]&model.Capitalized) / model.Capitalized
		letters += words[count].Letters()
		nameLetters += words[count].Letters() * isName
		nameCount += isName
	}
	switch script {
	case model.NoScript:
		return count
	case model.Latin:
		c.runWords += count - nameCount
		c.runLetters += letters - nameLetters
	default:
		c.endLatinRun()
	}
	c.seen |= 1 << script
	c.scripts[script].letters += letters
	c.scripts[script].nameLetters += nameLetters
	return count
}

func (c *scriptCounts) endLatinRun() {
	if c.runWords <= maxTermWords {
		c.termLetters += c.runLetters
	}
	c.runWords, c.runLetters = 0, 0
}

// findMainScript returns the script with the most content, and the fraction of
// the text that is in other scripts. In the vote, a capitalized word counts a
// quarter and a Latin term a half, so that product names do not outweigh the
// sentence around them. Latin names count an eighth if no Latin word is in lower
// case. Latin names and terms are not foreign to any script.
func (c *scriptCounts) findMainScript() (main int, foreign float64) {
	if c.seen&(c.seen-1) == 0 {
		return bits.TrailingZeros64(c.seen) % 64, 0
	}
	c.endLatinRun()
	mostVotes, total := 0, 0
	for rest := c.seen; rest != 0; rest &= rest - 1 {
		script := bits.TrailingZeros64(rest)
		counts, weight := &c.scripts[script], model.Scripts[script].Weight
		total += counts.letters * weight
		votes := (4*counts.letters - 3*counts.nameLetters) * weight
		switch {
		case script != model.Latin:
		case counts.letters == counts.nameLetters:
			votes /= 2
		default:
			votes -= 2 * c.termLetters
		}
		if votes > mostVotes {
			main, mostVotes = script, votes
		}
	}
	if main != model.Latin {
		total -= c.scripts[model.Latin].nameLetters + c.termLetters
	}
	return main, 1 - float64(c.scripts[main].letters*model.Scripts[main].Weight)/float64(total)
}
