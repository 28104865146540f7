package stats

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"jsieve/internal/extsort/counter"
	"jsieve/internal/text/locale"
)

// countGoldWords counts each word of the treebank in a dataset named after its lemma.
func countGoldWords(t *testing.T, budget counter.MemoryBudget) *counter.Store {
	if os.Getenv("JSIEVE_CORPUS") == "" {
		t.Skip("JSIEVE_CORPUS is not set")
	}
	treebank, err := os.ReadFile(filepath.Join(os.Getenv("JSIEVE_CORPUS"), "formats", "sl_ssj-ud-test-head.conllu"))
	if err != nil {
		t.Fatal(err)
	}
	c, stop := NewCounter(Plan{Keywords: true}, budget, 1), NewStopWords(locale.Lookup("sl").StopWords)
	defer c.Close()
	var docs []Document
	for line := range bytes.Lines(treebank) {
		columns := bytes.Split(line, []byte("\t"))
		if len(columns) == 10 && !bytes.ContainsFunc(columns[1], func(r rune) bool { return !unicode.IsLetter(r) }) {
			docs = append(docs, Document{Text: columns[1], Dataset: bytes.ToLower(columns[2]), StopWords: stop})
		}
	}
	counts, err := countAll(c, docs, 0)
	byGroup := counter.NewStore(budget)
	t.Cleanup(byGroup.Close)
	if err := cmp.Or(err, counter.Merge(counts.Runs, budget, func(key []byte, n int64) {
		if key[0] >= firstWordKey && bytes.IndexByte(key, groupSeparator) >= 0 {
			byGroup.Add(key, n)
		}
	})); err != nil {
		t.Fatal(err)
	}
	return byGroup
}

// TestLemmaAccuracy reproduces the figures in the manual, with its commands.
func TestLemmaAccuracy(t *testing.T) {
	budget := newBudget(t.TempDir(), 1<<30)
	words := countGoldWords(t, budget)
	manual, err := os.ReadFile("../../docs/evaluation.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, probe, command string }{
		{"none (word forms)", "true", "cat"},
		{"Hunspell", "echo | hunspell -d sl_SI", `LC_ALL=C.UTF-8 hunspell -d sl_SI -s | grep -E '^(...).* \1'`},
		{"simplemma", `"$JSIEVE_PYTHON" -c 'import simplemma'`,
			`"$JSIEVE_PYTHON" -c 'import sys, simplemma; [print(w, simplemma.lemmatize(w, lang="sl")) for w in map(str.strip, sys.stdin)]'`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if exec.Command("sh", "-c", c.probe).Run() != nil {
				t.Skip("not installed")
			}
			var correctCount, all int64
			_, err := lemmatize([]*counter.Store{words}, func(forms io.Reader, read func(io.Reader) error) error {
				command := exec.Command("sh", "-c", c.command)
				command.Stdin, command.Env = forms, append(os.Environ(), "LC_ALL=C.UTF-8")
				table, err := command.Output()
				return cmp.Or(err, read(bytes.NewReader(table)))
			}, budget, func(key []byte, n int64) {
				lemma, groupKey, _ := bytes.Cut(key, []byte{groupSeparator})
				if gold, _ := cutName(groupKey); gold == string(lemma) {
					correctCount += n
				}
				all += n
			})
			row := fmt.Sprintf("| %s | %.0f%% |", c.name, 100*float64(correctCount)/float64(all))
			if err != nil || !strings.Contains(string(manual), row) {
				t.Errorf("the manual lacks %s (%d of %d words; %v)", row, correctCount, all, err)
			}
		})
	}
}

func FuzzSplitLemma(f *testing.F) {
	f.Add([]byte("hiše\thiša\tNcfpn\r"))
	f.Add([]byte("  hiše   hiša"))
	f.Fuzz(func(t *testing.T, line []byte) {
		form, lemma, _ := splitLemma(line)
		if bytes.ContainsAny(form, "\x00\x01\t") || bytes.ContainsAny(lemma, "\x00\x01\t") {
			t.Errorf("%q gave %q and %q, which cannot stand in a key", line, form, lemma)
		}
	})
}
