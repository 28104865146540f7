package glob

import "testing"

func TestMostSpecificPatternWins(t *testing.T) {
	table := NewTable(map[string]int{"wiki*": 1, "wiki*talk*": 2, "wiki": 3, "eur*lex": 4, "a[b": 5})
	for name, expected := range map[string]int{"Wikipedia": 1, "wikipedia/talk": 2, "wiki": 3, "EUR-Lex": 4, "a[b": 5, "plwiki": 0} {
		if actual := table.LookupOrDefault(name, 0); actual != expected {
			t.Errorf("%s: actual %d, expected %d", name, actual, expected)
		}
	}
}
