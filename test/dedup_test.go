package test

import (
	"math/bits"
	"slices"
	"testing"

	"jsieve/internal/dedup"
	"jsieve/internal/dedup/substring"
)

// With -v this prints the figures in docs/evaluation.md.
func TestSentenceDedupOnTheCorpus(t *testing.T) {
	minKeptPercent := map[string]float64{"eltec-slv": 99.9, "eltec-pol": 99.5, "eltec-eng": 99.9, "slovparl": 99.5, "sejm": 99.5, "pisrs": 99.5}
	for _, lang := range []string{"sl", "pl", "en"} {
		corpus := ` "$JSIEVE_CORPUS/` + lang + `.jsonl.zst"`
		in, expected := pipeDocs(t, "", "jgrep -e ''"+corpus), readExpectedResults(t, lang)
		tag := "jsentdedup --tag --lang " + lang + corpus
		byDefault, byDatatrove := pipeDocs(t, "", tag), pipeDocs(t, "", tag+" --rules datatrove")
		agreed := 0.0
		size, keptSize := map[string]float64{}, map[string][2]float64{}
		for i, doc := range in {
			outcome := "keep"
			if byDatatrove[i].Metadata.Rejected != nil {
				outcome = "drop"
			} else if byDatatrove[i].Text != doc.Text {
				outcome = "trim"
			}
			if outcome == expected[i].SentenceDedup {
				agreed += 100 / float64(len(in))
			}
			size[doc.Source] += float64(len(doc.Text))
			sums := keptSize[doc.Source]
			for j, out := range []sourcedDoc{byDefault[i], byDatatrove[i]} {
				if out.Metadata.Rejected == nil {
					sums[j] += 100 * float64(len(out.Text))
				}
			}
			keptSize[doc.Source] = sums
		}
		t.Logf("%s: %.2f%% of outcomes are datatrove's", lang, agreed)
		if agreed < 99 {
			t.Errorf("%s: expected at least 99%%", lang)
		}
		for source, sums := range keptSize {
			t.Logf("%s: %.2f%% of bytes kept, %.2f%% by datatrove's rules", source, sums[0]/size[source], sums[1]/size[source])
			if sums[0]/size[source] < minKeptPercent[source] {
				t.Errorf("%s: under %v%%", source, minKeptPercent[source])
			}
		}
	}
}

// markRepeatedBytes is the exact search. It hashes every window of windowSize
// bytes, and marks the bytes of each window that occurred before.
func markRepeatedBytes(docs []sourcedDoc, windowSize int) (isRepeated [][]bool) {
	const multiplier = 0x9e3779b97f4a7c15
	size, leavingPower := 0, uint64(1)
	for _, doc := range docs {
		size += len(doc.Text)
	}
	for range windowSize {
		leavingPower *= multiplier
	}
	seen := make([]uint64, size+size/4) // open addressing; a map would take several times as long
	for _, doc := range docs {
		marks, markedEnd := make([]bool, len(doc.Text)), 0
		var hash uint64
		for end := 1; end <= len(doc.Text); end++ {
			hash = hash*multiplier + uint64(doc.Text[end-1])
			if end > windowSize {
				hash -= leavingPower * uint64(doc.Text[end-1-windowSize])
			}
			if end < windowSize {
				continue
			}
			slot, _ := bits.Mul64(hash*multiplier, uint64(len(seen)))
			for seen[slot] != 0 && seen[slot] != hash {
				slot = (slot + 1) % uint64(len(seen))
			}
			if seen[slot] == hash {
				for markedEnd = max(markedEnd, end-windowSize); markedEnd < end; markedEnd++ {
					marks[markedEnd] = true
				}
			}
			seen[slot] = hash
		}
		isRepeated = append(isRepeated, marks)
	}
	return isRepeated
}

// With -v this prints the figures in docs/evaluation.md.
func TestSubstringDedupAgainstExactSearch(t *testing.T) {
	const windowSize, minRecallPercent = 500, 88
	for _, lang := range []string{"pl", "en", "sl"} {
		docs := pipeDocs(t, "", `jgrep -e '' "$JSIEVE_CORPUS/`+lang+`.jsonl.zst"`)
		cutter, seen := substring.NewCutter(windowSize), map[uint64]bool{}
		repeatedSize, cutSize, textSize := 0, 0, 0
		for n, isRepeated := range markRepeatedBytes(docs, windowSize) {
			text := []byte(docs[n].Text)
			var matches []dedup.Match
			for i, hash := range cutter.AppendHashes(nil, text) {
				if seen[hash] {
					matches = append(matches, dedup.Match{Index: i})
				}
				seen[hash] = true
			}
			edit, err := cutter.Cut(text, matches)
			if err != nil {
				t.Fatal(err)
			}
			for _, cut := range edit.Cuts {
				if slices.Contains(isRepeated[cut.Start:cut.End], false) {
					t.Errorf("%s: false cut %q", lang, cut.Of(text))
				}
				cutSize += cut.Len()
			}
			textSize += len(text)
			for _, isMarked := range isRepeated {
				if isMarked {
					repeatedSize++
				}
			}
		}
		recall := 100 * float64(cutSize) / float64(repeatedSize)
		t.Logf("%s: %.1f%% of %d repeated bytes cut, with a hash for every %.1f bytes", lang, recall, repeatedSize, float64(textSize)/float64(len(seen)))
		if recall < minRecallPercent {
			t.Errorf("%s: expected at least %d%%", lang, minRecallPercent)
		}
	}
}
