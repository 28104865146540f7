package build

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jsieve/internal/fileio"
	"jsieve/internal/fileio/dircommit"
	"jsieve/internal/recipe"
)

// lockOutput locks OUT for this process and its descendants. They inherit the
// lock, so a command that outlives a killed build still holds it.
func lockOutput(out string) (*dircommit.Lock, error) {
	if err := os.MkdirAll(filepath.Join(out, stateDirName), 0o777); err != nil {
		return nil, fmt.Errorf("OUT: %w", fileio.WrapPathError(out, err))
	}
	const lockTimeout = 3 * time.Second // the commands of a build that was just killed need time to exit
	lock, err := dircommit.AcquireLock(filepath.Join(out, stateDirName, "lock"), dircommit.LockOptions{Timeout: lockTimeout, Inheritable: true})
	if errors.Is(err, dircommit.ErrLocked) {
		return nil, fmt.Errorf("another build is running in %s: %w", out, err)
	}
	return lock, err
}

// buildState is what OUT stores about its last build.
type buildState struct {
	Version int
	// Request has absolute paths.
	Request Request
	// Dir is the working directory, from which settings may name files.
	Dir          string
	OnSample     bool
	InFromConfig bool
	// Environment has the variables that the pipelines read, as their key inputs have them.
	Environment map[string]string `json:",omitempty"`
	// SlurmJobs are "id" or "id;cluster". The last job clears them.
	SlurmJobs []string
}

func getBuildStatePath(out string) string { return filepath.Join(out, stateDirName, "build.json") }

// readBuildState returns nil if OUT was never built.
func readBuildState(out string) (*buildState, error) {
	state, err := fileio.ReadJSON(getBuildStatePath(out), func(s *buildState) error { return checkVersion(s.Version) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return state, err
}

func (p *Plan) saveBuildState(slurmJobs []string) error {
	request := Request{
		Recipe:       p.Recipe,
		Stages:       p.request.Stages,
		SharedStages: p.request.SharedStages,
		RecipeDir:    p.RecipeDir,
		Sample:       makeAbsolute(p.request.Sample),
		Out:          p.Out,
		Config:       makeAbsolute(p.request.Config),
		Inputs:       p.Inputs,
		Assignments:  p.request.Assignments,
		Datasets:     p.request.Datasets,
	}
	if p.readsPipe() {
		request.Inputs = []string{fileio.Stdio} // a /dev/fd path is meaningless later
	}
	for _, path := range p.request.Defaults {
		request.Defaults = append(request.Defaults, makeAbsolute(path))
	}
	state := &buildState{
		Version:      recordVersion,
		Request:      request,
		Dir:          p.WorkingDir,
		OnSample:     p.usesSample,
		InFromConfig: p.request.In == "" && !p.usesSample,
		Environment:  map[string]string{},
		SlurmJobs:    slurmJobs,
	}
	for _, variant := range p.Variants {
		for input, value := range variant.KeyInputs {
			if name, isVariable := strings.CutPrefix(input, recipe.EnvironmentKeyPrefix); isVariable {
				state.Environment[name] = value
			}
		}
	}
	return state.write(p.Out)
}

func (s *buildState) write(out string) error {
	path := getBuildStatePath(out)
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if existing, _ := os.ReadFile(path); bytes.Equal(data, existing) {
		return nil
	}
	return errors.Join(fileio.WriteFile(path, data), syncFile(path))
}

// checkLastBuild fails if Slurm jobs still write to OUT, or if the command line
// is probably a mistake that would replace a corpus.
func (p *Plan) checkLastBuild() error {
	state, err := readBuildState(p.Out)
	if err != nil || state == nil {
		return err
	}
	activeJobs, err := filterActiveJobs(state.SlurmJobs)
	switch {
	case err != nil && !p.request.Force:
		return fmt.Errorf("cannot determine whether the Slurm jobs of the last build in %s have ended (if they have, use FORCE=1 STAGE=%s): %w",
			p.Out, p.stageNames[len(p.stageNames)-1], err)
	case len(activeJobs) > 0:
		return fmt.Errorf("another build is running in %s, as Slurm jobs (to end it: scancel %s)", p.Out, strings.Join(formatCancelArgs(activeJobs), " "))
	case p.usesSample && !state.OnSample:
		return fmt.Errorf("%s was built from %s, and without IN the sample would replace it; give IN", p.Out, strings.Join(state.Request.Inputs, " "))
	case state.Request.Recipe != p.Recipe && !p.request.Force:
		return fmt.Errorf("%s holds a build of make %s; choose another OUT, or replace it with FORCE=1", p.Out, state.Request.Recipe)
	}
	return nil
}
