package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"jsieve/internal/humanize"
	"jsieve/internal/platform/timing"
)

// nodeCores is the -j at which serial time and memory are measured. Both are
// independent of the machine's real core count: see package timing.
const nodeCores = 64

// measureSerialTime runs a command or a recipe, and returns its serial time in seconds.
func measureSerialTime(command, input string) float64 {
	path := must(filepath.Abs(filepath.Join(workDir, "timing.jsonl")))
	check(os.RemoveAll(path))
	check(os.Setenv(timing.Variable, path))
	runOnce(command, input)
	check(os.Unsetenv(timing.Variable))
	var results []timing.Result
	for line := range bytes.Lines(must(os.ReadFile(path))) {
		var result timing.Result
		check(json.Unmarshal(line, &result))
		results = append(results, result)
	}
	return sumSerialTime(results)
}

// sumSerialTime returns the critical path of a build. Its steps run one after
// another, and the jobs of a step run concurrently, so each command counts with
// its slowest process. The ordered sections of a pipe's commands overlap. Their
// single-threaded phases may not, and are added up.
func sumSerialTime(results []timing.Result) (seconds float64) {
	type stepTool struct{ step, tool string }
	ordered := map[string]float64{}
	singleThreaded := map[stepTool]float64{}
	for _, r := range results {
		key := stepTool{step: r.Step, tool: r.Tool}
		ordered[r.Step] = max(ordered[r.Step], r.Serial-r.SingleThreaded)
		singleThreaded[key] = max(singleThreaded[key], r.SingleThreaded)
	}
	for _, elapsed := range ordered {
		seconds += elapsed
	}
	for _, elapsed := range singleThreaded {
		seconds += elapsed
	}
	return seconds
}

func timeCommandCeilings(in *inputs) {
	t := &table{
		title:   "Ceilings of commands",
		columns: []string{"MB/s with unlimited cores (derived)", "one plain file", "gzip files", "zstd files", "speed-up of `-j 2` on gzip files"},
	}
	getCeiling := func(command string, source *input) string {
		seconds := measureSerialTime(fmt.Sprintf("%s -j %d $IN >/dev/null", command, nodeCores), source.getPath())
		return formatNumber(source.getRate(seconds))
	}
	for _, command := range listCommands() {
		if !t.isSelected(command) {
			continue
		}
		oneCore := measureOnOneCore(command, in.gzipFiles)
		twoCores := measure(command+" -j 2 $IN >/dev/null", in.gzipFiles.getPath())
		t.addRow(formatLabel(command), getCeiling(command, in.large), getCeiling(command, in.gzipFiles), getCeiling(command, in.zstdFiles),
			fmt.Sprintf("%.1f×", oneCore.wall/twoCores.wall))
	}
	t = &table{title: "Ceilings of formats", columns: []string{"`jconvert` on", "MB/s with unlimited cores (derived)"}}
	for _, source := range []*input{in.wetFiles, in.parquetFiles} {
		if t.isSelected(source.name) {
			t.addRow(fmt.Sprintf("%d `%s` files", source.fileCount, strings.TrimPrefix(source.name, "large")), getCeiling("jconvert", source))
		}
	}
}

func timeRecipeCeilings(in *inputs) {
	t := &table{
		title:   "Ceilings of recipes",
		columns: []string{"Recipe, on gzip files", "CPU seconds", "serial seconds", "useful cores (derived)", "MB/s with unlimited cores (derived)"},
	}
	for _, r := range []struct {
		target string
		in     *input
	}{
		{target: "slovenian", in: in.gzipFiles},
		{target: "slovenian-pipe", in: in.gzipFiles},
		{target: "bert", in: in.enGzipFiles},
		{target: "polish", in: in.plGzipFiles},
		{target: "corpus CORPUS_LANG=sl", in: in.gzipFiles},
	} {
		if !t.isSelected("make " + r.target) {
			continue
		}
		// Oversubscribed cores inflate CPU time, which would overstate the ratio.
		command := fmt.Sprintf("make %s IN=$IN OUT=$OUT", r.target)
		cpu := runOnce(command+" -j2", r.in.getPath()).cpu
		serial := measureSerialTime(fmt.Sprintf("%s -j%d", command, nodeCores), r.in.getPath())
		t.addRow(formatCode("make "+r.target), formatNumber(cpu), formatNumber(serial), formatNumber(cpu/serial), formatNumber(r.in.getRate(serial)))
	}
}

func measureMemory(in *inputs) {
	flags := fmt.Sprintf("-j %d --memory 64MB", nodeCores)
	t := &table{title: "Memory on many cores", columns: []string{"Peak at " + formatCode(flags), "200 bytes", "5 MB books", "gzip"}}
	for _, command := range listCommands() {
		if !t.isSelected(command) {
			continue
		}
		cells := []string{formatLabel(command)}
		for _, source := range []*input{in.manyShort, in.longBooks, in.gzipFiles} {
			cells = append(cells, humanize.Bytes(runOnce(command+" "+flags+" $IN >/dev/null", source.getPath()).peakBytes))
		}
		t.addRow(cells...)
	}
}
