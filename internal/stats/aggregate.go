package stats

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"jsieve/internal/humanize"
)

// Aggregate is the description of a corpus, as aggregate.json holds it.
type Aggregate struct {
	TotalDocs   int64                        `json:"total_docs"`
	TotalWords  int64                        `json:"total_words"`
	TotalBytes  int64                        `json:"total_bytes"`
	TotalTokens int64                        `json:"total_tokens,omitempty"`
	ByDomain    Groups                       `json:"by_domain"`
	ByDataset   Groups                       `json:"by_dataset"`
	ByField     map[string]Groups            `json:"by_field,omitempty"`
	DocWords    Distribution                 `json:"doc_words"`
	Histograms  map[string]Distribution      `json:"histograms,omitempty"`
	TableUnit   string                       `json:"table_unit,omitempty"` // what the word and n-gram tables count
	Crosstab    *Crosstab                    `json:"crosstab,omitempty"`
	Keywords    *Keywords                    `json:"keywords,omitempty"`
	Tables      [tableCount]Table            `json:"-"`
	Datasets    map[string]*DatasetAggregate `json:"-"`
}

// Groups are the documents by the value of a field.
type Groups map[string]*Group

// A Group is the totals of the documents that share a value.
type Group struct {
	Docs         int64   `json:"doc_count"`
	Words        int64   `json:"word_count"`
	Bytes        int64   `json:"byte_count"`
	Tokens       int64   `json:"token_count,omitempty"`
	AvgWords     float64 `json:"avg_doc_words"`
	WordFraction float64 `json:"share_of_total_words"`
}

// Add adds the totals of other to g.
func (g *Group) Add(other *Group) {
	g.Docs += other.Docs
	g.Words += other.Words
	g.Bytes += other.Bytes
	g.Tokens += other.Tokens
}

// A Crosstab counts documents by the values at two paths.
type Crosstab struct {
	Rows    string                      `json:"rows"`
	Columns string                      `json:"columns"`
	Docs    map[string]map[string]int64 `json:"doc_count"` // by row value, then column value
}

// DatasetAggregate is the description of one dataset.
type DatasetAggregate struct {
	Dataset string `json:"dataset"`
	Domain  string `json:"domain"` // "_mixed" if it has several
	*Group
	DocWords Distribution    `json:"doc_words"`
	Keywords []Term[float64] `json:"keywords,omitempty"`
}

// Keywords are the terms that distinguish each dataset and domain.
type Keywords struct {
	Terms      string                     `json:"terms"`            // "word forms" or "lemmas"
	Lemmatized float64                    `json:"lemmatized_share"` // of the counted words
	ByDataset  map[string][]Term[float64] `json:"by_dataset"`
	ByDomain   map[string][]Term[float64] `json:"by_domain"`
}

// A Table is the Top most frequent terms of one kind. It is disabled if Top is 0.
type Table struct {
	Top   int
	Terms []Term[int64]
}

// The indexes of Aggregate.Tables.
const (
	WordTable = iota
	BigramTable
	TrigramTable
	HostTable
	LineTable
	tableCount
)

// TableNames are the names of Aggregate.Tables.
var TableNames = [tableCount]string{"word", "bigram", "trigram", "host", "line"}

// A Term is a word, n-gram, host or line with its count or score. In JSON it is a pair.
type Term[N int64 | float64] struct {
	Text  string
	Value N
}

// MarshalJSON implements json.Marshaler.
func (t Term[N]) MarshalJSON() ([]byte, error) { return t.appendJSON(nil), nil }

func (t Term[N]) appendJSON(dst []byte) []byte {
	dst, _ = jsontext.AppendQuote(append(dst, '['), t.Text) // replaces invalid UTF-8
	dst = jsontext.AppendFloat(append(dst, ','), float64(t.Value), 64)
	return append(dst, ']')
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Term[N]) UnmarshalJSON(data []byte) error { return t.decodePair(gjson.ParseBytes(data)) }

func (t *Term[N]) decodePair(pair gjson.Result) error {
	text, value := pair.Get("0"), pair.Get("1")
	if text.Type != gjson.String || value.Type != gjson.Number {
		return fmt.Errorf("%.40s is not a [term, number] pair", pair.Raw)
	}
	t.Text, t.Value = text.Str, N(value.Num)
	return nil
}

// fixedKeys is an Aggregate without its methods, and so without the tables,
// whose keys hold their sizes.
type fixedKeys Aggregate

// MarshalJSON implements json.Marshaler. The tables hold tens of thousands of
// pairs, so they are written, and read, without reflection.
func (a *Aggregate) MarshalJSON() ([]byte, error) {
	out, err := json.Marshal((*fixedKeys)(a))
	for n, table := range a.Tables {
		if table.Top == 0 {
			continue
		}
		out = fmt.Appendf(bytes.TrimSuffix(out, []byte("}")), `,"%s_freq_top_%d":[`, TableNames[n], table.Top)
		for _, term := range table.Terms {
			out = append(term.appendJSON(out), ',')
		}
		out = append(bytes.TrimSuffix(out, []byte(",")), "]}"...)
	}
	return out, err
}

// UnmarshalJSON implements json.Unmarshaler.
func (a *Aggregate) UnmarshalJSON(data []byte) error {
	for key, value := range gjson.ParseBytes(data).ForEach {
		for n, name := range TableNames {
			if top, ok := strings.CutPrefix(key.Str, name+"_freq_top_"); ok {
				a.Tables[n].Top, _ = strconv.Atoi(top)
				if err := a.Tables[n].decodeTerms(value); err != nil {
					return fmt.Errorf("%s: %w", key.Str, err)
				}
			}
		}
	}
	return json.Unmarshal(data, (*fixedKeys)(a))
}

func (t *Table) decodeTerms(pairs gjson.Result) error {
	for _, pair := range pairs.ForEach {
		var term Term[int64]
		if err := term.decodePair(pair); err != nil {
			return err
		}
		t.Terms = append(t.Terms, term)
	}
	return nil
}

// SortBySize returns the names of the groups, the one with the most text first.
func (g Groups) SortBySize() []string {
	return humanize.RankKeys(g, func(group *Group) int64 { return group.Bytes })
}

func (g Groups) getOrCreate(name string) *Group {
	if g[name] == nil {
		g[name] = &Group{}
	}
	return g[name]
}

func (g Groups) setRatios(totalWords int64) {
	for _, group := range g {
		group.AvgWords = roundRatio(group.Words, group.Docs, 1e2)
		group.WordFraction = roundRatio(group.Words, totalWords, 1e6)
	}
}

// roundRatio returns a/b rounded to a multiple of 1/scale. If b is 0, so must a be.
func roundRatio(a, b int64, scale float64) float64 {
	return math.Round(float64(a)/float64(max(b, 1))*scale) / scale
}
