package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"jsieve/internal/humanize"
)

// measurement is the cost of one run, or the least of several.
type measurement struct {
	cpu, wall float64 // seconds
	peakBytes int64
	keptCount string
	output    string // stdout, then stderr
}

// outputDir is emptied before each run. Commands find it as $OUT.
var outputDir = filepath.Join(workDir, "out")

var (
	summaryPattern = regexp.MustCompile(`(?m)^\w+: [\d,]+ in.*?, ([\d,]+) out`)
	timedPattern   = regexp.MustCompile(`(?m)^timed: (\S+) (\d+)$`)
	usagePattern   = regexp.MustCompile(`(?m)^usage: (\d+) (\d+)$`)
)

// runOnce times a shell command with all its descendants. A child starts with
// its parent's peak memory, and this process is large, so a new one measures.
func runOnce(command, input string) measurement {
	check(os.RemoveAll(outputDir))
	check(os.MkdirAll(outputDir, 0o777))
	cmd := exec.Command("rusage", "bash", "-o", "pipefail", "-c", command)
	cmd.Env = append(os.Environ(), "IN="+input, "OUT="+outputDir)
	began := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		log.Fatalf("%s (IN=%s): %v\n%s", command, input, err, output)
	}
	usage := usagePattern.FindSubmatch(output)
	t := measurement{wall: time.Since(began).Seconds(), output: string(output), keptCount: "–"}
	t.cpu, t.peakBytes = float64(must(strconv.Atoi(string(usage[1]))))/1e9, int64(must(strconv.Atoi(string(usage[2]))))
	if summary := summaryPattern.FindSubmatch(output); summary != nil {
		t.keptCount = string(summary[1])
	}
	if timed := timedPattern.FindSubmatch(output); timed != nil {
		t.cpu, t.keptCount = must(strconv.ParseFloat(string(timed[1]), 64)), humanize.Thousands(must(strconv.ParseInt(string(timed[2]), 10, 64)))
	}
	return t
}

// bestResults holds the best so far of each command on each input.
var bestResults = map[[2]string]measurement{}

func (t *measurement) keepBest(other measurement) {
	t.cpu, t.wall, t.peakBytes = min(t.cpu, other.cpu), min(t.wall, other.wall), max(t.peakBytes, other.peakBytes)
}

// measure makes up to five runs, stopping once they have taken two seconds,
// and returns the best of them and of those in earlier passes.
func measure(command, input string) measurement {
	best := runOnce(command, input)
	for runs, spent := 1, best.wall; runs < 5 && (spent < 2 || runs < 2 && spent < 4); runs++ {
		t := runOnce(command, input)
		best.keepBest(t)
		spent += t.wall
	}
	key := [2]string{command, input}
	if t, ok := bestResults[key]; ok {
		best.keepBest(t)
	}
	bestResults[key] = best
	return best
}

// formatNumber shows three significant digits, or two below 10.
func formatNumber(value float64) string {
	switch {
	case value < 1:
		return fmt.Sprintf("%.2f", value)
	case value < 10:
		return fmt.Sprintf("%.1f", value)
	}
	return humanize.Thousands(int64(must(strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)) + 0.5))
}

func formatCode(command string) string { return "`" + strings.ReplaceAll(command, "|", `\|`) + "`" }
