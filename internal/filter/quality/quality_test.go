package quality

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
	"jsieve/internal/text/locale"
)

var pieces = strings.Split("je|In|ŽE|the|piškotki|reka|Čoln|12|1997|art.|ą|é|日本語|ก|…|...|.|,|#|?|&amp;|</p>|{ |\\n|Ã¨|â€™|\ufffd|€|\x01|-|•| | | | | | |\n|\n\n", "|")

func generateText(r *rand.Rand, upperBound int) []byte {
	var doc []byte
	for range r.IntN(upperBound) {
		doc = append(doc, pieces[r.IntN(len(pieces))]...)
	}
	return doc
}

func TestCountsEqualReference(t *testing.T) {
	r, sl := rand.New(rand.NewPCG(1, 2)), locale.Lookup("sl")
	m := NewAnalyzer(Options{})
	lex := newLexicon(sl, &m.options)
	var segmenter text.Segmenter
	for range 300 {
		doc := generateText(r, 4000)
		var stopWords, boilerplate, english, capitals, chars int
		distinct := map[string]bool{}
		for batch := range segmenter.Units(doc) {
			for _, span := range batch {
				word := string(span.Of(doc))
				lower := strings.ToLower(word)
				if slices.Contains(sl.StopWords, lower) {
					stopWords++
					distinct[lower] = true
				}
				boilerplate += branchless.BoolToInt(slices.Contains(sl.Boilerplate, lower))
				english += branchless.BoolToInt(lower == "the")
				capitals += branchless.BoolToInt(lower != word)
				chars += len([]rune(word))
			}
		}
		c := m.countWords(doc, sl.Language(), lex)
		actual := []int{c.stopWords, c.distinctStopWords, c.boilerplate, c.english, c.capitals, c.chars}
		if expected := []int{stopWords, len(distinct), boilerplate, english, capitals, chars}; !slices.Equal(actual, expected) {
			t.Fatalf("actual %v, expected %v in %q", actual, expected, doc)
		}
		s := string(doc)
		if actual := countArtifacts(doc); actual.hashes != strings.Count(s, "#") || actual.ellipses != strings.Count(s, "...")+strings.Count(s, "…") {
			t.Fatalf("actual %+v in %q", actual, doc)
		}
	}
}

func TestIndexCandidateEqualsPortable(t *testing.T) {
	doc := []byte(strings.Repeat("x", 70))
	for pair := range 1 << 16 {
		at := pair % (len(doc) - 1)
		doc[at], doc[at+1] = byte(pair), byte(pair>>8)
		actual := artifactTables.indexCandidate(doc)
		if expected := artifactTables.indexCandidatePortable(doc); actual != expected {
			t.Fatalf("actual %d, expected %d in %q", actual, expected, doc)
		}
		for _, listed := range candidatePairs {
			if strings.IndexByte(listed[0], doc[at]) >= 0 && (listed[1] == "" || strings.IndexByte(listed[1], doc[at+1]) >= 0) && actual > at {
				t.Fatalf("missed %q", doc[at:at+2])
			}
		}
		doc[at], doc[at+1] = 'x', 'x'
	}
}

func TestEncodingErrors(t *testing.T) {
	for doc, hasErrors := range map[string]bool{
		"sreÄanje in moÄ":         true,
		"Å¡ola in Å¾aba":          true,
		"ÄŤlovek in Ĺˇola, ÄŤas":  true,
		"ÐŸÑ€Ð¸Ð²ÐµÑ‚":            true,
		"ksi¹¿ka by³a":            true,
		"ve?ina mo?i":             true,
		"NÃO SÃO IRMÃS, «IRMÃ»":   false,
		"Än en gång, ÅR, PÅ ÖN":   false,
		"¿Qué? ¿dónde? ¿cuándo?":  false,
		"a.php?id=1 b.php?page=2": false,
		"5 m³ in 2 m³, ±3 °C":     false,
	} {
		if actual := countArtifacts([]byte(doc)).encodingErrors; actual > 0 != hasErrors {
			t.Errorf("%q has %d encoding errors", doc, actual)
		}
	}
}

func TestLayoutDoesNotMakeProseJunk(t *testing.T) {
	const line = "In the spring of 1912 the miller built a second wheel beside the old one"
	f := NewFilter(DefaultSettings())
	for _, c := range []struct{ name, tag, doc string }{
		{"no-break spaces", "en", strings.ReplaceAll(strings.Repeat(line+" ", 5), " ", "\u00a0")},
		{"Chinese lines that open with a year", "zh", strings.Repeat("1912年春天，磨坊主在旧水车旁边又造了一座新的水车，全村的人都来帮忙\n", 5)},
		{"citations of law", "pl", "Zmiany tej ustawy, która jest już stara, zostały ogłoszone w dzienniku: " + strings.Repeat("Nr 157, poz. 1241 oraz Nr 219, poz. 1705, które zmieniają pkt 4 tego przepisu, ", 5)},
		{"agitated speech", "en", strings.Repeat("I cannot... not tonight... you know that the carriage is waiting… Tell mother, then, that everything is over!\n", 5)},
		{"many headings", "en", strings.Repeat("## Wheel\n> # Stream\n- ### Mill\n"+line+".\n", 5)},
		{"timestamps", "en", strings.Repeat("2024-01-31 23:59:07 Anna wrote: the wheel is turning again, and the mill is open.\n", 5)},
		{"Markdown headings", "en", strings.Repeat("#### The wheel\n"+line+".\n", 5)},
	} {
		if v := f.Evaluate([]byte(c.doc), c.tag); v.FailedRule >= 0 {
			t.Errorf("%s: dropped by %s", c.name, Rules[v.FailedRule].Name)
		}
	}
	if v := f.Evaluate([]byte(strings.Repeat(line+" ............ 12\n", 5)), "en"); v.FailedRule < 0 || Rules[v.FailedRule].Name != "max-symbol-word-ratio" {
		t.Error("dotted leaders were taken for pauses")
	}
	wrapped := line + "\r\nand then, as the stream ran high for all of that year, he added\na third."
	if actual := f.Evaluate([]byte(wrapped), "en").Signals.SentenceTextRatio; actual != 1 {
		t.Errorf("%v of a wrapped sentence is in sentences", actual)
	}
}

