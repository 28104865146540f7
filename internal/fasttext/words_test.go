package fasttext

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitJoinsWordsAcrossWindows(t *testing.T) {
	var splitter wordSplitter
	for _, prefix := range []string{strings.Repeat("a ", windowSize), strings.Repeat(" a", windowSize), strings.Repeat("a", 2*windowSize)} {
		for _, length := range []int{0, windowSize - 2, windowSize - 1, windowSize, windowSize + 1, 2 * windowSize} {
			for _, suffix := range []string{"", " ", "b", " b", "b c", strings.Repeat(" b", windowSize)} {
				document := prefix[:length] + suffix
				var actual []string
				for spans := range splitter.split([]byte(document)) {
					for _, span := range spans {
						actual = append(actual, document[span.Start:span.End])
					}
				}
				if expected := strings.Fields(document); !slices.Equal(actual, expected) {
					t.Errorf("prefix %.4q of %d bytes, suffix %.4q: the %d words differ from the expected %d", prefix, length, suffix, len(actual), len(expected))
				}
			}
		}
	}
}
