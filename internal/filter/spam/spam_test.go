package spam

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"jsieve/internal/text"
)

func newCustomScanner(t testing.TB, list string) *Scanner {
	l := new(Lexicon)
	if err := l.Add("list", []byte(list)); err != nil {
		t.Fatal(err)
	}
	return NewScanner(l)
}

func TestScanEqualsASlowSearch(t *testing.T) {
	terms := []string{"win", "čudež", "big win", "very big čudež", "internationally", "a b a b a b a b", "internat*", "big internati*", "переезд* win"}
	s := newCustomScanner(t, strings.Join(terms, "\n"))
	vocabulary := strings.Fields("win WIN winter twin čudež Čudež ČUDEŽ big Big very internationally international переезды Переезд перенос a_b_a_b_a_b")
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.SliceOf(rapid.SampledFrom(vocabulary)).Draw(t, "words")
		text := strings.ReplaceAll(strings.Join(slices.Repeat(drawn, rapid.IntRange(1, 200).Draw(t, "times")), " "), "_", "-")
		expected := map[string]int{}
		words := strings.Fields(strings.ToLower(strings.ReplaceAll(text, "-", " ")))
		for end := range words {
			for start := max(0, end+1-8); start <= end; start++ {
				// Of two terms with the same number of words, the exact one is listed first.
				index := slices.IndexFunc(terms, func(term string) bool {
					return slices.EqualFunc(strings.Fields(term), words[start:end+1], func(pattern, word string) bool {
						stem, isStem := strings.CutSuffix(pattern, "*")
						return word == stem || isStem && strings.HasPrefix(word, stem)
					})
				})
				if index >= 0 {
					expected[terms[index]]++
					break
				}
			}
		}
		s.Scan([]byte(text), nil, Custom)
		actual := map[string]int{}
		for _, match := range s.matches {
			actual[terms[match.termIndex]] = int(s.hitCounts[match.termIndex])
		}
		if !maps.Equal(actual, expected) {
			t.Fatalf("actual %v, expected %v", actual, expected)
		}
	})
}

func TestEvidence(t *testing.T) {
	s := newCustomScanner(t, `~n = - s
[adult]
red|blue fox~n
wolf
@den
[hints]
fur|paw|claw|fang|snout|tail|howl
[spam meat]
ham
salt pork
[hints]
salt|smoke|brine
[sober]
zoologist|habitat|species
`)
	prose := strings.Repeat(" and so on", 5000)
	opening := strings.Repeat("so on ", titleWords/2) // keeps what follows out of the title
	for _, c := range []struct {
		name, text, url string
		category        Category
		hits, distinct  int
		isDense         bool
	}{
		{"two terms side by side", "wolf red foxs", "", Adult, 2, 2, true},
		{"the forms of a term are one term", "red fox, red foxs", "", Adult, 2, 1, false},
		{"inside a longer word", "werewolf wolfram", "", Adult, 0, 0, false},
		{"two hits in a book", "wolf red fox" + prose, "", Adult, 2, 2, false},
		{"a few weak terms alone", "fur fur paw claw fang", "", Adult, 0, 0, false},
		{"many weak terms alone", "fur paw claw fang snout tail howl", "", Adult, 7, 2, true},
		{"weak terms beside another topic", "ham fur fur", "", Adult, 0, 0, false},
		{"a term and a weak term", opening + "ham salt", "", Spam, 2, 1, false},
		{"a weak term within a term", opening + "salt pork smoke", "", Spam, 2, 1, false},
		{"a term and two weak terms", opening + "ham salt smoke", "", Spam, 3, 2, true},
		{"benign terms cancel weak terms", opening + "ham salt smoke zoologist", "", Spam, 3, 1, false},
		{"several benign terms cancel terms", opening + "wolf red fox zoologist habitat species", "", Adult, 2, 0, false},
		{"an encyclopedia", "wolf red fox", "https://xx.wikipedia.org/wiki/Wolf", Adult, 3, 0, false},
		{"a host substring", "fur paw", "https://FoxDen.example/", Adult, 3, 2, true},
		{"a part of a host in the path", "fur paw", "https://example.org/den", Adult, 0, 0, false},
		{"a term in the path", "salt smoke", "https://example.org/best-ham.html", Spam, 3, 2, true},
		{"a term in an escaped path", "salt smoke", "https://example.org/%48am%2", Spam, 3, 2, true},
		{"a term in the host", "salt smoke", "https://best-ham.example/", Spam, 3, 2, true},
		{"one term in the URL alone", "so on", "https://example.org/wolf", Adult, 0, 0, false},
		{"two terms in the URL alone", "so on", "https://example.org/wolf-red-fox", Adult, 1, 1, false},
		{"three terms in the URL alone", "so on", "https://wolf.example/red-fox/blue-fox", Adult, 2, 2, true},
		{"a host substring and a term in the URL", "so on", "https://foxden.example/wolf", Adult, 2, 2, true},
		{"a generated blog account", "salt smoke", "https://anna48213.blogs.example/", Spam, 3, 2, true},
		{"a cheap top-level domain", "salt smoke", "https://example.tk/", Spam, 3, 2, true},
		{"a host substring and one adult weak term", "fur", "https://foxden.example/", Adult, 2, 2, true},
		{"a term on a generated blog account", "ham", "https://anna482blog.blogs.example/", Spam, 2, 2, true},
		{"a weak term on a cheap top-level domain", "salt", "https://example.tk/", Spam, 0, 0, false},
		{"a slug repeated among benign terms", opening + "salt zoologist habitat species" + strings.Repeat(" old red barns", 2), "https://example.tk/old-red-barns-41.php", Spam, 3, 2, true},
		{"a slug repeated on another host", opening + "salt" + strings.Repeat(" old red barns", 4), "https://example.org/old-red-barns", Spam, 0, 0, false},
		{"a repeated title term", "wolf wolf wolf wolf", "", Adult, 4, 2, true},
		{"a title repeated in lower case", "Salt by post\n" + strings.Repeat("We salt by post went. ", 4), "", Spam, 7, 2, true},
		{"a repeated proper name", "Salt Lake City\n" + strings.Repeat("We saw Salt Lake City. ", 4), "", Spam, 0, 0, false},
	} {
		e := s.Scan([]byte(c.text), []byte(c.url), Custom).Evidence[c.category]
		if e.Hits != c.hits || e.Distinct != c.distinct || Defaults.IsDense(c.category, e) != c.isDense {
			t.Errorf("%s: actual %+v", c.name, e)
		}
	}
}

