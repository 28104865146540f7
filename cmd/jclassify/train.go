package main

import (
	"bytes"
	"fmt"
	"io"

	"jsieve/internal/cli"
	"jsieve/internal/fasttext"
	"jsieve/internal/humanize"
	"jsieve/internal/stream"
)

const (
	// maxLabels catches a --label-field that names an id or the like.
	maxLabels         = 10_000
	maxReportedLabels = 20
)

func runTrain(env *cli.Env, opts *options) error {
	out, err := createModelFile(env, opts)
	if err != nil {
		return err
	}
	examples, err := readExamples(env, opts)
	if err != nil {
		return err
	}
	if examples.LabelCount() < 2 {
		return fmt.Errorf("--label-field %s has %d distinct values, expected at least 2", opts.labelField, examples.LabelCount())
	}
	if opts.charNgrams == "auto" && examples.IsUnspaced() {
		opts.settings.MinCharNgram, opts.settings.MaxCharNgram = 1, 3
		env.Notef("the text has few spaces, so --char-ngrams is 1-3")
	}
	trained, err := fasttext.Train(examples, &opts.settings)
	if err != nil {
		return err
	}
	noteResults(env, trained.Evaluate())
	return trained.Write(out)
}

func createModelFile(env *cli.Env, opts *options) (io.Writer, error) {
	switch {
	case opts.modelFile != "":
		return env.Create(opts.modelFile)
	case env.OutputIsTerminal():
		return nil, cli.Usagef("--train requires --model, the file to write")
	}
	return env.Output()
}

func readExamples(env *cli.Env, opts *options) (*fasttext.Examples, error) {
	examples, memoryLimit := fasttext.NewExamples(opts.heldOutFraction), env.Memory()
	addBatch := func(docs []*stream.Doc) error {
		for _, doc := range docs {
			value := opts.labelPath.Get(&doc.Doc)
			label := value.Text()
			switch {
			case len(label) == 0 || !value.Exists():
				doc.Reject("label-field", stream.None, stream.None)
				continue
			case value.IsArray() || value.IsObject() || bytes.IndexByte(label, 0) >= 0:
				return fmt.Errorf("%s: %s is %.40s, expected one label", doc.Location(), opts.labelField, value)
			}
			examples.Add(doc.Text(), label)
			if examples.LabelCount() > maxLabels {
				return fmt.Errorf("%s: --label-field %s has more than %d distinct values", doc.Location(), opts.labelField, maxLabels)
			}
			if size := examples.EstimateMemory(&opts.settings); size > memoryLimit {
				return fmt.Errorf("%s: the examples so far and their model need %s; raise --memory, or train on a sample (jshuf -n)", doc.Location(), humanize.Bytes(size))
			}
		}
		return nil
	}
	job := stream.Job{NewWorker: func() stream.Worker { return stream.Worker{Decide: addBatch} }, Consumes: true}
	return examples, env.Stream(job)
}

func noteResults(env *cli.Env, results []fasttext.LabelResult) {
	formatRatio := func(part, total int) string {
		if total == 0 {
			return "undefined"
		}
		return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(total))
	}
	var total, correct int
	for i, result := range results {
		total += result.Actual
		correct += result.Correct
		if i < maxReportedLabels && result.Actual+result.Predicted > 0 {
			env.Notef("label %q: precision %s, recall %s", result.Label, formatRatio(result.Correct, result.Predicted), formatRatio(result.Correct, result.Actual))
		}
	}
	env.Notef("accuracy %s on %d held-out documents", formatRatio(correct, total), total)
}