func TestWrongCodePageIsFoundUnderAnyTag(t *testing.T) {
	const turkish = "Dün akþam bu kasabada çok yaðmur yaðdý ve ýþýklar söndü, ama biz de mutfakta bir þarký ile daha iyi ýsýndýk. "
	const icelandic = "Það var kalt í gær og við þurftum að bíða lengi eftir nýja vagninum, því að hann sat fastur á heiðinni. "
	filter := NewFilter(DefaultSettings())
	for _, tag := range []string{"tr", "is", "unknown", ""} {
		if ratio := filter.Evaluate([]byte(turkish), tag).Signals.MojibakeRatio; ratio < 0.1 {
			t.Errorf("garbled Turkish tagged %q has %v errors per word", tag, ratio)
		}
		if ratio := filter.Evaluate([]byte(icelandic), tag).Signals.MojibakeRatio; ratio > 0 && tag != "tr" {
			t.Errorf("Icelandic tagged %q has %v errors per word", tag, ratio)
		}
	}
}

func TestAppendProse(t *testing.T) {
	for input, expected := range map[string]string{
		"a `x[0]` b\n```go\nif a {}\n```\nc":               "a   b\n \nc",
		"a\n~~~\n{}\n~~~\nb\n```\nunclosed":                "a\n \nb\n ",
		`Let $x^2$, \(y\) and $$z$$ be \[ w \] the $n$th.`: "Let  ,   and   be   the  th.",
		"It is $5 or $10, I don`t care and won`t: $$ here": "",
		`$a = $b; echo "$a" . "$b";`:                       "",
		"one\n~~~~~~\ntwo\n~~~~~~":                         "",
	} {
		if actual := string(appendProse(nil, []byte(input))); actual != cmp.Or(expected, input) {
			t.Errorf("appendProse(%q) = %q", input, actual)
		}
	}
}

func TestLongStopWordList(t *testing.T) {
	words := make([]string, 20_000)
	for i := range words {
		words[i] = fmt.Sprint("w", i)
	}
	doc := strings.Join(words, " other ")
	if actual := NewAnalyzer(Options{StopWords: words}).Measure([]byte(doc), nil).StopWords; actual != float64(len(words)) {
		t.Errorf("found %v of the stop words", actual)
	}
}

func TestLanguageFilesNameRules(t *testing.T) {
	for _, l := range locale.All() {
		if err := CheckThresholds(l); err != nil || l.BaselineStopWordRatio == 0 || l.BaselineCapitalRatio == 0 {
			t.Errorf("%s: %v, baseline ratios %v and %v", l.Codes[0], err, l.BaselineStopWordRatio, l.BaselineCapitalRatio)
		}
	}
}

func TestEvaluateDoesNotAllocate(t *testing.T) {
	doc := generateText(rand.New(rand.NewPCG(3, 4)), 2000)
	for _, datatrove := range []bool{false, true} {
		settings := DefaultSettings()
		settings.Datatrove, settings.LineRules = datatrove, true
		f := NewFilter(settings)
		if n := testing.AllocsPerRun(5, func() { f.Evaluate(doc, "slv_Latn") }); n > 0 {
			t.Errorf("%v allocations with datatrove=%v", n, datatrove)
		}
	}
}

// FuzzEvaluate checks that any bytes get finite signals that do not depend on the previous text.
func FuzzEvaluate(f *testing.F) {
	r := rand.New(rand.NewPCG(5, 6))
	for i := range 20 {
		f.Add(generateText(r, 100), i%2 == 0)
	}
	f.Add([]byte("\x80\xa6\xc3\x84\x80\xbd\xc2"), false)
	before := generateText(r, 300)
	f.Fuzz(func(t *testing.T, doc []byte, datatrove bool) {
		options := Options{Datatrove: datatrove, LineRules: true}
		m := NewAnalyzer(options)
		first := *m.Measure(doc, locale.Lookup("sl"))
		m.Measure(before, locale.Lookup("sl"))
		again := m.Measure(doc, locale.Lookup("sl"))
		for _, rule := range Rules {
			if a, b := rule.Value(&first), rule.Value(again); math.IsInf(a, 0) || fmt.Sprint(a) != fmt.Sprint(b) {
				t.Errorf("%s is %v, then %v", rule.Signal(), a, b)
			}
		}
		cutter := Cutter{MinLineWords: 2, MaxWordLength: 9, CutPolicy: true, CutCitations: true, RefinedWeb: RefinedWebRules{MaxUppercaseRatio: 0.5, CutCounters: true, CutPrompts: true}}
		if kept, _ := cutter.Apply(doc); len(kept) > len(doc) {
			t.Errorf("cutting gave %q", kept)
		}
	})
}
