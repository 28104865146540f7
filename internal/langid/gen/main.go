// Gen compiles the model that package langid embeds, from the n-gram models of
// lingua-go and a directory of text, and calibrates it on a development set.
//
//	go run ./internal/langid/gen [-cache DIR] [-text DIR] DEVELOPMENT_SET internal/langid/model.bin
//
// The directory of -text has one UTF-8 file for each language and script, such
// as sl_Latn.txt, with a sentence or paragraph on each line. Without it the
// existing model is only recalibrated. DEVELOPMENT_SET is JSONL with the fields
// "text" and "lang". It holds sentences and documents that are not in the
// training text, some of them in languages that the model lacks. The same
// inputs give the same bytes.
//
// A new language also needs a line in internal/text/locale/codes.txt. The Latin
// table is full at 157 languages, and the Cyrillic one holds 29.
//
// The built-in model has up to 2.4 million characters of web text a language,
// without the lines that a model trained on no web text clearly assigned to another
// language. Serbian is also transliterated to Latin script, and SIB-200 counts four
// times for Bosnian and Croatian, whose web labels are noisy.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"jsieve/internal/langid/model"
)

func main() {
	log.SetFlags(0)
	cacheDir := flag.String("cache", "", "keep Lingua's decoded n-grams in this `directory` between runs")
	textDir := flag.String("text", "", "train on the text in this `directory` (default: recalibrate MODEL)")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: gen [-cache DIR] [-text DIR] DEVELOPMENT_SET MODEL")
	}
	err := generateModel(*textDir, *cacheDir, flag.Arg(0), flag.Arg(1))
	if err != nil {
		log.Fatal(err)
	}
}

func generateModel(textDir, cacheDir, developmentPath, modelPath string) error {
	lingua, err := findLingua(cacheDir)
	if err != nil {
		return err
	}
	samples, err := readSamples(developmentPath)
	if err != nil {
		return err
	}
	var encoded []byte
	if textDir == "" {
		encoded, err = os.ReadFile(modelPath)
	} else {
		encoded, err = compileModel(textDir, lingua)
	}
	if err != nil {
		return err
	}
	m, err := model.Decode(encoded)
	if err != nil {
		return fmt.Errorf("%s: %w", modelPath, err)
	}
	err = calibrateModel(m, samples, lingua)
	if err != nil {
		return fmt.Errorf("%s: %w", developmentPath, err)
	}
	return os.WriteFile(modelPath, m.Encode(), 0o644)
}

// compileModel returns an encoded model that is not yet calibrated.
func compileModel(textDir string, lingua linguaSource) ([]byte, error) {
	corpora, err := readCorpora(textDir)
	if err != nil {
		return nil, err
	}
	m := &model.Model{Letters: newLetterTable(&corpora)}
	for script := model.Latin; script < model.TableCount; script++ {
		maxCount := model.RowWidth(script) - model.FirstLane
		if len(corpora[script]) == 0 || len(corpora[script]) > maxCount {
			return nil, fmt.Errorf("%s: %d files for the script %s, expected 1 to %d", textDir, len(corpora[script]), model.Scripts[script].Code, maxCount)
		}
		var languages []*language
		for _, c := range corpora[script] {
			l, err := newLanguage(m, script, c, lingua)
			if err != nil {
				return nil, err
			}
			languages = append(languages, l)
		}
		m.Tables[script] = newTable(script, languages)
	}
	resetCalibration(m)
	measureBaselines(m, &corpora)
	return m.Encode(), nil
}

// sortByValue returns the keys by descending value, in an order that does not depend on the map's.
func sortByValue[K cmp.Ordered](values map[K]float64) []K {
	type pair struct {
		key   K
		value float64
	}
	pairs := make([]pair, 0, len(values))
	for key, value := range values {
		pairs = append(pairs, pair{key: key, value: value})
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		if a.value != b.value {
			return cmp.Compare(b.value, a.value)
		}
		return cmp.Compare(a.key, b.key)
	})
	keys := make([]K, len(pairs))
	for i, p := range pairs {
		keys[i] = p.key
	}
	return keys
}
