package stream

import (
	"maps"
	"math"
	"slices"

	"jsieve/internal/metrics"
)

const datasetKey = "dataset"

// counts is a worker's part of the Report, in a form that is fast to update.
type counts struct {
	total    metrics.Totals
	datasets map[string]*metrics.Totals
	signals  map[string]*signalCounts
	// recent holds the last document's signals by their order, which the next nearly always repeats.
	recent []*signalCounts
	notes  map[string]int64
	// byDataset has the notes and signals of each dataset.
	byDataset map[string]*counts
}

type signalCounts struct {
	name string
	// Each bin is counted in dense (by its key less firstDenseBin), zeros or sparse.
	dense      [32 * 16]int64
	zeros      int64
	sparse     map[uint64]int64
	limits     map[float64]bool
	lastLimits [2]uint64 // the bits of the limits last put in the map
}

// firstDenseBin is the key of 2^-12.
const firstDenseBin = (1023 - 12) << (52 - binShift)

func (c *counts) count(d *Doc, options *Options) {
	countDocument(&c.total, d)
	c.countNotes(d)
	if !options.Detailed {
		return
	}
	name := d.Field(datasetKey).Text()
	totals := c.datasets[string(name)] // a lookup does not allocate the string
	if totals == nil {
		totals = metrics.GetOrCreate(&c.datasets, string(name))
	}
	countDocument(totals, d)
	c.countSignals(d)
	if options.ReportByDataset {
		dataset := c.byDataset[string(name)]
		if dataset == nil {
			dataset = metrics.GetOrCreate(&c.byDataset, string(name))
		}
		dataset.countNotes(d)
		dataset.countSignals(d)
	}
}

func (c *counts) countNotes(d *Doc) {
	for _, note := range d.notes {
		metrics.Put(&c.notes, note, c.notes[note]+1)
	}
}

func (c *counts) countSignals(d *Doc) {
	for i := range d.measured {
		m := &d.measured[i]
		if i == len(c.recent) || c.recent[i].name != m.signal {
			c.recent = append(c.recent[:i], metrics.GetOrCreate(&c.signals, m.signal))
			c.recent[i].name = m.signal
		}
		c.recent[i].count(m)
	}
}

func countDocument(t *metrics.Totals, d *Doc) {
	t.In.AddDocument(d.inputBytes)
	if d.rule != "" {
		t.Dropped.AddDocument(d.inputBytes)
		metrics.Put(&t.Rules, d.rule, t.Rules[d.rule].Plus(metrics.Count{Documents: 1, Bytes: int64(d.inputBytes)}))
		return
	}
	t.Kept.AddDocument(d.inputBytes)
	t.Out = t.Out.Plus(d.emitted)
	for _, cut := range d.cuts {
		metrics.Put(&t.Cuts, cut.name, t.Cuts[cut.name].Plus(metrics.Count{Documents: 1, Bytes: int64(cut.bytes)}))
	}
}

func (s *signalCounts) count(m *measurement) {
	if !isFinite(m.value) {
		return
	}
	limits := [2]uint64{math.Float64bits(m.limits[0]), math.Float64bits(m.limits[1])}
	if limits != s.lastLimits || limits == [2]uint64{} {
		s.lastLimits = limits
		for _, limit := range m.limits {
			if isFinite(limit) {
				metrics.Put(&s.limits, limit, true)
			}
		}
	}
	switch key := math.Float64bits(m.value) >> binShift; {
	case key-firstDenseBin < uint64(len(s.dense)):
		s.dense[key-firstDenseBin]++
	case key == 0:
		s.zeros++
	default:
		metrics.Put(&s.sparse, key, s.sparse[key]+1)
	}
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func (c *counts) addTo(report *metrics.Report) {
	partial := &metrics.Report{Totals: c.total, Datasets: c.datasets, Notes: c.notes}
	for name, signal := range c.signals {
		histogram := metrics.GetOrCreate(&partial.Signals, name)
		histogram.Limits = slices.Collect(maps.Keys(signal.limits))
		add := func(key uint64, documents int64) {
			if documents > 0 {
				histogram.Bins = append(histogram.Bins, newBin(key, documents))
			}
		}
		add(0, signal.zeros)
		for i, documents := range signal.dense {
			add(firstDenseBin+uint64(i), documents)
		}
		for key, documents := range signal.sparse {
			add(key, documents)
		}
	}
	for name, dataset := range c.byDataset {
		dataset.addTo(metrics.GetOrCreate(&partial.ByDataset, name))
	}
	report.Add(partial)
}

// binShift leaves a float64's sign, exponent and four bits of its fraction.
const binShift = 48

func newBin(key uint64, documents int64) metrics.Bin {
	if key<<(binShift+1) == 0 {
		return metrics.Bin{Documents: documents}
	}
	near, far := math.Float64frombits(key<<binShift), math.Float64frombits((key+1)<<binShift)
	return metrics.Bin{From: min(near, far), To: max(near, far), Documents: documents}
}
