package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/jsonl"
	"jsieve/internal/jsonl/printer"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/stream"
	"jsieve/internal/text/regex"
)

const noMatchRule = "no-match"

// A search is the state that the workers of one run share.
type search struct {
	*options
	pattern       *regex.Pattern // nil if there is none
	layout        printer.Layout
	selectedCount int64 // for -m; guarded by Decide
	workers       []*worker
}

func runGrep(env *cli.Env, opts *options) error {
	pattern, err := opts.compilePattern(env)
	if err != nil {
		return err
	}
	color := opts.color == "always" || opts.color == "auto" && env.OutputIsTerminal() && os.Getenv("NO_COLOR") == ""
	s := &search{
		options: opts, pattern: pattern,
		layout: printer.Layout{TextField: env.TextField, Context: opts.context, MaxChars: int(opts.maxChars), Color: color},
	}
	job := stream.Job{NewWorker: s.newWorker, Consumes: opts.count || opts.topCount > 0, TextOptional: pattern == nil}
	if err := env.Stream(job); err != nil {
		return err
	}
	if env.Report.Kept.Documents == 0 {
		s.explainNoMatch(env)
	}
	switch {
	case opts.count:
		_, err = fmt.Fprintln(env.Out, env.Report.Kept.Documents)
	case opts.topCount > 0:
		err = s.printTop(env)
	}
	return err
}

// explainNoMatch adds a note for each likely mistake.
func (s *search) explainNoMatch(env *cli.Env) {
	for i, alternatives := range s.conditions {
		for j, c := range alternatives {
			isPresent := slices.ContainsFunc(s.workers, func(w *worker) bool { return w.tests[i][j].isPresent })
			if !isPresent && env.Report.Dropped.Documents > 0 {
				env.Notef("no document that was tested has %s", &c.Path)
			}
		}
	}
	for _, source := range s.where {
		if strings.Contains(source, "|") && !strings.Contains(source, "~") && strings.Count(source, "=") == 1 {
			env.Notef(`for "or", repeat the path, as in a=1|a=2`)
		}
	}
	if !s.Fixed && strings.Contains(strings.Join(s.expressions, " "), `\|`) {
		env.Notef(`as in grep -E, | is "or" and \| is a bar`)
	}
}

// A worker selects and prints documents for one goroutine.
type worker struct {
	*search
	layout printer.Layout
	tests  [][]conditionTest // in the shape of options.conditions
	top    topList
}

type conditionTest struct {
	path      *query.Path
	holds     func(jsonl.Value) bool
	isPresent bool // some document had a value at path
}

func (s *search) newWorker() stream.Worker {
	w := &worker{search: s, layout: s.layout, top: topList{limit: s.topCount}}
	if s.pattern != nil {
		w.layout.Matcher = s.pattern.Matcher()
	}
	for _, alternatives := range s.conditions {
		var tests []conditionTest
		for _, c := range alternatives {
			tests = append(tests, conditionTest{path: &c.Path, holds: c.Test()})
		}
		w.tests = append(w.tests, tests)
	}
	s.workers = append(s.workers, w)
	if s.maxCount >= 0 {
		return stream.Worker{Process: w.selectDocument, Decide: s.stopAtMaxCount, Finish: w.emit}
	}
	return stream.Worker{Process: func(d *stream.Doc) error { return cmp.Or(w.selectDocument(d), w.emit(d)) }}
}

func (w *worker) selectDocument(d *stream.Doc) error {
	matches := w.matchesConditions(&d.Doc) && (w.pattern == nil || w.layout.Matcher.Match(d.Text()))
	if matches == w.invert {
		d.Reject(noMatchRule, stream.None, stream.None)
	}
	return nil
}

func (w *worker) matchesConditions(d *jsonl.Doc) bool {
	allHold := true
	for _, alternatives := range w.tests {
		anyHolds := false
		for i := range alternatives {
			test := &alternatives[i]
			if test.isPresent && (!allHold || anyHolds) {
				continue // the result is known, and so is the presence of the field
			}
			value := test.path.Get(d)
			test.isPresent = test.isPresent || value.Exists()
			anyHolds = anyHolds || test.holds(value)
		}
		allHold = allHold && anyHolds
	}
	return allHold
}

func (s *search) stopAtMaxCount(docs []*stream.Doc) error {
	for _, d := range docs {
		if s.maxCount == 0 {
			d.Reject("max-count", stream.None, 0)
		} else if !d.Rejected() {
			s.selectedCount++
		}
		if s.selectedCount == s.maxCount {
			d.Stop()
			break
		}
	}
	return nil
}

// emit prints a selected document, unless the engine prints its line.
func (w *worker) emit(d *stream.Doc) error {
	switch {
	case d.Rejected() || w.count:
	case w.topCount > 0:
		w.rank(d)
	case w.show || w.fields != nil:
		d.EmitWith(func(dst []byte) []byte { return w.appendOutput(dst, d) })
	}
	return nil
}

func (w *worker) appendOutput(dst []byte, d *stream.Doc) []byte {
	switch {
	case w.show:
		return w.layout.Append(dst, &d.Doc, d.Location())
	case w.fields == nil:
		return append(d.AppendTo(dst), '\n')
	}
	for i := range w.fields {
		dst = append(printer.AppendCell(dst, w.fields[i].Get(&d.Doc)), '\t')
	}
	dst[len(dst)-1] = '\n'
	return dst
}
