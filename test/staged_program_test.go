package test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEditingACustomFilterRebuildsItsStageAndLaterOnes(t *testing.T) {
	p := newProject(t, "shard: {max_shard_bytes: 20000}\ncustom_filter: {command: sh filter.sh}", 30, "a", "b")
	script := filepath.Join(filepath.Dir(p.config), "filter.sh")
	runLog := filepath.Join(t.TempDir(), "runs")
	saveFile(t, script, "echo run >> "+runLog+"; cat")
	p.make("slovenian")
	shards := must(filepath.Glob(filepath.Join(p.out, "04_repetition/*/*.gz")))
	if actual := strings.Count(string(must(os.ReadFile(runLog))), "run"); actual != len(shards) || actual <= 2 {
		t.Errorf("the filter ran %d times for %d shards", actual, len(shards))
	}
	unfiltered := p.readCorpus()
	p.expectRebuilt("")

	saveFile(t, script, "head -n 1")
	if actual := p.make("status").stdout; !regexp.MustCompile(`custom_filter/a +stale: file filter.sh contents changed`).MatchString(actual) {
		t.Errorf("make status says:\n%s", actual)
	}
	actual := p.expectRebuilt("04/a 04/b " + corpusStages)
	funnel := regexp.MustCompile(`(?m)^repetition +\d+ +(\d+) .*\ncustom_filter +(\d+) +(\d+) .*\nexact_dedup +(\d+) `).FindStringSubmatch(actual.stdout)
	if funnel == nil || funnel[1] != funnel[2] || funnel[3] != fmt.Sprint(len(shards)) || funnel[3] != funnel[4] || p.readCorpus() == unfiltered {
		t.Errorf("expected one document from each of %d shards:\n%s", len(shards), actual.stdout)
	}

	saveFile(t, script, "cat; exit 3")
	p.expectFailure("exit status 3", "slovenian")
	saveFile(t, script, "cat; echo done")
	p.expectFailure("the output of custom_filter.command: line ", "slovenian")
	if p.hasPath("04_repetition_custom") || p.hasPath("05_2_dedup") {
		t.Error("a failed filter left a stage that looks finished")
	}
}

// readTree returns the decompressed documents, rejects and reports of a build, by path.
func (p *project) readTree() map[string]string {
	tree := map[string]string{}
	for path := range p.getModTimes() {
		fullPath := filepath.Join(p.out, path)
		switch {
		case strings.HasSuffix(path, ".jsonl.gz"):
			tree[path] = succeed(p.t, "", []string{"gzip", "-dc", fullPath})
		case strings.HasPrefix(path, "_logs/03_quality"):
			tree[path] = string(must(os.ReadFile(fullPath)))
		}
	}
	return tree
}

func TestBatchedDatasetsGetTheFilesOfSeparateRuns(t *testing.T) {
	p := newProject(t, "", 12, "a", "b", "c")
	saveFile(t, p.getSourcePath("b"), generateCorpus(1, 12)+"not JSON\n")
	p.make("slovenian")
	separate := p.withNewOut()
	for _, dataset := range []string{"a", "b", "c"} {
		separate.make("slovenian", "DATASETS="+dataset, "STAGE=repetition")
	}
	separate.make("slovenian")
	actual, expected := p.readTree(), separate.readTree()
	if !maps.Equal(actual, expected) || !strings.Contains(actual["_rejects/00_convert/b/00000.jsonl.gz"], "not JSON") {
		t.Errorf("a batch wrote %d files, and separate runs %d", len(actual), len(expected))
		for path := range expected {
			if actual[path] != expected[path] {
				t.Errorf("%s differs: %.400q, expected %.400q", path, actual[path], expected[path])
			}
		}
	}
}

func TestADatasetIsConvertedInRunsOfFiles(t *testing.T) {
	p := newProject(t, "shard: {max_shard_bytes: 30000}", 0)
	for i := range 8 {
		withoutIDs := strings.ReplaceAll(generateCorpus(uint64(i), 12), `{"id"`, `{"key"`)
		saveFile(t, filepath.Join(p.in, "news", fmt.Sprintf("%d.jsonl", i)), withoutIDs)
	}
	p.make("slovenian", "STAGE=convert", "-j3")
	expected := succeed(t, "", []string{"jconvert", p.in})
	if actual := succeed(t, "", []string{"jgrep", "", filepath.Join(p.out, "00_convert")}); actual != expected {
		t.Error("the shards differ from one run of jconvert")
	}
	if !p.hasPath("_logs/00_convert/news/00001.json") || !p.hasPath("00_convert/news/00001.jsonl.gz") {
		t.Error("expected several tasks, and consecutively numbered shards")
	}
}

