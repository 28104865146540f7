package layout

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestAppendCollapsedEqualsRegularExpressions(t *testing.T) {
	invisible := regexp.MustCompile("[\u00ad\u200b\ufeff]")
	spaces := regexp.MustCompile("[\x00- \u00a0\u2003\u3000]+")
	fragments := []string{"a", "longerword", "é", "слово", "©", "—", "の", "！", " ", " ", "\n", "\x01", "\u00a0", "\u2003", "\u3000", "\u00ad", "\u200b", "\ufeff"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		var text strings.Builder
		for range random.IntN(16) {
			text.WriteString(fragments[random.IntN(len(fragments))])
		}
		expected := spaces.ReplaceAllString(invisible.ReplaceAllString(text.String(), ""), " ")
		if actual := string(appendCollapsed(nil, []byte(text.String()))); actual != expected {
			t.Fatalf("appendCollapsed(%q) = %q, expected %q", text.String(), actual, expected)
		}
	}
}
