package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"jsieve/internal/filter/quality/model"
)

// generateExamples returns pages of random words. Those that are junk have two more words.
func generateExamples(t *testing.T, count int) []*example {
	random := rand.New(rand.NewPCG(5, 6))
	var input bytes.Buffer
	for i := range count {
		words, label := strings.Fields("the river and a mill of stone stood near that village with old fields"), "clean"
		if i%4 == 0 {
			words, label = append(words, "casino", "bonus"), "unnatural"
		}
		var text strings.Builder
		for range 70 {
			fmt.Fprintf(&text, "%s w%c%c ", words[random.IntN(len(words))], 'a'+random.IntN(26), 'a'+random.IntN(26))
		}
		line, err := json.Marshal(map[string]any{
			"id": fmt.Sprint(i), "text": text.String(), "source": "hplt3", "label": label,
			"metadata": map[string]any{"language": "en", "language_score": 1},
		})
		if err != nil {
			t.Fatal(err)
		}
		input.Write(line)
	}
	examples, err := readExamples(&input)
	if err != nil {
		t.Fatal(err)
	}
	return examples
}

func TestTrainingLearnsAndIsDeterministic(t *testing.T) {
	examples := generateExamples(t, 500)
	examples = selectExamples(examples, func(e *example) bool { return e.group != syntheticSource })
	training, heldOut := examples[:400], examples[400:]
	m := trainModel(training)
	lowestClean, highestJunk := math.Inf(1), math.Inf(-1)
	for i, e := range heldOut {
		if score := m.Score(&e.input); e.isJunk {
			highestJunk = max(highestJunk, score)
		} else {
			lowestClean = min(lowestClean, score)
		}
		if top := m.Explain(&e.input)[0]; e.isJunk && top.Feature != model.NGramScore {
			t.Errorf("document %d is explained by %s", i, model.Features[top.Feature].Name)
		}
	}
	if highestJunk >= lowestClean {
		t.Errorf("junk scores up to %v, and clean text from %v", highestJunk, lowestClean)
	}
	first, firstErr := m.AppendBinary(nil)
	second, secondErr := trainModel(training).AppendBinary(nil)
	if firstErr != nil || secondErr != nil || !bytes.Equal(first, second) {
		t.Errorf("two trainings differ; errors: %v, %v", firstErr, secondErr)
	}
}
