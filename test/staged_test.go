package test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// project is an input directory, a config and an OUT for the Slovenian recipes.
type project struct {
	t               *testing.T
	in, config, out string
}

func newProject(t *testing.T, config string, documents int, datasets ...string) *project {
	t.Parallel()
	dir := t.TempDir()
	p := &project{t: t, in: filepath.Join(dir, "in"), config: saveFile(t, filepath.Join(dir, "config.yaml"), config), out: filepath.Join(dir, "out")}
	for i, name := range datasets {
		saveFile(t, p.getSourcePath(name), generateCorpus(uint64(i), documents))
	}
	return p
}

func (p *project) getSourcePath(dataset string) string { return filepath.Join(p.in, dataset+".jsonl") }

// withNewOut returns the project with a new OUT.
func (p *project) withNewOut() *project {
	return &project{t: p.t, in: p.in, config: p.config, out: filepath.Join(p.t.TempDir(), "out")}
}

func (p *project) getCommand(target string, more ...string) []string {
	return append([]string{"make", "-C", root, target, "IN=" + p.in, "OUT=" + p.out, "CONFIG=" + p.config}, more...)
}

func (p *project) make(target string, more ...string) outcome {
	p.t.Helper()
	actual := runCommand(p.t, "", p.getCommand(target, more...))
	if actual.status != 0 {
		p.t.Fatalf("make %s %v: exit status %d\n%s", target, more, actual.status, actual.stderr)
	}
	return actual
}

func (p *project) expectFailure(expectedMessage, target string, more ...string) {
	p.t.Helper()
	if actual := runCommand(p.t, "", p.getCommand(target, more...)); actual.status == 0 || !strings.Contains(actual.stderr, expectedMessage) {
		p.t.Fatalf("make %s %v: exit status %d, expected a failure about %q\n%s", target, more, actual.status, expectedMessage, actual.stderr)
	}
}

func (p *project) hasPath(path string) bool {
	_, err := os.Stat(filepath.Join(p.out, path))
	return err == nil
}

// getModTimes returns when each file under OUT was written.
func (p *project) getModTimes() map[string]time.Time {
	times := map[string]time.Time{}
	_ = fs.WalkDir(os.DirFS(p.out), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			times[path] = must(entry.Info()).ModTime()
		}
		return nil
	})
	return times
}

// expectRebuilt runs the staged build, and compares the directories that it
// commits with expected. A directory is given by its number, then its dataset.
func (p *project) expectRebuilt(expected string, more ...string) outcome {
	p.t.Helper()
	before := p.getModTimes()
	result := p.make("slovenian", more...)
	after := p.getModTimes()
	var rebuilt []string
	for _, path := range slices.Sorted(maps.Keys(after)) {
		if dir, isSentinel := strings.CutSuffix(path, "/.complete"); isSentinel && !after[path].Equal(before[path]) {
			rebuilt = append(rebuilt, stageName.ReplaceAllString(dir, "$1"))
		}
	}
	if actual := strings.Join(rebuilt, " "); actual != expected {
		p.t.Fatalf("make slovenian %v\nrebuilt  %s\nexpected %s", more, actual, expected)
	}
	return result
}

var stageName = regexp.MustCompile(`^([\d_]+)_[a-z_]+`)

const corpusStages = "05_1 05_2 06"

// readCorpus returns the final documents and their statistics.
func (p *project) readCorpus() string {
	p.t.Helper()
	documents := succeed(p.t, "", []string{"jgrep", "", filepath.Join(p.out, "05_2_dedup")})
	return documents + string(must(os.ReadFile(filepath.Join(p.out, "06_statistics", "aggregate.json"))))
}

func (p *project) expectSameAsFreshBuild() {
	p.t.Helper()
	fresh := p.withNewOut()
	if fresh.make("slovenian"); fresh.readCorpus() != p.readCorpus() {
		p.t.Fatal("the corpus differs from a fresh build's")
	}
}

