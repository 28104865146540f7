package stats

import (
	"strings"

	"jsieve/internal/text"
)

// The values of Aggregate.TableUnit.
const (
	UnitWords = "words"
	UnitMixed = "words, and characters or syllables in scripts without spaces"
)

// labelUnits sets TableUnit, and writes the n-grams of unspaced scripts without spaces.
func (a *Aggregate) labelUnits() {
	for _, table := range a.Tables[WordTable : TrigramTable+1] {
		if table.Top > 0 && a.TableUnit == "" {
			a.TableUnit = UnitWords
		}
		for i, term := range table.Terms {
			if strings.ContainsFunc(term.Text, text.IsUnspaced) {
				a.TableUnit = UnitMixed
				table.Terms[i].Text = joinUnits(term.Text)
			}
		}
	}
}

func joinUnits(ngram string) string {
	var joined strings.Builder
	previousIsUnspaced := true
	for i, unit := range strings.Split(ngram, string(wordSeparator)) {
		isUnspaced := strings.ContainsFunc(unit, text.IsUnspaced)
		if i > 0 && (!isUnspaced || !previousIsUnspaced) {
			joined.WriteByte(wordSeparator)
		}
		joined.WriteString(unit)
		previousIsUnspaced = isUnspaced
	}
	return joined.String()
}
