// Jstage runs the Make recipes: it plans, schedules and commits their stages.
package main

import (
	"errors"
	"os"
	"path/filepath"

	"jsieve/internal/cli"
	"jsieve/internal/command/build"
)

const help = `
The recipes call jstage, so run make instead. It validates a config against the
commands' own flags, determines which stages are stale, runs their pipelines
locally or on Slurm, and commits each stage atomically.

  build    lock OUT, run the stale stages and print the funnel
  status   print what is stale, and which setting or file made it so
  run JOB  run one Slurm job of the plan in $JSTAGE_PLAN
  finish   end that plan's build, as its last Slurm job

build and status read the recipe's stages from $JSIEVE_STAGES_<recipe>.`

type options struct {
	request             build.Request
	makefiles, baseName string
	usesSlurm, waits    bool
}

func (o *options) AddFlags(f *cli.Flags) {
	f.StringVar(&o.request.Recipe, "recipe", "", "the recipe's `name`")
	f.StringVar(&o.makefiles, "makefiles", "", "Make's MAKEFILE_LIST: the `paths` beside which the recipe's files are")
	f.StringVar(&o.baseName, "base-name", "", "take the defaults from `name`.yaml, and the sample from samples/name")
	f.StringArrayVar(&o.request.Defaults, "defaults", nil, "merge this config `file` of the recipe's own into the defaults")
	f.StringVar(&o.request.In, "in", "", "the input `paths` (default the config's input_dir, else the sample)")
	f.StringVar(&o.request.Out, "out", "", "the output `directory` (default the config's output_dir, else out/RECIPE)")
	f.StringVar(&o.request.Config, "config", "", "merge this YAML `file` into the defaults")
	f.StringArrayVar(&o.request.Assignments, "set", nil, "a `section.key=value` that overrides the config, or a NAME=value for the pipelines")
	f.StringVar(&o.request.Datasets, "datasets", "", "build only the datasets of these `names`")
	f.StringVar(&o.request.Stage, "stage", "", "stop after the stage of this `name`; with --force, start there")
	f.BoolVar(&o.request.Force, "force", false, "rebuild current stages too")
	f.BoolVar(&o.usesSlurm, "slurm", false, "submit the jobs to Slurm")
	f.BoolVar(&o.waits, "wait", false, "with --slurm, wait for the jobs to end")
}

func main() {
	opts := new(options)
	cli.Main(&cli.Command{
		Name:     "jstage",
		Summary:  "plan, run and commit the stages of the Make recipes",
		Args:     "build|status|run|finish",
		Help:     help,
		Examples: []string{"make slovenian IN=extracted OUT=pretrain CONFIG=pretrain.yaml", "make status OUT=pretrain"},
		Kind:     cli.Tool,
		Flags:    opts.AddFlags,
		Run:      func(env *cli.Env) error { return runStage(env, opts) },
	})
}

// mode is the subcommand.
type mode string

const (
	buildMode  mode = "build"
	statusMode mode = "status"
	runMode    mode = "run"
	finishMode mode = "finish"
)

var argumentCounts = map[mode]int{buildMode: 1, statusMode: 1, runMode: 2, finishMode: 1}

func runStage(env *cli.Env, opts *options) error {
	if len(env.Args) == 0 || argumentCounts[mode(env.Args[0])] != len(env.Args) {
		return cli.Usagef("expected build, status, run JOB or finish")
	}
	if err := prependOwnDirToPath(); err != nil {
		return err
	}
	switch mode(env.Args[0]) {
	case buildMode:
		if err := opts.completeRequest(); err != nil {
			return err
		}
		return build.Build(opts.request, opts.getExecutor())
	case statusMode:
		if err := opts.completeRequest(); err != nil {
			return err
		}
		return build.PrintStatus(os.Stdout, opts.request)
	default:
		return runSlurmJob(env.Args)
	}
}

func (o *options) completeRequest() error {
	o.request.Stages = build.LookupStages(o.request.Recipe)
	o.request.SharedStages = os.Getenv("JSIEVE_SHARED_STAGES")
	return o.request.LocateRecipeFiles(o.makefiles, o.baseName)
}

func (o *options) getExecutor() build.Executor {
	switch {
	case o.usesSlurm && o.waits:
		return build.SlurmAndWait
	case o.usesSlurm:
		return build.Slurm
	}
	return build.Local
}

func runSlurmJob(args []string) error {
	planDir := os.Getenv("JSTAGE_PLAN")
	if planDir == "" {
		return errors.New("no build is running: $JSTAGE_PLAN is not set")
	}
	if mode(args[0]) == finishMode {
		return build.FinishOnSlurm(planDir)
	}
	job, err := build.ParseSlurmJob(args[1])
	if err != nil {
		return err
	}
	return build.RunSlurmJob(planDir, job)
}

// prependOwnDirToPath makes the pipelines use the commands installed beside jstage.
func prependOwnDirToPath() error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	return os.Setenv("PATH", filepath.Dir(executable)+string(os.PathListSeparator)+os.Getenv("PATH"))
}