// TestPlainPipelineEqualsTheRecipe runs the pipeline of docs/slovenian.md.
func TestPlainPipelineEqualsTheRecipe(t *testing.T) {
	p := newProject(t, "", 60, "a", "b")
	must(0, os.CopyFS(p.in, os.DirFS(filepath.Join(root, "scripts/samples/slovenian"))))
	p.make("slovenian")
	page := string(must(os.ReadFile(filepath.Join(root, "docs/slovenian.md"))))
	block := regexp.MustCompile("(?s)## The flow as one pipeline\n.*?```sh\n(.*?)```").FindStringSubmatch(page)[1]
	dir := t.TempDir()
	succeed(t, "", []string{"env", "IN=" + p.in, "bash", "-e", "-o", "pipefail", "-c", `cd "$0"; ` + block, dir})
	actual := succeed(t, "", []string{"jgrep", "", filepath.Join(dir, "by-hand")})
	if expected := succeed(t, "", []string{"jgrep", "", p.out}); actual != expected || actual == "" {
		t.Errorf("the pipeline gives %d bytes, and the recipe %d", len(actual), len(expected))
	}
}

func TestManySmallDatasetsShareTheProcessesOfAPipe(t *testing.T) {
	var datasets []string
	for i := range 40 {
		datasets = append(datasets, fmt.Sprintf("d%02d", i))
	}
	p := newProject(t, "overrides: {d20: {quality: {min_doc_words: 9999}}}", 3, datasets...)
	p.make("slovenian")
	piped := p.withNewOut()
	piped.make("slovenian-pipe")
	if piped.readCorpus() != p.readCorpus() || p.hasPath("05_2_dedup/d20") {
		t.Error("the recipes give different corpora, or an override was ignored")
	}
	if runs := must(os.ReadDir(filepath.Join(piped.out, "_logs/03_quality"))); len(runs) != 3 {
		t.Errorf("jquality ran %d times, expected once before, for and after the overridden dataset", len(runs))
	}
}

func TestRemoteInputIsReadByFile(t *testing.T) {
	p := newProject(t, "", 20, "a", "b")
	server := httptest.NewServer(http.FileServer(http.Dir(p.in)))
	t.Cleanup(server.Close)
	p.make("slovenian")

	byURL := p.withNewOut()
	byURL.in = server.URL + "/a.jsonl " + server.URL + "/b.jsonl"
	byURL.make("slovenian")
	if byURL.readCorpus() != p.readCorpus() {
		t.Error("URLs give another corpus than the files")
	}
	byURL.expectRebuilt("")
	saveFile(t, p.getSourcePath("b"), generateCorpus(9, 21))
	byURL.expectRebuilt("00/b 01/b", "STAGE=language")

	byList := p.withNewOut()
	byList.in = saveFile(t, filepath.Join(t.TempDir(), "crawl.paths"), server.URL+"/a.jsonl?token=hunter2\n"+server.URL+"/b.jsonl\n")
	byList.make("slovenian", "STAGE=convert")
	actual := succeed(t, "", []string{"jgrep", "", filepath.Join(byList.out, "00_convert")})
	if actual != succeed(t, "", []string{"jconvert", byList.in}) || !byList.hasPath("_logs/00_convert/crawl/00001.json") {
		t.Error("expected the documents of jconvert, from one task for each entry")
	}
	if found := runCommand(t, "", []string{"grep", "-rl", "hunter2", byList.out}).stdout; found != "" {
		t.Errorf("a credential is in %s", found)
	}
	saveFile(t, byList.in, server.URL+"/a.jsonl?token=hunter2&id=2\n"+server.URL+"/b.jsonl\n")
	byList.expectRebuilt("00/crawl", "STAGE=convert") // a query can select another object
	byList.in = server.URL + "/a.jsonl?token=hunter2"
	byList.expectFailure("list it in a file named NAME.paths", "slovenian")
}
