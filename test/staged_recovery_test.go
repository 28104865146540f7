package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// findOne returns the first path below OUT that matches a pattern.
func (p *project) findOne(pattern string) string {
	p.t.Helper()
	paths := must(filepath.Glob(filepath.Join(p.out, pattern)))
	if len(paths) == 0 {
		p.t.Fatalf("no file matches %s", pattern)
	}
	return paths[0]
}

// corruptFile overwrites eight bytes in the middle of a file.
func corruptFile(path string, keepsModTime bool) {
	info := must(os.Stat(path))
	data := must(os.ReadFile(path))
	copy(data[len(data)/2:], "XXXXXXXX")
	must(0, os.WriteFile(path, data, 0o666))
	if keepsModTime {
		must(0, os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
}

func TestDeletedStagedShardIsRedone(t *testing.T) {
	p := newProject(t, "", 20, "a", "b")
	// A file of the user's stops the build after the tasks and before the commit.
	unmanagedFile := saveFile(t, filepath.Join(p.out, "05_2_dedup/a/00000.jsonl.gz"), "")
	p.expectFailure("move it and build again", "slovenian")
	must(0, os.Remove(unmanagedFile))
	must(0, os.Remove(p.findOne("_work/sentence_dedup-*/staged/05_2_dedup/b/*.gz")))
	p.expectRebuilt("05_2 06")
	p.expectSameAsFreshBuild()
}

func TestDeletedOrCorruptSharedFileIsRedone(t *testing.T) {
	for name, corrupt := range map[string]func(path string){
		"deleted": func(path string) { must(0, os.Remove(path)) },
		"emptied": func(path string) { must(0, os.Truncate(path, 0)) },
		"corrupt": func(path string) { corruptFile(path, false) },
	} {
		t.Run(name, func(t *testing.T) {
			// The merge of the statistics fails until the marker exists.
			marker := filepath.Join(t.TempDir(), "marker")
			p := newProject(t, "shard: {max_shard_bytes: 20000}\nstats: {lemma_command: 'cat >/dev/null; test -e "+marker+"'}", 40, "a")
			p.expectFailure("stats merge failed", "slovenian")
			corrupt(p.findOne("_work/stats-*/shared/0.stats"))
			saveFile(t, marker, "")
			p.expectRebuilt("06")
			p.expectSameAsFreshBuild()
		})
	}
}

func TestCorruptShardMakesItsProducerStale(t *testing.T) {
	p := newProject(t, "", 20, "b")
	saveFile(t, p.getSourcePath("a"), generateCorpus(3, 2000)) // a small shard is hashed at every check
	p.make("slovenian")
	shard := filepath.Join(p.out, "02_spam/a/00000.jsonl.gz")
	corruptFile(shard, false)
	saveFile(t, p.config, "quality: {min_doc_words: 21}")
	if actual := p.make("status").stdout; !regexp.MustCompile(`spam/a +stale: .*does not match its checksum`).MatchString(actual) {
		t.Errorf("make status says:\n%s", actual)
	}
	p.expectRebuilt("02/a 03/a 03/b 04/a 04/b " + corpusStages)

	// Corruption that leaves the modification time is found when a reader fails.
	corruptFile(shard, true)
	saveFile(t, p.config, "quality: {min_doc_words: 22}")
	p.expectFailure("the next run rebuilds the corrupt 02_spam/a/00000.jsonl.gz", "slovenian")
	p.make("slovenian")
	p.expectSameAsFreshBuild()

	// A copy has other modification times and the same contents.
	copied := p.withNewOut()
	succeed(t, "", []string{"cp", "-R", p.out, copied.out})
	copied.expectRebuilt("")
}

func TestKeepGoingBuildsTheOtherDatasets(t *testing.T) {
	p := newProject(t, "", 10, "a", "c")
	saveFile(t, p.getSourcePath("b")+".gz", compressContent(".gz", generateCorpus(5, 10))[:200])
	p.expectFailure("convert/b failed", "slovenian")
	if p.hasPath("01_language") {
		t.Error("without -k, the build went on")
	}
	p.expectFailure("convert/b failed", "slovenian", "-k")
	if !p.hasPath("04_repetition/a/.complete") || !p.hasPath("04_repetition/c/.complete") || p.hasPath("05_1_dedup") {
		t.Error("with -k, expected the other datasets through repetition, and no corpus-wide stage")
	}
}

// traceCommand returns the prefix that runs a command under strace, or skips the test.
func traceCommand(t *testing.T, logPath string, options ...string) []string {
	t.Helper()
	if exec.Command("strace", "-o", os.DevNull, "true").Run() != nil {
		t.Skip("strace is not available")
	}
	return append([]string{"strace", "-f", "--seccomp-bpf", "-o", logPath}, options...)
}

func TestBuildRunsWithoutFlock(t *testing.T) {
	p := newProject(t, "", 10, "a")
	logPath := filepath.Join(t.TempDir(), "trace")
	succeed(t, "", traceCommand(t, logPath, "-e", "trace=flock", "-e", "inject=flock:error=ENOSYS"), p.getCommand("slovenian")...)
	if !strings.Contains(string(must(os.ReadFile(logPath))), "ENOSYS") || !p.hasPath("06_statistics/.complete") {
		t.Error("expected a complete build in which flock failed")
	}
}

func TestSampleBuildStartsFewProcesses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	logPath := filepath.Join(dir, "trace")
	succeed(t, "", traceCommand(t, logPath, "-z", "-e", "trace=execve"), "make", "-f", filepath.Join(root, "scripts/slovenian.mk"), "OUT="+filepath.Join(dir, "out"))
	const maxProcessCount = 50
	if actual := strings.Count(string(must(os.ReadFile(logPath))), "execve("); actual == 0 || actual > maxProcessCount {
		t.Errorf("the build started %d processes, expected at most %d", actual, maxProcessCount)
	}
}
