package main

import (
	"jsieve/internal/extsort/shuffle"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

// sample stores only the documents that may be among the first of the order.
// Which of them are is known only at the end, so each carries a tag from which
// it is counted as output: its dataset's index, and the size of its text.
type sample struct {
	seed     uint64
	shuffler *shuffle.Shuffler
	sampler  *shuffle.Sampler
	report   *metrics.Report

	datasets       []string
	datasetIndexes map[string]uint32
}

func newSample(shuffler *shuffle.Shuffler, opts options, report *metrics.Report) *sample {
	return &sample{
		seed:           opts.seed,
		shuffler:       shuffler,
		sampler:        shuffle.NewSampler(opts.sampleSize),
		report:         report,
		datasetIndexes: map[string]uint32{},
	}
}

func (s *sample) newWorker() stream.Worker {
	type candidate struct {
		key, tag uint64
		line     []byte
	}
	var candidates []candidate
	admit := func(docs []*stream.Doc) error {
		candidates = candidates[:0]
		for _, d := range docs {
			d.Absorb()
			if key := shuffle.Key(s.seed, d.Position()); s.sampler.Admit(key) {
				candidates = append(candidates, candidate{key: key, tag: s.getTag(d), line: d.Line()})
			}
		}
		return nil
	}
	store := func([]*stream.Doc) error {
		for _, c := range candidates {
			if err := s.shuffler.Add(c.key, c.tag, c.line); err != nil {
				return err
			}
		}
		return nil
	}
	return stream.Worker{Steps: []stream.Step{{Name: "admit", Ordered: true, Run: admit}, {Run: store}}}
}

func (s *sample) getTag(d *stream.Doc) uint64 {
	dataset := d.Field("dataset").Text()
	index, ok := s.datasetIndexes[string(dataset)]
	if !ok {
		index = uint32(len(s.datasets))
		s.datasets = append(s.datasets, string(dataset))
		s.datasetIndexes[s.datasets[index]] = index
	}
	return uint64(index)<<32 | uint64(len(d.Text()))
}

func (s *sample) countOutput(tag uint64) {
	textBytes := int(uint32(tag))
	s.report.Out.AddDocument(textBytes)
	if totals := s.report.Datasets[s.datasets[tag>>32]]; totals != nil {
		totals.Out.AddDocument(textBytes)
	}
}