func TestRerunsRedoOnlyWhatChanged(t *testing.T) {
	p := newProject(t, "", 40, "a", "b")
	p.expectRebuilt("00/a 00/b 01/a 01/b 02/a 02/b 03/a 03/b 04/a 04/b " + corpusStages)

	before := p.getModTimes()
	p.make("slovenian", "-j3")
	if !maps.Equal(before, p.getModTimes()) {
		t.Error("a run with nothing to do wrote something")
	}

	saveFile(t, p.config, "quality: {min_doc_words: 20.0}\nsentence_dedup: {memory: 64MiB}") // the defaults, and an unkeyed flag
	p.expectRebuilt("")

	saveFile(t, p.config, "repetition: {dup_line_frac: 0.5}")
	if actual := p.make("status").stdout; !regexp.MustCompile(`repetition/a +stale: repetition.max_dup_line_fraction: 0.3 -> 0.5`).MatchString(actual) {
		t.Errorf("make status says:\n%s", actual)
	}
	p.expectRebuilt("04/a 04/b " + corpusStages)

	saveFile(t, p.config, "overrides: {b: {quality: {min_doc_words: 70}}}\nrepetition: {dup_line_frac: 0.5}")
	p.expectRebuilt("03/b 04/b " + corpusStages)

	saveFile(t, p.getSourcePath("a"), generateCorpus(7, 40))
	older := time.Now().Add(-48 * time.Hour) // Make itself would miss this one
	must(0, os.Chtimes(p.getSourcePath("a"), older, older))
	if actual := p.make("status").stdout; !strings.Contains(actual, "source a.jsonl changed") {
		t.Errorf("make status says:\n%s", actual)
	}
	p.expectRebuilt("00/a 01/a 02/a 03/a 04/a " + corpusStages)

	must(0, os.Remove(filepath.Join(p.out, "05_2_dedup/a/00000.jsonl.gz")))
	p.expectRebuilt("05_2")

	moved := p.in + " moved" // paths are no part of a key
	must(0, os.Rename(p.in, moved))
	p.in = moved
	p.expectRebuilt("")
	p.expectSameAsFreshBuild()
}

func TestWordListsAreKeyedByContents(t *testing.T) {
	p := newProject(t, "quality: {stop_words: words.txt}", 20, "a")
	words := saveFile(t, filepath.Join(filepath.Dir(p.config), "words.txt"), "je\nin\nna\n")
	p.make("slovenian")
	saveFile(t, words, "je\nin\nna\n")
	p.expectRebuilt("")
	saveFile(t, words, "je\nin\nso\n")
	p.expectRebuilt("03/a 04/a " + corpusStages)
}

func TestDatasetsAreAddedAndRemoved(t *testing.T) {
	p := newProject(t, "", 30, "a", "b")
	p.make("slovenian")
	full := p.readCorpus()

	actual := p.expectRebuilt(corpusStages, "DATASETS=b")
	if !strings.Contains(actual.stderr, "cover only 1 of the 2 datasets: b") || p.hasPath("05_2_dedup/a") || !p.hasPath("04_repetition/a/.complete") {
		t.Errorf("a subset: %s", actual.stderr)
	}
	if p.expectRebuilt(corpusStages); p.readCorpus() != full {
		t.Error("the full run after a subset differs")
	}
	p.expectFailure(`no dataset "c"`, "slovenian", "DATASETS=a c")

	// A record's own source and dataset do not move it to another's shard.
	saveFile(t, p.getSourcePath("c"), strings.ReplaceAll(generateCorpus(9, 30), `{"id"`, `{"source": "a", "dataset": "a", "id"`))
	p.expectRebuilt("00/c 01/c 02/c 03/c 04/c " + corpusStages)
	if !strings.HasPrefix(p.readCorpus(), full[:strings.LastIndex(full, "{\"text\"")]) || !p.hasPath("05_2_dedup/c") {
		t.Error("a new dataset changed the earlier ones")
	}

	must(0, os.Remove(p.getSourcePath("a")))
	p.expectRebuilt(corpusStages)
	saveFile(t, p.config, "overrides: {b: {quality: {min_doc_words: 9999}}}")
	p.expectRebuilt("03/b 04/b " + corpusStages)
	for _, removed := range []string{"00_convert/a", "05_2_dedup/a", "03_quality/b/00000.jsonl.gz", "05_2_dedup/b", "_stale", "_work"} {
		if p.hasPath(removed) {
			t.Errorf("%s is still there", removed)
		}
	}
	p.expectSameAsFreshBuild()
}

func TestOneStageAndForce(t *testing.T) {
	p := newProject(t, "", 30, "a")
	p.expectRebuilt("00/a 01/a", "STAGE=language")
	p.expectRebuilt("02/a 03/a 04/a " + corpusStages)

	// A single stage never reads stale input, and what follows it stops looking current.
	saveFile(t, p.config, "spam: {min_spam_hits: 9}")
	p.expectRebuilt("02/a 03/a", "STAGE=quality")
	if p.hasPath("04_repetition/a") || p.hasPath("05_2_dedup") || p.hasPath("06_statistics") {
		t.Error("a stale stage still exists")
	}
	p.expectRebuilt("04/a " + corpusStages)

	own := []string{"notes.txt", "03_quality/a/mine.jsonl", "05_2_dedup/README", "05_2_dedup/a/checked.txt"}
	for _, path := range own {
		saveFile(t, filepath.Join(p.out, path), "not a document")
	}
	p.expectRebuilt("03/a 04/a "+corpusStages, "STAGE=quality", "FORCE=1")
	p.expectRebuilt("00/a 01/a 02/a 03/a 04/a "+corpusStages, "FORCE=1")
	for _, path := range own {
		if !p.hasPath(path) {
			t.Errorf("FORCE deleted %s", path)
		}
	}
	p.expectFailure("the nearest is quality", "slovenian", "STAGE=qualty")
}

