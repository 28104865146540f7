// Command bench times every command and recipe as an entire process, beside its
// peers, and prints the tables of docs/speed.md. Run it with `make bench`.
package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"jsieve/internal/cli"
)

// workDir holds the inputs and outputs; it is relative to the checkout's root.
const workDir = ".bench"

// only selects the rows to run, by their table and name.
var only *regexp.Regexp

// tables gets the rows. Only those of the last pass are the result.
var tables io.Writer = os.Stderr

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	corpus := os.Getenv("JSIEVE_CORPUS")
	if corpus == "" {
		log.Fatal("give CORPUS=, a directory with sl.jsonl.zst, en.jsonl.zst and pl.jsonl.zst (see docs/speed.md)")
	}
	only = must(regexp.Compile(os.Getenv("JSIEVE_ONLY")))
	path := must(filepath.Abs("bin")) + ":" + must(filepath.Abs(workDir+"/bin")) + ":" + os.Getenv("PATH")
	check(os.Setenv("PATH", path))
	check(os.Unsetenv("MAKEFLAGS"))

	in := prepareInputs(corpus, int(must(cli.ParseSize(cmp.Or(os.Getenv("JSIEVE_SIZE"), "1GB")))))
	// A shared machine has slow periods that outlast the runs of one row.
	for remaining := must(strconv.Atoi(cmp.Or(os.Getenv("JSIEVE_PASSES"), "1"))); remaining > 0; remaining-- {
		if remaining == 1 {
			tables = os.Stdout
		}
		if bars := comparePeers(in); len(bars) > 0 {
			check(os.WriteFile(filepath.Join(workDir, "speed.svg"), []byte(drawChart(bars)), 0o666))
		}
		timeRecipes(in)
		timeRecipeVariants(in)
		timeShapes(in)
		timeScaling(in)
		timeCommandCeilings(in)
		timeRecipeCeilings(in)
		measureMemory(in)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// table prints a Markdown table a row at a time, and its header only if it has a row.
type table struct {
	title   string
	columns []string
	started bool
}

func (t *table) isSelected(row string) bool { return only.MatchString(t.title + " " + row) }

func (t *table) addRow(cells ...string) {
	if !t.started {
		t.started = true
		fmt.Fprintf(tables, "\n### %s\n\n", t.title)
		t.addRow(t.columns...)
		for range t.columns {
			fmt.Fprint(tables, "|---")
		}
		fmt.Fprintln(tables, "|")
	}
	for _, cell := range cells {
		fmt.Fprintf(tables, "| %s ", cell)
	}
	fmt.Fprintln(tables, "|")
}
