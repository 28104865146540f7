package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/langid"
	"jsieve/internal/langid/model"
	"jsieve/internal/text/locale"
)

const (
	// A text is cut at line ends into blocks of at least blockBytes, and one
	// block in holdOutInterval is held out of training to measure the baselines.
	blockBytes      = 1000
	holdOutInterval = 20
)

// A corpus is the text of one language in one script.
type corpus struct {
	code, script string
	training     []byte
	heldOut      [][]byte
}

// corporaByScript holds the corpora of each script that has a table, sorted by file name.
type corporaByScript [model.TableCount][]*corpus

// readCorpora reads the files of textDir, and skips those of scripts without a table.
func readCorpora(textDir string) (corpora corporaByScript, err error) {
	entries, err := os.ReadDir(textDir)
	if err != nil {
		return corpora, err
	}
	for _, entry := range entries {
		path := filepath.Join(textDir, entry.Name())
		tag, isText := strings.CutSuffix(entry.Name(), ".txt")
		code, isKnown := locale.Canonical(tag)
		c := &corpus{code: code, script: locale.Script(tag)}
		script := findScript(c.script)
		if !isText || !isKnown || script < 0 {
			return corpora, fmt.Errorf("%s: expected a name like sl_Latn.txt, with a code from locale's codes.txt and a script from model.Scripts", path)
		}
		if script >= model.TableCount {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return corpora, err
		}
		if !utf8.Valid(content) {
			return corpora, fmt.Errorf("%s: not UTF-8", path)
		}
		c.split(norm.NFC.Bytes(langid.AppendLinguistic(nil, content)))
		if len(c.heldOut) == 0 {
			return corpora, fmt.Errorf("%s: too short; expected at least %d lines or blocks of %d bytes", path, holdOutInterval/2, blockBytes)
		}
		if script == model.Latin {
			c.addDegradedCopies()
		}
		corpora[script] = append(corpora[script], c)
	}
	return corpora, nil
}

// findScript returns the index in model.Scripts for an ISO 15924 code, or -1.
func findScript(code string) int {
	if code == "Hans" || code == "Hant" || code == "Jpan" {
		return model.CJK
	}
	return slices.IndexFunc(model.Scripts[:], func(s model.Script) bool { return s.Code == code && code != "" })
}

// split divides text into c.training and c.heldOut.
func (c *corpus) split(text []byte) {
	for index := 1; len(text) > 0; index++ {
		end := min(blockBytes, len(text))
		line, _, _ := bytes.Cut(text[end:], []byte("\n"))
		end += len(line)
		if index%holdOutInterval == holdOutInterval/2 {
			c.heldOut = append(c.heldOut, bytes.Clone(text[:end]))
		} else {
			c.training = append(c.training, text[:end]...)
		}
		text = text[end:]
	}
}

// countWords counts the training words of one script, as strings of symbols.
func (c *corpus) countWords(m *model.Model, script int) map[string]float64 {
	indexes := map[string]int{}
	var counts []float64
	var symbols [model.MaxWordLetters + 1]byte
	for rest := c.training; len(rest) > 0; {
		var w model.Word
		w, rest = m.ReadWord(&symbols, rest)
		if w.Script() != script {
			continue
		}
		// A lookup with a converted key does not allocate, but an assignment does.
		index, isSeen := indexes[string(symbols[:w.Letters()])]
		if !isSeen {
			index = len(counts)
			indexes[string(symbols[:w.Letters()])] = index
			counts = append(counts, 0)
		}
		counts[index]++
	}
	words := make(map[string]float64, len(indexes))
	for word, index := range indexes {
		words[word] = counts[index]
	}
	return words
}

// measureBaselines sets each language's baseline fit from its held-out blocks.
func measureBaselines(m *model.Model, corpora *corporaByScript) {
	for script := model.Latin; script < model.CJK; script++ {
		for i, c := range corpora[script] {
			detector := langid.NewDetectorWithModel(m, []string{c.code}, 0)
			var crossEntropies, deficits []float64
			for _, block := range c.heldOut {
				r := detector.Detect(block)
				if r.Script == c.script {
					crossEntropies = append(crossEntropies, r.Fit.CrossEntropy)
					deficits = append(deficits, r.Fit.Deficit)
				}
			}
			l := &m.Tables[script].Languages[i]
			l.CrossEntropy, l.Deficit = findBaseline(crossEntropies), findBaseline(deficits)
		}
	}
}

// findBaseline returns the 90th percentile, which is further from the median for a text of uneven sources.
func findBaseline(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)*9/10]
}