func TestCompiledListsAreCurrent(t *testing.T) {
	actual, err := Compile(os.DirFS("lists"))
	if err != nil || !bytes.Equal(actual, compiledLexicon) {
		t.Fatalf("lexicon.bin is not what the lists compile to: run go generate (%v)", err)
	}
}

func TestCustomTermsExtendTheBuiltInLexicon(t *testing.T) {
	l := NewLexicon(false)
	if err := l.Add("list", []byte("~s = - s\nroulette\nbig~s-online\n[adult]\nmilf")); err != nil {
		t.Fatal(err)
	}
	r := NewScanner(l).Scan([]byte("roulette, free spins, bigs online, milf, hentai"), nil, ^Set(0))
	if r.Evidence[Spam].Distinct != 3 || r.Evidence[Adult].Hits != 1 {
		t.Errorf("actual %+v", r)
	}
}

func TestFilterBlockEqualsPortableImplementation(t *testing.T) {
	filter := &NewLexicon(true).prefilters[topicPass].coarse
	word := rapid.OneOf(rapid.StringMatching(`[a-cA-Cč1]{1,12}`), rapid.SampledFrom(strings.Fields("free Spins ONLINE casino")))
	rapid.Check(t, func(t *rapid.T) {
		page := slices.Clip([]byte(strings.Join(rapid.SliceOfN(word, 1, blockWords).Draw(t, "words"), " ")))
		var fast, slow blockSketches
		for words := range new(text.Segmenter).Spans(page) {
			if fast.filterBlock(page, words, filter) != slow.filterBlockPortable(page, words, 0, filter) || fast != slow {
				t.Fatal("the masks or sketches differ")
			}
		}
	})
}

func TestBlocklist(t *testing.T) {
	var b Blocklist
	list := "# comment\nExample.COM\n*.star.test\n.dot.test # why\n0.0.0.0\tone.test two.test\nhttps://url.test/\nžaba.test\n192.0.2.1# a b\n192.0.2.2 # c\n"
	for i := range 1000 {
		list += fmt.Sprintf("n%d.test\n", i)
	}
	if err := b.Add("list", []byte(list)); err != nil {
		t.Fatal(err)
	}
	for url, expected := range map[string]string{
		"http://192.0.2.1/":                     "192.0.2.1",
		"http://192.0.2.2/":                     "192.0.2.2",
		"https://example.com":                   "example.com",
		"HTTP://a.b.EXAMPLE.com.:8080/x?y#z":    "example.com",
		"example.com/a//b":                      "example.com",
		"//user:secret@www.example.com/":        "example.com",
		"http://a.star.test":                    "star.test",
		"http://dot.test":                       "dot.test",
		"http://two.test":                       "two.test",
		"http://url.test/page":                  "url.test",
		"http://n999.test":                      "n999.test",
		"http://www.Žaba.test/":                 "xn--aba-b3a.test",
		"http://xn--aba-b3a.test/":              "xn--aba-b3a.test",
		"http://notexample.com":                 "",
		"http://example.com.other.test":         "",
		"http://example.com@other.test":         "",
		"http://other.test/?to=a@example.com":   "",
		"other.test/go/https://www.example.com": "",
		"":                                      "",
	} {
		if actual := b.Find(nil, []byte(url)); string(actual) != expected {
			t.Errorf("%s: actual %q, expected %q", url, actual, expected)
		}
	}
}

func TestScanDoesNotAllocate(t *testing.T) {
	s, text := NewScanner(NewLexicon(true)), []byte(strings.Repeat("Free spins at the best online casino, čisto zares. ", 50))
	url := []byte("http://a.test/free-spins")
	if n := testing.AllocsPerRun(10, func() { s.Scan(text, url, ^Set(0)) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzLists(f *testing.F) {
	f.Add("~n = - s\n[adult]\na|b-c d~n\n@x\n[hints]\ne", "a ds e")
	f.Add("0.0.0.0 a.test # b\n*.č.test", "http://u@a.test:1/")
	f.Fuzz(func(t *testing.T, list, text string) {
		var b Blocklist
		if b.Add("list", []byte(list)) == nil {
			b.Find(nil, []byte(text))
		}
		if l := new(Lexicon); l.Add("list", []byte(list)) == nil {
			if r := NewScanner(l).Scan([]byte(text), []byte(text), Custom); r.StuffingRatio > 1 {
				t.Fatalf("%+v", r)
			}
		}
	})
}

func BenchmarkScan(b *testing.B) {
	s := NewScanner(NewLexicon(true))
	text := []byte(strings.Repeat("Readers of the town library may borrow up to ten books at a time, free of charge. ", 50))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Scan(text, nil, ^Set(0))
	}
}
