// Package test runs the commands and recipes as a user runs them.
package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// root is the checkout, and bin the directory of built commands in it.
var root, bin string

// TestMain builds the commands. JSIEVE_BUILD, such as "jgrep jstats", limits
// the build to those named, for a quicker edit cycle.
func TestMain(m *testing.M) {
	root, _ = filepath.Abs("..")
	bin = filepath.Join(root, "bin")
	args := []string{"build", "-trimpath", "-ldflags=-s -w", "-o", bin + "/"}
	for name := range strings.FieldsSeq(os.Getenv("JSIEVE_BUILD")) {
		args = append(args, "./cmd/"+name)
	}
	if os.Getenv("JSIEVE_BUILD") == "" {
		args = append(args, "./cmd/...")
	}
	build := exec.Command("go", args...)
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building the commands: %v\n%s", err, out)
		os.Exit(1)
	}
	os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	// Recipes under test use these commands and must not join the Make that runs the tests.
	os.Setenv("JSIEVE_BIN", bin)
	for _, name := range []string{"MAKEFLAGS", "MFLAGS", "MAKELEVEL"} {
		os.Unsetenv(name)
	}
	m.Run()
}

// TestScripts runs testdata/script/*.txtar. In addition to testscript's own commands,
// a script has $ROOT, the conditions [corpus] and [python], and:
//
//	sh 'PIPELINE'     run bash with -e and pipefail
//	status N CMD...   run CMD and require exit status N
func TestScripts(t *testing.T) {
	variablesByCondition := map[string]string{"corpus": "JSIEVE_CORPUS", "python": "JSIEVE_PYTHON", "tokenizers": "JSIEVE_TOKENIZERS", "slurm": "SLURM_CONF"}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(root, "testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("JSIEVE_BIN", bin)
			for _, name := range variablesByCondition {
				env.Setenv(name, os.Getenv(name))
			}
			return nil
		},
		Condition: func(condition string) (bool, error) {
			name, known := variablesByCondition[condition]
			if !known {
				return false, fmt.Errorf("unknown condition %q", condition)
			}
			return os.Getenv(name) != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"sh": runShell, "status": requireStatus},
	})
}

func runShell(ts *testscript.TestScript, negated bool, args []string) {
	err := ts.Exec("bash", "-e", "-o", "pipefail", "-c", strings.Join(args, " "))
	if (err != nil) != negated {
		ts.Fatalf("unexpected result: %v", err)
	}
}

func requireStatus(ts *testscript.TestScript, _ bool, args []string) {
	expected, err := strconv.Atoi(args[0])
	ts.Check(err)
	actual := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError) //nolint:errorlint // Exec returns it unwrapped
		if !ok {
			ts.Fatalf("%v", err)
		}
		actual = exit.ExitCode()
	}
	if actual != expected {
		ts.Fatalf("exit status %d, expected %d", actual, expected)
	}
}
