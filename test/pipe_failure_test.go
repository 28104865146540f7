package test

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// lastCommands store their input in the current directory.
var lastCommands = []string{
	"jrepeat --skip-bad -o kept.jsonl.gz",
	"jconvert --skip-bad --from text -o text.jsonl",
	"jshard --skip-bad --dir shards",
	"jtokens --skip-bad --store store -o /dev/null",
}

// pipeProject is a directory with the output of each of lastCommands.
type pipeProject struct {
	t   *testing.T
	dir string
}

func newPipeProject(t *testing.T) *pipeProject {
	p := &pipeProject{t: t, dir: t.TempDir()}
	saveFile(t, filepath.Join(p.dir, "old.jsonl"), `{"text": "the old corpus"}`+"\n")
	saveFile(t, filepath.Join(p.dir, "new.jsonl"), `{"text": "a new corpus"}`+"\n")
	saveFile(t, filepath.Join(p.dir, "bad.jsonl"), `{"text": "a new corpus"}`+"\noops\n")
	for _, last := range lastCommands {
		if output, err := p.newShell(last + " old.jsonl").CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", last, err, output)
		}
	}
	return p
}

func (p *pipeProject) newShell(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir = p.dir
	return cmd
}

func (p *pipeProject) readFiles() map[string]string {
	files := map[string]string{}
	must(0, filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	return files
}

func (p *pipeProject) expectFailure(script string, stdin io.Reader, expectedMessage string) {
	p.t.Helper()
	before := p.readFiles()
	cmd := p.newShell(script)
	cmd.Stdin = stdin
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), expectedMessage) {
		p.t.Errorf("%s: %v\n%s", script, cmd.ProcessState, output)
	}
	if !maps.Equal(before, p.readFiles()) {
		p.t.Errorf("%s: an output changed", script)
	}
}

const upstreamFailure = "an earlier command of the pipe failed"

func TestAFailureUpstreamLeavesOutputsUnchanged(t *testing.T) {
	t.Parallel()
	p := newPipeProject(t)
	for _, upstream := range []string{
		"jconvert typo.jsonl",
		"jnorm bad.jsonl | jnorm --skip-bad",
		"{ jnorm new.jsonl; jnorm --no-such-flag; jnorm new.jsonl; }",
		"jgrep --fields text bad.jsonl",
		"jnorm bad.jsonl | gzip",
	} {
		for _, last := range lastCommands {
			p.expectFailure(upstream+" | "+last, nil, upstreamFailure)
		}
	}
	// Compressed output is cut off, or followed by the abort line.
	link := filepath.Join(t.TempDir(), "stdout.jsonl.zst")
	must(0, os.Symlink("/dev/stdout", link))
	p.expectFailure("jnorm bad.jsonl -o '"+link+"' | "+lastCommands[0], nil, upstreamFailure)
}

func TestASignalOrCrashUpstreamLeavesOutputsUnchanged(t *testing.T) {
	t.Parallel()
	p := newPipeProject(t)
	input := saveFile(t, filepath.Join(t.TempDir(), "large.jsonl"), strings.Repeat(`{"text": "a new corpus"}`+"\n", 200_000))
	// SIGABRT takes the path of a fatal runtime error, such as running out of memory.
	for i, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGABRT} {
		reader, writer, err := os.Pipe()
		must(0, err)
		upstream := exec.Command("jnorm", input)
		upstream.Stdout = writer
		must(0, upstream.Start())
		writer.Close()
		// The command has begun, and its output does not fit in the pipe.
		must(reader.Read(make([]byte, len(`{"text": "a new corpus"}`+"\n"))))
		must(0, upstream.Process.Signal(signal))
		if signal != syscall.SIGABRT {
			_ = upstream.Wait() // it must not wait for the reader
		}
		p.expectFailure(lastCommands[i], reader, upstreamFailure)
		_ = upstream.Wait() // the signal is expected
		reader.Close()
	}
}

func TestAFailureDownstreamLeavesATokenStoreUnchanged(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self"); err != nil {
		t.Skip("only Linux reports the unread bytes of a pipe")
	}
	p := newPipeProject(t)
	p.expectFailure("jtokens --store store new.jsonl | { sleep 0.3; jshard --no-such-flag; exit 1; }", nil, "unknown flag")
}

func TestEmptyInputReplacesAnOutputOnlyWhenAllowed(t *testing.T) {
	t.Parallel()
	p := newPipeProject(t)
	for _, last := range lastCommands {
		p.expectFailure("true | "+last, nil, "--allow-empty")
		before := p.readFiles()
		// Once the output is empty, the flag is not needed.
		output, err := p.newShell("true | " + last + " --allow-empty && true | " + last).CombinedOutput()
		if err != nil || maps.Equal(before, p.readFiles()) {
			t.Errorf("%s --allow-empty: %v\n%s", last, err, output)
		}
	}
}
