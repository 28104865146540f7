package build

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"jsieve/internal/recipe"
)

func TestParseMakeFlags(t *testing.T) {
	if actual := parseMakeFlags("kr -j12 --jobserver-auth=3,4 -- IN=n"); actual != (makeFlags{keepsGoing: true, cores: 12}) {
		t.Errorf("actual %+v", actual)
	}
	if actual := parseMakeFlags(" -j3 --no-print-directory"); actual != (makeFlags{cores: 3}) {
		t.Errorf("actual %+v", actual)
	}
}

func TestMakefileListMayContainSpaces(t *testing.T) {
	t.Chdir(t.TempDir())
	expected := []string{"my  recipes/a b.mk", "common.mk"}
	for _, path := range append([]string{"my/other.mk"}, expected...) {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if actual := splitMakefileList(" my  recipes/a b.mk gone.mk common.mk"); !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func newJobs(commandCount int, inputBytes []int64) (jobs []*job) {
	step := new(Step)
	for i := range commandCount {
		call := &Call{Kind: recipe.Command}
		if i%3 == 0 {
			call.RunnerFlags = []string{tempDirFlag}
		}
		step.Calls = append(step.Calls, call)
	}
	u := &Unit{variant: &Variant{Steps: []*Step{step}}}
	for _, size := range inputBytes {
		jobs = append(jobs, &job{tasks: []*task{{unit: u, inputBytes: size}}})
	}
	return jobs
}

// A job's peak memory must be within the part of the budget that its reserved cores represent.
func TestJobsStayWithinTheMemoryBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		cores := 1 + random.IntN(128)
		memory := 512<<20 + random.Int64N(1<<(28+random.IntN(10)))
		inputBytes := make([]int64, 1+random.IntN(200))
		for i := range inputBytes {
			inputBytes[i] = random.Int64N(1 << random.IntN(40))
		}
		jobs := newJobs(1+random.IntN(10), inputBytes)
		allocateResources(jobs, cores, memory)
		for _, j := range jobs {
			var peak int64
			for _, call := range j.tasks[0].getStep().Calls {
				peak += bytesPerCommand + int64(j.workers)*bytesPerWorker + j.memoryPerWeight*getMemoryWeight(call)
			}
			if j.workers < 1 || j.workers > j.reservedCores || j.reservedCores > cores || peak > memory*int64(j.reservedCores)/int64(cores) {
				t.Fatalf("%d cores, %d bytes: a job with %+v peaks at %d", cores, memory, j.resources, peak)
			}
		}
	}
}

func TestFewJobsUseAllCores(t *testing.T) {
	jobs := newJobs(1, []int64{400e6, 200e6, 100e6, 100e6})
	allocateResources(jobs, 64, 64<<30)
	var actual []int
	for _, j := range jobs {
		actual = append(actual, j.workers)
	}
	if expected := []int{32, 16, 8, 8}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}
