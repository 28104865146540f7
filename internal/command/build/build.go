package build

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/cli"
)

// Executor selects where a build's jobs run.
type Executor int

// The executors.
const (
	Local        Executor = iota
	Slurm                 // submit the jobs and return
	SlurmAndWait          // submit the jobs and wait for them to end
)

// Build brings the request's OUT up to date. It takes -n, -q, -k and -j from $MAKEFLAGS.
func Build(request Request, executor Executor) error {
	p, err := newPlan(request) // validates everything before OUT is touched
	if err != nil {
		return err
	}
	flags := parseMakeFlags(os.Getenv("MAKEFLAGS"))
	p.Cores = flags.cores
	if flags.isQuestion || flags.isDryRun {
		return p.runWithoutWriting(flags)
	}
	lock, err := lockOutput(p.Out)
	if err != nil {
		return err
	}
	defer lock.Release()
	for _, step := range []func() error{p.checkLastBuild, p.checkSameFileSystem, p.markStaleUnits, p.saveNewModTimes} {
		if err := step(); err != nil {
			return err
		}
	}
	orphans, err := p.findOrphanedRecords()
	if err != nil {
		return err
	}
	p.printWarnings(os.Stderr)
	hasWork := len(orphans) > 0 || p.hasStaleUnits()
	if hasWork && executor != Local {
		if err := p.checkSlurm(); err != nil {
			return err
		}
	}
	if err := errors.Join(p.saveBuildState(nil), p.writeGitignore()); err != nil {
		return err
	}
	if !hasWork {
		fmt.Fprintln(os.Stderr, "jstage: nothing to do")
		return p.finish()
	}
	p.printStaleReasons(os.Stderr, orphans)
	if err := p.prepareOutput(orphans); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(p.getPlanDir()), os.Mkdir(p.getPlanDir(), 0o777)); err != nil {
		return err
	}
	if executor != Local {
		return p.runOnSlurm(executor == SlurmAndWait)
	}
	if !newScheduler(p, flags.keepsGoing).runAllStages() {
		return fmt.Errorf("the build is incomplete; the same command resumes it%s", p.describeStaleDir())
	}
	return p.finish()
}

// runWithoutWriting implements make -q and make -n.
func (p *Plan) runWithoutWriting(flags makeFlags) error {
	if err := p.markStaleUnits(); err != nil {
		return err
	}
	if !flags.isQuestion {
		p.printPipelines(os.Stdout)
	} else if p.hasStaleUnits() {
		return cli.ErrReported
	}
	return nil
}

func (p *Plan) printPipelines(w io.Writer) {
	for _, u := range p.Units {
		if !u.Scheduled {
			continue
		}
		for _, step := range u.variant.Steps {
			fmt.Fprintf(w, "%s: %s\n", strings.TrimSpace(u.Name()+" "+step.Name), step.Run)
		}
	}
}

func (p *Plan) describeStaleDir() string {
	dir := filepath.Join(p.Out, staleDirName)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return ". The outdated results are in " + dir
	}
	return ""
}

// finish ends a build whose jobs have all run. It prints the funnel and, if every
// stage is current, deletes the outdated outputs. Each unit's record must be loaded.
func (p *Plan) finish() error {
	var records []*record
	var staleStages []string
	for _, u := range p.Units {
		u.staleReason = u.record.getStaleReason(u, p.Out)
		switch {
		case u.staleReason == "":
			records = append(records, u.record)
		case u.Scheduled:
			return fmt.Errorf("the build is incomplete: %s: %s", u.Name(), u.staleReason)
		case !slices.Contains(staleStages, u.Stage):
			staleStages = append(staleStages, u.Stage)
		}
	}
	printFunnel(os.Stdout, records, p.Out)
	if err := p.cleanWorkDirs(); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(p.Out, workDirName)) // fails if the user has put something there
	if len(staleStages) > 0 {
		fmt.Fprintf(os.Stderr, "jstage: left for a later build: %s\n", strings.Join(staleStages, ", "))
		return nil
	}
	return p.clearStaleDir()
}
