package main

import (
	"archive/zip"
	"bytes"
	"encoding/gob"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/pemistahl/lingua-go/serialization"
	"google.golang.org/protobuf/proto"

	"jsieve/internal/langid/model"
)

// linguaSource reads the models of lingua-go.
type linguaSource struct{ moduleDir, cacheDir string }

func findLingua(cacheDir string) (linguaSource, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/pemistahl/lingua-go").Output()
	if err != nil {
		return linguaSource{}, fmt.Errorf("locating the module lingua-go: %w", err)
	}
	return linguaSource{moduleDir: strings.TrimSpace(string(out)), cacheDir: cacheDir}, nil
}

// hasLanguage reports whether a language is one of Lingua's 75.
func (s linguaSource) hasLanguage(code string) bool {
	_, err := os.Stat(filepath.Join(s.moduleDir, "language-models", code))
	return err == nil
}

// hasModel reports whether Lingua has a usable model of a language in a script.
// It has no n-grams for a language that it identifies by script, and those in Devanagari end a word at every vowel sign.
func (s linguaSource) hasModel(code string, script int) bool {
	if script == model.Devanagari {
		return false
	}
	_, err := os.Stat(filepath.Join(s.moduleDir, "language-models", code, "fivegrams.pb.bin.zip"))
	return err == nil
}

// readModel returns Lingua's model of a language, in the symbols of m.
func (s linguaSource) readModel(m *model.Model, code string, script int) (gramModel, error) {
	cachePath := filepath.Join(s.cacheDir, fmt.Sprintf("%s-%d-%x.gob", code, script, xxhash.Sum64(m.Letters)))
	var grams gramModel
	if s.cacheDir != "" {
		cached, err := os.ReadFile(cachePath)
		if err == nil && gob.NewDecoder(bytes.NewReader(cached)).Decode(&grams) == nil {
			return grams, nil
		}
	}
	counts, err := readCounts(s.moduleDir, code)
	if err != nil {
		return nil, err
	}
	if code == "sr" && script == model.Latin {
		counts = latinize(counts)
	}
	grams = newGramModel(addBoundaries(counts, func(r rune) uint8 {
		if r >= runeCount || int(m.Letters[2*r+1]) != script {
			return model.RareLetter
		}
		return m.Letters[2*r]
	}))
	if s.cacheDir == "" {
		return grams, nil
	}
	var encoded bytes.Buffer
	err = gob.NewEncoder(&encoded).Encode(grams)
	if err != nil {
		return nil, err
	}
	return grams, os.WriteFile(cachePath, encoded.Bytes(), 0o644)
}

var gramFiles = []string{"unigrams", "bigrams", "trigrams", "quadrigrams", "fivegrams"}

// readGrams calls visit with each n-gram of one of Lingua's model files. Its
// probability is its count over the count of its first n-1 letters.
func readGrams(dir, code, name string, visit func(gram string, probability float64)) error {
	archive, err := zip.OpenReader(filepath.Join(dir, "language-models", code, name+".pb.bin.zip"))
	if err != nil {
		return err
	}
	defer archive.Close()
	data, err := fs.ReadFile(archive, archive.File[0].Name)
	if err != nil {
		return fmt.Errorf("%s %s: %w", code, name, err)
	}
	var stored serialization.SerializableLanguageModel
	if err := proto.Unmarshal(data, &stored); err != nil {
		return fmt.Errorf("%s %s: %w", code, name, err)
	}
	for _, set := range stored.NgramSets {
		for _, gram := range set.Ngrams {
			visit(gram, set.Probability)
		}
	}
	return nil
}

// readCounts recovers how often each n-gram occurred in Lingua's training text:
// the chain of probabilities gives its frequency, and the rarest n-gram occurred once.
func readCounts(dir, code string) (map[string]float64, error) {
	counts := make(map[string]float64, 1<<19)
	counts[""] = 1
	rarest := 1.0
	for _, name := range gramFiles {
		err := readGrams(dir, code, name, func(gram string, probability float64) {
			_, size := utf8.DecodeLastRuneInString(gram)
			frequency := counts[gram[:len(gram)-size]] * probability
			if frequency > 0 {
				counts[gram] = frequency
				rarest = min(rarest, frequency)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	delete(counts, "")
	for gram, frequency := range counts {
		counts[gram] = math.Round(frequency / rarest)
	}
	return counts, nil
}

var serbianLatin = strings.NewReplacer(strings.Fields(`а a б b в v г g д d ђ đ е e ж ž з z и i ј j к k л l љ lj м m
	н n њ nj о o п p р r с s т t ћ ć у u ф f х h ц c ч č џ dž ш š`)...)

// latinize turns the counts of Cyrillic Serbian into those of the same text in
// Latin script. Three letters become two, so an n-gram counts for every Latin
// n-gram that starts within its first letter and ends within its last.
func latinize(cyrillic map[string]float64) map[string]float64 {
	width := func(r rune) int { return utf8.RuneCountInString(serbianLatin.Replace(string(r))) }
	latin := make(map[string]float64, len(cyrillic))
	for gram, count := range cyrillic {
		from, to := []rune(gram), []rune(serbianLatin.Replace(gram))
		for start := range width(from[0]) {
			for cut := range width(from[len(from)-1]) {
				n := len(to) - cut - start
				if n > 0 && n <= len(gramFiles) {
					latin[string(to[start:start+n])] += count
				}
			}
		}
	}
	return latin
}
