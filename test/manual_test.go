package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func listManualPages() []string {
	return append(must(filepath.Glob(filepath.Join(root, "docs", "*.md"))), filepath.Join(root, "README.md"))
}

func findCodeBlocks(page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func runIn(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "JSIEVE="+filepath.Join(root, "scripts"), "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, out)
	}
	return string(out)
}

// TestManualExamplesRun runs each page's sh blocks in order. The comment lines
// that end a block are output that it must print.
func TestManualExamplesRun(t *testing.T) {
	expectedOutput := regexp.MustCompile(`(?m)(^# .*\n)+\z`)
	corpus := succeed(t, "", []string{"jconvert", "--skip-bad", filepath.Join(root, "scripts/samples/slovenian"), filepath.Join(root, "scripts/samples/bert")})
	for _, page := range listManualPages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			saveFile(t, filepath.Join(dir, "corpus.jsonl"), corpus)
			must(0, os.Symlink(filepath.Join(root, "scripts"), filepath.Join(dir, "scripts")))
			for _, block := range findCodeBlocks(page, "sh") {
				out := runIn(t, dir, "bash", "-e", "-o", "pipefail", "-c", block)
				for line := range strings.Lines(expectedOutput.FindString(block)) {
					if !strings.Contains(out, line[len("# "):]) {
						t.Errorf("%s\nprinted\n%s", block, out)
					}
				}
			}
		})
	}
}

func TestManualLinksResolve(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`[^\pL\pN #\n_-]`)
	for _, page := range listManualPages() {
		for _, match := range link.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			content, err := os.ReadFile(target)
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(content)), ""), " ", "-")
			if err != nil || match[2] != "" && !strings.Contains(headings, "#-"+match[2][1:]+"\n") {
				t.Errorf("%s: %s%s has no target", filepath.Base(page), match[1], match[2])
			}
		}
	}
}

func TestFlagReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	if runIn(t, root, "go", "run", "./scripts/manual", bin) != string(must(os.ReadFile(filepath.Join(root, "docs", "commands.md")))) {
		t.Error("docs/commands.md is out of date: run make generate")
	}
}

func TestCodeTourFilterWorks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source := saveFile(t, filepath.Join(dir, "main.go"), findCodeBlocks(filepath.Join(root, "docs", "code.md"), "go")[0])
	overlay := saveFile(t, filepath.Join(dir, "overlay.json"), `{"Replace": {"cmd/jlong/main.go": "`+source+`"}}`)
	runIn(t, root, "go", "build", "-trimpath", "-overlay", overlay, "-o", dir, "./cmd/jlong")
	if actual := succeed(t, `{"text": "short"}`, []string{filepath.Join(dir, "jlong"), "-v"}); !strings.Contains(actual, `"rule":"min-bytes","value":5,"limit":500`) {
		t.Errorf("actual %s", actual)
	}
}

func TestInstalledRecipesRunAnywhere(t *testing.T) {
	t.Parallel()
	prefix, workDir := t.TempDir(), t.TempDir()
	// zsh passes the ~ on. Go would look for its caches and settings in the new HOME.
	goEnv := strings.Split(runIn(t, root, "go", "env", "GOCACHE", "GOMODCACHE", "GOENV"), "\n")
	runIn(t, root, "env", "HOME="+prefix, "GOCACHE="+goEnv[0], "GOMODCACHE="+goEnv[1], "GOENV="+goEnv[2], "make", "install", "PREFIX=~/.")
	for _, recipe := range []string{"corpus", "bert", "slovenian", "slovenian-pipe", "polish"} {
		runIn(t, workDir, "env", "-u", "JSIEVE_BIN", "PATH="+strings.TrimPrefix(os.Getenv("PATH"), bin), "make", "-f", filepath.Join(prefix, "share/jsieve", recipe+".mk"))
		must(os.Stat(filepath.Join(workDir, "out", recipe, "06_statistics", "report.html")))
	}
	runIn(t, prefix, "env", "HOME="+workDir, "make", "-f", "share/jsieve/polish.mk", "verify", "OUT=~/out/polish")
	for path, expected := range map[string]string{
		"man/man1/jquality.1":                     `\-\-min\-doc\-words`,
		"zsh/site-functions/_jquality":            "--min-doc-words",
		"fish/vendor_completions.d/jquality.fish": "-l min-doc-words",
		"doc/jsieve/THIRD_PARTY_NOTICES":          "github.com/pemistahl/lingua-go",
	} {
		if !strings.Contains(string(must(os.ReadFile(filepath.Join(prefix, "share", path)))), expected) {
			t.Errorf("%s lacks %s", path, expected)
		}
	}
	complete := `source share/bash-completion/completions/jquality; _jquality jquality --min-doc x; echo $COMPREPLY; _jquality jquality da --rules; echo $COMPREPLY`
	if actual := runIn(t, prefix, "bash", "-c", complete); actual != "--min-doc-words\ndatatrove\n" {
		t.Errorf("bash completes %q", actual)
	}
}
