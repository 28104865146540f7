// Package metrics defines the --report format, the keys of a reject reason and
// the names of the directories that hold them.
package metrics

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"jsieve/internal/fileio"
)

// ReportVersion is the version of the --report format.
const ReportVersion = 1

// Report is what --report writes. Bytes are UTF-8 bytes of text, except that a
// bad line counts in full.
type Report struct {
	Version int    `json:"version"`
	Tool    string `json:"tool"`
	Totals
	// Datasets splits the totals by each document's "dataset" field, "" where
	// it has none. Bad lines belong to no dataset.
	Datasets map[string]*Totals    `json:"datasets,omitempty"`
	Signals  map[string]*Histogram `json:"signals,omitempty"`
	// Notes counts the documents that each note applies to; 0 is the entire run.
	Notes map[string]int64 `json:"notes,omitempty"`
	// ByDataset has each dataset's Signals and per-document Notes, for a build
	// that runs one process over several datasets.
	ByDataset map[string]*Report `json:"by_dataset,omitempty"`
}

// Totals accounts for every document: In = Kept + Dropped + Bad.
type Totals struct {
	In      Count `json:"in"`
	Kept    Count `json:"kept"` // as they came in
	Dropped Count `json:"dropped"`
	Bad     Count `json:"bad"`
	Out     Count `json:"out"` // what the kept ones became
	// Rules splits Dropped. Cuts counts the spans taken out of kept documents.
	Rules map[string]Count `json:"rules,omitempty"`
	Cuts  map[string]Count `json:"cuts,omitempty"`
}

// Count is a number of documents and their size.
type Count struct {
	Documents int64 `json:"documents"`
	Bytes     int64 `json:"bytes"`
}

// AddDocument counts one document of the given size.
func (c *Count) AddDocument(bytes int) { *c = c.Plus(Count{Documents: 1, Bytes: int64(bytes)}) }

// Plus returns the sum of two counts.
func (c Count) Plus(other Count) Count {
	return Count{Documents: c.Documents + other.Documents, Bytes: c.Bytes + other.Bytes}
}

// Add adds other to t.
func (t *Totals) Add(other *Totals) {
	t.In, t.Kept, t.Out = t.In.Plus(other.In), t.Kept.Plus(other.Kept), t.Out.Plus(other.Out)
	t.Dropped, t.Bad = t.Dropped.Plus(other.Dropped), t.Bad.Plus(other.Bad)
	for rule, count := range other.Rules {
		Put(&t.Rules, rule, t.Rules[rule].Plus(count))
	}
	for rule, count := range other.Cuts {
		Put(&t.Cuts, rule, t.Cuts[rule].Plus(count))
	}
}

// Add adds other, a report of the same command, to r.
func (r *Report) Add(other *Report) {
	r.Version, r.Tool = ReportVersion, cmp.Or(r.Tool, other.Tool)
	r.Totals.Add(&other.Totals)
	for name, totals := range other.Datasets {
		GetOrCreate(&r.Datasets, name).Add(totals)
	}
	for name, report := range other.ByDataset {
		GetOrCreate(&r.ByDataset, name).Add(report)
	}
	for name, histogram := range other.Signals {
		GetOrCreate(&r.Signals, name).add(histogram)
	}
	for note, documents := range other.Notes {
		r.Note(note, documents)
	}
}

// Note adds a note that applies to the given number of documents.
func (r *Report) Note(note string, documents int64) {
	Put(&r.Notes, note, r.Notes[note]+documents)
}

// JSON returns the content of a --report file.
func (r *Report) JSON() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", " ")
	return append(data, '\n'), err
}

// ReadReport reads a file that --report wrote.
func ReadReport(path string) (*Report, error) {
	return fileio.ReadJSON(path, func(r *Report) error {
		if r.Version != ReportVersion {
			return fmt.Errorf("not a report of version %d", ReportVersion)
		}
		return nil
	})
}

// Histogram is the distribution of one signal, with the limits that were applied to it.
type Histogram struct {
	Limits []float64 `json:"limits,omitempty"`
	Bins   []Bin     `json:"bins"` // in ascending order; empty ones are omitted
}

// Bin counts the values from From to To. Each doubling has sixteen bins, so
// that one layout serves ratios and lengths, and histograms add up.
type Bin struct {
	From      float64 `json:"from"`
	To        float64 `json:"to"`
	Documents int64   `json:"documents"`
}

func (h *Histogram) add(other *Histogram) {
	// A limit that depends on the document has many values; a chart needs only a few.
	const maxLimits = 8
	h.Limits = slices.Compact(slices.Sorted(slices.Values(append(h.Limits, other.Limits...))))
	h.Limits = h.Limits[:min(len(h.Limits), maxLimits)]
	bins := map[float64]Bin{}
	for _, bin := range append(h.Bins, other.Bins...) {
		bin.Documents += bins[bin.From].Documents
		bins[bin.From] = bin
	}
	h.Bins = slices.SortedFunc(maps.Values(bins), func(a, b Bin) int { return cmp.Compare(a.From, b.From) })
}
