// Package build runs recipes: it determines what is stale, runs the pipelines
// locally or on Slurm, and commits each result atomically. Package recipe
// defines stage, step, call, section and key input. The other terms are:
//
//	variant  a stage with resolved settings; a dataset with overrides has its own
//	unit     what is committed atomically: a stage, or one dataset's part of it
//	key      the hash of a unit's key inputs; the unit is stale when it changes
//	record   the description of a committed unit, with the list of its files
//	task     the work of one step on one shard, hash range or run of input files
//	job      the tasks that one run of a pipeline completes: one, or a batch of small ones
//	attempt  one such run, with a temporary directory that mirrors OUT
package build

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
	"jsieve/internal/recipe"
)

// Request is a build as the user specified it. It is stored in OUT for `make status`.
type Request struct {
	Recipe string // its name
	// Stages and SharedStages are YAML.
	Stages, SharedStages string
	// RecipeDir is the directory of the recipe's makefile.
	RecipeDir string
	// Defaults and Sample are the recipe's own configs and input.
	Defaults        []string
	Sample          string
	In, Out, Config string
	// Inputs, if not nil, replaces In.
	Inputs []string
	// Assignments are "section.key=value" settings and "NAME=value" variables.
	Assignments     []string
	Datasets, Stage string
	Force           bool
}

// Plan is a build, computed in full before it starts. Its exported fields are
// saved for Slurm jobs, which later changes to the config or input cannot affect.
type Plan struct {
	// Release is the version of the jstage that made the plan; no other may run it.
	Release string
	Recipe  string
	// Out, RecipeDir and WorkingDir are absolute.
	Out, RecipeDir, WorkingDir string
	Inputs                     []string
	Datasets                   []*Dataset
	Variables                  map[string]string
	// Compression is that of the rejects.
	Compression fileio.Compression
	// MasksRejects is set if the recipe has a privacy stage.
	MasksRejects bool
	Variants     []*Variant
	// Units are in the order of their stages.
	Units []*Unit
	// Cores and Memory are the budgets of the local build, or of each Slurm job.
	// A Memory of 0 means half of the memory limit of the host that runs the job.
	Cores  int
	Memory int64

	request     Request
	slurm       recipe.Slurm
	allDatasets []*Dataset // those in the input, whether or not DATASETS selects them
	sourceNames []string   // in the order of IN
	usesSample  bool
	stageNames  []string
	privateDirs []string
	warnings    []string
}

// Unit is what is committed atomically: a stage, or one dataset's part of it.
type Unit struct {
	Stage string
	// Dataset is "" for a corpus-wide stage. Otherwise DatasetIndex is its index in Plan.Datasets.
	Dataset      string
	DatasetIndex int
	// Directories are relative to OUT.
	Directories  []string
	VariantIndex int
	// Upstream indexes the units whose shards are the input, in corpus order.
	Upstream []int
	// InputRuns are the tasks of an `each: input` step.
	InputRuns []inputRun
	// RangeCount is the number of tasks of an `each: range` step.
	RangeCount int
	Key        string
	// KeyInputs are those that the variant does not have.
	KeyInputs map[string]string
	// Scheduled units are the stale ones that this build runs.
	Scheduled bool

	variant     *Variant
	staleReason string  // "" if the unit is current
	record      *record // of its last commit, or nil
}

// Name identifies the unit in messages.
func (u *Unit) Name() string { return filepath.Join(u.Stage, u.Dataset) }

// newPlan loads the config, lists the input and computes the keys. It neither
// reads nor writes OUT.
func newPlan(request Request) (*Plan, error) {
	stages, err := recipe.Parse(request.Stages, request.SharedStages)
	if err != nil {
		return nil, err
	}
	workingDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Release:    spec.Version,
		Recipe:     request.Recipe,
		RecipeDir:  makeAbsolute(request.RecipeDir),
		WorkingDir: workingDir,
		Variables:  map[string]string{},
		request:    request,
	}
	for _, stage := range stages {
		p.stageNames = append(p.stageNames, stage.Name)
		p.privateDirs = append(p.privateDirs, stage.Private...)
	}
	if request.Stage != "" && !slices.Contains(p.stageNames, request.Stage) {
		return nil, fmt.Errorf("STAGE: no stage %q (the nearest is %s; all: %s)",
			request.Stage, spec.Nearest(request.Stage, p.stageNames), strings.Join(p.stageNames, ", "))
	}
	config, err := p.loadConfig(stages)
	if err != nil {
		return nil, err
	}
	if err := p.resolveInputAndOutput(config, stages); err != nil {
		return nil, err
	}
	if err := p.addUnits(config, stages); err != nil {
		return nil, err
	}
	p.computeKeys()
	return p, nil
}

