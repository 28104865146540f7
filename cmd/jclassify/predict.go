package main

import (
	"fmt"
	"slices"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/fasttext"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// autoLabel selects the positive label, unless the model has a label of that name.
const autoLabel = "auto"

// positiveLabels are the names that quality classifiers commonly give to good text.
var positiveLabels = []string{"hq", "high", "high_quality", "high-quality", "good", "positive", "pos", "keep", "clean", "wiki", "wikipedia"}

// findLabel returns the index of the label that --label names, or -1 without one.
func findLabel(model *fasttext.Model, name string) (int, error) {
	if name == "" {
		return -1, nil
	}
	labels := model.Labels()
	if name != autoLabel || slices.Contains(labels, name) {
		return model.FindLabel(name)
	}
	isPositive := func(label string) bool { return slices.Contains(positiveLabels, strings.ToLower(label)) }
	if len(labels) == 2 && isPositive(labels[0]) != isPositive(labels[1]) {
		return slices.IndexFunc(labels, isPositive), nil
	}
	const maxListed = 20
	return 0, fmt.Errorf("the label of good text is ambiguous; name one of the model's %d: %q", len(labels), labels[:min(len(labels), maxListed)])
}

func runPredict(env *cli.Env, opts *options) error {
	if opts.modelFile == "" {
		return cli.Usagef("--model is required")
	}
	if opts.modelErr != nil {
		return opts.modelErr
	}
	model := opts.model
	labelField := strings.TrimSuffix(opts.scoreField, "_score") + "_label"
	newPredictor := model.NewPredictorFactory(env)
	job := stream.Each(func() func(*stream.Doc) error {
		w := &worker{opts: opts, labels: model.Labels(), label: opts.labelIndex, labelField: labelField, predictor: newPredictor()}
		return w.processDocument
	})
	return env.Stream(job)
}

type worker struct {
	opts       *options
	labels     []string
	label      int // -1 for the best
	labelField string
	predictor  *fasttext.Predictor
	quoted     []byte
}

func (w *worker) processDocument(doc *stream.Doc) error {
	w.predictor.Predict(doc.Text())
	label := w.label
	if label < 0 {
		label = w.predictor.FindBest()
		doc.SetString(w.labelField, w.labels[label])
		doc.KeepOriginal(w.labelField)
	}
	score, err := w.opts.model.GetScore(w.predictor, label, doc)
	if err != nil {
		return err
	}
	doc.SetFloat(w.opts.scoreField, score)
	doc.KeepOriginal(w.opts.scoreField)
	doc.Measure("score", score, w.opts.minScore, w.opts.maxScore)
	switch {
	case score < w.opts.minScore:
		doc.Reject("min-score", score, w.opts.minScore)
	case score > w.opts.maxScore:
		doc.Reject("max-score", score, w.opts.maxScore)
	}
	if doc.Rejected() && doc.Explains() {
		w.quoted = jsonl.AppendString(w.quoted[:0], w.labels[label])
		doc.Detail("label", w.quoted)
	}
	return nil
}
