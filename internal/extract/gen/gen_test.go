package main

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// generatePages returns pages on which, against all convention, the content is in <footer class="advert">.
func generatePages(t *testing.T, count int) (lines []string) {
	for i := range count {
		content := fmt.Sprintf("The harbor ferry number %d leaves every morning and returns before dusk.", i)
		line, err := json.Marshal(map[string]string{
			"id":            fmt.Sprint("page", i),
			"url":           fmt.Sprintf("https://www.Site%d.example/100%%", i),
			"expected_text": content,
			"html": `<article><p>Subscribe to the weekly letter to receive all of our offers by mail.</p></article>` +
				`<footer class="advert"><p>` + content + `</p></footer>`,
		})
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	return lines
}

func trainOnLines(t *testing.T, lines []string) (modelFile, predictions []byte) {
	dir := t.TempDir()
	opts := options{outputPath: filepath.Join(dir, "model"), predictionsPath: filepath.Join(dir, "predictions"), holdoutFold: 0}
	if err := runTraining(strings.NewReader(strings.Join(lines, "\n")), &opts); err != nil {
		t.Fatal(err)
	}
	modelFile, err := os.ReadFile(opts.outputPath)
	if err != nil {
		t.Fatal(err)
	}
	predictions, err = os.ReadFile(opts.predictionsPath)
	if err != nil {
		t.Fatal(err)
	}
	return modelFile, predictions
}

func TestTrainingLearnsTheLabelsReproducibly(t *testing.T) {
	lines := generatePages(t, 60)
	first, predictions := trainOnLines(t, lines)
	if count := bytes.Count(predictions, []byte("\n")); count == 0 || bytes.Count(predictions, []byte(`"text":"The harbor`)) != count {
		t.Errorf("expected only the labelled content of the held-out pages, got\n%s", predictions)
	}

	// Neither the order nor the pages that must not be trained on change the model.
	lines = slices.DeleteFunc(lines, func(line string) bool {
		var page labeledPage
		if err := json.Unmarshal([]byte(line), &page); err != nil {
			t.Fatal(err)
		}
		host, _ := hashHost(page.URL)
		return host.isReserved() || host.getHoldoutFold() == 0
	})
	slices.Reverse(lines)
	lines = append(lines, strings.Replace(lines[0], "{", `{"source":"daniel",`, 1))
	if second, _ := trainOnLines(t, lines); !bytes.Equal(first, second) {
		t.Error("the same training pages gave two different models")
	}
}

func TestHostIsNormalizedBeforeHashing(t *testing.T) {
	const expected = 0xa379a6f6 // the start of the SHA-256 of "example.com"
	for _, address := range []string{"https://WWW.Example.com:8080/a%zz", "example.com/b", "http://example.com?q=1"} {
		host, err := hashHost(address)
		if err != nil || host.getWord(0) != expected {
			t.Errorf("hashHost(%q) = %x, %v; expected %x", address, host.getWord(0), err, expected)
		}
	}
}
