package recipe

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const sharedStages = `
- {name: first, folders: [00], per_dataset: true, steps: [{each: input, run: 'jconvert "${convert[@]}" --skip-bad'}]}
- {name: second, folders: [01], per_dataset: true, optional: true, steps: [{each: shard, run: 'jlang "${language[@]}"'}]}
- {use: second, name: third, folders: [02], replace: {language: spam, jlang: jspam}}
`

func TestUseOverridesOnlyTheKeysThatArePresent(t *testing.T) {
	stages, err := Parse("[{use: first}, {use: second, per_dataset: false, folders: [data]}]", sharedStages)
	if err != nil {
		t.Fatal(err)
	}
	if actual := stages[1]; actual.Name != "second" || actual.PerDataset || !actual.Optional || actual.Directories[0] != "data" {
		t.Errorf("actual %+v", actual)
	}
	sections, err := ListSections(stages)
	if err != nil || !sections["convert"].PerDataset || sections["language"].PerDataset || !sections["convert"].isFixed("skip_bad") {
		t.Errorf("actual %+v, %v", sections, err)
	}
}

func TestReplaceRenamesEntireWordsAtEachLevelOfUse(t *testing.T) {
	stages, err := Parse("[{use: first}, {use: third, replace: {spam: adult}}, {use: second}]", sharedStages)
	if err != nil {
		t.Fatal(err)
	}
	for index, expected := range map[int]string{1: `jspam "${adult[@]}"`, 2: `jlang "${language[@]}"`} {
		if actual := stages[index].Steps[0].Run; actual != expected {
			t.Errorf("stage %d: actual %s, expected %s", index, actual, expected)
		}
	}
}

func TestInvalidRecipesAreRejected(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                                  "no stages",
		"[{use: frist}]":                                    "the nearest is first",
		"[{use: first, folder: [a]}]":                       "field folder not found",
		"[{use: second, replace: {lang: x}}]":               `no step contains the word "lang"`,
		"[{name: a}]":                                       "needs a name, folders and steps",
		"[{use: first, name: a.b}]":                         "only letters",
		"[{use: first, folders: [../a]}]":                   "one directory name",
		"[{use: first, folders: [_logs]}]":                  "one directory name",
		"[{use: first}, {use: first}]":                      "the same name",
		"[{use: second, optional: false}]":                  "needs the shards of an earlier stage",
		"[{use: first}, {use: second, folders: ['00']}]":    "belongs to stage first",
		"[{use: first, per_dataset: false}, {use: second}]": "cannot follow a corpus-wide stage",
		"[{use: first, steps: [{run: 'a | | b'}]}]":         "stage first, step 1: 1:3",
		"[{use: first, steps: [{each: file, run: a}]}]":     "each must be",
	} {
		if _, err := Parse(text, sharedStages); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %q", text, err, expected)
		}
	}
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestProgramSectionsAreMergedAndOverridden(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"defaults.yaml": "own: {min_score: 0.5, lang: no, verbose: true, list: words.txt}",
		"config.yaml":   "own: {verbose: false, kinds: [a, b]}\noverrides: {news: {own: {min_score: 1_000, list: null}}}",
		"words.txt":     "a",
	})
	sections := map[string]Section{"own": {Command: "python3", PerDataset: true}}
	config, err := Load(sections, []string{filepath.Join(dir, "defaults.yaml")}, filepath.Join(dir, "config.yaml"), []string{"own.mode=fast"})
	if err != nil {
		t.Fatal(err)
	}
	for dataset, expected := range map[string]string{
		"":     "--kinds=a --kinds=b --lang=no --list=" + dir + "/words.txt --min-score=0.5 --mode=fast",
		"news": "--kinds=a --kinds=b --lang=no --min-score=1000 --mode=fast",
	} {
		settings, err := config.Resolve("own", dataset)
		if actual := strings.Join(settings.Args, " "); err != nil || actual != expected {
			t.Errorf("dataset %q: actual %s (%v), expected %s", dataset, actual, err, expected)
		}
	}
}

func TestFindDependencies(t *testing.T) {
	baseDir := writeFiles(t, map[string]string{"filter.py": "", "inner.sh": "", "helper.py": "", "log.txt": "", "text": ""})
	t.Chdir(writeFiles(t, map[string]string{"words.txt": "", "a.list": "", "stdin.txt": "", "model.bin": ""}))
	t.Setenv("PATH", "/usr/bin:/bin")
	t.Setenv("MODEL", "model.bin")
	t.Setenv("API_KEY", "not-for-the-record")
	pipeline := mustParsePipeline(t, `
		tr / . <stdin.txt | NEEDS=helper.py python3 "$recipe_dir/filter.py" --words=words.txt *.list "$MODEL" "$API_KEY" "$shard" |
		  sh -c 'sh inner.sh' 2>log.txt; echo text`)
	dependencies, err := new(Config).FindDependencies(pipeline, baseDir, nil)
	if err != nil {
		t.Fatal(err)
	}
	expected := []string{"$API_KEY", "$MODEL"}
	for _, name := range []string{"a.list", "filter.py", "helper.py", "inner.sh", "model.bin", "stdin.txt", "words.txt"} {
		expected = append(expected, "file "+name+FileKeySuffix)
	}
	if actual := slices.Sorted(maps.Keys(dependencies.KeyInputs)); !slices.Equal(actual, expected) {
		t.Errorf("actual %q\nexpected %q", actual, expected)
	}
	if actual := dependencies.KeyInputs["$API_KEY"]; !strings.HasPrefix(actual, "sha256:") || redactValue(actual) != actual {
		t.Errorf("the key input of a credential is %q", actual)
	}
	if expected := []uint{pipeline.Calls[2].Offset}; !slices.Equal(dependencies.BaseDirCalls, expected) {
		t.Errorf("calls that run beside the recipe: actual %v, expected %v", dependencies.BaseDirCalls, expected)
	}
}
