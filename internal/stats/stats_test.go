package stats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"jsieve/internal/extsort"
	"jsieve/internal/extsort/counter"
	"jsieve/internal/platform/timing"
	"jsieve/internal/text"
	"jsieve/internal/text/locale"
)

var (
	everything = Plan{Words: true, Ngrams: true, Keywords: true, GroupBy: []string{"kind"}, Histograms: []string{"score"}}
	allTerms   = TableSizes{Words: 1 << 30, Ngrams: 1 << 30, Keywords: 1 << 30}
)

func newBudget(dir string, memory int64) counter.MemoryBudget {
	return counter.MemoryBudget{Memory: memory, Scratch: func() (extsort.File, error) { return os.CreateTemp(dir, "") }}
}

// countAll adds the documents one at a time, on a worker for each core.
func countAll(c *Counter, docs []Document, ngramLimit int) (Counts, error) {
	workers := make([]*Worker, c.cores)
	err := timing.RunTasks("count", c.cores, len(docs), func(worker, i int) error {
		if workers[worker] == nil {
			workers[worker] = c.NewWorker()
		}
		return workers[worker].AddBatch(slices.Values([]*Document{&docs[i]}))
	})
	counts, finishErr := c.Finish(ngramLimit)
	return counts, cmp.Or(err, finishErr)
}

// summarize distributes the documents among several counters, and passes each through a partial result.
func summarize(t rapid.TB, docs []Document, parts int, sizes TableSizes, budget counter.MemoryBudget, lemmatizer Lemmatizer) *Aggregate {
	var all []counter.Run
	for part := range parts {
		var subset []Document
		for i := part; i < len(docs); i += parts {
			subset = append(subset, docs[i])
		}
		c := NewCounter(everything, budget, parts)
		defer c.Close()
		counts, err := countAll(c, subset, 0)
		var stored bytes.Buffer
		err = cmp.Or(err, WritePartial(&stored, counts, everything))
		plan, data, readErr := ReadPartial(bytes.NewReader(stored.Bytes()), int64(stored.Len()))
		if err != nil || readErr != nil || plan.FindDifferences(everything) != nil {
			t.Fatal(err, readErr, plan)
		}
		all = append(all, counter.NewRun(data))
		if err := all[part].BuildIndex(); err != nil {
			t.Fatal(err)
		}
	}
	a, err := Summarize(Counts{Runs: all, Budget: budget, Cores: parts}, everything, sizes, lemmatizer)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// countNaively is the slow, obvious count.
func countNaively(docs []Document, top int) (tables [3][]Term[int64], total int64) {
	counts := [3]map[string]int64{{}, {}, {}}
	var segmenter text.Segmenter
	for _, d := range docs {
		stop := map[string]bool{}
		for _, w := range cmp.Or(d.StopWords, &StopWords{}).words {
			stop[string(w)] = true
		}
		isCounted := func(w string) bool {
			return utf8.RuneCountInString(w) > 1 && strings.ContainsFunc(w, unicode.IsLetter) && !stop[w]
		}
		lower, end := strings.ToLower(string(d.Text)), uint32(0)
		var phrase []string
		for batch := range segmenter.Spans([]byte(lower)) {
			for _, s := range batch {
				total++
				w := lower[s.Start:s.End]
				if strings.Trim(lower[end:s.Start], " \u00a0") != "" {
					phrase = nil
				}
				if phrase, end = append(phrase, w), s.End; len(w) > maxWordBytes {
					phrase = nil
				}
				for n := 0; n < min(len(phrase), 3); n++ {
					if gram := phrase[len(phrase)-1-n:]; isCounted(gram[0]) && isCounted(w) {
						counts[n][strings.Join(gram, " ")]++
					}
				}
			}
		}
	}
	for n := range tables {
		for _, term := range slices.Sorted(maps.Keys(counts[n])) {
			tables[n] = append(tables[n], Term[int64]{term, counts[n][term]})
		}
		slices.SortStableFunc(tables[n], func(a, b Term[int64]) int { return cmp.Compare(b.Value, a.Value) })
		tables[n] = tables[n][:min(top, len(tables[n]))]
	}
	return tables, total
}

func checkTables(t rapid.TB, a *Aggregate, expected [3][]Term[int64], total int64) {
	if a.TotalWords != total {
		t.Fatalf("%d words, expected %d", a.TotalWords, total)
	}
	for n := range expected {
		if !slices.Equal(a.Tables[n].Terms, expected[n]) {
			t.Fatalf("%s table: %.600s\nexpected %.600s", TableNames[n], fmt.Sprint(a.Tables[n].Terms), fmt.Sprint(expected[n]))
		}
	}
}

func TestEqualsANaiveCountHoweverDivided(t *testing.T) {
	sixteen := "abcdefghijklmnop"
	pieces := []string{
		" ", " ", " ", " ", "  ", "\u00a0", "\n", ", ", "-", "ab ", "AB ", "abc ", "Čaj ", "in ", "je ", "v ", "12 ", "İ", "x", "don’t ",
		sixteen[:8] + " ", sixteen + " ", sixteen + "q ", sixteen + "qr ", strings.Repeat("y", maxWordBytes), strings.Repeat("ab in abc ", 150),
	}
	stopLists := []*StopWords{nil, NewStopWords([]string{"IN", "don't", sixteen + "q"}), NewStopWords([]string{"je", "ab"})}
	name := rapid.SampledFrom([][]byte{nil, []byte("a"), []byte("a\x00\x01 "), []byte("b")})
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		docs := rapid.SliceOf(rapid.Custom(func(t *rapid.T) Document {
			return Document{
				Text:    []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "text"), "")),
				Dataset: name.Draw(t, "dataset"), Domain: name.Draw(t, "domain"), Groups: [][]byte{name.Draw(t, "kind")},
				StopWords: rapid.SampledFrom(stopLists).Draw(t, "stop"), Values: []float64{rapid.Float64().Draw(t, "score")},
			}
		})).Draw(t, "docs")
		top := rapid.SampledFrom([]int{1, 3, 1 << 30}).Draw(t, "top")
		sizes := TableSizes{Words: top, Ngrams: top, Keywords: top}
		undivided := summarize(t, docs, 1, sizes, newBudget(dir, 1<<30), nil)
		expected, total := countNaively(docs, top)
		checkTables(t, undivided, expected, total)
		divided := summarize(t, docs, rapid.IntRange(1, 4).Draw(t, "parts"), sizes, newBudget(dir, rapid.Int64Range(0, 20_000).Draw(t, "memory")), nil)
		if !reflect.DeepEqual(undivided, divided) {
			t.Fatalf("divided, %+v\nbecame %+v", undivided, divided)
		}
	})
}