// shardedConfig splits each dataset into several shards, and the hashes into several ranges.
const shardedConfig = `
convert: {max_shard_bytes: 30000}
near_dedup: {enabled: true}
overrides: {b: {quality: {min_doc_words: 70}}}
`

func TestPipeAndStagesGiveOneCorpus(t *testing.T) {
	p := newProject(t, shardedConfig, 100, "a", "a b", "b")
	p.make("slovenian", "-j1")
	for _, run := range [][]string{{"slovenian", "-j5"}, {"slovenian-pipe", "-j1"}, {"slovenian-pipe", "-j5"}} {
		other := p.withNewOut()
		if other.make(run[0], run[1]); other.readCorpus() != p.readCorpus() {
			t.Errorf("make %v gives another corpus", run)
		}
	}
	saveFile(t, p.config, shardedConfig+"compression: zstd")
	other := p.withNewOut()
	if other.make("slovenian"); other.readCorpus() != p.readCorpus() || !other.hasPath("03_quality/a/00001.jsonl.zst") {
		t.Error("zstd between the stages gives another corpus")
	}
}

// TestKilledBuildsRecover kills a build, with all its processes, at random
// moments. JSIEVE_KILL_COUNT sets the number of kills.
func TestKilledBuildsRecover(t *testing.T) {
	p := newProject(t, shardedConfig, 60, "a", "b")
	began := time.Now()
	p.make("slovenian")
	duration, expected := time.Since(began), p.readCorpus()
	kills, err := strconv.Atoi(os.Getenv("JSIEVE_KILL_COUNT"))
	if err != nil {
		kills = 12
	}
	r := rand.New(rand.NewPCG(1, 1))
	for i := range kills {
		command := p.getCommand("slovenian", fmt.Sprintf("FORCE=%d", 1-i%2)) // every other kill hits a recovery
		build := exec.Command(command[0], command[1:]...)
		build.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		must(0, build.Start())
		time.Sleep(time.Duration(r.Float64() * float64(duration) / float64(1+i%2)))
		// Slurm sends SIGTERM before SIGKILL, and the commands then delete their temporary files.
		_ = syscall.Kill(-build.Process.Pid, []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGTERM}[i%3]) // it may have ended
		_ = build.Wait()
		if p.hasPath("06_statistics/.complete") && p.hasPath("05_2_dedup/.complete") && p.readCorpus() != expected {
			t.Fatalf("after kill %d, a wrong corpus looks complete", i)
		}
		if i%2 == 1 {
			if p.make("slovenian"); p.readCorpus() != expected || p.hasPath("_work") {
				t.Fatalf("after kill %d, the rerun gives another corpus or leaves work behind", i)
			}
		}
	}
}

func TestFailuresLeaveNothingThatLooksFinished(t *testing.T) {
	for _, recipe := range []string{"slovenian", "slovenian-pipe"} {
		t.Run(recipe, func(t *testing.T) {
			p := newProject(t, "", 200, "a")
			intact := compressContent(".gz", generateCorpus(5, 200))
			source := saveFile(t, p.getSourcePath("b")+".gz", intact)
			p.make(recipe)
			expected := p.readCorpus()

			saveFile(t, source, intact[:len(intact)/2])
			p.expectFailure("b.jsonl.gz: the gzip data is truncated", recipe, "-k")
			if p.hasPath("05_2_dedup") || p.hasPath("06_statistics") || !p.hasPath("_stale") {
				t.Error("the old corpus looks current, or is lost")
			}
			saveFile(t, source, compressContent(".gz", "oops\noops\n"+readSampleLines()[0]))
			p.expectFailure("2 of its 3 lines are bad", recipe)

			saveFile(t, source, intact)
			// A limit on the size of files simulates a full disk.
			if actual := runCommand(t, "", append([]string{"bash", "-c", `ulimit -f 16; exec "$@"`, "-"}, p.getCommand(recipe)...)); actual.status == 0 || p.hasPath("05_2_dedup") {
				t.Errorf("the build did not fail: %s", actual.stderr)
			}
			if p.make(recipe); p.readCorpus() != expected || p.hasPath("_stale") {
				t.Error("the rerun gives another corpus, or keeps the old one")
			}
		})
	}
}

