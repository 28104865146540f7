package test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jsieve/internal/metrics"

	"github.com/klauspost/compress/zstd"
)

// The commands that turn documents on stdin into documents on stdout.
var (
	filterCommands = [][]string{
		{"jlang", "--targets", "sl"}, {"jspam"}, {"jquality", "--lang", "sl"}, {"jrepeat"}, {"jdedup"}, {"jdedup", "--near"},
		{"jsentdedup"}, {"jnorm", "--min-chars", "100"}, {"jpii"}, {"jtier", "--lang", "sl"},
	}
	streamingCommands = append([][]string{{"jconvert"}, {"jchunk"}, {"jgrep", "e"}, {"jtokens"}}, filterCommands...)
	documentCommands  = append([][]string{{"jshuf"}, {"jsplit"}}, streamingCommands...)
)

type outcome struct {
	stdout, stderr string
	status         int
}

func runCommand(t *testing.T, stdin string, command []string, more ...string) outcome {
	t.Helper()
	cmd := exec.Command(command[0], append(command[1:len(command):len(command)], more...)...)
	var stdout, stderr strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// succeed returns the output of a command that must exit with 0.
func succeed(t *testing.T, stdin string, command []string, more ...string) string {
	t.Helper()
	actual := runCommand(t, stdin, command, more...)
	if actual.status != 0 {
		t.Fatalf("%v %v: exit status %d\n%s", command, more, actual.status, actual.stderr)
	}
	return actual.stdout
}

func forEachCommand(t *testing.T, commands [][]string, test func(t *testing.T, command []string)) {
	for _, command := range commands {
		t.Run(strings.Join(command, " "), func(t *testing.T) {
			t.Parallel()
			test(t, command)
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func saveFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

// readSampleLines returns the valid lines of the Slovenian recipe's sample.
func readSampleLines() (lines []string) {
	for _, path := range must(filepath.Glob(filepath.Join(root, "scripts/samples/slovenian/*.jsonl"))) {
		for line := range strings.Lines(string(must(os.ReadFile(path)))) {
			if json.Valid([]byte(line)) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// generateCorpus makes n documents from the sample: most with their words
// permuted, some exact copies, and some that end in a copied passage.
func generateCorpus(seed uint64, n int) string {
	var texts []string
	for _, line := range readSampleLines() {
		var doc struct{ Text string }
		if err := json.Unmarshal([]byte(line), &doc); err != nil {
			panic(err)
		}
		texts = append(texts, doc.Text)
	}
	r := rand.New(rand.NewPCG(seed, 0))
	var corpus strings.Builder
	for i := range n {
		words := strings.Split(texts[r.IntN(len(texts))], " ")
		for range r.IntN(8) * len(words) / 4 {
			a, b := r.IntN(len(words)), r.IntN(len(words))
			words[a], words[b] = words[b], words[a]
		}
		text := strings.Join(words, " ")
		if r.IntN(5) == 0 {
			text += "\n" + texts[r.IntN(len(texts))]
		}
		fmt.Fprintf(&corpus, "{\"id\": \"%d-%d\", \"text\": %s}\n", seed, i, must(json.Marshal(text)))
	}
	return corpus.String()
}

func compressContent(suffix, content string) string {
	var b bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&b)
	if suffix == ".zst" {
		w = must(zstd.NewWriter(&b))
	}
	must(io.WriteString(w, content))
	must(0, w.Close())
	return b.String()
}

func TestFilesAsPeopleSaveThemGiveTheSameResult(t *testing.T) {
	lines := readSampleLines()
	clean := strings.Join(lines, "")
	forEachCommand(t, documentCommands, func(t *testing.T, command []string) {
		expected := succeed(t, clean, command)
		if expected == "" {
			t.Fatal("nothing is kept of the clean file")
		}
		for name, saved := range map[string]string{
			"Windows":       "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
			"blank lines":   "\n" + strings.Join(lines, " \n\n"),
			"no last break": strings.TrimSuffix(clean, "\n"),
			"gzip":          compressContent(".gz", lines[0]) + compressContent(".gz", strings.Join(lines[1:], "")),
			"zstd":          compressContent(".zst", clean),
		} {
			if succeed(t, saved, command) != expected {
				t.Errorf("%s gives another result", name)
			}
		}
	})
}

func TestOddButValidLinesAreRead(t *testing.T) {
	const odd = `{"score": NaN, "w": -Infinity, "id": 12345678901234567890, "text": "e\ud83d\u010d  x"}` + "\n" + `{"text": ""}` + "\n" + `{"text": " \n "}` + "\n"
	forEachCommand(t, documentCommands, func(t *testing.T, command []string) {
		rejects := filepath.Join(t.TempDir(), "rejects.jsonl")
		out := succeed(t, odd, command, "--rejects", rejects) + string(must(os.ReadFile(rejects)))
		if !strings.Contains(out, "12345678901234567890") {
			t.Errorf("the id has changed:\n%s", out)
		}
	})
	if actual := succeed(t, odd, []string{"jnorm"}); !strings.Contains(actual, "\"e\ufffdč x\"") {
		t.Errorf("a lone surrogate: actual %s", actual)
	}
}

func TestBlankTextsAreKeptOrDroppedByANamedRule(t *testing.T) {
	const blank = `{"text": ""}` + "\n" + `{"text": " \n\t\u00a0"}` + "\n"
	rules := map[string]string{"jlang": "targets", "jquality": "min-doc-words", "jnorm": "min-chars", "jtier": "min-quality-score"}
	forEachCommand(t, filterCommands, func(t *testing.T, command []string) {
		tagged := succeed(t, blank, command, "--tag")
		actual := succeed(t, tagged, []string{"jgrep", "--fields", "rejected.rule"})
		if expected := strings.Repeat(rules[command[0]]+"\n", 2); actual != expected {
			t.Errorf("actual rules %q, expected %q", actual, expected)
		}
	})
}

// jshard and jstats write a directory, and so are not among documentCommands.
func TestCommandsThatWriteDirectoriesReadAsTheOthersDo(t *testing.T) {
	const odd = `{"score": NaN, "id": 12345678901234567890, "text": "e\ud83d\u010d x"}` + "\n" + `{"text": ""}` + "\n"
	clean := strings.Join(readSampleLines(), "") + odd
	results := map[string]string{"jshard": "00000.jsonl.gz", "jstats": "aggregate.json"}
	forEachCommand(t, [][]string{{"jshard"}, {"jstats"}}, func(t *testing.T, command []string) {
		result := func(input string) string {
			dir := t.TempDir()
			succeed(t, input, command, "--dir", dir)
			return string(must(os.ReadFile(filepath.Join(dir, results[command[0]]))))
		}
		if result("\ufeff"+strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\r\n\r\n"))) != result(clean) {
			t.Error("a file saved on Windows, with blank lines, gives another result")
		}
		for _, suffix := range []string{".gz", ".zst"} {
			dir, complete := t.TempDir(), compressContent(suffix, clean)
			path := saveFile(t, filepath.Join(dir, "cut.jsonl"+suffix), complete[:len(complete)/2])
			actual := runCommand(t, "", command, "--skip-bad", path, "--dir", dir)
			if actual.status != 1 || !strings.Contains(actual.stderr, path) {
				t.Errorf("%s: exit status %d: %s", suffix, actual.status, actual.stderr)
			}
			if _, err := os.Stat(filepath.Join(dir, results[command[0]])); err == nil {
				t.Errorf("%s: the failed run left a result", suffix)
			}
		}
	})
}

func TestOutputIsTheSameForAnyNumberOfCores(t *testing.T) {
	corpus := generateCorpus(1, 3000)
	forEachCommand(t, documentCommands, func(t *testing.T, command []string) {
		dir := t.TempDir()
		path := saveFile(t, filepath.Join(dir, "stdin.jsonl"), corpus)
		var results []string
		for i, more := range [][]string{{"-j", "1", path}, {"-j", "7"}} {
			out, rejects, report := filepath.Join(dir, "out.jsonl.zst"), filepath.Join(dir, "rejects.jsonl.gz"), filepath.Join(dir, "report.json")
			succeed(t, corpus[:i*len(corpus)], command, append(more, "-o", out, "--rejects", rejects, "--report", report)...)
			results = append(results, string(slices.Concat(must(os.ReadFile(out)), must(os.ReadFile(rejects)), must(os.ReadFile(report)))))
		}
		if results[0] != results[1] {
			t.Error("a file on one core and a pipe on seven give different bytes")
		}
	})
}

func TestBadLines(t *testing.T) {
	valid := readSampleLines()
	bad := []string{`{"text": 5}`, `{"text": "a"} x`, `{"text": "caf` + "\xe9" + `"}`, `{"text": "cut`, `{"text": "", "a":` + strings.Repeat("[", 200)}
	forEachCommand(t, documentCommands, func(t *testing.T, command []string) {
		dir := t.TempDir()
		path := saveFile(t, filepath.Join(dir, "news.jsonl"), valid[0]+"\n"+strings.Join(bad[1:], "\n")+"\n"+valid[1])
		out, rejects, reportPath := filepath.Join(dir, "out.jsonl"), filepath.Join(dir, "rejects.jsonl"), filepath.Join(dir, "report.json")
		actual := runCommand(t, "", command, path, "-o", out)
		if actual.status != 1 || !strings.HasPrefix(actual.stderr, command[0]+": "+path+":3: ") {
			t.Errorf("exit status %d: %s", actual.status, actual.stderr)
		}
		if left := must(os.ReadDir(dir)); len(left) != 1 {
			t.Errorf("the failed run left files: %v", left)
		}

		succeed(t, "", command, path, "--skip-bad", "--rejects", rejects, "--report", reportPath)
		r := must(metrics.ReadReport(reportPath))
		if r.Bad.Documents != 4 || r.In.Documents != 6 || r.Kept.Documents+r.Dropped.Documents != 2 {
			t.Errorf("the counts do not add up: %+v", r.Totals)
		}
		saved := succeed(t, "", []string{"jgrep", "--where", "rejected.rule==bad-line", rejects})
		if strings.Count(saved, "\n") != 4 || !strings.Contains(saved, `"{\"text\": \"cut"`) || !strings.Contains(saved, `"base64":"eyJ0ZXh0IjogImNhZukifQ=="`) {
			t.Errorf("the bad lines are not saved in full:\n%s", saved)
		}
	})
	expected := "jquality: stdin:1: field \"text\" is not a string"
	if actual := runCommand(t, bad[0], []string{"jquality"}); !strings.HasPrefix(actual.stderr, expected) {
		t.Errorf("actual %s", actual.stderr)
	}
}

func TestTruncatedCompressedInputAlwaysFails(t *testing.T) {
	forEachCommand(t, documentCommands, func(t *testing.T, command []string) {
		for _, suffix := range []string{".gz", ".zst"} {
			dir, complete := t.TempDir(), compressContent(suffix, generateCorpus(2, 50))
			path := saveFile(t, filepath.Join(dir, "cut.jsonl"+suffix), complete[:len(complete)/2])
			actual := runCommand(t, "", command, "--skip-bad", path, "-o", filepath.Join(dir, "out.jsonl"))
			if actual.status != 1 || !strings.Contains(actual.stderr, path) || len(must(os.ReadDir(dir))) != 1 {
				t.Errorf("%s: exit status %d: %s", suffix, actual.status, actual.stderr)
			}
		}
	})
}

func TestEveryDocumentIsKeptOrExplained(t *testing.T) {
	corpus := generateCorpus(3, 300) + `{"text": "Pišite na ana.novak@example.com."}` + "\n"
	forEachCommand(t, filterCommands, func(t *testing.T, command []string) {
		kept, dropped, tagged := succeed(t, corpus, command), succeed(t, corpus, command, "-v"), succeed(t, corpus, command, "--tag")
		if dropped == "" || strings.Count(kept+dropped, "\n") != 301 || len(tagged) != len(kept+dropped) {
			t.Fatalf("%d kept, %d dropped, %d tagged", strings.Count(kept, "\n"), strings.Count(dropped, "\n"), strings.Count(tagged, "\n"))
		}
		for line := range strings.Lines(dropped) {
			var doc struct {
				Metadata struct{ Rejected map[string]any }
			}
			must(0, json.Unmarshal([]byte(line), &doc))
			reason := doc.Metadata.Rejected
			_, hasValue := reason["value"]
			_, hasLimit := reason["limit"]
			if reason["tool"] != command[0] || reason["rule"] == "" || !hasValue || !hasLimit {
				t.Fatalf("unexplained: %s", line)
			}
		}
	})
}

func TestTaggedPipeEqualsDroppingPipe(t *testing.T) {
	dropping := generateCorpus(4, 500)
	tagged := dropping
	for _, command := range filterCommands {
		dropping, tagged = succeed(t, dropping, command), succeed(t, tagged, command, "--tag")
	}
	if actual := succeed(t, tagged, []string{"jgrep", "-v", "--where", "metadata.rejected"}); actual != dropping || actual == "" || strings.Count(tagged, "\n") != 500 {
		t.Error("the pipes differ")
	}
}

// startCommand runs a command with pipes that the test holds.
func startCommand(t *testing.T, command []string) (cmd *exec.Cmd, stdin io.WriteCloser, stdout io.ReadCloser, stderr *strings.Builder) {
	cmd = exec.Command(command[0], command[1:]...)
	stdin, stdout, stderr = must(cmd.StdinPipe()), must(cmd.StdoutPipe()), new(strings.Builder)
	cmd.Stderr = stderr
	must(0, cmd.Start())
	timeout := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() { timeout.Stop() })
	return cmd, stdin, stdout, stderr
}

func waitForSignal(cmd *exec.Cmd) syscall.Signal {
	_ = cmd.Wait() // the state says more
	return cmd.ProcessState.Sys().(syscall.WaitStatus).Signal()
}

func TestPausedInputIsFlushedAndAClosedPipeIsSilent(t *testing.T) {
	lines := readSampleLines()
	forEachCommand(t, streamingCommands, func(t *testing.T, command []string) {
		cmd, stdin, stdout, stderr := startCommand(t, command)
		must(io.WriteString(stdin, lines[0]))
		if _, err := stdout.Read(make([]byte, 1)); err != nil {
			t.Fatalf("nothing came out while the input paused: %v", err)
		}
		stdout.Close()
		// A process that another test is starting can hold the pipe open for a moment, so one line may not do.
		go func() {
			for seed := uint64(0); ; seed++ {
				if _, err := io.WriteString(stdin, generateCorpus(seed, 20)); err != nil {
					return
				}
			}
		}()
		if signal := waitForSignal(cmd); signal != syscall.SIGPIPE || stderr.Len() > 0 {
			t.Errorf("ended by %v: %s", signal, stderr)
		}
	})
}

func TestInterruptedOutputLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	cmd, stdin, _, _ := startCommand(t, []string{"jrepeat", "-o", filepath.Join(dir, "out.jsonl.gz")})
	must(io.WriteString(stdin, generateCorpus(5, 3000))) // more than the pipe holds, so the run has begun
	must(0, cmd.Process.Signal(syscall.SIGTERM))
	if signal, left := waitForSignal(cmd), must(os.ReadDir(dir)); signal != syscall.SIGTERM || len(left) > 0 {
		t.Errorf("ended by %v and left %v", signal, left)
	}
}
