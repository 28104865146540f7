package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jsieve/internal/humanize"
)

// measureOriginal returns the rate of a flow whose stages each read sample, or 0 without Python.
func measureOriginal(sample *input, stages ...peer) float64 {
	var seconds float64
	for _, stage := range stages {
		if !stage.isAvailable() {
			return 0
		}
		seconds += measure(stage.command, sample.getPath()).cpu
	}
	return sample.getRate(seconds)
}

// measureRecipe runs `make arguments` with a config, on one core and on two.
func measureRecipe(arguments, config, inputPath string) (oneCore, twoCores measurement) {
	configPath := filepath.Join(workDir, fmt.Sprintf("config-%08x.yaml", crc32.ChecksumIEEE([]byte(config))))
	check(os.WriteFile(configPath, []byte(config), 0o666))
	command := fmt.Sprintf("make %s IN=$IN OUT=$OUT CONFIG=%s", arguments, configPath)
	return measure(command+" -j1", inputPath), measure(command+" -j2", inputPath)
}

func timeRecipes(in *inputs) {
	slovenian := sync.OnceValue(func() float64 {
		return measureOriginal(in.slSample, datatroveQuality, datatroveRepetition, datatroveSentences)
	})
	bert := func() float64 { return measureOriginal(in.enSample, newPythonPeer("langdetect", "langdetect_entire")) }
	t := &table{
		title:   "Recipes",
		columns: []string{"Recipe", "Input", "MB per CPU second", "The original", "× the original", "MB per second, 2 cores"},
	}
	for _, r := range []struct {
		arguments   string
		in          *input
		getOriginal func() float64
	}{
		{arguments: "slovenian-pipe", in: in.sl, getOriginal: slovenian},
		{arguments: "slovenian", in: in.sl, getOriginal: slovenian},
		{arguments: "bert", in: in.en, getOriginal: bert},
		{arguments: "polish", in: in.pl},
		{arguments: "corpus CORPUS_LANG=sl", in: in.sl},
	} {
		name := formatCode("make " + strings.Fields(r.arguments)[0])
		if !t.isSelected(name) {
			continue
		}
		oneCore, twoCores := measureRecipe(r.arguments, "", r.in.getPath())
		rate := r.in.getRate(oneCore.cpu)
		original, ratio := "–", "–"
		if r.getOriginal != nil {
			if originalRate := r.getOriginal(); originalRate > 0 {
				original, ratio = formatNumber(originalRate), formatNumber(rate/originalRate)
			}
		}
		t.addRow(name, r.in.describe(), formatNumber(rate), original, ratio, formatNumber(r.in.getRate(twoCores.wall)))
	}
}

func timeRecipeVariants(in *inputs) {
	const wordsOnly = "stats: {top_k_ngrams: 0, compute_keywords: false}\n"
	t := &table{title: "Variants", columns: []string{"Recipe", "Input", "MB per CPU second", "MB per second, 2 cores", "Largest process"}}
	for _, r := range []struct {
		target, variant, config string
		in                      *input
		bySource                bool
	}{
		{target: "slovenian-pipe", variant: ", word table only", config: wordsOnly, in: in.sl},
		{target: "slovenian-pipe", variant: ", a dataset per source", in: in.sl, bySource: true},
		{target: "slovenian-pipe", in: in.large},
		{target: "slovenian", variant: ", a dataset per source", in: in.sl, bySource: true},
		{target: "slovenian", variant: ", zstd", config: "compression: zstd", in: in.sl},
		{target: "bert", in: in.enTenfold},
		{target: "bert", variant: ", with all tables", config: "stats: {enabled: true}", in: in.en},
		{target: "bert", variant: ", Parquet", config: "shard: {format: parquet}", in: in.en},
	} {
		name := formatCode("make "+r.target) + r.variant
		if !t.isSelected(name) {
			continue
		}
		path := r.in.getPath()
		if r.bySource {
			path = splitBySource(in.slDocuments)
		}
		oneCore, twoCores := measureRecipe(r.target, r.config, path)
		t.addRow(name, r.in.describe(), formatNumber(r.in.getRate(oneCore.cpu)), formatNumber(r.in.getRate(twoCores.wall)), humanize.Bytes(twoCores.peakBytes))
	}
}

func splitBySource(documents []document) (directory string) {
	directory = filepath.Join(workDir, "in", "by-source")
	check(os.MkdirAll(directory, 0o777))
	bySource := map[string][]document{}
	for _, d := range documents {
		bySource[d.Source] = append(bySource[d.Source], d)
	}
	for source, part := range bySource {
		file := &input{name: source + ".jsonl", documents: slices.Values(part)}
		check(os.Rename(file.getPath(), filepath.Join(directory, file.name)))
	}
	return directory
}
