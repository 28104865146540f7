package main

import (
	"cmp"
	"slices"

	"jsieve/internal/cli"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/stream"
	"jsieve/internal/text"
)

// maxTopCount bounds the documents that --top holds in memory for each worker.
const maxTopCount = 10_000

type rankedOutput struct {
	value    float64
	position int64 // in the input; the earlier document wins a tie
	output   []byte
}

func compareRanks(a, b rankedOutput) int {
	return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.position, b.position))
}

// A topList holds the highest-ranked outputs, in order.
type topList struct {
	limit   int
	outputs []rankedOutput
}

// insert calls format only if the candidate is among the top.
func (t *topList) insert(candidate rankedOutput, format func() []byte) {
	index, _ := slices.BinarySearchFunc(t.outputs, candidate, compareRanks)
	if index < t.limit {
		candidate.output = format()
		t.outputs = slices.Insert(t.outputs[:min(len(t.outputs), t.limit-1)], index, candidate)
	}
}

func (w *worker) rank(d *stream.Doc) {
	value, ok := float64(0), true
	if w.topBy == "" {
		value = float64(text.CountChars(d.Text()))
	} else {
		value, ok = query.Number(w.topPath.Get(&d.Doc))
	}
	if !ok {
		d.Reject("by", stream.None, stream.None)
		return
	}
	w.top.insert(rankedOutput{value: value, position: d.Position()}, func() []byte { return w.appendOutput(nil, d) })
}

func (s *search) printTop(env *cli.Env) error {
	var all []rankedOutput
	for _, w := range s.workers {
		all = append(all, w.top.outputs...)
	}
	slices.SortFunc(all, compareRanks)
	all = all[:min(len(all), s.topCount)]
	env.Notef("printed the top %d", len(all))
	for _, ranked := range all {
		if _, err := env.Out.Write(ranked.output); err != nil {
			return err
		}
	}
	return nil
}
