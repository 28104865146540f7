package recipe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzStages(f *testing.F) {
	f.Add("[{use: first}, {use: third, replace: {spam: adult}}, {use: second, per_dataset: false, folders: [data]}]")
	f.Add(sharedStages)
	f.Fuzz(func(t *testing.T, text string) {
		stages, err := Parse(text, sharedStages)
		if err != nil {
			return
		}
		_, _ = ListSections(stages) // it may reject them, but must not panic
		for _, stage := range stages {
			for _, directory := range stage.Directories {
				if !filepath.IsLocal(directory) || strings.Contains(directory, "/") {
					t.Fatalf("stage %s writes to %q, expected a directory of OUT", stage.Name, directory)
				}
			}
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add("quality: &a {min_doc_words: 0, stopwords: sl}\nspam: {<<: *a, mode: tag}\noverrides: {news: {quality: {kinds: [a, b], list: null}}}")
	f.Add("memory: 2GB\ncompression: zstd\nslurm: {cpus: 4, time: '04:00:00'}\nlanguage: {enabled: no}\ndedup: {sentence: {n_sentences: 3}}")
	// Sections of other programs are resolved without running them.
	sections := map[string]Section{}
	for _, name := range []string{"convert", "shard", "language", "spam", "quality", "exact_dedup", "sentence_dedup", "stats"} {
		sections[name] = Section{Command: "python3", PerDataset: true}
	}
	path := filepath.Join(f.TempDir(), "config.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		// A value may name a file to hash, which must not be outside the test's directories.
		if strings.ContainsAny(text, "/~\\\x00") || strings.Contains(text, "..") {
			return
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		config, err := Load(sections, nil, path, nil)
		if err != nil {
			return
		}
		for _, dataset := range append(config.ListOverriddenDatasets(), "") {
			if _, err := config.Resolve("quality", dataset); err != nil {
				t.Fatalf("Load accepted %q, but dataset %q fails: %v", text, dataset, err)
			}
		}
	})
}
