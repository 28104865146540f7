// Package convert opens files of any supported format, and maps their records
// to documents.
//
// A record is one JSON object as a format's reader yields it, with the file's
// own field names. A document is {"text", "id", "metadata"}, or has "html"
// instead of "text" if it is a web page.
package convert

import (
	"fmt"
	"slices"

	"jsieve/internal/dataset"
	"jsieve/internal/format/record"
	"jsieve/internal/stream"
)

// Conversion is a run over some inputs.
type Conversion struct {
	Options
	inputs   []*input
	sidecars openSidecars
	// hasFirstInput is false in a run over a subset that lacks the first source.
	// Notes on the entire listing are left to the run that has it.
	hasFirstInput bool
	xzPool        *record.XZPool // nil unless EnableParallelXZ was called
}

// New lists and names the inputs under paths, and checks them against the pins.
func New(paths []string, options Options) (*Conversion, error) {
	c := &Conversion{Options: options}
	skipped, err := c.listInputs(paths)
	if err != nil {
		return nil, err
	}
	assignIDPrefixes(c.inputs)
	disambiguateNames(c.inputs)
	selected, err := c.selectInputs()
	if err != nil {
		return nil, err
	}
	c.hasFirstInput = len(selected) > 0 && selected[0] == c.inputs[0]
	if err := c.reportSkippedFiles(skipped); err != nil {
		return nil, err
	}
	if c.hasFirstInput {
		c.noteOrphanedSidecars(paths)
		c.noteMissingSidecars()
	}
	if err := c.checkPins(selected); err != nil {
		return nil, err
	}
	c.inputs = selected
	return c, nil
}

func (c *Conversion) noteMissingSidecars() {
	for _, kind := range c.getSidecarKinds() {
		if !slices.ContainsFunc(c.inputs, func(in *input) bool { return dataset.FindSidecar(in.Path, kind) != "" }) {
			c.Note(fmt.Sprintf("no input has a sidecar <key>.%s.jsonl", kind))
		}
	}
}

// HasXZInput reports whether EnableParallelXZ could have an effect.
func (c *Conversion) HasXZInput() bool {
	return slices.ContainsFunc(c.inputs, func(in *input) bool { return isLocalXZ(in.Source) })
}

// EnableParallelXZ lets the blocks of xz files be decompressed on several cores, within memoryBudget bytes.
func (c *Conversion) EnableParallelXZ(coreCount int, memoryBudget int64) {
	c.xzPool = record.NewXZPool(coreCount, memoryBudget)
}

// Sources returns the inputs as the engine reads them.
func (c *Conversion) Sources() []*stream.Source {
	sources := make([]*stream.Source, len(c.inputs))
	for i, in := range c.inputs {
		sources[i] = &stream.Source{
			Path:   in.Path,
			Open:   func() (stream.Input, error) { return c.openInput(in) },
			Remote: in.URL != "",
			Size:   in.Size,
		}
	}
	return sources
}

// Job returns the work of mapping records to documents.
func (c *Conversion) Job() stream.Job {
	return stream.Job{NewWorker: c.newWorker, DecodedField: record.HTMLField, Memory: stream.MemoryCost{PerLineByte: 2}}
}

func (c *Conversion) newWorker() stream.Worker {
	m := newMapper(c)
	worker := stream.Worker{BeginBatch: m.beginBatch, FindText: m.findText}
	if len(c.getSidecarKinds()) == 0 {
		worker.Process = m.emit
	} else {
		worker.Decide = m.joinSidecars
		worker.Finish = m.emit
	}
	return worker
}

// Finish ends a run whose documents were all read.
func (c *Conversion) Finish() error { return c.closeSidecars() }