func readCorpus(t testing.TB, name string) (docs []Document) {
	if os.Getenv("JSIEVE_CORPUS") == "" {
		t.Skip("JSIEVE_CORPUS is not set")
	}
	compressed, err := os.Open(filepath.Join(os.Getenv("JSIEVE_CORPUS"), name+".jsonl.zst"))
	if err != nil {
		t.Fatal(err)
	}
	defer compressed.Close()
	file, err := zstd.NewReader(compressed)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	stop := NewStopWords(locale.Lookup(name).StopWords)
	for lines := json.NewDecoder(file); lines.More(); {
		var d struct{ Text, Source, Domain string }
		if err := lines.Decode(&d); err != nil {
			t.Fatal(err)
		}
		docs = append(docs, Document{Text: []byte(d.Text), Dataset: []byte(d.Source), Domain: []byte(d.Domain), StopWords: stop})
	}
	return docs
}

func TestCorpusEqualsANaiveCount(t *testing.T) {
	docs := readCorpus(t, "sl")[:400]
	expected, total := countNaively(docs, allTerms.Words)
	for _, memory := range []int64{1 << 30, 1 << 20} {
		checkTables(t, summarize(t, docs, 2, allTerms, newBudget(t.TempDir(), memory), nil), expected, total)
	}
}

func TestParallelMergeEqualsSerial(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.05, 10, 1<<20)
	docs := make([]Document, 1000)
	for i := range docs {
		docs[i].Dataset = fmt.Appendf(nil, "d%d", i%5)
		for range 100 {
			docs[i].Text = fmt.Appendf(docs[i].Text, "w%x ", zipf.Uint64()*2654435761%1e7)
		}
	}
	sizes, budget := TableSizes{Words: 300, Ngrams: 300, Keywords: 20}, newBudget(t.TempDir(), 1<<30)
	if !reflect.DeepEqual(summarize(t, docs, 3, sizes, budget, nil), summarize(t, docs, 1, sizes, budget, nil)) {
		t.Error("3 cores and 1 core give different results")
	}
	c := NewCounter(everything, budget, 3)
	defer c.Close()
	counts, err := countAll(c, docs, sizes.Ngrams)
	pruned, summarizeErr := Summarize(counts, everything, sizes, nil)
	if err := cmp.Or(err, summarizeErr); err != nil {
		t.Fatal(err)
	}
	expected, total := countNaively(docs, sizes.Ngrams)
	checkTables(t, pruned, expected, total)
}

