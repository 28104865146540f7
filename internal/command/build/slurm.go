package build

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// SlurmJob is one element of a job array. Shards are not counted until they exist,
// so an element runs every ArraySize-th job of its step, starting at ArrayIndex.
type SlurmJob struct {
	Stage string
	// StepIndex is the number of steps for the job that commits the stage.
	StepIndex             int
	ArrayIndex, ArraySize int
}

// ParseSlurmJob reads "STAGE.STEP.INDEX.SIZE".
func ParseSlurmJob(text string) (j SlurmJob, err error) {
	stage, numbers, _ := strings.Cut(text, ".")
	j.Stage = stage
	_, err = fmt.Sscanf(numbers, "%d.%d.%d", &j.StepIndex, &j.ArrayIndex, &j.ArraySize)
	if err != nil || j.StepIndex < 0 || j.ArrayIndex < 0 || j.ArrayIndex >= j.ArraySize {
		return j, fmt.Errorf("%q is not of the form STAGE.STEP.INDEX.SIZE", text)
	}
	return j, nil
}

func (p *Plan) getPlanDir() string { return filepath.Join(p.Out, stateDirName, "plan") }

const planFileName = "all.json"

func loadPlan(dir string) (*Plan, error) {
	path := filepath.Join(dir, planFileName)
	p, err := fileio.ReadJSON(path, func(p *Plan) error {
		if p.Release != spec.Version {
			return fmt.Errorf("release %s planned this build; start it again", p.Release)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, variant := range p.Variants {
		for _, step := range variant.Steps {
			step.pipeline, err = recipe.ParsePipeline(step.Run)
			if err != nil {
				return nil, fileio.WrapPathError(path, err)
			}
		}
	}
	for _, u := range p.Units {
		u.variant = p.Variants[u.VariantIndex]
	}
	return p, nil
}

// RunSlurmJob runs one job of the plan saved in planDir. It skips what is
// finished, so Slurm can requeue it.
func RunSlurmJob(planDir string, slurmJob SlurmJob) error {
	p, err := loadPlan(planDir)
	if err != nil {
		return err
	}
	var units []*Unit
	for _, u := range p.Units {
		if u.Stage != slurmJob.Stage || !u.Scheduled {
			continue
		}
		if fileExists(p.getWorkPath(u)) {
			units = append(units, u)
			continue
		}
		// A requeued job can outlive its unit's commit.
		if err := p.loadRecord(u); err != nil || u.record.getStaleReason(u, p.Out) != "" {
			return fmt.Errorf("%s: its work directory is missing; build again", u.Name())
		}
	}
	if units == nil {
		return nil
	}
	s := newScheduler(p, false)
	stepCount := len(units[0].variant.Steps)
	allJobs := s.listJobs(units, min(slurmJob.StepIndex, stepCount-1))
	if slurmJob.StepIndex < stepCount {
		var jobs []*job
		for i := slurmJob.ArrayIndex; i < len(allJobs); i += slurmJob.ArraySize {
			jobs = append(jobs, allJobs[i])
		}
		s.runJobs(slurmJob.Stage, jobs)
	}
	if slurmJob.StepIndex >= stepCount-1 && slurmJob.ArraySize == 1 {
		s.commitUnits(units)
	}
	if s.isStopped() {
		return cli.ErrReported
	}
	return nil
}

// FinishOnSlurm is the last job of the plan saved in planDir. It releases OUT for the next build.
func FinishOnSlurm(planDir string) error {
	p, err := loadPlan(planDir)
	if err != nil {
		return err
	}
	if err := p.reloadAndFinish(); err != nil {
		return err
	}
	state, err := readBuildState(p.Out)
	if err != nil || state == nil {
		return err
	}
	state.SlurmJobs = nil
	return state.write(p.Out)
}

func (p *Plan) reloadAndFinish() error {
	if err := p.forEachUnit(p.Units, p.loadRecord); err != nil {
		return err
	}
	return p.finish()
}

// checkSlurm fails on a mistyped partition or account before anything moves to
// _stale. It submits a held job and cancels it, because `sbatch --test-only` also
// fails while the nodes are drained, when real jobs are queued.
func (p *Plan) checkSlurm() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("SLURM=1: there is no sbatch on the PATH")
	}
	if p.readsPipe() {
		return errors.New("SLURM=1: cluster jobs cannot read a pipe; give IN a file")
	}
	options := []string{"--hold", "--job-name=jstage-check", "--output=/dev/null", "--cpus-per-task=" + strconv.Itoa(p.slurm.Cores)}
	id, err := submitScript("", append(options, p.slurm.Options...))
	if err != nil {
		return err
	}
	return cancelJobs([]string{id})
}

// jobArray is one step of a stage, or its commit.
type jobArray struct {
	name      string
	stage     string
	stepIndex int
	size      int
}

// listJobArrays returns the arrays in order. Slurm counts each element against
// its limits on queued jobs, so the largest arrays shrink until at most maxJobs
// elements remain, or one for each array.
func (p *Plan) listJobArrays(maxJobs int) []jobArray {
	for maxSize := p.slurm.MaxArray; ; maxSize -= 1 + maxSize/50 {
		arrays := p.listJobArraysUpTo(maxSize)
		total := 1 // the job that finishes the build
		for _, array := range arrays {
			total += array.size
		}
		if total <= maxJobs || maxSize <= 1 {
			return arrays
		}
	}
}

func (p *Plan) listJobArraysUpTo(maxSize int) (arrays []jobArray) {
	for _, units := range p.groupScheduledUnits() {
		stage, steps := units[0].Stage, units[0].variant.Steps
		for stepIndex, step := range steps {
			name := strings.TrimSuffix(stage+"-"+step.Name, "-")
			arrays = append(arrays, jobArray{name: name, stage: stage, stepIndex: stepIndex, size: min(maxSize, p.estimateJobCount(units, step))})
		}
		if arrays[len(arrays)-1].size > 1 { // a single job commits the stage itself
			arrays = append(arrays, jobArray{name: stage + "-commit", stage: stage, stepIndex: len(steps), size: 1})
		}
	}
	return arrays
}

// estimateJobCount estimates the jobs of a step from the size of the input.
func (p *Plan) estimateJobCount(units []*Unit, step *Step) int {
	jobCount, batchedCount := 0, 0
	for _, u := range units {
		var textBytes []int64 // of each task, or of the tasks of each dataset
		switch step.Each {
		case recipe.Once:
			jobCount++
		case recipe.EachRange:
			jobCount += u.RangeCount
		case recipe.EachInput:
			for _, run := range u.InputRuns {
				textBytes = append(textBytes, run.TextBytes)
			}
		case recipe.EachShard:
			for _, d := range p.getDatasets(u) {
				textBytes = append(textBytes, d.TextBytes)
			}
		}
		shardBytes := p.getShardBytes(u)
		for _, size := range textBytes {
			switch {
			case u.variant.Batch && size <= min(maxBatchedTaskBytes, shardBytes) && len(u.InputRuns) <= 1:
				batchedCount++
			case step.Each == recipe.EachShard:
				jobCount += int(1 + size/shardBytes)
			default:
				jobCount++
			}
		}
	}
	return max(1, jobCount+(batchedCount+maxBatchTaskCount-1)/maxBatchTaskCount)
}

func (p *Plan) runOnSlurm(waits bool) error {
	p.Cores = p.slurm.Cores
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	logsDir := filepath.Join(p.Out, metrics.LogsDir, "slurm")
	if err := errors.Join(writeFile(filepath.Join(p.getPlanDir(), planFileName), data), os.MkdirAll(logsDir, 0o777)); err != nil {
		return err
	}
	ids, err := p.submitArrays(p.listJobArrays(p.slurm.MaxJobs), logsDir)
	if err != nil {
		_ = cancelJobs(ids) // the first error is the one to report
		if strings.Contains(err.Error(), "MaxSubmit") || strings.Contains(err.Error(), "job submit limit") {
			err = fmt.Errorf("%w (set slurm.max_jobs, now %d, below your limit on queued jobs)", err, p.slurm.MaxJobs)
		}
		return err
	}
	fmt.Fprintf(os.Stderr, "jstage: submitted Slurm jobs %s; their logs go to %s\n", strings.Join(formatCancelArgs(ids), " "), logsDir)
	if !waits {
		return nil
	}
	const maxPollInterval = 30 * time.Second
	for interval := 200 * time.Millisecond; len(ids) > 0; interval = min(interval+interval/8, maxPollInterval) {
		time.Sleep(interval)
		ids, err = filterActiveJobs(ids)
		if err != nil {
			return err
		}
	}
	if err := p.reloadAndFinish(); err != nil {
		return fmt.Errorf("%w (see %s; the same command submits what is missing)", err, logsDir)
	}
	return nil
}

// submitArrays makes each array wait for the previous one to succeed. If a job
// fails, Slurm cancels the later arrays, which releases OUT for the next build.
// It returns the submitted ids even on error.
func (p *Plan) submitArrays(arrays []jobArray, logsDir string) (ids []string, err error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	jstage := "JSTAGE_PLAN=" + recipe.Quote(p.getPlanDir()) + " exec " + recipe.Quote(executable)
	submit := func(name, script string, options ...string) error {
		// The log's name is relative, since Slurm would read a % in OUT as a pattern.
		options = append(options, "--requeue", "--open-mode=append", "--kill-on-invalid-dep=yes", "--chdir="+logsDir,
			"--job-name="+name, "--cpus-per-task="+strconv.Itoa(p.Cores))
		options = append(options, p.slurm.Options...)
		if len(ids) > 0 {
			// Dependencies work only within one cluster.
			previous, cluster, _ := strings.Cut(ids[len(ids)-1], ";")
			options = slices.Concat(options, getClusterOptions(cluster), []string{"--dependency=afterok:" + previous})
		}
		id, err := submitScript(script, options)
		if err != nil {
			return err
		}
		ids = append(ids, id)
		return p.saveBuildState(ids)
	}
	for _, array := range arrays {
		script := fmt.Sprintf("%s run %s.%d.\"$SLURM_ARRAY_TASK_ID\".%d", jstage, array.stage, array.stepIndex, array.size)
		if err := submit(array.name, script, fmt.Sprintf("--array=0-%d", array.size-1), "--output=%x-%A_%a.log"); err != nil {
			return ids, err
		}
	}
	err = submit("finish", jstage+" finish", "--output=funnel-%j.log")
	return ids, err
}
