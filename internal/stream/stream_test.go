package stream

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
)

var coreCounts = []int{1, 2, 8}

func newOptions(cores int) Options {
	return Options{Tool: "test", Cores: cores, MemoryBudget: 64 << 20, TextField: "text", MaxLineBytes: 1 << 28, MaxBadFraction: math.Inf(1)}
}

func runJob(sources []*Source, job Job, options Options) (string, *metrics.Report, error) {
	var out strings.Builder
	report := new(metrics.Report)
	options.Out = &out
	err := Run(sources, job, options, report)
	return out.String(), report, err
}

func newLineSource(name, content string) *Source {
	return &Source{Path: name, Open: func() (Input, error) { return Input{Lines: iotest.HalfReader(strings.NewReader(content))}, nil }}
}

func formatDocument(text string) string { return `{"text":"` + text + `"}` }

// sliceRecords reads texts as records. The text "bad" is a bad record.
type sliceRecords struct {
	texts []string
	line  int64
}

func (r *sliceRecords) Line() int64 { return r.line }

func (r *sliceRecords) Next(dst []byte) ([]byte, error) {
	if len(r.texts) == 0 {
		return dst, io.EOF
	}
	text := r.texts[0]
	r.texts = r.texts[1:]
	r.line++
	if text == "bad" {
		return append(dst, text...), jsonl.Badf("a bad record")
	}
	return append(dst, formatDocument(text)...), nil
}

// sliceParts splits texts into parts of 3000 records.
type sliceParts sliceRecords

func (p *sliceParts) NextPart() (jsonl.RecordReader, error) {
	if len(p.texts) == 0 {
		return nil, io.EOF
	}
	size := min(3000, len(p.texts))
	part := &sliceRecords{texts: p.texts[:size], line: p.line}
	p.texts = p.texts[size:]
	p.line += int64(size)
	return part, nil
}

// generateSources returns sources of every kind and of many sizes, and what
// appendLocation makes of them.
func generateSources(openCount *atomic.Int64) (sources []*Source, expected string) {
	random := rand.New(rand.NewPCG(1, 2))
	var locations strings.Builder
	position := 0
	for index, size := range []int{9000, 0, 7000, 1, 9000, 0, 0, 5000, 1, 2, 3, 4, 5, 6} {
		var texts []string
		var lines strings.Builder
		for row := range size {
			text := strings.Repeat("x", random.IntN(50))
			if row == 4500 {
				text = strings.Repeat("y", 1500_000)
			}
			texts = append(texts, text)
			lines.WriteString(formatDocument(text) + "\r\n")
			fmt.Fprintf(&locations, "%d:%d %d %d %d\n", index, row+1, row, position, len(text))
			position++
		}
		sources = append(sources, &Source{Path: fmt.Sprint(index), Open: func() (Input, error) {
			openCount.Add(1)
			input := Input{Close: func() error {
				openCount.Add(-1)
				return nil
			}}
			switch index % 3 {
			case 0:
				input.Lines = strings.NewReader(strings.TrimSpace(lines.String()))
			case 1:
				input.Parts = &sliceParts{texts: texts}
			default:
				input.Records = &sliceRecords{texts: texts}
			}
			return input, nil
		}})
	}
	return sources, locations.String()
}

func appendLocation(d *Doc) error {
	d.EmitWith(func(dst []byte) []byte {
		return fmt.Appendf(dst, "%s %d %d %d\n", d.Location(), d.Row(), d.Position(), len(d.Text()))
	})
	return nil
}

func newStatelessJob(w Worker) Job { return Job{NewWorker: func() Worker { return w }} }

func TestOrderAndLocationsAreTheSameForAnyCoresAndMemory(t *testing.T) {
	for _, cores := range coreCounts {
		for _, budget := range []int64{0, 1 << 30} {
			var openCount atomic.Int64
			sources, expected := generateSources(&openCount)
			options := newOptions(cores)
			options.MemoryBudget = budget
			actual, _, err := runJob(sources, newStatelessJob(Worker{Process: appendLocation}), options)
			if err != nil || actual != expected || openCount.Load() != 0 {
				t.Errorf("%d cores, budget %d: %d of %d bytes, %d sources open, error %v", cores, budget, len(actual), len(expected), openCount.Load(), err)
			}
		}
	}
}