func TestKeywords(t *testing.T) {
	docs := []Document{
		{Dataset: []byte("law"), Text: []byte("člen člena členu zakon zakon leto leto leto")},
		{Dataset: []byte("news"), Text: []byte("gol gol leto")},
	}
	budget := newBudget(t.TempDir(), 0)
	round := func(x float64) float64 { return math.Round(x*1e9) / 1e9 }
	k := summarize(t, docs, 1, TableSizes{Keywords: 2}, budget, nil).Keywords
	expected := []Term[float64]{{"zakon", round(2.0 / 8 * math.Log(3))}, {"leto", round(3.0 / 8 * math.Log(1.5))}}
	if k.Terms != "word forms" || !slices.Equal(k.ByDataset["law"], expected) {
		t.Errorf("actual %+v", k)
	}

	var offered []byte
	k = summarize(t, docs, 2, TableSizes{Keywords: 1}, budget, func(forms io.Reader, read func(io.Reader) error) error {
		offered, _ = io.ReadAll(forms)
		return read(strings.NewReader("\ufeffČlena\tčlen\tNcmsg\r\nčlenu  člen\n\nčlenu aaa\ngol\nčl x\n"))
	}).Keywords
	expected = []Term[float64]{{"člen", round(3.0 / 8 * math.Log(3))}}
	if k.Terms != "lemmas" || k.Lemmatized != round(2.0/11) || !slices.Equal(k.ByDataset["law"], expected) || string(offered) != "gol\nleto\nzakon\nčlen\nčlena\nčlenu\n" {
		t.Errorf("actual %+v after offering %q", k, offered)
	}
}

func TestDistribution(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.SampledFrom([]*rapid.Generator[float64]{
			rapid.Float64Range(-1e300, 1e300), rapid.Float64Range(0, 1), rapid.Map(rapid.IntRange(0, 1e6), func(n int) float64 { return float64(n) }),
		}).Draw(t, "kind")
		values := slices.Sorted(slices.Values(rapid.SliceOfN(value, 1, 200).Draw(t, "values")))
		d := newDistribution(func(visit func(float64, int64)) {
			for _, x := range values {
				visit(decodeNumber(appendNumber(nil, x)), 1)
			}
		})
		if n := len(values); d.Quantiles.P50 != values[(n-1)/2] || d.Quantiles.P99 != values[(99*n+99)/100-1] || len(d.Bins) > 70 {
			t.Fatalf("actual %+v", d)
		}
		total := int64(0)
		for _, bin := range d.Bins {
			outside := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return bin.From <= x && x < bin.To })
			total += bin.Count
			if bin.Count != int64(len(values)-len(outside)) {
				t.Fatalf("wrong count in %+v", bin)
			}
		}
		if total != int64(len(values)) {
			t.Fatalf("the bins hold %d", total)
		}
	})
}

func TestEveryTruncationOfAPartialIsDetected(t *testing.T) {
	budget := newBudget(t.TempDir(), 1<<20)
	c := NewCounter(everything, budget, 1)
	defer c.Close()
	var docs []Document
	for i := range 400 {
		docs = append(docs, Document{Text: fmt.Appendf(nil, "word%d next%d", i, i)})
	}
	var stored bytes.Buffer
	if counts, err := countAll(c, docs, 0); err != nil || WritePartial(&stored, counts, everything) != nil {
		t.Fatal("could not write")
	}
	for size := range stored.Len() {
		if _, _, err := ReadPartial(bytes.NewReader(stored.Bytes()[:size]), int64(size)); err == nil {
			t.Fatalf("%d of %d bytes were accepted", size, stored.Len())
		}
	}
}

func BenchmarkCount(b *testing.B) {
	docs := readCorpus(b, "sl")
	for name, plan := range map[string]Plan{"words": {Words: true}, "everything": everything} {
		b.Run(name, func(b *testing.B) {
			budget := newBudget(b.TempDir(), 1<<30)
			for b.Loop() {
				c := NewCounter(plan, budget, 1)
				counts, _ := countAll(c, docs, 5000)
				a, err := Summarize(counts, plan, TableSizes{Words: 5000, Ngrams: 5000, Keywords: 200}, nil)
				c.Close()
				if err != nil {
					b.Fatal(err)
				}
				b.SetBytes(a.TotalBytes)
			}
		})
	}
}

// Close frees the disk space, which the command leaves to its exit.
func (c *Counter) Close() {
	for _, w := range c.workers {
		w.table.Close()
	}
	for _, store := range c.stores {
		store.Close()
	}
}