func TestSecondBuildInOneOutIsRejected(t *testing.T) {
	p := newProject(t, "", 20, "a")
	first := p.withNewOut()
	first.in, first.out = "-", p.out
	build, stdin, _, stderr := startCommand(t, first.getCommand("slovenian"))
	must(stdin.Write([]byte(generateCorpus(1, 3000)))) // more than the pipe holds, so the build has begun
	p.expectFailure("another build is running", "slovenian")
	stdin.Close()
	if err := build.Wait(); err != nil || !p.hasPath("05_2_dedup/stdin/00000.jsonl.gz") {
		t.Fatalf("%v: %s", err, stderr)
	}
	p.expectFailure("holds a build of make slovenian", "bert")
	p.in = ""
	p.expectFailure("the sample would replace it", "slovenian", "FORCE=1")
}

func TestStoppingMakeStopsTheBuild(t *testing.T) {
	p := newProject(t, "", 20, "a")
	endless := p.withNewOut()
	endless.in, endless.out = "/dev/stdin", p.out
	build, stdin, _, _ := startCommand(t, endless.getCommand("slovenian-pipe"))
	must(stdin.Write([]byte(generateCorpus(1, 3000))))
	must(0, build.Process.Signal(syscall.SIGTERM))
	p.make("slovenian-pipe") // the lock is free, though the input never ended
	_ = build.Wait()
}

func TestUndoingAChangeRestoresTheStages(t *testing.T) {
	p := newProject(t, "", 20, "a")
	p.make("slovenian")
	before := p.getModTimes()
	saveFile(t, p.config, "language: {max_chars: 500}")
	if actual := p.expectRebuilt("01/a", "STAGE=language").stderr; !strings.Contains(actual, "rebuilding for: language.max_chars: 2048 -> 500") {
		t.Errorf("the build does not say why: %s", actual)
	}
	saveFile(t, p.config, "")
	p.make("slovenian")
	if corpus := "05_2_dedup/a/00000.jsonl.gz"; !p.getModTimes()[corpus].Equal(before[corpus]) || p.hasPath("_stale") {
		t.Error("the corpus was not restored from _stale")
	}
	if actual := runCommand(t, "", p.getCommand("slovenian", "-q")); actual.status != 0 {
		t.Errorf("make -q: exit status %d: %s", actual.status, actual.stderr)
	}

	// The stage directories suffice, without .jstage.
	must(0, os.RemoveAll(filepath.Join(p.out, ".jstage")))
	p.expectRebuilt("")
	p.in = filepath.Join(p.out, "05_2_dedup")
	p.expectFailure("would read its own output", "slovenian")
}

func TestACorpusCanBeEmpty(t *testing.T) {
	p := newProject(t, "language: {targets: [fi]}", 5, "a")
	saveFile(t, p.getSourcePath("nothing"), "")
	for _, recipe := range []string{"slovenian", "slovenian-pipe"} {
		other := p.withNewOut()
		if other.make(recipe); !strings.Contains(other.readCorpus(), `"total_docs": 0`) {
			t.Errorf("make %s: %s", recipe, other.readCorpus())
		}
	}
}

func TestNamesAreNeverCode(t *testing.T) {
	names := []string{"a b", "it's", `"q"`, "$(shell touch HIT)", "`touch HIT`;touch HIT", "čž#%:=*", "-o"}
	p := newProject(t, "", 8, names...)
	odd := filepath.Join(filepath.Dir(p.in), "o'dd \"$(shell touch HIT)\" $$ `touch HIT` č")
	must(0, os.Mkdir(odd, 0o777))
	must(0, os.Rename(p.in, odd+"/in"))
	p.in, p.config = odd+"/in", saveFile(t, odd+"/c.yaml", "convert: {domain: '$(touch HIT)'}")
	var corpora []string
	for _, recipe := range []string{"slovenian", "slovenian-pipe"} {
		p.out = filepath.Join(odd, recipe)
		p.make(recipe, "DATASETS="+strings.Join(names, ","))
		p.make("status")
		corpora = append(corpora, p.readCorpus())
	}
	if corpora[0] != corpora[1] || !strings.Contains(corpora[0], `"$(touch HIT)"`) {
		t.Error("the recipes disagree, or a setting was changed")
	}
	if _, err := os.Stat(filepath.Join(root, "HIT")); err == nil {
		t.Error("a name was run as code")
	}
	saveFile(t, p.getSourcePath("line\nbreak"), "")
	p.expectFailure(`"line\nbreak" cannot name a dataset`, "slovenian-pipe")
}

func TestOnlyIntermediateShardsTradeSizeForSpeed(t *testing.T) {
	p := newProject(t, "", 300, "a")
	p.make("slovenian")
	getRatio := func(dir string) float64 {
		path := filepath.Join(p.out, dir, "a/00000.jsonl.gz")
		return float64(must(os.Stat(path)).Size()) / float64(len(succeed(t, "", []string{"gzip", "-dc", path})))
	}
	if intermediate, final := getRatio("05_1_dedup"), getRatio("05_2_dedup"); final > 0.9*intermediate {
		t.Errorf("the corpus is compressed to %.2f of its size, and an intermediate shard to %.2f", final, intermediate)
	}
}
