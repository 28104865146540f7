// Command gen trains the prose model, and prints its cross-validated accuracy. It
// reads labeled documents that jlang and jspam have tagged:
//
//	cd "$JSIEVE_CORPUS"
//	jlang labelled/{web_hplt3,web_hplt2,web_tqis,edited}.jsonl.zst {sl,en,pl}.jsonl.zst | jspam --tag > /tmp/tagged.jsonl
//	cd -
//	go run ./internal/filter/quality/gen internal/filter/quality/model/model.bin < /tmp/tagged.jsonl
//
// The same input gives the same bytes. Run it again after a change to the features,
// the language data or jlang's model.
package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"slices"

	"jsieve/internal/filter/quality/model"
)

// The junk probabilities at which the defaults drop a document. Each is about the
// lowest at which the default filters keep 95% of the clean pages of each HPLT set,
// held out by host for the first and by language for the second.
const (
	specificThreshold = 0.44
	genericThreshold  = 0.31
)

// specificJunkWeights are the weights of two sources' junk in the specific ensemble. At
// equal weights, the threshold that suits entire pages would drop over 5% of HPLT v2's
// clean excerpts.
var specificJunkWeights = map[string]float64{"hplt2": 0.45, "hplt3": 1.2}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: gen MODEL_FILE < TAGGED_JSONL")
	}
	if err := runGen(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func runGen(outputPath string) error {
	examples, err := readExamples(os.Stdin)
	if err != nil {
		return err
	}
	if len(selectExamples(examples, func(e *example) bool { return e.isJunk })) < foldCount {
		return fmt.Errorf("the input has fewer than %d documents that are labeled as junk", foldCount)
	}
	fmt.Println("Held out by host or id:")
	printAccuracy(os.Stdout, examples, crossValidate(examples, getHostFold))
	fmt.Println("\nHeld out by language:")
	printAccuracy(os.Stdout, examples, crossValidate(examples, getLanguageFold))
	encoded, err := trainModel(examples).AppendBinary(nil)
	if err != nil {
		return err
	}
	return os.WriteFile(outputPath, encoded, 0o644)
}

func selectExamples(examples []*example, isSelected func(*example) bool) (selected []*example) {
	for _, e := range examples {
		if isSelected(e) {
			selected = append(selected, e)
		}
	}
	return selected
}

// trainModel trains all stages. The trees must learn how far to trust the n-gram
// score of a new text, so each example gets its score from a regression that was
// trained without its fold.
func trainModel(examples []*example) *model.Model {
	examples = selectExamples(examples, func(e *example) bool { return e.isTraining })
	junkWeights := computeJunkWeights(examples)
	var rows, genericRows []*row
	for fold := range foldCount {
		heldOut := selectExamples(examples, func(e *example) bool { return e.fold == fold })
		if len(heldOut) == 0 {
			continue
		}
		regression := trainRegression(selectExamples(examples, func(e *example) bool { return e.fold != fold }))
		for _, e := range heldOut {
			specific := row{features: e.input.Features, target: e.getTarget(), weight: 1}
			generic := row{target: e.getTarget(), weight: 1}
			if e.isJunk && e.group != syntheticSource {
				generic.weight = junkWeights[e.collection]
				specific.weight = cmp.Or(specificJunkWeights[e.group], 1)
			}
			for feature, value := range e.input.Features {
				if !model.Features[feature].IsLanguageSpecific {
					generic.features[feature] = value
				}
			}
			specific.features[model.NGramScore] = regression.ScoreNGrams(e.input.Text)
			rows = append(rows, &specific)
			// Good Faroese is junk in an Icelandic collection, but not in general.
			if !e.isJunk || !e.isForeign {
				genericRows = append(genericRows, &generic)
			}
		}
	}
	m := trainRegression(examples)
	m.Specific = model.Ensemble{Trees: trainTrees(rows), JunkProbability: specificThreshold}
	m.Generic = model.Ensemble{Trees: trainTrees(genericRows), JunkProbability: genericThreshold}
	m.Languages = listLanguages(examples)
	return m
}

// computeJunkWeights returns the weight of a junk example in each collection that gives
// all collections the same junk rate. The generic trees then learn what distinguishes
// junk within a language, and not which languages happened to have more of it.
func computeJunkWeights(examples []*example) map[collection]float64 {
	junkCounts, cleanCounts := map[collection]float64{}, map[collection]float64{}
	for _, e := range examples {
		junkCounts[e.collection] += e.getTarget()
		cleanCounts[e.collection] += 1 - e.getTarget()
	}
	const odds, smoothing = 0.1, 20 // as if each had 20 more clean examples, and 2 of junk
	weights := map[collection]float64{}
	for key, junkCount := range junkCounts {
		weights[key] = odds * (cleanCounts[key] + smoothing) / (junkCount + odds*smoothing)
	}
	return weights
}

// listLanguages returns the languages that have enough examples for their n-gram weights to be reliable.
func listLanguages(examples []*example) (languages []string) {
	const minExamples = 100
	counts := map[string]int{}
	for _, e := range examples {
		counts[e.language]++
		if counts[e.language] == minExamples {
			languages = append(languages, e.language)
		}
	}
	slices.Sort(languages)
	return languages
}

func getHostFold(e *example) int { return e.fold }

func getLanguageFold(e *example) int { return int(crc32.ChecksumIEEE([]byte(e.language)) % foldCount) }