func TestOrderedStepsSeeTheInputInOrder(t *testing.T) {
	var nextPositions [3]int64 // unsynchronized, so -race checks the sequencers
	newCheck := func(step int) func([]*Doc) error {
		return func(docs []*Doc) error {
			for i, d := range docs {
				if d.Position() != nextPositions[step] || d.Index() != i {
					return fmt.Errorf("step %d: position %d, expected %d", step, d.Position(), nextPositions[step])
				}
				nextPositions[step]++
			}
			return nil
		}
	}
	steps := []Step{{Ordered: true, Run: newCheck(0)}, {Run: func([]*Doc) error { return nil }}, {Ordered: true, Run: newCheck(1)}}
	sources, expected := generateSources(new(atomic.Int64))
	actual, _, err := runJob(sources, newStatelessJob(Worker{Steps: steps, Decide: newCheck(2), Finish: appendLocation}), newOptions(8))
	if err != nil || actual != expected {
		t.Errorf("%d of %d bytes, error %v", len(actual), len(expected), err)
	}
}

func TestDocumentsBeforeAnErrorAreWritten(t *testing.T) {
	good := strings.Repeat(formatDocument("a")+"\n", 10_000)
	for expectedErr, source := range map[string]*Source{
		"b:2: not a JSON object":     newLineSource("b", "\noops\n"+good),
		"b: an earlier command":      newLineSource("b", "\njsieve: pipeline aborted: jconvert failed\n"+good),
		"b:1: the line is longer":    newLineSource("b", formatDocument(strings.Repeat("x", 200))),
		"b:1: a bad record":          {Path: "b", Open: func() (Input, error) { return Input{Parts: &sliceParts{texts: []string{"bad"}}}, nil }},
		"b: cannot open":             {Path: "b", Open: func() (Input, error) { return Input{}, errors.New("cannot open") }},
		`b:1: the document has "htm`: newLineSource("b", `{"html":"<p>"}`),
	} {
		for _, cores := range coreCounts {
			options := newOptions(cores)
			options.MaxLineBytes = 100
			actual, _, err := runJob([]*Source{newLineSource("a", good), source, newLineSource("c", "later error")}, newStatelessJob(Worker{}), options)
			if actual != good || err == nil || !strings.HasPrefix(err.Error(), expectedErr) {
				t.Errorf("%s, %d cores: %d bytes, error %v", expectedErr, cores, len(actual), err)
			}
		}
	}
}

func TestSkipBadDoesNotSkipAnAbortLine(t *testing.T) {
	options := newOptions(2)
	options.SkipBad = true
	source := newLineSource("a", "{\"text\":\"trunca\njsieve: pipeline aborted: jlang failed\n")
	if _, _, err := runJob([]*Source{source}, newStatelessJob(Worker{}), options); !errors.Is(err, fileio.ErrUpstreamFailed) {
		t.Errorf("actual error %v", err)
	}
}

func TestBadLineLimit(t *testing.T) {
	for _, c := range []struct {
		fileCount, goodCount, badCount int
		fails                          bool
	}{
		{fileCount: 1, goodCount: 5, badCount: 5},
		{fileCount: 1, goodCount: 1, badCount: 2, fails: true},
		{fileCount: 1, goodCount: 594, badCount: 6},
		{fileCount: 1, goodCount: 593, badCount: 6, fails: true},
		{fileCount: 3, goodCount: 5, badCount: 2, fails: true},
	} {
		options := newOptions(2)
		options.SkipBad, options.MaxBadFraction, options.BadLineAllowance = true, 0.01, 5
		var sources []*Source
		for range c.fileCount {
			sources = append(sources, newLineSource("a", strings.Repeat(formatDocument("a")+"\n", c.goodCount)+strings.Repeat("oops\n", c.badCount)))
		}
		if _, _, err := runJob(sources, newStatelessJob(Worker{}), options); (err != nil) != c.fails {
			t.Errorf("%+v: actual error %v", c, err)
		}
	}
}

func TestAPanicIsAnError(t *testing.T) {
	sources, _ := generateSources(new(atomic.Int64))
	_, _, err := runJob(sources, newStatelessJob(Worker{Decide: func([]*Doc) error { panic("broken") }}), newOptions(4))
	if err == nil || !strings.HasPrefix(err.Error(), "internal error: broken") {
		t.Errorf("actual error %v", err)
	}
}

