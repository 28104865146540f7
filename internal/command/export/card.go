package export

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"jsieve/internal/dataset/card"
	"jsieve/internal/dataset/mix"
	"jsieve/internal/dataset/split"
	"jsieve/internal/format/tokenstore"
	"jsieve/internal/humanize"
)

// cardIntroduction has ~ for the backquote, which a raw string cannot contain.
const cardIntroduction = `# %s

Documents for causal language-model pretraining, normalised, filtered,
deduplicated and split by group, with the sequence maps of %d curriculum stages.

The ~default~ configuration holds the documents with their provenance and rights.
Each other configuration is a stage: its rows, in ~sequence_index~ order, name
~token_count~ tokens from ~offset_in_document~ on in the document whose ~id~ is
~doc_id~. Offsets count tokens, and a document ends with one end marker. Every
token of a sequence but the first is a prediction target. Each stage covers the
validation and test documents completely.

~~~python
from datasets import load_dataset

documents = load_dataset(path, name="default", split="train", streaming=True)
stage = load_dataset(path, name="%s", split="train", streaming=True)
~~~

Domains, scores and the search for personal data are heuristics. Credits and
citations keep their upstream values. Related editions of a text can remain in
different splits.

`

// CardOptions are the parts of a card that cannot be measured from the files.
type CardOptions struct {
	Title     string
	Languages []string
	// TokenizerName overrides the name in the token store.
	TokenizerName string
	// CollectionLicense covers the selection, arrangement and added metadata. It may be empty.
	CollectionLicense string
	// SourceTerms maps source patterns to conditions that their license labels do not state.
	SourceTerms map[string]string
}

// RenderCard returns the dataset card of the export in poolDir, whose sequences are in sequencesDir.
func (r Reader) RenderCard(poolDir, sequencesDir string, opts CardOptions) ([]byte, error) {
	summary, _, err := readSummary(sequencesDir)
	if err != nil {
		return nil, err
	}
	data, err := readShardSet(filepath.Join(poolDir, dataDir))
	if err != nil {
		return nil, err
	}
	sequences, err := readShardSet(sequencesDir)
	if err != nil {
		return nil, err
	}
	store, err := readStoreDescription(poolDir)
	if err != nil {
		return nil, err
	}
	counts, err := readRecordCounts(poolDir)
	if err != nil {
		return nil, err
	}
	register, err := r.readLicenseRegister(data)
	if err != nil {
		return nil, err
	}

	var text markdown
	fmt.Fprintf(&text, strings.ReplaceAll(cardIntroduction, "~", "`"), opts.Title, len(summary.Stages), summary.Stages[0].Name)
	text.writeTokenizer(store, opts.TokenizerName)
	if counts != nil {
		text.writeRecordCounts(counts, summary.Documents())
	}
	text.WriteString(FormatTables(summary) + "\n")
	text.writeCollectionLicense(opts.CollectionLicense)
	text.WriteString(register.formatTable())
	text.writeSourceTerms(register, opts.SourceTerms)

	c := newCardWithConfigs(data, sequences, summary)
	c.Header = map[string]any{"pretty_name": opts.Title, "license": "other", "task_categories": []string{"text-generation"}}
	if len(opts.Languages) > 0 {
		c.Header["language"] = opts.Languages
	}
	c.Text = text.String()
	return c.Render()
}

// newCardWithConfigs returns a card that has only the configurations.
func newCardWithConfigs(data, sequences shardSet, summary *mix.Summary) *card.Card {
	c := &card.Card{Configs: []card.Config{data.buildConfig(card.DefaultConfig, dataDir, "")}}
	for _, stage := range summary.Stages {
		c.Configs = append(c.Configs, sequences.buildConfig(stage.Name, mixturesDir, stage.Name))
	}
	return c
}

// buildConfig describes the splits below subdir. root is the shard set's path relative to the card.
func (s shardSet) buildConfig(name, root, subdir string) card.Config {
	config := card.Config{Name: name, Columns: s.Columns}
	for part := range split.Count {
		splitDir := path.Join(subdir, part.String())
		size := card.Split{Name: part.String(), Path: path.Join(root, splitDir, "*.parquet")}
		for _, file := range s.listFilesIn(splitDir) {
			size.Rows += file.Rows
			size.FileBytes += file.Bytes
			size.DataBytes += file.DataBytes
		}
		config.Splits = append(config.Splits, size)
	}
	return config
}

// writeTokenizer identifies the tokenizer that offsets refer to. store is nil if the export has none.
func (m *markdown) writeTokenizer(store *tokenstore.Description, name string) {
	m.startTextTable("Tokenizer", "Property", "Value")
	switch {
	case store == nil:
		m.writeRow("Tokenizer", cmp.Or(name, "not recorded"))
	case store.TokenizerSHA256 == "":
		m.writeRow("Tokenizer", "none: a token is one byte of the text in UTF-8")
	default:
		m.writeRow("Tokenizer", cmp.Or(name, store.TokenizerName, "a Hugging Face tokenizer.json"))
		m.writeRow("SHA-256 of its file", store.TokenizerSHA256)
	}
	if store != nil {
		m.writeRow("Vocabulary size", humanize.Thousands(int64(store.VocabSize)))
		m.writeRow("Id of the end marker", strconv.FormatUint(uint64(store.EOS), 10))
	}
	m.WriteString("\nOffsets and token counts refer to this encoding of `text`, with no special token but the end marker.\n\n")
}

func (m *markdown) writeRecordCounts(counts *recordCounts, retained int64) {
	m.startNumericTable("Records", "Outcome", "Records")
	m.writeRow("Retained", humanize.Thousands(retained))
	m.writeRow("Duplicates", humanize.Thousands(counts.duplicates))
	for _, reason := range humanize.RankCounts(counts.quarantined) {
		m.writeRow("Quarantined by "+reason, humanize.Thousands(counts.quarantined[reason]))
	}
	if counts.unreadable > 0 {
		m.writeRow("Unreadable", humanize.Thousands(counts.unreadable))
	}
	m.writeRow("Read in all", humanize.Thousands(counts.read))
	m.WriteByte('\n')
}

func (m *markdown) writeCollectionLicense(name string) {
	m.writeHeading("Collection licence")
	if name == "" {
		m.WriteString("No licence is declared for the selection, arrangement and added metadata of this collection.\n")
	} else {
		fmt.Fprintf(m, "The selection, arrangement and added metadata of this collection are offered under %s,\n"+
			"as far as their contributor holds rights in them.\n", markdownEscaper.Replace(name))
	}
	m.WriteString("Each text keeps its own terms, so the card declares `license: other`. The column `license` is the\n" +
		"source's label, and `license_expression` its normal form. A public-domain or official-document\n" +
		"status is not a CC0 grant. These tables repeat what sources declare, and are no legal clearance.\n\n")
}
