package repetition

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"jsieve/internal/text"
)

func referenceBlocks(blockCounter []string, chars int) (ofBlocks, ofChars float64) {
	repeats, repeatChars := 0, 0
	for i, block := range blockCounter {
		if slices.Contains(blockCounter[:i], block) {
			repeats, repeatChars = repeats+1, repeatChars+utf8.RuneCountInString(block)
		}
	}
	return computeFraction(repeats, len(blockCounter)), computeFraction(repeatChars, chars)
}

func referenceNGramChars(words []string, n int, countSingletons bool) int {
	gram := func(i int) string { return strings.Join(words[i:i+n], " ") }
	counts, chars := map[string]int{}, 0
	if n > maxTopNGram {
		for i := 0; i+n <= len(words); i++ {
			if counts[gram(i)]++; counts[gram(i)] > 1 {
				chars += utf8.RuneCountInString(gram(i)) - (n - 1)
				i += n - 1
			}
		}
		return chars
	}
	for i := 0; i+n <= len(words); i++ {
		counts[gram(i)]++
	}
	for i, most := 0, 0; i+n <= len(words); i++ {
		if count := counts[gram(i)]; count > most && (countSingletons || count > 1) {
			if most, chars = count, count*utf8.RuneCountInString(gram(i)); count == 2 && !countSingletons {
				chars /= 2
			}
		}
	}
	return chars
}

func TestValuesEqualReference(t *testing.T) {
	var m Analyzer
	language := text.NewLanguage("", nil, false)
	pieces := []string{"a ", "bb ", "čč ", ", ", "one two three four five ", "\n", "\n\n"}
	lineBreaks, blankLines := regexp.MustCompile(`\n+`), regexp.MustCompile(`\n\n+`)
	rapid.Check(t, func(t *rapid.T) {
		doc := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 100).Draw(t, "pieces"), "")
		chars := utf8.RuneCountInString(doc)
		var expected Values
		expected[dupParagraphs], expected[dupParagraphChars] = referenceBlocks(blankLines.Split(strings.TrimSpace(doc), -1), chars)
		expected[dupLines], expected[dupLineChars] = referenceBlocks(lineBreaks.Split(doc, -1), chars)
		for n := 2; n <= maxNGram; n++ {
			expected[firstNGram+n-2] = computeFraction(referenceNGramChars(strings.Fields(doc), n, true), chars)
		}
		if actual := m.MeasureLikeDatatrove([]byte(doc), language); actual != expected {
			t.Fatalf("like datatrove %v, expected %v", actual, expected)
		}
		actual := m.Measure([]byte(doc))
		for n := 2; n <= maxNGram; n++ {
			if expected := computeFraction(referenceNGramChars(strings.Fields(strings.ReplaceAll(doc[findHeadlineEnd([]byte(doc)):], ",", "")), n, false), chars); actual[firstNGram+n-2] != expected {
				t.Fatalf("%d-grams %v, expected %v", n, actual[firstNGram+n-2], expected)
			}
		}
	})
}

func TestTheTopBoundIsNeverLow(t *testing.T) {
	var m Analyzer
	pieces := []string{"a ", "bb ", "čč ", "extraordinarily ", "的", "ですね", "one two three four five "}
	rapid.Check(t, func(t *rapid.T) {
		doc := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 20, 80).Draw(t, "pieces"), ""))
		exact := m.MeasureLikeDatatrove(doc, text.NewLanguage("", nil, false))
		if bound := computeFraction(m.ngrams.boundTopChars(), utf8.RuneCount(doc)); bound < slices.Max(exact[firstNGram:firstDupNGram]) {
			t.Fatalf("%v are over their bound %v", exact[firstNGram:firstDupNGram], bound)
		}
	})
}

// generateProse makes lines of words that do not repeat by themselves.
func generateProse(seed uint64, words int) string {
	var b strings.Builder
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range words {
		fmt.Fprintf(&b, "w%d%c", random.IntN(1e5), "         \n"[i%10])
	}
	return b.String()
}

// drawUnspaced returns random characters from the alphabetSize that start at first.
func drawUnspaced(seed uint64, first rune, alphabetSize, length int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	chars := make([]rune, length)
	for i := range chars {
		chars[i] = first + rune(random.IntN(alphabetSize))
	}
	return string(chars)
}

// generateDialogue puts a label over each of several short lines, which all have the same ending.
func generateDialogue(label, ending string) string {
	var b strings.Builder
	for i := range uint64(12) {
		fmt.Fprintf(&b, "%s\n%s%s\n", label, strings.TrimSpace(generateProse(i, 9)), ending)
	}
	return b.String()
}

