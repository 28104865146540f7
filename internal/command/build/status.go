package build

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"jsieve/internal/recipe"
)

// StagesVariablePrefix starts the name of the environment variable that holds a
// recipe's stages. Make sets one for every recipe that it has read.
const StagesVariablePrefix = "JSIEVE_STAGES_"

// LookupStages returns the current definition of a recipe, or "".
func LookupStages(recipeName string) string {
	return os.Getenv(StagesVariablePrefix + strings.ReplaceAll(recipeName, "-", "_"))
}

// PrintStatus prints what a build would redo, and why. What the request omits
// is taken from the last build in OUT.
func PrintStatus(w io.Writer, request Request) error {
	out, err := findStatusOut(request)
	if err != nil {
		return err
	}
	state, err := readBuildState(out)
	if err != nil {
		return err
	}
	if state == nil && request.In == "" && request.Config == "" {
		return fmt.Errorf("there is no build in %s", out)
	}
	request.Out = makeAbsolute(out)
	if state != nil {
		request = state.resume(request)
	}
	p, err := newPlan(request)
	if err != nil {
		return err
	}
	if err := p.markStaleUnits(); err != nil {
		return err
	}
	orphans, err := p.findOrphanedRecords()
	if err != nil {
		return err
	}
	p.printWarnings(w)
	if state != nil {
		if activeJobs, _ := filterActiveJobs(state.SlurmJobs); len(activeJobs) > 0 {
			fmt.Fprintf(w, "jstage: Slurm jobs in the queue: %s\n", strings.Join(formatCancelArgs(activeJobs), " "))
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, u := range p.Units {
		if u.staleReason == "" {
			fmt.Fprintf(table, "%s\tcurrent\n", u.Name())
		} else {
			fmt.Fprintf(table, "%s\tstale: %s\n", u.Name(), u.staleReason)
		}
	}
	for _, r := range orphans {
		fmt.Fprintf(table, "%s\tstale: no longer part of the build\n", filepath.Join(r.Stage, r.Dataset))
	}
	return table.Flush()
}

// resume returns the last build's request, updated with what the current one
// specifies. It restores that build's working directory and environment.
func (s *buildState) resume(current Request) Request {
	request := s.Request
	request.Out = current.Out
	request.Datasets = current.Datasets
	request.Config = cmp.Or(current.Config, request.Config)
	if current.In != "" || s.InFromConfig {
		request.In = current.In
		request.Inputs = nil
	}
	// The recipe may have been edited, moved or upgraded since. Make has not read a preset's stages, so those stay.
	hasPreset := slices.ContainsFunc(request.Assignments, func(assignment string) bool { return strings.HasPrefix(assignment, "PRESET=") })
	if stages := LookupStages(request.Recipe); stages != "" && !hasPreset {
		currentDir := makeAbsolute(current.RecipeDir)
		request.Stages = stages
		request.SharedStages = current.SharedStages
		if request.Recipe == current.Recipe || request.RecipeDir == "" {
			request.RecipeDir = currentDir
		}
		request.Defaults = slices.Clone(request.Defaults)
		for i, path := range request.Defaults {
			request.Defaults[i] = cmp.Or(findInDirs([]string{request.RecipeDir}, filepath.Base(path)), path)
		}
	}
	for name, value := range s.Environment {
		if _, isSet := os.LookupEnv(name); !isSet {
			_ = os.Setenv(name, value) // the name came from the environment, so it is valid
		}
	}
	if current.In == "" && current.Config == "" {
		_ = os.Chdir(s.Dir) // if it is missing, the current directory is the fallback
	}
	return request
}

// findStatusOut returns the OUT of a status request: the given one, the config's,
// or the most recently built of the recipes' default ones.
func findStatusOut(request Request) (string, error) {
	if request.Out != "" {
		return recipe.ExpandHome(request.Out), nil
	}
	if request.Config != "" {
		out, err := recipe.ReadOutputDir(request.Config)
		if out != "" || err != nil {
			return recipe.ExpandHome(out), err
		}
	}
	out := filepath.Join(defaultOutRoot, request.Recipe)
	var newest time.Time
	planDirs, _ := filepath.Glob(filepath.Join(defaultOutRoot, "*", stateDirName, "plan"))
	for _, dir := range planDirs {
		if info, err := os.Stat(dir); err == nil && info.ModTime().After(newest) {
			out = filepath.Dir(filepath.Dir(dir))
			newest = info.ModTime()
		}
	}
	return out, nil
}

// printStaleReasons says, before any work, what the build is about to replace.
func (p *Plan) printStaleReasons(w io.Writer, orphans []*record) {
	var reasons, removedDatasets []string
	isPrinted := map[string]bool{"": true, notBuiltReason: true}
	for _, u := range p.Units {
		if !isPrinted[u.staleReason] && !strings.HasPrefix(u.staleReason, upstreamKeyPrefix) {
			isPrinted[u.staleReason] = true
			reasons = append(reasons, u.staleReason)
		}
	}
	isKnown := map[string]bool{"": true}
	for _, d := range p.allDatasets {
		isKnown[d.Name] = true
	}
	for _, r := range orphans {
		if !isKnown[r.Dataset] {
			isKnown[r.Dataset] = true
			removedDatasets = append(removedDatasets, r.Dataset)
		}
	}
	if len(reasons) > 0 {
		fmt.Fprintf(w, "jstage: rebuilding for: %s\n", joinAbridged(reasons, "; "))
	}
	if len(removedDatasets) > 0 {
		fmt.Fprintf(w, "jstage: removing the datasets that are no longer in IN: %s (to build a few and keep the rest, use DATASETS)\n",
			joinAbridged(removedDatasets, ", "))
	}
}

func (p *Plan) printWarnings(w io.Writer) {
	const maxShown = 20
	for _, warning := range p.warnings[:min(maxShown, len(p.warnings))] {
		fmt.Fprintln(w, "jstage:", warning)
	}
	if len(p.warnings) > maxShown {
		fmt.Fprintf(w, "jstage: and %d more warnings\n", len(p.warnings)-maxShown)
	}
}
