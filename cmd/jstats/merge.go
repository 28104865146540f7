package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"jsieve/internal/cli"
	"jsieve/internal/extsort/counter"
	"jsieve/internal/fileio"
	"jsieve/internal/platform/timing"
	"jsieve/internal/stats"
)

// maxOpenPartials stays well below the default limit on open files.
const maxOpenPartials = 128

// readPartials returns the runs of the partial results in the arguments, and
// their plan, which overrides flagPlan except for the flags that were given.
func readPartials(env *cli.Env, flagPlan stats.Plan, budget counter.MemoryBudget) (stats.Plan, []counter.Run, error) {
	paths, err := listPartials(env.Args)
	if err != nil {
		return flagPlan, nil, err
	}
	reader := partialReader{env: env, plan: flagPlan, partialCount: len(paths), ngramLimit: flagPlan.NgramLimit}
	merged := counter.NewStore(budget)
	var runs []counter.Run
	for batch := range slices.Chunk(paths, maxOpenPartials) {
		if len(runs) > 0 {
			counts := stats.Counts{Runs: runs, Budget: budget, Cores: env.Cores}
			if err := cmp.Or(counts.MergeInto(&merged.Writer), merged.EndRun()); err != nil {
				return flagPlan, nil, err
			}
			reader.closeFiles()
		}
		runs, err = reader.openBatch(batch)
		if err != nil {
			return flagPlan, nil, err
		}
	}
	mergedRuns, err := merged.Runs()
	return reader.plan, append(mergedRuns, runs...), err
}

func listPartials(args []string) (paths []string, err error) {
	for _, path := range args {
		found := []string{path}
		if fileio.IsDir(path) {
			found, err = fileio.Walk(path)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	return paths, nil
}

// A partialReader opens partial results and checks that their plans are equal.
type partialReader struct {
	env       *cli.Env
	plan      stats.Plan
	firstPath string
	files     []*os.File
	// ngramLimit is the number of n-grams that the result needs, or 0 if it is another partial result.
	partialCount, ngramLimit int
}

func (r *partialReader) openBatch(paths []string) ([]counter.Run, error) {
	runs := make([]counter.Run, len(paths))
	for i, path := range paths {
		plan, run, err := r.open(path)
		if err != nil {
			return nil, fileio.WrapPathError(path, err)
		}
		if plan.NgramLimit > 0 && (r.partialCount > 1 || r.ngramLimit > plan.NgramLimit) {
			return nil, fmt.Errorf("%s was counted with --sole-partial: merge it alone, with a --top-k-ngrams of at most %d", path, plan.NgramLimit)
		}
		for _, flag := range plan.FindDifferences(r.plan) {
			if r.firstPath != "" {
				return nil, fmt.Errorf("%s and %s were counted with different --%s", r.firstPath, path, flag)
			}
			if r.env.Flags.Changed(flag) {
				return nil, fmt.Errorf("%s was counted with another --%s", path, flag)
			}
		}
		r.plan, r.firstPath, runs[i] = plan, cmp.Or(r.firstPath, path), run
	}
	if r.env.Cores == 1 { // one core reads each run from its start, and needs no index
		return runs, nil
	}
	return runs, timing.RunTasks("index", r.env.Cores, len(runs), func(_, i int) error { return runs[i].BuildIndex() })
}

func (r *partialReader) open(path string) (plan stats.Plan, run counter.Run, err error) {
	file, err := os.Open(path)
	if err != nil {
		return plan, run, err
	}
	r.files = append(r.files, file)
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return plan, run, err
	}
	plan, data, err := stats.ReadPartial(file, size)
	if err != nil {
		return plan, run, err
	}
	return plan, counter.NewRun(io.NewSectionReader(namedReader{ReaderAt: data, path: path}, 0, data.Size())), nil
}

func (r *partialReader) closeFiles() {
	for _, file := range r.files {
		file.Close()
	}
	r.files = nil
}

// A namedReader adds the path of a partial result to the errors of a merge.
type namedReader struct {
	io.ReaderAt
	path string
}

func (r namedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	if n < len(p) {
		return n, fileio.WrapPathError(r.path, err)
	}
	return n, nil
}