func (p *Plan) loadConfig(stages []recipe.Stage) (*recipe.Config, error) {
	var settings []string
	for _, assignment := range p.request.Assignments {
		name, value, _ := strings.Cut(assignment, "=")
		if !strings.Contains(name, ".") {
			p.Variables[name] = value
		} else if value != "" {
			settings = append(settings, assignment)
		}
	}
	sections, err := recipe.ListSections(stages)
	if err != nil {
		return nil, err
	}
	config, err := recipe.Load(sections, p.request.Defaults, p.request.Config, settings)
	if err != nil {
		return nil, err
	}
	p.Compression = config.Compression
	p.slurm = config.Slurm
	if config.Memory != nil && config.Memory.Text != "" {
		p.Memory, err = cli.ParseSize(config.Memory.Text)
		if err != nil {
			return nil, fmt.Errorf("%s: memory: %w", config.Memory.Location, err)
		}
	}
	return config, nil
}

func (p *Plan) addUnits(config *recipe.Config, stages []recipe.Stage) error {
	labels := assignLabels(stages)
	// producers are the units that wrote the latest shards: one per dataset, or one in all.
	var producers []int
	for i, stage := range stages {
		resolver := &variantResolver{plan: p, config: config, stage: stage, labels: labels[i], indexes: map[string]int{}}
		unitCount := 1
		if stage.PerDataset {
			unitCount = len(p.Datasets)
		}
		var nextProducers []int
		for index := range unitCount {
			u := &Unit{Stage: stage.Name, Directories: slices.Clone(stage.Directories), Upstream: producers}
			if stage.PerDataset {
				u.Dataset = p.Datasets[index].Name
				u.DatasetIndex = index
				for j := range u.Directories {
					u.Directories[j] = filepath.Join(u.Directories[j], p.Datasets[index].Directory)
				}
				if producers != nil {
					u.Upstream = producers[index : index+1]
				}
			}
			variantIndex, err := resolver.getVariantIndex(u.Dataset)
			if err != nil {
				return err
			}
			if variantIndex == disabledVariant {
				nextProducers = append(nextProducers, u.Upstream...)
				continue
			}
			u.VariantIndex = variantIndex
			u.variant = p.Variants[variantIndex]
			nextProducers = append(nextProducers, len(p.Units))
			p.Units = append(p.Units, u)
		}
		producers = nextProducers
	}
	return nil
}

// getDatasets returns the datasets that a unit covers.
func (p *Plan) getDatasets(u *Unit) []*Dataset {
	if u.Dataset == "" {
		return p.Datasets
	}
	return p.Datasets[u.DatasetIndex : u.DatasetIndex+1]
}

const forcedReason = "FORCE=1"

// markStaleUnits reads each unit's record, and sets its stale reason and whether this build runs it.
func (p *Plan) markStaleUnits() error {
	request := p.request
	selectedIndex := slices.Index(p.stageNames, request.Stage)
	return p.forEachUnit(p.Units, func(u *Unit) error {
		if err := p.loadRecord(u); err != nil {
			return err
		}
		stageIndex := slices.Index(p.stageNames, u.Stage)
		if request.Force && stageIndex >= selectedIndex {
			u.staleReason = forcedReason
		} else {
			u.staleReason = u.record.getStaleReason(u, p.Out)
		}
		u.Scheduled = u.staleReason != "" && (request.Force || request.Stage == "" || stageIndex <= selectedIndex)
		return nil
	})
}

// forEachUnit runs a function that mostly waits for the file system, concurrently.
func (p *Plan) forEachUnit(units []*Unit, run func(*Unit) error) error {
	const minConcurrency = 16 // the file system combines concurrent flushes
	var group errgroup.Group
	group.SetLimit(max(minConcurrency, p.Cores))
	for _, u := range units {
		group.Go(func() error { return run(u) })
	}
	return group.Wait()
}

func (p *Plan) hasStaleUnits() bool {
	return slices.ContainsFunc(p.Units, func(u *Unit) bool { return u.staleReason != "" })
}

// groupScheduledUnits returns the scheduled units of each stage that has any, in order.
func (p *Plan) groupScheduledUnits() (stages [][]*Unit) {
	for _, u := range p.Units {
		if !u.Scheduled {
			continue
		}
		if len(stages) == 0 || stages[len(stages)-1][0].Stage != u.Stage {
			stages = append(stages, nil)
		}
		stages[len(stages)-1] = append(stages[len(stages)-1], u)
	}
	return stages
}

// makeAbsolute expands a leading "~/" too. It leaves "" as it is.
func makeAbsolute(path string) string {
	if path == "" {
		return ""
	}
	return fileio.MakeAbsolute(recipe.ExpandHome(path))
}
