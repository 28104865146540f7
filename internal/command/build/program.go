package build

// This file runs programs that are not jsieve commands. They write no report, so
// the runner counts the documents on both sides and derives the report and the
// rejects from the difference.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"
	"mvdan.cc/sh/v3/interp"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// runProgram runs a call of kind recipe.Program; execute starts a process.
func (a *attempt) runProgram(ctx context.Context, call *Call, args []string, execute interp.ExecHandlerFunc) error {
	shell := interp.HandlerCtx(ctx)
	shell.Dir = cmp.Or(call.Dir, shell.Dir)
	run := func() error {
		if call.Command == recipe.RunFilter {
			return runFilter(ctx, shell, args[1:])
		}
		return execute(interp.WithHandlerContext(ctx, shell), args)
	}
	if !call.isCounted() || shell.Stdin == nil {
		return run()
	}
	comparison, err := a.newComparison()
	if err != nil {
		return err
	}
	defer comparison.close()
	programInput, feeder, err := os.Pipe()
	if err != nil {
		return err
	}
	copyErr := make(chan error, 1)
	go func(input io.Reader) {
		defer feeder.Close()
		// If the program exits early, as head does, the rest is counted as dropped.
		_, err := io.Copy(io.MultiWriter(comparison.inputWriter, &discardAfterError{writer: feeder}), input)
		copyErr <- err
	}(shell.Stdin)
	shell.Stdin = programInput
	shell.Stdout = io.MultiWriter(comparison.output, shell.Stdout)
	err = run()
	programInput.Close()
	if err != nil {
		return err // the shell closes the input, which ends the copy
	}
	if err := <-copyErr; err != nil {
		return err
	}
	return a.writeComparison(call, comparison)
}

// runFilter runs the command of a config's custom filter. args are the working
// directory, which may be empty, and the shell code.
func runFilter(ctx context.Context, parent interp.HandlerContext, args []string) error {
	if len(args) != 2 {
		return errors.New("expected one config section, and no other argument")
	}
	pipeline, err := recipe.ParsePipeline(args[1])
	if err != nil {
		return err
	}
	shell, err := interp.New(
		interp.Env(parent.Env),
		interp.Dir(cmp.Or(args[0], parent.Dir)),
		interp.Params("-e", "-o", "pipefail"),
		interp.StdIO(parent.Stdin, parent.Stdout, parent.Stderr),
	)
	if err != nil {
		return err
	}
	return shell.Run(ctx, pipeline.File)
}

// discardAfterError forwards writes until one fails, and never fails itself.
type discardAfterError struct {
	writer io.Writer
	err    error
}

func (w *discardAfterError) Write(data []byte) (int, error) {
	if w.err == nil {
		_, w.err = w.writer.Write(data)
	}
	return len(data), nil
}

// compareShards writes the report of Step.FallbackCall.
func (a *attempt) compareShards() error {
	comparison, err := a.newComparison()
	if err != nil {
		return err
	}
	defer comparison.close()
	outputs, err := listFiles(a.dir)
	if err != nil {
		return err
	}
	hasShard := false
	for _, path := range outputs {
		if isShard(a.task.unit.Directories[0], path) {
			hasShard = true
			if err := copyFileTo(comparison.output, filepath.Join(a.dir, path)); err != nil {
				return err
			}
			comparison.output.flush()
		}
	}
	if !hasShard {
		return nil // the step writes something other than documents
	}
	if err := copyFileTo(comparison.inputWriter, filepath.Join(a.plan.Out, a.task.shard)); err != nil {
		return err
	}
	return a.writeComparison(a.step.FallbackCall, comparison)
}

// comparison observes the input and the output of a program.
type comparison struct {
	input, output *documentScanner
	// inputWriter feeds input, and copies the data to inputCopy.
	inputWriter io.Writer
	inputCopy   *os.File

	inputCounts, outputCounts map[string]metrics.Count // by dataset
	// outputIdentities counts the output documents by identity.
	outputIdentities map[uint64]int32
	// The sums of the identities are equal if every document was kept.
	inputSum, outputSum uint64
}

func (a *attempt) newComparison() (*comparison, error) {
	inputCopy, err := fileio.CreateScratch(a.getPrivatePath(""))
	if err != nil {
		return nil, err
	}
	c := &comparison{
		inputCopy:        inputCopy,
		inputCounts:      map[string]metrics.Count{},
		outputCounts:     map[string]metrics.Count{},
		outputIdentities: map[uint64]int32{},
	}
	c.input = newDocumentScanner(func(doc *jsonl.Doc) {
		countDocument(c.inputCounts, doc)
		c.inputSum += getIdentity(doc)
	})
	c.output = newDocumentScanner(func(doc *jsonl.Doc) {
		countDocument(c.outputCounts, doc)
		identity := getIdentity(doc)
		c.outputIdentities[identity]++
		c.outputSum += identity
	})
	c.inputWriter = io.MultiWriter(c.input, inputCopy)
	return c, nil
}

func (c *comparison) close() { c.inputCopy.Close() }

func getDataset(doc *jsonl.Doc) string { return string(doc.Field("dataset").Text()) }

func countDocument(counts map[string]metrics.Count, doc *jsonl.Doc) {
	dataset := getDataset(doc)
	counts[dataset] = counts[dataset].Plus(metrics.Count{Documents: 1, Bytes: int64(len(doc.Text()))})
}

// getIdentity hashes a document's id, or its text if it has no id.
func getIdentity(doc *jsonl.Doc) uint64 {
	if id := doc.ID(); id.Exists() {
		return xxhash.Sum64(id.Text())
	}
	return xxhash.Sum64(doc.Text())
}

