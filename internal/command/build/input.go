package build

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/cli/spec"
	"jsieve/internal/dataset"
	"jsieve/internal/dataset/remote"
	"jsieve/internal/fileio"
	"jsieve/internal/recipe"
)

// Dataset is the input files that have one dataset name.
type Dataset struct {
	Name string
	// Directory is Name, escaped as `jshard --by` does.
	Directory string
	// Paths are its files, or the directories that hold them.
	Paths []string
	// FileBytes is the size of its files, and TextBytes an estimate of their size as JSONL.
	FileBytes, TextBytes int64
	// IsSingleFile is set for one regular file without sidecars that is named
	// after the dataset. jconvert can read several such datasets in one run.
	IsSingleFile bool

	files        []inputFile
	fingerprints map[string]string // size and modification time, by path relative to the input
	isPipe       bool
}

type inputFile struct {
	path                 string
	position             int // in the listing of all inputs
	fileBytes, textBytes int64
	isSizeUnknown        bool // the sizes are placeholders
}

// inputRun is consecutive input files that one task reads.
type inputRun struct {
	Files                []string
	FileBytes, TextBytes int64
}

// defaultOutRoot holds a directory for each recipe that is given no OUT.
const defaultOutRoot = "out"

func (p *Plan) resolveInputAndOutput(config *recipe.Config, stages []recipe.Stage) (err error) {
	request := p.request
	p.Out = makeAbsolute(cmp.Or(request.Out, config.OutputDir, filepath.Join(defaultOutRoot, request.Recipe)))
	p.usesSample = request.In == "" && config.InputDir == "" && request.Inputs == nil
	if p.usesSample {
		if request.Sample == "" {
			return fmt.Errorf("make %s needs IN: the recipe has no sample", p.Recipe)
		}
		p.warnings = append(p.warnings, "no IN given: reading the bundled sample")
	}
	p.Inputs = request.Inputs
	if p.Inputs == nil {
		p.Inputs, err = splitInputs(cmp.Or(request.In, config.InputDir, request.Sample))
		if err != nil {
			return err
		}
	}
	lister, err := newInputLister(p, config, stages[0])
	if err != nil {
		return err
	}
	for _, input := range p.Inputs {
		if input != fileio.Stdio && !remote.IsURL(input) {
			if err := checkNoOverlap(input, p.Out, stages); err != nil {
				return err
			}
		}
		if err := lister.addInput(input); err != nil {
			return err
		}
	}
	if len(p.allDatasets) == 0 {
		return errors.New(strings.Join(append([]string{"IN: no file to read in " + strings.Join(p.Inputs, ", ")}, p.warnings...), "\n"))
	}
	slices.SortFunc(p.allDatasets, func(a, b *Dataset) int { return cmp.Compare(a.Name, b.Name) })
	directories := dataset.NewFileNameSet()
	for _, d := range p.allDatasets {
		d.Directory = directories.AssignValue(d.Name)
	}
	// The corpus is in the order of its directories.
	slices.SortFunc(p.allDatasets, func(a, b *Dataset) int { return cmp.Compare(a.Directory, b.Directory) })
	p.warnings = append(p.warnings, config.FindUnusedOverrides(listDatasetNames(p.allDatasets))...)
	if request.Datasets != "" && !lister.isByDataset {
		return fmt.Errorf("DATASETS: make %s reads all of IN; list the files to read in IN", p.Recipe)
	}
	return p.selectDatasets(request.Datasets)
}

// splitInputs takes IN as one path if that exists, else as space-separated paths.
func splitInputs(in string) ([]string, error) {
	paths := []string{in}
	if _, err := os.Stat(recipe.ExpandHome(in)); err != nil {
		paths = strings.Fields(in)
	}
	for i, path := range paths {
		if path == fileio.Stdio || path == "/dev/stdin" || path == "/dev/fd/0" {
			paths[i] = fileio.Stdio
			continue
		}
		if remote.IsURL(path) {
			if redacted := remote.Redact(path); redacted != path {
				return nil, fmt.Errorf("IN: %s: a URL with user information or a query would be saved in OUT; list it in a file named NAME.paths", redacted)
			}
			continue
		}
		path = recipe.ExpandHome(path)
		_, err := os.Stat(path)
		if err != nil && len(paths) > 1 {
			return nil, fmt.Errorf("IN is not one path, nor a list of them: %w", fileio.WrapPathError(path, err))
		} else if err != nil {
			return nil, fmt.Errorf("IN: %w", fileio.WrapPathError(path, err))
		}
		paths[i] = makeAbsolute(path)
	}
	return paths, nil
}

// splitIntoRuns divides the input of a first-stage unit into runs of about one
// shard each. The division depends only on the unit's key inputs, so the shards
// are the same for any number of cores.
func (p *Plan) splitIntoRuns(u *Unit) []inputRun {
	isDivisible := !slices.ContainsFunc(u.variant.Steps, func(step *Step) bool {
		canSelect := slices.ContainsFunc(step.Calls, func(call *Call) bool { return call.hasFlag(selectFilesFlag) })
		return step.Each == recipe.EachInput && !canSelect && !step.pipeline.UsesVariable("files")
	})
	var files []inputFile
	for _, d := range p.getDatasets(u) {
		files = append(files, d.files...)
		isDivisible = isDivisible && !d.isPipe
	}
	slices.SortFunc(files, func(a, b inputFile) int { return cmp.Compare(a.position, b.position) })
	maxTextBytes := p.getShardBytes(u)
	runs := []inputRun{{}}
	isListed := map[string]bool{}
	for _, file := range files {
		// A selection is by path, so it cannot separate two occurrences of one file.
		isDivisible = isDivisible && !isListed[file.path]
		isListed[file.path] = true
	}
	for _, file := range files {
		last := runs[len(runs)-1]
		if isDivisible && last.Files != nil && (file.isSizeUnknown || last.TextBytes+file.textBytes > maxTextBytes) {
			runs = append(runs, inputRun{})
		}
		run := &runs[len(runs)-1]
		run.Files = append(run.Files, file.path)
		run.FileBytes += file.fileBytes
		run.TextBytes += file.textBytes
	}
	return runs
}

// selectDatasets reads DATASETS: one name, or names separated by commas or else spaces.
func (p *Plan) selectDatasets(list string) error {
	all := listDatasetNames(p.allDatasets)
	var selected []string
	switch {
	case slices.Contains(all, list):
		selected = []string{list}
	case strings.Contains(list, ","):
		selected = strings.Split(list, ",")
	default:
		selected = strings.Fields(list)
	}
	for i := range selected {
		selected[i] = strings.TrimSpace(selected[i])
		if !slices.Contains(all, selected[i]) {
			return fmt.Errorf("DATASETS: no dataset %q in the input (the nearest is %s)", selected[i], spec.Nearest(selected[i], all))
		}
	}
	p.Datasets = slices.DeleteFunc(slices.Clone(p.allDatasets), func(d *Dataset) bool {
		return len(selected) > 0 && !slices.Contains(selected, d.Name)
	})
	if len(p.Datasets) < len(all) {
		p.warnings = append(p.warnings, fmt.Sprintf("the corpus-wide stages cover only %d of the %d datasets: %s",
			len(p.Datasets), len(all), strings.Join(listDatasetNames(p.Datasets), ", ")))
	}
	return nil
}

func (p *Plan) readsPipe() bool {
	return slices.ContainsFunc(p.Datasets, func(d *Dataset) bool { return d.isPipe })
}

func listDatasetNames(datasets []*Dataset) []string {
	names := make([]string, len(datasets))
	for i, d := range datasets {
		names[i] = d.Name
	}
	return names
}
