package test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type sourcedDoc struct {
	ID, Text, Source string
	// datatrove's results, in the expected files.
	Quality, Repetition string
	SentenceDedup       string `json:"sentence_dedup"`
	Metadata            struct {
		Dataset  string
		Rejected *struct{}
	}
}

// pipeDocs runs a shell pipeline in dir, and decodes what it prints.
func pipeDocs(t *testing.T, dir, pipeline string) []sourcedDoc {
	t.Helper()
	if os.Getenv("JSIEVE_CORPUS") == "" {
		t.Skip("JSIEVE_CORPUS is not set")
	}
	var stderr bytes.Buffer
	shell := exec.Command("bash", "-e", "-o", "pipefail", "-c", pipeline)
	shell.Dir, shell.Stderr, shell.Env = dir, &stderr, append(os.Environ(), "ROOT="+root)
	out, err := shell.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", pipeline, err, &stderr)
	}
	return decodeLines[sourcedDoc](t, string(out))
}

func decodeLines[T any](t *testing.T, lines string) (values []T) {
	t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(lines)); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	return values
}

// checkAgreement compares the documents that a --tag run rejected with datatrove's results.
func checkAgreement(t *testing.T, language string, tagged []sourcedDoc, getResult func(sourcedDoc) string, minPercent float64) {
	t.Helper()
	expected, differenceCount := readExpectedResults(t, language), 0
	for i, doc := range tagged {
		if (doc.Metadata.Rejected == nil) != (getResult(expected[i]) == "keep") {
			differenceCount++
		}
	}
	t.Logf("%s: %d of %d results differ from datatrove's", language, differenceCount, len(expected))
	if float64(100*differenceCount) > (100-minPercent)*float64(len(expected)) {
		t.Errorf("%s: expected %v%% agreement", language, minPercent)
	}
}

// readExpectedResults returns what datatrove made of each document of a language.
func readExpectedResults(t *testing.T, language string) []sourcedDoc {
	t.Helper()
	return pipeDocs(t, "", `jgrep --text-field id -e '' "$JSIEVE_CORPUS/expected/`+language+`.jsonl.zst"`)
}

// checkBytesKept checks the percentage of each source's bytes that is kept.
func checkBytesKept(t *testing.T, all, kept []sourcedDoc, minPercentages map[string]float64) {
	t.Helper()
	before, after := map[string]float64{}, map[string]float64{}
	for _, doc := range all {
		before[doc.Source] += float64(len(doc.Text))
	}
	for _, doc := range kept {
		after[doc.Source+doc.Metadata.Dataset] += float64(len(doc.Text)) // it has one of the two
	}
	for source, minimum := range minPercentages {
		percentage := 100 * after[source] / before[source]
		if t.Logf("%s: %.1f%% of the bytes kept", source, percentage); !(percentage >= minimum) {
			t.Errorf("%s: expected %v%%", source, minimum)
		}
	}
}

// TestRulesKeepGoodSloveneAndDropJunk reproduces the Slovene table of docs/evaluation.md.
// The prose model is trained on the GINCO pages, so their counts only guard against a regression.
func TestRulesKeepGoodSloveneAndDropJunk(t *testing.T) {
	dir := t.TempDir()
	all := pipeDocs(t, dir, `jgrep -e '' "$JSIEVE_CORPUS/sl.jsonl.zst"`)
	datasets := map[string][]byte{}
	for _, doc := range all {
		line, _ := json.Marshal(map[string]string{"uid": doc.ID, "text": doc.Text})
		datasets[doc.Source] = append(append(datasets[doc.Source], line...), '\n')
	}
	for name, lines := range datasets {
		saveFile(t, filepath.Join(dir, "in", name+".jsonl"), string(lines))
	}
	const quick = "stats: {top_k_ngrams: 0, compute_keywords: false}\n"
	for name, config := range map[string]string{"language-on": quick, "language-off": quick + "language: {enabled: false}\n"} {
		t.Run(name, func(t *testing.T) {
			saveFile(t, filepath.Join(dir, name+".yaml"), config)
			kept := pipeDocs(t, dir, `make -f "$ROOT/scripts/slovenian-pipe.mk" IN=in OUT=`+name+` CONFIG=`+name+`.yaml >&2
				jgrep -e '' `+name+`/05_2_dedup/*/*.jsonl.gz`)
			checkBytesKept(t, all, kept, map[string]float64{"eltec-slv": 98, "slovparl": 95, "pisrs": 85, "suss": 90, "classla-web": 95, "hplt2-slv-excerpts": 80})
			accepted, rejected := 0, 0
			for _, doc := range kept {
				switch doc.Metadata.Dataset {
				case "ginco":
					accepted++
				case "ginco-unsuitable":
					rejected++
				}
			}
			t.Logf("GINCO pages kept: %d accepted, %d rejected", accepted, rejected)
			if accepted < 880 || rejected > 45 {
				t.Error("expected at least 880 accepted pages and at most 45 rejected ones")
			}
		})
	}
}

func TestRulesKeepGoodPolishAndEnglish(t *testing.T) {
	for language, minPercentages := range map[string]map[string]float64{
		"pl": {"eltec-pol": 95, "sejm": 95, "plwiki-poquad": 95, "isap": 85},
		"en": {"eltec-eng": 98, "enwiki": 95},
	} {
		corpus, lang := ` "$JSIEVE_CORPUS/`+language+`.jsonl.zst"`, " --lang "+language
		kept := pipeDocs(t, "", "jspam"+lang+corpus+" | jquality"+lang+" | jrepeat"+lang)
		checkBytesKept(t, pipeDocs(t, "", "jgrep -e ''"+corpus), kept, minPercentages)
	}
}

// The UDHR and FLORES are edited text in hundreds of languages, and nothing is trained on them.
func TestRulesKeepEditedTextInEveryScript(t *testing.T) {
	for _, name := range []string{"langid_udhr", "langid_flores"} {
		documents := pipeDocs(t, "", `jlang "$JSIEVE_CORPUS/labelled/`+name+`.jsonl.zst" | jspam --tag | jquality --tag | jrepeat --tag`)
		droppedCount := 0
		for _, document := range documents {
			if document.Metadata.Rejected != nil {
				droppedCount++
			}
		}
		t.Logf("%s: %d of %d dropped", name, droppedCount, len(documents))
		if droppedCount*1000 > len(documents)*15 {
			t.Errorf("%s: expected at most 1.5%% dropped", name)
		}
	}
}

func TestQualityAgreesWithDatatrove(t *testing.T) {
	for language, stopWords := range map[string]string{ // those that the expected results were made with
		"sl": "je v in na so se ki za leta z",
		"pl": "w i na z do się roku od a jest przez po jako oraz o został był nie",
		"en": "the be to of and that have with",
	} {
		dir := t.TempDir()
		saveFile(t, filepath.Join(dir, "stop.txt"), stopWords)
		tagged := pipeDocs(t, dir, `jquality --tag --rules datatrove --stop-words stop.txt --lang `+language+` "$JSIEVE_CORPUS/`+language+`.jsonl.zst"`)
		checkAgreement(t, language, tagged, func(doc sourcedDoc) string { return doc.Quality }, 99)
	}
}
