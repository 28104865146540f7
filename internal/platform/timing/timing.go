// Package timing measures a command's serial time: the CPU time that more cores
// cannot shorten.
//
// A phase is an interval in which work runs in parallel. A section is work
// within a phase that only one goroutine can do at a time. The serial time is
// the longest section of each phase, plus all CPU time outside any phase. CPU
// time is measured instead of wall time, so the result depends on neither the
// load nor the number of cores of the machine.
//
// Nothing is measured unless $JSIEVE_TIMING names a file. Each command then
// appends one Result to that file, as a JSON line.
package timing

import (
	"encoding/json"
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// Variable is the environment variable that enables the measurement.
const Variable = "JSIEVE_TIMING"

// StepVariable names the environment variable in which a build labels its current step.
const StepVariable = "JSIEVE_TIMING_STEP"

var resultPath = os.Getenv(Variable)

// Result is the measurement of one process. Times are CPU seconds.
type Result struct {
	Tool   string  `json:"tool"`
	Step   string  `json:"step,omitempty"`
	CPU    float64 `json:"cpu"`
	Serial float64 `json:"serial"`
	// SingleThreaded is the part of Serial that is outside any phase.
	SingleThreaded float64 `json:"single_threaded"`
	// Sections has the time of each section, by name.
	Sections map[string]float64 `json:"sections"`
}

// process is the measurement so far.
var process struct {
	sync.Mutex
	openPhases int
	phaseStart time.Duration // the process's CPU time when the outermost phase began
	active     []*Section    // the sections of the open phases
	parallel   time.Duration // the CPU time of the finished phases
	ordered    time.Duration // the sum of their longest sections
	sections   map[string]float64
}

func readClock(clock int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(clock, &now) // fails only for an unknown clock
	return time.Duration(now.Nano())
}

// BeginPhase starts a phase, which lasts until end is called. Nested or
// overlapping phases count as one.
func BeginPhase() (end func()) {
	if resultPath == "" {
		return func() {}
	}
	process.Lock()
	defer process.Unlock()
	if process.openPhases == 0 {
		process.phaseStart = readClock(unix.CLOCK_PROCESS_CPUTIME_ID)
	}
	process.openPhases++
	return endPhase
}

func endPhase() {
	process.Lock()
	defer process.Unlock()
	process.openPhases--
	if process.openPhases > 0 {
		return
	}
	process.parallel += readClock(unix.CLOCK_PROCESS_CPUTIME_ID) - process.phaseStart
	longestByName := map[string]time.Duration{}
	var longest time.Duration
	for _, section := range process.active {
		longestByName[section.Name] = max(longestByName[section.Name], section.elapsed)
		longest = max(longest, section.elapsed)
		section.elapsed = 0
	}
	process.active = nil
	process.ordered += longest
	if process.sections == nil {
		process.sections = map[string]float64{}
	}
	for name, elapsed := range longestByName {
		process.sections[name] += elapsed.Seconds()
	}
}

// Section accumulates the time of work that cannot overlap itself. Of several
// sections with one name, the longest is reported.
type Section struct {
	Name    string
	elapsed time.Duration
}

// Add charges elapsed to the section. Outside a phase all time is serial already.
func (s *Section) Add(elapsed time.Duration) {
	if elapsed <= 0 {
		return
	}
	process.Lock()
	defer process.Unlock()
	if process.openPhases == 0 {
		return
	}
	if s.elapsed == 0 {
		process.active = append(process.active, s)
	}
	s.elapsed += elapsed
}

// Timer measures the CPU time of the goroutine that started it.
type Timer struct{ start time.Duration }

// Start starts a Timer, for use as in section.Add(timer.Stop()).
func Start() Timer {
	if resultPath == "" {
		return Timer{}
	}
	runtime.LockOSThread()
	return Timer{start: readClock(unix.CLOCK_THREAD_CPUTIME_ID)}
}

// Stop returns the CPU time since Start, or 0 if measurement is disabled.
func (t Timer) Stop() time.Duration {
	if resultPath == "" {
		return 0
	}
	defer runtime.UnlockOSThread()
	return readClock(unix.CLOCK_THREAD_CPUTIME_ID) - t.start
}

// RunTasks calls task for each index below count, on at most workerCount
// goroutines, as a phase in which each task is a section. Tasks start in index
// order, and none starts after a failure. It returns the error of the lowest index.
func RunTasks(name string, workerCount, count int, task func(worker, index int) error) error {
	defer BeginPhase()()
	errs := make([]error, count)
	var next atomic.Int64
	var workers sync.WaitGroup
	for worker := range min(max(workerCount, 1), count) {
		workers.Go(func() {
			for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
				timer := Start()
				errs[index] = task(worker, index)
				(&Section{Name: name}).Add(timer.Stop())
				if errs[index] != nil {
					next.Store(int64(count))
				}
			}
		})
	}
	workers.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// RunEach is RunTasks for tasks that cannot fail.
func RunEach(name string, workerCount, count int, task func(worker, index int)) {
	_ = RunTasks(name, workerCount, count, func(worker, index int) error {
		task(worker, index)
		return nil
	})
}

// WriteResult appends the process's Result to the file that Variable names, if any.
func WriteResult(tool string) error {
	if resultPath == "" {
		return nil
	}
	process.Lock()
	defer process.Unlock()
	total := readClock(unix.CLOCK_PROCESS_CPUTIME_ID)
	singleThreaded := total - process.parallel
	file, err := os.OpenFile(resultPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	err = json.NewEncoder(file).Encode(Result{
		Tool:           tool,
		Step:           os.Getenv(StepVariable),
		CPU:            total.Seconds(),
		Serial:         (singleThreaded + process.ordered).Seconds(),
		SingleThreaded: singleThreaded.Seconds(),
		Sections:       process.sections,
	})
	return errors.Join(err, file.Close())
}
