package test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const corpusRecipeConfig = `
shard: {max_shard_bytes: 100kB}
url_dedup: {enabled: true}
data: {max_shard_bytes: 100kB}
tokens: {enabled: true}
slurm: {time: '10:00', memory: 500M, cpus: 1, max_array: 2}
`

// getCorpusEvalVariable adds decontamination, so that every stage runs.
func getCorpusEvalVariable() string {
	return "EVAL=" + filepath.Join(root, "scripts/samples/corpus-eval.jsonl")
}

// newCrawlProject returns a project whose input is the bundled WARC file and two JSONL files.
func newCrawlProject(t *testing.T) *project {
	p := newProject(t, corpusRecipeConfig, 60, "a", "b")
	saveFile(t, filepath.Join(p.in, "crawl.warc"), string(must(os.ReadFile(filepath.Join(root, "scripts/samples/corpus/crawl.warc")))))
	return p
}

// readTrainerFiles returns the names and contents of the shards, the card and the token store.
func (p *project) readTrainerFiles() string {
	p.t.Helper()
	var contents strings.Builder
	for _, pattern := range []string{"data/train-*", "data/README.md", "tokens/*.bin"} {
		paths := must(filepath.Glob(filepath.Join(p.out, pattern)))
		if len(paths) == 0 {
			p.t.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			fmt.Fprintf(&contents, "%s\n%s\n", filepath.Base(path), must(os.ReadFile(path)))
		}
	}
	return contents.String()
}

// serveFiles serves dir on loopback. While isUnreliable is set, it drops every
// third connection, alternately inside the body and before the response.
func serveFiles(t *testing.T, dir string, isUnreliable *atomic.Bool) (url string, dropCount *atomic.Int64) {
	var requestCount atomic.Int64
	dropCount = new(atomic.Int64)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isUnreliable.Load() && requestCount.Add(1)%3 == 0 {
			if dropCount.Add(1)%2 == 0 {
				panic(http.ErrAbortHandler)
			}
			w = &truncatingWriter{ResponseWriter: w, remaining: 3000}
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}))
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(server.Close)
	return server.URL + "/", dropCount
}

// TestCorpusSurvivesKillsAndDroppedConnections kills 5 builds, or as many as JSIEVE_KILL_COUNT says.
func TestCorpusSurvivesKillsAndDroppedConnections(t *testing.T) {
	p := newCrawlProject(t)
	var isUnreliable atomic.Bool
	url, dropCount := serveFiles(t, p.in, &isUnreliable)
	p.in = saveFile(t, filepath.Join(t.TempDir(), "crawl.paths"), "a.jsonl\ncrawl.warc\nb.jsonl\n")
	variables := []string{"BASE_URL=" + url, getCorpusEvalVariable()}
	start := time.Now()
	p.make("corpus", variables...)
	buildTime := time.Since(start)
	expected := p.readTrainerFiles()

	isUnreliable.Store(true)
	remainingKills := must(strconv.Atoi(cmp.Or(os.Getenv("JSIEVE_KILL_COUNT"), "5")))
	random := rand.New(rand.NewPCG(1, 2))
	interrupted := p.withNewOut()
	for remainingKills > 0 {
		timeout := time.Duration(random.Float64() * float64(buildTime) / 3)
		if runUntilTimeout(t, interrupted.getCommand("corpus", variables...), timeout) {
			remainingKills--
			continue
		}
		if interrupted.readTrainerFiles() != expected {
			t.Fatal("the files differ from those of an undisturbed build")
		}
		interrupted = p.withNewOut()
	}
	interrupted.make("corpus", variables...)
	if interrupted.readTrainerFiles() != expected {
		t.Error("the files differ from those of an undisturbed build")
	}
	if dropCount.Load() == 0 {
		t.Error("the server dropped no connection")
	}
}

// runUntilTimeout sends SIGKILL to the command's process group after timeout. The
// command must succeed unless it is killed.
func runUntilTimeout(t *testing.T, args []string, timeout time.Duration) (wasKilled bool) {
	t.Helper()
	command := exec.Command(args[0], args[1:]...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var stderr strings.Builder
	command.Stderr = &stderr
	must(0, command.Start())
	timer := time.AfterFunc(timeout, func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // it may have just exited
	})
	err := command.Wait()
	if timer.Stop() && err != nil {
		t.Fatalf("%v\n%s", err, stderr.String())
	}
	return err != nil
}

func TestCorpusOnSlurmEqualsLocal(t *testing.T) {
	skipWithoutSlurm(t)
	local := newCrawlProject(t)
	local.make("corpus", getCorpusEvalVariable())
	cluster := local.withNewOut()
	cluster.make("corpus", getCorpusEvalVariable(), "SLURM=1", "WAIT=1")
	if cluster.readTrainerFiles() != local.readTrainerFiles() {
		t.Error("the files differ from those of a local build")
	}
}

// TestFineWebPresetAgreesWithDatatrove compares the filters that follow the language filter.
func TestFineWebPresetAgreesWithDatatrove(t *testing.T) {
	python := os.Getenv("JSIEVE_PYTHON")
	corpusDir := os.Getenv("JSIEVE_CORPUS")
	if python == "" || corpusDir == "" {
		t.Skip("requires JSIEVE_PYTHON and JSIEVE_CORPUS")
	}
	p := newProject(t, "", 0)
	documents := succeed(t, "", []string{"jextract", "--format", "lines", filepath.Join(corpusDir, "html", "pages.jsonl.zst")})
	documents = succeed(t, documents, []string{"jlang", "--targets", "en", "--min-language-score", "0.65"})
	p.in = saveFile(t, p.getSourcePath("pages"), succeed(t, documents, []string{"jshuf", "-n", "150"}))
	p.make("corpus", "PRESET=fineweb", "STAGE=filter")
	keptIDs := "\n" + succeed(t, "", []string{"jgrep", "--fields", "id", "", filepath.Join(p.out, "00_filtered", "pages")})
	var pageCount, agreedCount int
	for line := range strings.Lines(succeed(t, "", []string{python, filepath.Join(root, "scripts/corpus-peer.py"), "filter", p.in})) {
		id, result, _ := strings.Cut(line, "\t")
		pageCount++
		if strings.Contains(keptIDs, "\n"+id+"\n") == (result == "kept\n") {
			agreedCount++
		}
	}
	if pageCount == 0 || float64(agreedCount) < 0.98*float64(pageCount) {
		t.Errorf("the same result on %d of %d pages, expected 98%%", agreedCount, pageCount)
	}
}