func TestStopEndsTheRunAfterADocument(t *testing.T) {
	const lastPosition = 12_345
	stop := func(docs []*Doc) error {
		for _, d := range docs {
			if d.Position() == lastPosition {
				d.Stop()
			}
		}
		return nil
	}
	for _, cores := range coreCounts {
		sources, _ := generateSources(new(atomic.Int64))
		actual, report, err := runJob(sources, newStatelessJob(Worker{Decide: stop}), newOptions(cores))
		if err != nil || strings.Count(actual, "\n") != lastPosition+1 || report.In.Documents != lastPosition+1 {
			t.Errorf("%d cores: %+v, error %v", cores, report.In, err)
		}
	}
}

// deferringJob defers every batch that ends after firstDeferred.
type deferringJob struct {
	firstDeferred int64
	secondPasses  int
}

func (j *deferringJob) NewFirstPassWorker() FirstPassWorker {
	isDeferred := false
	decide := func(docs []*Doc) error {
		isDeferred = docs[len(docs)-1].Position() >= j.firstDeferred
		return nil
	}
	return FirstPassWorker{Worker: Worker{Decide: decide, Finish: appendLocation}, IsDeferred: func() bool { return isDeferred }}
}

func (j *deferringJob) BeginSecondPass() error {
	j.secondPasses++
	return nil
}

func (j *deferringJob) NewSecondPassWorker() Worker { return Worker{Process: appendLocation} }

func TestTwoPassesEqualOne(t *testing.T) {
	content := strings.Repeat(formatDocument("a")+"\n\noops\n"+formatDocument("bc")+"\n", 4000)
	newSources := func() []*Source { return []*Source{newLineSource("a", content), newLineSource("b", content)} }
	options := newOptions(8)
	options.SkipBad, options.TempDir = true, t.TempDir()
	expected, expectedReport, _ := runJob(newSources(), newStatelessJob(Worker{Process: appendLocation}), options)
	for firstDeferred, secondPasses := range map[int64]int{0: 1, 15_000: 1, math.MaxInt64: 0} {
		var actual strings.Builder
		var report metrics.Report
		options.Out = &actual
		job := &deferringJob{firstDeferred: firstDeferred}
		err := RunTwoPass(newSources(), job, MemoryCost{}, options, &report)
		if err != nil || actual.String() != expected || report.In != expectedReport.In || job.secondPasses != secondPasses {
			t.Errorf("deferring from %d: %+v, %d second passes, error %v", firstDeferred, report.In, job.secondPasses, err)
		}
	}
}

func TestEndSourceFollowsEachNonEmptySource(t *testing.T) {
	job := newStatelessJob(Worker{Process: func(d *Doc) error {
		d.Absorb()
		return nil
	}})
	job.EndSource = func(index int, emit func([]byte, string, int)) { emit(fmt.Appendf(nil, "%d\n", index), "", 1) }
	sources, _ := generateSources(new(atomic.Int64))
	actual, report, err := runJob(sources[:8], job, newOptions(4))
	if err != nil || actual != "0\n2\n3\n4\n7\n" || report.Out.Documents != 5 || report.Kept != report.In {
		t.Errorf("actual %q, %+v, error %v", actual, report.Totals, err)
	}
}

func TestWorkerPoolStaysWithinItsBudget(t *testing.T) {
	const budget, lineSize = 256 << 20, 4 << 20
	var pool workerPool
	pool.init(MemoryCost{PerWorker: 9 << 20, PerLineByte: 5}, 80, budget, &batchPool{targetSize: 1 << 20})
	countAcquired := func(b *batch) int {
		var busy []*worker
		for w := pool.acquire(b); w != nil; w = pool.acquire(b) {
			busy = append(busy, w)
		}
		for _, w := range busy {
			pool.release(w)
		}
		return len(busy)
	}
	// 16 workers beyond the first take half of the budget, and 2 long lines the rest.
	short, long := &batch{}, &batch{data: make([]byte, lineSize), longestLine: lineSize}
	giant := &batch{longestLine: 1 << 30}
	actual := [...]int{countAcquired(short), countAcquired(long), countAcquired(short), countAcquired(giant)}
	if expected := [...]int{17, 2, 17, 1}; actual != expected {
		t.Errorf("concurrent workers: actual %v, expected %v", actual, expected)
	}
}