func TestLongTextsPassUnlessTheyLoop(t *testing.T) {
	var statute strings.Builder
	for i := range uint64(100) {
		statute.WriteString(generateProse(i, 320) + generateProse(1000+i%3, 80)) // a fifth is formulas that come back
	}
	var chapters strings.Builder
	for i := range uint64(50) {
		chapters.WriteString(generateProse(i+2, 30) + strings.ReplaceAll(generateProse(1000, 12), "\n", " "))
	}
	var m Analyzer
	for _, c := range []struct{ name, doc, rule string }{
		{"formulas", statute.String(), ""},
		{"a phrase, twice", "Thank you. I call upon the member for Leith. She is absent. I call upon the member for Perth, who has the floor for three minutes. Order, please, and let us hear what he has to say about the ferries this winter.", ""},
		{"chapters of formulas", generateProse(1, 1200) + chapters.String(), ""},
		{"a play", "ANA\n" + strings.ReplaceAll(generateProse(1, 300), "\n", "\nANA\n"), ""},
		{"a quick scene", generateDialogue("FIRST GENTLEMAN", "?"), ""},
		{"a listing", generateDialogue("Add to my basket", ""), "dup-line-fraction"},
		{"a lead that restates its headline", "Council votes to close the old harbour bridge for repairs\nThe Council votes to close the old harbour bridge for repairs today, after engineers found cracks in two of its piers. Buses will go by the ring road until the spring.", ""},
		{"a headline, again and again", strings.Repeat("Council votes to close the old harbour bridge\n", 4), "dup-line-fraction"},
		{"a long page, five times", strings.Repeat(generateProse(1, 3000), 5), "looped-fraction"},
		{"a page, twice", strings.Repeat(generateProse(1, 400), 2), "looped-fraction"},
		{"a looping tail", generateProse(1, 3000) + strings.Repeat("buy now ", 1200), "looped-fraction"},
		{"one line", strings.Repeat("buy cheap watches\n", 5000), "dup-line-fraction"},
		{"one word", strings.Repeat("buy ", 50000), "top-2gram-fraction"},
		{"Chinese", drawUnspaced(1, '一', 3000, 900), ""},
		{"a Chinese loop", drawUnspaced(1, '一', 3000, 200) + strings.Repeat("欢迎光临本店价格优惠质量保证", 8), "top-4gram-fraction"},
		{"a Japanese ending of 3 words", drawUnspaced(1, '一', 3000, 20) + strings.Join(strings.Split(drawUnspaced(2, '一', 3000, 3), ""), "なければならない") + drawUnspaced(4, '一', 3000, 60), ""},
		{"a Lao loop", drawUnspaced(1, 'ນ', 12, 300) + strings.Repeat("ສະບາຍດີທຸກຄົນຍິນດີຕ້ອນຮັບເຂົ້າສູ່ຮ້ານຂອງເຮົາ", 4), "top-4gram-fraction"},
		{"a long Khmer page, twice", strings.Repeat(drawUnspaced(1, 'ក', 33, 4000), 2), "looped-fraction"},
	} {
		rule := ""
		for i, value := range m.Measure([]byte(c.doc)) {
			if rule == "" && value > Signals[i].DefaultLimit {
				rule = Signals[i].Name
			}
		}
		if rule != c.rule {
			t.Errorf("%s: rule %q, expected %q", c.name, rule, c.rule)
		}
	}
	if total := m.MeasureLikeDatatrove([]byte(statute.String()), text.NewLanguage("", nil, false)); total[firstNGram+3] <= Signals[firstNGram+3].Limit {
		t.Error("the formulas should fail when the entire text is measured at once")
	}
}

func TestLimitsDoNotChangeTheResult(t *testing.T) {
	var limits Values
	for i, signal := range Signals {
		limits[i] = signal.Limit
	}
	findViolation := func(values Values) (int, float64) {
		for i, value := range values {
			if value > limits[i] {
				return i, value
			}
		}
		return -1, 0
	}
	full, quick := Analyzer{}, Analyzer{Limits: &limits}
	pieces := []string{strings.Repeat("buy ", 500), strings.Repeat("a menu line\n", 150), strings.Repeat(generateProse(1, 13), 20), generateProse(99, 900), strings.Repeat("a b c d e f g ", 400), "", "", "", ""}
	rapid.Check(t, func(t *rapid.T) {
		var doc []byte
		for i, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 20).Draw(t, "pieces") {
			doc = append(doc, cmp.Or(piece, generateProse(uint64(i), 400))...)
		}
		rule, value := findViolation(quick.Measure(doc))
		if expectedRule, expectedValue := findViolation(full.Measure(doc)); rule != expectedRule || value != expectedValue {
			t.Fatalf("signal %d at %v, expected %d at %v", rule, value, expectedRule, expectedValue)
		}
	})
}

func BenchmarkMeasure(b *testing.B) {
	var m Analyzer
	for name, doc := range map[string][]byte{"short": []byte(generateProse(1, 30)), "book": []byte(generateProse(1, 1e5)), "one word": []byte(strings.Repeat("buy ", 1e5))} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(doc)))
			b.ReportAllocs()
			for b.Loop() {
				m.Measure(doc)
			}
		})
	}
}
