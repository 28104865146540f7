package query

import (
	"strings"
	"testing"
)

func FuzzAlternatives(f *testing.F) {
	f.Add(`dataset=a|url.@host~"b|c"||date.@year>=2020`)
	f.Add(`text.@length<5|!spans.#(n>2|m=1).kind='x|y=z'`)
	d := parse(f)
	f.Fuzz(func(t *testing.T, source string) {
		conditions, err := ParseAlternatives(source)
		if err != nil {
			return
		}
		if len(conditions) == 0 || len(conditions) > 1+strings.Count(source, "|") {
			t.Fatalf("%q has %d conditions", source, len(conditions))
		}
		for _, c := range conditions {
			c.Test()(c.Get(d))
		}
	})
}
