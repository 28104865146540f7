package stats

import (
	"bytes"
	"iter"
	"math"

	"jsieve/internal/extsort/counter"
)

// maxLineBytes keeps entire one-line documents out of the table of lines.
const maxLineBytes = 1000

// A Document holds the values of one document that are counted.
type Document struct {
	Text, Dataset, Domain, Host []byte
	Tokens                      int64
	StopWords                   *StopWords
	Groups                      [][]byte  // the values at Plan.GroupBy
	Crosstab                    [][]byte  // the values at Plan.Crosstab
	Values                      []float64 // the numbers at Plan.Histograms; NaN if missing
}

// A Worker adds documents to a Counter. It is not safe for concurrent use.
type Worker struct {
	counter       *Counter
	table         *counter.Table // everything but words
	scanner       wordScanner
	groupKey, key []byte
}

// AddBatch counts documents. The Counter spills only between batches, so a
// long one may exceed the budget.
func (w *Worker) AddBatch(documents iter.Seq[*Document]) error {
	w.addAll(documents)
	return w.counter.spillIfFull()
}

func (w *Worker) addAll(documents iter.Seq[*Document]) {
	c := w.counter
	c.spilling.RLock()
	defer c.spilling.RUnlock()
	c.vocabulary.resizing.RLock()
	defer c.vocabulary.resizing.RUnlock()
	for d := range documents {
		w.addDocument(d)
	}
	c.unitCount.Add(w.scanner.newUnits)
	c.groupBytes.Add(w.scanner.newBytes)
	w.scanner.newUnits, w.scanner.newBytes = 0, 0
}

func (w *Worker) addDocument(d *Document) {
	w.groupKey = appendName(appendName(w.groupKey[:0], getNameOrUnknown(d.Dataset)), getNameOrUnknown(d.Domain))
	var wordCount int
	if w.counter.plan.HasWordTables() {
		wordCount = w.scanner.add(d.Text, w.groupKey, d.StopWords)
	} else {
		wordCount = w.scanner.segmenter.EstimateWords(d.Text)
	}
	w.add(appendNumber(w.makeKey(keyLength, w.groupKey), float64(wordCount)), 1)
	w.add(w.makeKey(keyBytes, w.groupKey), int64(len(d.Text)))
	if d.Tokens > 0 {
		w.add(w.makeKey(keyTokens, w.groupKey), d.Tokens)
	}
	if len(d.Host) > 0 {
		w.add(w.makeKey(keyHost, d.Host), 1)
	}
	w.addFields(d, wordCount)
	if w.counter.plan.Lines {
		w.addLines(d.Text)
	}
}

func (w *Worker) addFields(d *Document, wordCount int) {
	measures := [...]int64{measureDocs: 1, measureWords: int64(wordCount), measureBytes: int64(len(d.Text)), measureTokens: d.Tokens}
	for field, value := range d.Groups {
		for measure, n := range measures {
			if n > 0 {
				w.add(append(appendName(append(w.key[:0], keyGroup, byte(field)), getNameOrUnknown(value)), byte(measure)), n)
			}
		}
	}
	for field, x := range d.Values {
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			w.add(appendNumber(append(w.key[:0], keyValue, byte(field)), x), 1)
		}
	}
	if len(d.Crosstab) > 0 {
		w.add(append(appendName(w.makeKey(keyCrosstab, nil), getNameOrUnknown(d.Crosstab[0])), getNameOrUnknown(d.Crosstab[1])...), 1)
	}
}

func (w *Worker) addLines(text []byte) {
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && len(line) <= maxLineBytes {
			w.add(w.makeKey(keyLine, line), 1)
		}
	}
}

// makeKey builds a key in the buffer that add retains.
func (w *Worker) makeKey(kind byte, rest []byte) []byte {
	return append(append(w.key[:0], kind), rest...)
}

func (w *Worker) add(key []byte, n int64) {
	w.key = key
	w.table.Add(key, n)
}

var unknown = []byte(Unknown)

func getNameOrUnknown(name []byte) []byte {
	if len(name) == 0 {
		return unknown
	}
	return name
}
