package test

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type taggedPage struct {
	ID, Source, Lang string
	Metadata         struct {
		Language string
		Rejected *struct{ Rule string }
	}
}

// tagCorpus runs a filter with --tag over one file of the corpus.
func tagCorpus(t *testing.T, name string, command ...string) []taggedPage {
	corpus := os.Getenv("JSIEVE_CORPUS")
	if corpus == "" {
		t.Skip("JSIEVE_CORPUS is not set")
	}
	out := succeed(t, "", command, "--tag", filepath.Join(corpus, name+".jsonl.zst"))
	return decodeLines[taggedPage](t, out)
}

// The figures of docs/evaluation.md.
func TestLanguageOfSentences(t *testing.T) {
	const candidates = "ar,be,bg,bs,ca,cs,cy,da,de,el,en,es,et,eu,fi,fr,ga,he,hi,hr,hu,is,it,ja,ko,la,lt,lv,mk,nb,nl,nn,pl,pt,ro,ru,sk,sl,sq,sr,sv,tr,uk,zh"
	const linguaLow, linguaHigh = 94.33, 96.35 // lingua-go's, from scripts/bench/linguago
	for _, c := range []struct {
		flags []string
		floor float64
	}{{flags: nil, floor: linguaLow}, {flags: []string{"--candidates", candidates}, floor: linguaHigh}} {
		pages, correctCount := tagCorpus(t, "langid", append([]string{"jlang"}, c.flags...)...), 0
		for _, page := range pages {
			if page.Metadata.Language == page.Lang {
				correctCount++
			}
		}
		accuracy := 100 * float64(correctCount) / float64(len(pages))
		t.Logf("%d flags: %.2f%%", len(c.flags), accuracy)
		if accuracy < c.floor {
			t.Errorf("expected at least %.2f%%", c.floor)
		}
	}
}

func TestLanguageOfDocuments(t *testing.T) {
	for _, code := range []string{"sl", "en", "pl"} {
		native, lost := 0, 0
		for _, page := range tagCorpus(t, code, "jlang", "--targets", code) {
			isKept := page.Metadata.Rejected == nil
			if code == "sl" && (page.Source == "hplt2-hrv-excerpts" || page.Source == "hplt2-eng-excerpts") {
				if isKept {
					t.Errorf("%s passed for Slovene", page.ID)
				}
				continue
			}
			native++
			if !isKept {
				lost++
			}
		}
		t.Logf("%s: kept %d of %d", code, native-lost, native)
		if lost*200 > native {
			t.Errorf("%s: lost more than 0.5%%", code)
		}
	}
}

// The figures for jspam in docs/evaluation.md.
func TestSpamOnTheLabeledPages(t *testing.T) {
	labels := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(root, "internal/filter/spam/testdata/labelled.tsv"))))) {
		if fields := strings.Fields(line); fields[0] != "#" {
			labels[fields[0]+" "+fields[1]] = fields[2]
		}
	}
	protected := strings.Fields("eltec-slv eltec-eng eltec-pol pisrs siius-codes isap slovparl sejm")
	all, dropped := map[string]int{}, map[string]int{}
	for _, code := range []string{"sl", "en", "pl"} {
		for _, page := range tagCorpus(t, code, "jspam", "--lang", code) {
			group := "unlisted"
			if label := labels[code+" "+page.ID]; label != "" {
				group = label + []string{" tune", " test"}[sha256.Sum256([]byte(page.ID))[0]%2]
			} else if slices.Contains(protected, page.Source) {
				group = "novels, statutes and debates"
			}
			all[group]++
			if page.Metadata.Rejected != nil {
				dropped[group]++
			}
		}
	}
	for group, bounds := range map[string][2]float64{
		"adult tune": {0.9, 1}, "spam tune": {0.85, 1}, "adult test": {0.8, 1}, "spam test": {0.7, 1},
		"unlisted": {0, 0.012}, "novels, statutes and debates": {0, 0},
	} {
		fraction := float64(dropped[group]) / float64(all[group])
		t.Logf("%s: dropped %d of %d", group, dropped[group], all[group])
		if !(fraction >= bounds[0] && fraction <= bounds[1]) {
			t.Errorf("%s: expected a fraction within %v", group, bounds)
		}
	}
}
