package main

import (
	"cmp"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"jsieve/internal/humanize"
)

// comparePeers prints the rates, and then the documents that each program kept
// as a check that they did the same work. It returns the rates for the chart.
func comparePeers(in *inputs) (groups []barGroup) {
	rates := &table{title: "Beside the peers", columns: []string{"Job", "jsieve, MB/s", "Peers, MB/s", "× the fastest"}}
	var countRows [][]string
	for _, j := range slices.Concat(listFormatJobs(in), listFilterJobs(in), listClassifierJobs(in), listDedupJobs(in), listTokenizerJobs(in)) {
		j.peers = slices.DeleteFunc(slices.Clone(j.peers), func(p peer) bool { return !p.isAvailable() })
		if !rates.isSelected(j.name+" "+j.command) || len(j.peers) == 0 || !j.setup.isAvailable() {
			continue
		}
		if j.setup.command != "" {
			runOnce(j.setup.command, j.in.getPath())
		}
		command := j.command + " -j 1 >$OUT/kept"
		actual := measure(command, j.in.getPath())
		rate := j.in.getRate(actual.cpu)
		group := barGroup{job: j.name, bars: []bar{{name: "jsieve", rate: rate}}}
		var cells []string
		var fastest float64
		for _, p := range j.peers {
			source, keptCount := cmp.Or(p.in, j.in), actual.keptCount
			if p.isSlow {
				source = j.sample
				keptCount = runOnce(command, source.getPath()).keptCount
			}
			reference := timePeer(p, source)
			peerRate := source.getRate(reference.cpu)
			fastest = max(fastest, peerRate)
			cells = append(cells, p.name+" "+formatNumber(peerRate))
			group.bars = append(group.bars, bar{name: p.name, rate: peerRate})
			countRows = append(countRows, []string{j.name, keptCount, p.name, reference.keptCount})
		}
		rates.addRow(j.name, formatNumber(rate), strings.Join(cells, "; "), formatNumber(rate/fastest))
		groups = append(groups, group)
	}
	counts := &table{title: "Documents out", columns: []string{"Job", "jsieve", "Peer", "Its documents"}}
	for _, row := range countRows {
		counts.addRow(row...)
	}
	return groups
}

func timePeer(p peer, in *input) measurement {
	m := measure(p.command, in.getPath())
	if timedPattern.MatchString(m.output) {
		return m
	}
	// The last run's output is still there. datamap-rs keeps its rejects in step_00 and so on.
	count := exec.Command("bash", "-c", `find "$0" -type f ! -path '*/step_[0-9]*' -exec jgrep -q -c '' {} +`, outputDir)
	if out, err := count.Output(); err == nil {
		if n, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64); err == nil {
			m.keptCount = humanize.Thousands(n)
		}
	}
	return m
}
