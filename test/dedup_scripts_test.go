package test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"jsieve/internal/dedup"
	"jsieve/internal/dedup/shingle"
)

// translatedCorpora lists English sources, each followed by its translations.
var translatedCorpora = []struct{ source, language string }{
	{source: "xquad", language: "eng_Latn"},
	{source: "xquad", language: "cmn_Hans"},
	{source: "xquad", language: "tha_Thai"},
	{source: "debian-installation-guide", language: "eng_Latn"},
	{source: "debian-installation-guide", language: "cmn_Hans"},
	{source: "debian-installation-guide", language: "jpn_Jpan"},
}

// readEditedTexts returns the texts of a source and language that have minChars characters.
func readEditedTexts(t *testing.T, source, language string, minChars int) (texts [][]rune) {
	for _, doc := range pipeDocs(t, "", `jgrep --where lang=`+language+` --where source=`+source+` "$JSIEVE_CORPUS/labelled/edited.jsonl.zst"`) {
		if chars := []rune(doc.Text); len(chars) >= minChars {
			texts = append(texts, chars)
		}
	}
	if len(texts) == 0 {
		t.Fatalf("no text of %s in %s has %d characters", source, language, minChars)
	}
	return texts
}

func pickExcerpt(rng *rand.Rand, chars []rune, size int) []rune {
	return chars[rng.IntN(len(chars)-size+1):][:size]
}

// With -v this prints the figures in docs/evaluation.md.
func TestNearDedupCurveInUnspacedScripts(t *testing.T) {
	const pairCount, maxDifference = 2000, 5
	hasher := shingle.NewMinHasher(5, shingle.FineWeb, dedup.CurrentWordVersion)
	english := map[int]float64{}
	for _, corpus := range translatedCorpora {
		rng := rand.New(rand.NewPCG(1, 1))
		texts := readEditedTexts(t, corpus.source, corpus.language, 300)
		// The copy of an entire document has other text in place of replacedPercent
		// passages, each of 1% of its characters.
		for _, replacedPercent := range []int{2, 4, 6, 8, 12, 16} {
			foundCount := 0
			for i := range pairCount {
				original, other := texts[i%len(texts)], texts[(i+1)%len(texts)]
				edited := slices.Clone(original)
				for range replacedPercent {
					size := (len(original) + 50) / 100
					copy(pickExcerpt(rng, edited, size), pickExcerpt(rng, other, size))
				}
				bands := hasher.Append(nil, []byte(string(original)))
				if slices.ContainsFunc(hasher.Append(nil, []byte(string(edited))), func(band uint64) bool { return slices.Contains(bands, band) }) {
					foundCount++
				}
			}
			percent := 100 * float64(foundCount) / pairCount
			t.Logf("%v, %d%% replaced: %.1f%% found", corpus, replacedPercent, percent)
			if corpus.language == "eng_Latn" {
				english[replacedPercent] = percent
			}
			if math.Abs(percent-english[replacedPercent]) > maxDifference {
				t.Errorf("expected %.1f%%, as in English, within %d points", english[replacedPercent], maxDifference)
			}
		}
	}
}

// With -v this prints the figures in docs/evaluation.md.
func TestDecontaminationInUnspacedScripts(t *testing.T) {
	const excerptCount, excerptChars, minPercent = 500, 200, 99
	for _, corpus := range translatedCorpora {
		rng, dir := rand.New(rand.NewPCG(2, 2)), t.TempDir()
		texts := readEditedTexts(t, corpus.source, corpus.language, excerptChars)
		var sources, pages []byte
		appendDocument := func(dst []byte, text string) []byte {
			quoted, _ := json.Marshal(text)
			return fmt.Appendf(dst, "{\"text\":%s}\n", quoted)
		}
		for _, text := range texts {
			sources = appendDocument(sources, string(text))
		}
		for i := range excerptCount {
			pages = appendDocument(pages, string(pickExcerpt(rng, texts[i%len(texts)], excerptChars)))
		}
		for name, data := range map[string][]byte{"sources": sources, "pages": pages} {
			if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		found := pipeDocs(t, dir, "jdedup --overlap --save-index index sources > /dev/null; jdedup --overlap --against index -v pages")
		percent := 100 * float64(len(found)) / excerptCount
		t.Logf("%v: %.1f%% of excerpts from %d texts found", corpus, percent, len(texts))
		if percent < minPercent {
			t.Errorf("expected at least %d%%", minPercent)
		}
	}
}
