package build

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"jsieve/internal/cli"
	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
)

// job is the tasks that one run of a pipeline completes: one, or a batch.
type job struct {
	tasks []*task
	resources
}

func (j *job) getInputBytes() (total int64) {
	for _, t := range j.tasks {
		total += t.inputBytes
	}
	return total
}

// scheduler runs jobs on this host within the plan's budgets of cores and memory.
// The steps of a stage run one after another, each for all datasets at once.
type scheduler struct {
	plan       *Plan
	ctx        context.Context // canceled by a signal
	memory     int64
	keepsGoing bool
	progress   *progressBar

	mutex    sync.Mutex
	isFailed map[*Unit]bool
}

func newScheduler(p *Plan, keepsGoing bool) *scheduler {
	ctx, cancel := context.WithCancel(context.Background())
	cli.OnSignal(func() {
		cancel()
		terminateDescendants()
	})
	return &scheduler{
		plan:       p,
		ctx:        ctx,
		memory:     cmp.Or(p.Memory, memory.Limit()/2),
		keepsGoing: keepsGoing,
		progress:   newProgressBar(),
		isFailed:   map[*Unit]bool{},
	}
}

// runAllStages builds and commits every scheduled unit, and reports whether all succeeded.
func (s *scheduler) runAllStages() bool {
	defer s.progress.start()()
	stages := s.plan.groupScheduledUnits()
	for stageIndex, units := range stages {
		for _, u := range units {
			if slices.ContainsFunc(u.Upstream, func(index int) bool { return s.isFailed[s.plan.Units[index]] }) {
				s.isFailed[u] = true
			}
		}
		for stepIndex, step := range units[0].variant.Steps {
			label := fmt.Sprintf("[%d/%d] %s %s", stageIndex+1, len(stages), units[0].Stage, step.Name)
			s.runJobs(strings.TrimSpace(label), s.listJobs(units, stepIndex))
		}
		s.commitUnits(units)
		if s.isStopped() {
			break
		}
	}
	return len(s.isFailed) == 0 && s.ctx.Err() == nil
}

// listJobs returns the jobs of one step of a stage, finished or not.
func (s *scheduler) listJobs(units []*Unit, stepIndex int) []*job {
	var tasks []*task
	for _, u := range units {
		if s.hasFailed(u) {
			continue
		}
		if err := s.plan.loadUpstream(u); err != nil {
			s.fail(u, err)
			continue
		}
		tasks = append(tasks, s.plan.listTasks(u, stepIndex)...)
	}
	return s.plan.groupIntoJobs(tasks)
}

// runJobs runs those of the jobs that are pending, largest first.
func (s *scheduler) runJobs(label string, jobs []*job) {
	defer timing.BeginPhase()()
	for _, j := range jobs {
		j.tasks = s.plan.selectTasksToRun(j.tasks)
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return len(j.tasks) == 0 })
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(b.getInputBytes(), a.getInputBytes()) })
	allocateResources(jobs, s.plan.Cores, s.memory)
	s.progress.beginStep(label, jobs)

	cores := semaphore.NewWeighted(int64(s.plan.Cores))
	var group errgroup.Group
	for _, j := range jobs {
		if cores.Acquire(s.ctx, int64(j.reservedCores)) != nil || s.isStopped() {
			break
		}
		group.Go(func() error {
			defer cores.Release(int64(j.reservedCores))
			s.runJob(j)
			s.progress.finishJob(j)
			return nil
		})
	}
	_ = group.Wait() // fail has reported each error
}

func (s *scheduler) runJob(j *job) {
	j.tasks = slices.DeleteFunc(j.tasks, func(t *task) bool { return s.hasFailed(t.unit) })
	if len(j.tasks) > 1 {
		s.runBatch(j, j.tasks)
	} else if len(j.tasks) == 1 {
		s.runTask(j, j.tasks[0])
	}
}

func (s *scheduler) runTask(j *job, t *task) {
	if s.isStopped() {
		return
	}
	if err := s.newAttempt(j, t).runSingle(); err != nil {
		s.failTasks([]*task{t}, err)
	}
}

// failTasks reports that a run of a pipeline failed, and any corrupt input that explains it.
func (s *scheduler) failTasks(tasks []*task, err error) {
	description := tasks[0].describe()
	if len(tasks) > 1 {
		description += fmt.Sprintf(" and %d more shards", len(tasks)-1)
	}
	err = fmt.Errorf("%s failed: %w", description, err)
	if s.ctx.Err() == nil {
		if corrupt := s.plan.findCorruptInputs(tasks); corrupt != nil {
			err = fmt.Errorf("%w; the next run rebuilds the corrupt %s", err, joinAbridged(corrupt, ", "))
		}
	}
	s.fail(tasks[0].unit, err)
}

// commitUnits commits the units whose tasks have all finished.
func (s *scheduler) commitUnits(units []*Unit) {
	defer timing.BeginPhase()()
	isStopped := s.isStopped()
	_ = s.plan.forEachUnit(units, func(u *Unit) error { // fail reports each error
		if s.hasFailed(u) || s.ctx.Err() != nil {
			return nil
		}
		if isStopped {
			if _, err := s.plan.loadFinishedTasks(u, len(u.variant.Steps)); err != nil {
				return nil // another unit's failure kept its tasks from starting
			}
		}
		if err := s.plan.commit(u); err != nil {
			s.fail(u, fmt.Errorf("committing %s: %w", u.Name(), err))
		}
		return nil
	})
}

func (s *scheduler) fail(u *Unit, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.isFailed[u] = true
	if s.ctx.Err() == nil {
		fmt.Fprintln(s.progress.stderr, "jstage:", err)
	}
}

func (s *scheduler) hasFailed(u *Unit) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.isFailed[u]
}

// isStopped reports whether no further job may start. As in Make, running jobs finish.
func (s *scheduler) isStopped() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.ctx.Err() != nil || len(s.isFailed) > 0 && !s.keepsGoing
}