func sumCounts(counts map[string]metrics.Count) (total metrics.Count) {
	for _, count := range counts {
		total = total.Plus(count)
	}
	return total
}

// writeComparison writes a program's report and rejects. A program that reads or
// writes something other than documents, such as gzip, gets neither.
func (a *attempt) writeComparison(call *Call, c *comparison) error {
	c.input.flush()
	c.output.flush()
	if call.Command == recipe.RunFilter && c.output.err != nil {
		return fmt.Errorf("the output of %s.command: %w", call.Section, c.output.err)
	}
	if c.input.err != nil || c.output.err != nil {
		return nil
	}
	reportPath, rejectsPath, err := a.createReportPaths(call)
	if err != nil {
		return err
	}
	report := &metrics.Report{Version: metrics.ReportVersion, Tool: call.Name}
	rule := "dropped-by-" + call.Name
	droppedCounts, err := c.writeRejects(rejectsPath, call.Name, rule)
	if err != nil {
		return err
	}
	// The identities are unchanged if exactly the missing documents were dropped.
	input, output := sumCounts(c.inputCounts), sumCounts(c.outputCounts)
	if sumCounts(droppedCounts).Documents != input.Documents-output.Documents {
		report.Note("it changed or added ids, so what it dropped is not saved", 0)
		droppedCounts = estimateDropped(c.inputCounts, c.outputCounts)
		if err := os.RemoveAll(rejectsPath); err != nil {
			return err
		}
	}
	for dataset, count := range c.outputCounts {
		metrics.GetOrCreate(&report.Datasets, dataset).Out = count
	}
	for dataset, count := range c.inputCounts {
		totals := metrics.GetOrCreate(&report.Datasets, dataset)
		totals.In = count
		totals.Dropped = droppedCounts[dataset]
		totals.Kept = metrics.Count{Documents: count.Documents - totals.Dropped.Documents, Bytes: count.Bytes - totals.Dropped.Bytes}
		if totals.Dropped.Documents > 0 {
			totals.Rules = map[string]metrics.Count{rule: totals.Dropped}
		}
	}
	for _, totals := range report.Datasets {
		report.Totals.Add(totals)
	}
	data, err := report.JSON()
	if err != nil {
		return err
	}
	return writeFile(reportPath, data)
}

// estimateDropped attributes the decrease in documents to the datasets that shrank.
func estimateDropped(inputCounts, outputCounts map[string]metrics.Count) map[string]metrics.Count {
	dropped := map[string]metrics.Count{}
	remaining := sumCounts(inputCounts).Documents - sumCounts(outputCounts).Documents
	for _, dataset := range slices.Sorted(maps.Keys(inputCounts)) {
		input := inputCounts[dataset]
		documents := min(remaining, input.Documents-outputCounts[dataset].Documents)
		if documents > 0 {
			dropped[dataset] = metrics.Count{Documents: documents, Bytes: int64(float64(input.Bytes) * float64(documents) / float64(input.Documents))}
			remaining -= documents
		}
	}
	return dropped
}

// writeRejects saves each input document whose identity the output lacks, and counts them by dataset.
func (c *comparison) writeRejects(path, tool, rule string) (map[string]metrics.Count, error) {
	if c.inputSum == c.outputSum {
		return nil, nil
	}
	output, err := fileio.Create(path)
	if err != nil {
		return nil, err
	}
	reason, _ := json.Marshal(struct {
		Tool string `json:"tool"`
		Rule string `json:"rule"`
	}{Tool: tool, Rule: rule})
	buffered := bufio.NewWriter(output)
	counts := map[string]metrics.Count{}
	scanner := newDocumentScanner(func(doc *jsonl.Doc) {
		identity := getIdentity(doc)
		if c.outputIdentities[identity] > 0 {
			c.outputIdentities[identity]--
			return
		}
		countDocument(counts, doc)
		doc.Set(jsonl.InMetadata, metrics.RejectedKey, reason)
		_, _ = buffered.Write(append(doc.AppendTo(buffered.AvailableBuffer()), '\n')) // Flush returns the error
	})
	_, err = io.Copy(scanner, io.NewSectionReader(c.inputCopy, 0, 1<<62))
	scanner.flush()
	return counts, errors.Join(err, buffered.Flush(), output.Commit())
}

// documentScanner is a writer that parses JSON lines. It ignores everything after
// the first line that is not a document.
type documentScanner struct {
	visit      func(*jsonl.Doc)
	parser     jsonl.Parser
	doc        jsonl.Doc
	partial    []byte // the line so far
	lineNumber int
	err        error
}

func newDocumentScanner(visit func(*jsonl.Doc)) *documentScanner {
	return &documentScanner{visit: visit, parser: jsonl.Parser{TextField: "text"}}
}

func (s *documentScanner) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		switch {
		case s.err != nil:
			return len(data), nil
		case line[len(line)-1] != '\n':
			s.partial = append(s.partial, line...)
		case len(s.partial) > 0:
			s.partial = append(s.partial, line...)
			s.flush()
		default:
			s.scanLine(line)
		}
	}
	return len(data), nil
}

// flush scans a last line that has no line break.
func (s *documentScanner) flush() {
	if len(s.partial) > 0 && s.err == nil {
		s.scanLine(s.partial)
	}
	s.partial = s.partial[:0]
}

func (s *documentScanner) scanLine(line []byte) {
	s.lineNumber++
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return
	}
	s.parser.Reset()
	err := jsonl.CheckUTF8(line)
	if err == nil {
		err = s.parser.Parse(&s.doc, line)
	}
	if err == nil {
		err = s.doc.CheckText()
	}
	if err != nil {
		s.err = fmt.Errorf("line %d: %w", s.lineNumber, err)
		return
	}
	s.visit(&s.doc)
}
