package metrics

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/fileio"
)

// Aggregate is the sum of the reports of several runs of one command.
type Aggregate struct {
	// Report has the counts, and the notes that count documents.
	Report `json:"report"`
	// RunNotes maps each note about an entire run to the sorted names of the
	// datasets that those runs read.
	RunNotes map[string][]string `json:"remarks,omitempty"`
	// RunCount is the number of runs, and NoteRunCounts the number that
	// reported each of RunNotes.
	RunCount      int            `json:"-"`
	NoteRunCounts map[string]int `json:"-"`
}

// AddRun adds the report of one run.
func (a *Aggregate) AddRun(report *Report) {
	run := Aggregate{Report: *report, RunCount: 1}
	run.Notes = nil
	for note, documents := range report.Notes {
		if documents > 0 {
			run.Note(note, documents)
			continue
		}
		Put(&run.RunNotes, note, slices.Collect(maps.Keys(report.Datasets)))
		Put(&run.NoteRunCounts, note, 1)
	}
	a.Merge(&run)
}

// Merge adds another aggregate of the same command.
func (a *Aggregate) Merge(other *Aggregate) {
	a.Add(&other.Report)
	a.RunCount += other.RunCount
	for note, datasets := range other.RunNotes {
		merged := slices.Concat(a.RunNotes[note], datasets)
		slices.Sort(merged)
		Put(&a.RunNotes, note, slices.Compact(merged))
		Put(&a.NoteRunCounts, note, a.NoteRunCounts[note]+other.NoteRunCounts[note])
	}
}

// Stage is the aggregate of one command's reports in one stage of a build.
type Stage struct {
	Name string
	Aggregate
}

// ReadStages sums the reports below dir by stage and command, in the order of
// their paths. See WalkStages.
func ReadStages(dir string) ([]*Stage, error) {
	var stages []*Stage
	err := WalkStages(dir, func(name, path string) error {
		if filepath.Ext(path) != ".json" {
			return nil
		}
		report, err := ReadReport(path)
		if err != nil {
			return err
		}
		index := slices.IndexFunc(stages, func(s *Stage) bool { return s.Name == name && s.Tool == report.Tool })
		if index < 0 {
			index = len(stages)
			stages = append(stages, &Stage{Name: name})
		}
		stages[index].AddRun(report)
		return nil
	})
	return stages, err
}

// WalkStages visits the files below a directory of reports or rejects in sorted
// order. Each entry of dir, a subdirectory or a file, is one stage. An empty
// dir has no files.
func WalkStages(dir string, visit func(stage, path string) error) error {
	if dir == "" {
		return nil
	}
	paths, err := fileio.Walk(dir)
	if err != nil {
		return err
	}
	for _, path := range paths {
		relative, _ := filepath.Rel(dir, path) // Walk joined them
		stage, _, inSubdirectory := strings.Cut(relative, string(filepath.Separator))
		if end := strings.LastIndex(stage, ".json"); !inSubdirectory && end > 0 {
			stage = stage[:end]
		}
		if err := visit(stage, path); err != nil {
			return err
		}
	}
	return nil
}

// ExcludeAlreadyRejected removes from the counts the documents that an earlier
// command of a --tag pipe rejected.
func (r *Report) ExcludeAlreadyRejected() {
	for _, totals := range append(slices.Collect(maps.Values(r.Datasets)), &r.Totals) {
		rejected := totals.Rules[AlreadyRejectedRule]
		negated := Count{Documents: -rejected.Documents, Bytes: -rejected.Bytes}
		totals.In = totals.In.Plus(negated)
		totals.Dropped = totals.Dropped.Plus(negated)
		delete(totals.Rules, AlreadyRejectedRule)
	}
}
