package stream

import (
	"io"

	"jsieve/internal/metrics"
)

// Scan is Run for auxiliary input: it neither writes nor counts documents. Only
// bad lines may still be saved, to options.Rejects.
func Scan(sources []*Source, job Job, options Options) error {
	job.Consumes = true
	options.Out = io.Discard
	options.Detailed, options.ReportByDataset = false, false
	return Run(sources, job, options, new(metrics.Report))
}

// NewFileSources returns a source for each JSONL file.
func NewFileSources(paths ...string) []*Source {
	sources := make([]*Source, len(paths))
	for i, path := range paths {
		sources[i] = &Source{Path: path}
	}
	return sources
}
