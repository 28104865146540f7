package regex

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func drawExpression(t *rapid.T, depth int) string {
	if depth == 0 || rapid.IntRange(0, 4).Draw(t, "leaf") == 0 {
		return rapid.SampledFrom([]string{
			"a", "b", "k", "ab", "Bab", "č", "Ča", "€", "😀", "/", `"`, `\\`, " ", `\n`, "1", ".", "[ab]", "[^a]", `\d`, "[čČ]",
			"^", "$", `\A`, `\z`, "", "(?i:Kb)", "(?s:.)", "\uFFFD", `[\t\x0b]`,
		}).Draw(t, "atom")
	}
	shape := rapid.SampledFrom([]string{"%s%s", "%s%s", "%s%s", "(%s|%s)", "(?:%s)*%s", "%s(?:%s)+", "(?:%s)?%s", "(%s){2,3}%s"}).Draw(t, "shape")
	return fmt.Sprintf(shape, drawExpression(t, depth-1), drawExpression(t, depth-1))
}

var sampleText = rapid.StringOfN(rapid.SampledFrom([]rune("aaabbBAkK\u212AčČ€😀/\"\\ \n\t1\uFFFD")), 0, 80, -1)

func TestAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expressions := []string{drawExpression(t, 3)}
		if rapid.Bool().Draw(t, "two") {
			expressions = append(expressions, drawExpression(t, 2))
		}
		o := Options{IgnoreCase: rapid.Bool().Draw(t, "i"), Word: rapid.Bool().Draw(t, "w")}
		source := "(?m:(?:" + strings.Join(expressions, ")|(?:") + "))"
		if o.IgnoreCase {
			source = "(?i)" + source
		}
		if o.Word {
			source = `(?:\A|[^\pL\pN])` + source + `(?:\z|[^\pL\pN])`
		}
		reference := regexp.MustCompile(source)
		p, err := Compile(expressions, o)
		if err != nil {
			t.Fatal(err)
		}
		m := p.Matcher()
		m.search.budget = rapid.SampledFrom([]int{0, 500, 1 << 20}).Draw(t, "budget")
		for range 10 {
			text := sampleText.Draw(t, "text")
			expected := reference.MatchString(text)
			start, end, found := m.Find([]byte(text), 0)
			if actual := m.Match([]byte(text)); actual != expected || found != expected || start > end {
				t.Fatalf("%s in %q: Match %v, Find %v [%d:%d], expected %v", source, text, actual, found, start, end, expected)
			}
		}
	})
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		drawExpression string
		options        Options
		text, expected string
	}{
		{`\w+ek`, Options{}, "en čriček poje", "čriček"},
		{`\bel\w*`, Options{}, "čelo in elita", "elita"},
		{`\<el\w*\>`, Options{}, "čelo in elita", "elita"},
		{`[[:upper:]][\w-]+`, Options{}, "v Škofji-Loki.", "Škofji-Loki"},
		{`[^\W\d]+`, Options{}, "12 žab", "žab"},
		{`[]\w]+`, Options{}, " ]ž ", "]ž"},
		{`a\sb`, Options{}, "a\u00a0b", "a\u00a0b"},
		{`\Q\w`, Options{}, `a\w`, `\w`},
		{`a.\w`, Options{Fixed: true}, `abc a.\w`, `a.\w`},
		{`elo.?`, Options{Word: true}, "čelo elox", "elox"},
		{`[^[:print:]]`, Options{}, "čaj\u0085", "\u0085"},
		{`[[:graph:]]+[[:blank:]][[:word:]]+`, Options{}, " »č«\u00a0ž_a!", "»č«\u00a0ž_a"},
		{`xa{,2}b`, Options{}, "xaaab xb", "xb"},
		{`a{,2}`, Options{Fixed: true}, "aa a{,2}", "a{,2}"},
		{`ŽABA`, Options{IgnoreCase: true}, "ena žaba", "žaba"},
		{`^b+$`, Options{}, "ab\nbbb\nc", "bbb"},
	} {
		p, err := Compile([]string{c.drawExpression}, c.options)
		if err != nil {
			t.Fatal(err)
		}
		m := p.Matcher()
		if start, end, _ := m.Find([]byte(c.text), 0); c.text[start:end] != c.expected || !m.Match([]byte(c.text)) {
			t.Errorf("%s in %q: found %q, expected %q", c.drawExpression, c.text, c.text[start:end], c.expected)
		}
	}
}

func TestScanAgreesWithPortable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.SampledFrom([]byte("abcdAB\x00\xff"))
		var of []maskedByte
		for _, b := range rapid.SliceOfN(letters, 1, 8).Draw(t, "needle") {
			mask := rapid.SampledFrom([]byte{0, 0x20}).Draw(t, "mask")
			of = append(of, maskedByte{value: b | mask, mask: mask})
		}
		n, text := newNeedle(of), rapid.SliceOfN(letters, 39, 200).Draw(t, "text")
		positions := len(text) - len(of) + 1
		if actual, expected := scan(text, positions, &n.probes), scanPortable(text, positions, &n.probes); actual != expected {
			t.Fatalf("actual %d, expected %d", actual, expected)
		}
	})
}

// FuzzCompile checks that widening keeps a valid expression valid, and its meaning on ASCII.
func FuzzCompile(f *testing.F) {
	f.Add(`[^]\w[:alpha:]-]\b\Q[\E\S`, "a]b [c")
	f.Add(`[\w-a]|[\W-a]|[\s-a]`, "-")
	f.Fuzz(func(t *testing.T, e, text string) {
		reference, err := regexp.Compile("(?m)" + e)
		if _, alone := regexp.Compile(e); err != nil || alone != nil || len(e) > 40 || regexp.MustCompile(`[^ -~\n]|\\[<>]`).MatchString(e+text) {
			t.Skip()
		}
		p, err := Compile([]string{e}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if actual := p.Matcher().Match([]byte(text)); actual != reference.MatchString(text) {
			t.Fatalf("%q in %q: %v", e, text, actual)
		}
	})
}
