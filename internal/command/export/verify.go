package export

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"

	"jsieve/internal/dataset/card"
	"jsieve/internal/dataset/manifest"
	"jsieve/internal/dataset/mix"
	"jsieve/internal/dataset/split"
	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

// A verifier checks one export. Each check may use the fields that earlier checks set.
type verifier struct {
	Reader
	dir string

	data, mixtures shardSet
	summary        *mix.Summary
	summaryBytes   []byte
	catalog        mix.Catalog
	tokenRanges    []tokenRange
	plan           *mix.Plan
}

// Verify checks the export in dir from its files alone, and writes a line to out for each check that passes.
func (r Reader) Verify(out io.Writer, dir string) error {
	v := &verifier{Reader: r, dir: dir}
	checks := []func() (string, error){
		v.verifyFiles, v.verifyDocuments, v.verifySequences, v.verifyTables, v.verifyRecordCounts, v.verifyTokenStore,
	}
	for _, check := range checks {
		message, err := check()
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(out, message); err != nil {
			return err
		}
	}
	return nil
}

func (v *verifier) verifyFiles() (_ string, err error) {
	v.data, err = readShardSet(filepath.Join(v.dir, dataDir))
	if err != nil {
		return "", err
	}
	v.mixtures, err = readShardSet(filepath.Join(v.dir, mixturesDir))
	if err != nil {
		return "", err
	}
	v.summary, v.summaryBytes, err = readSummary(v.mixtures.dir)
	if err != nil {
		return "", err
	}
	err = errors.Join(v.data.Verify(v.data.dir, v.options.Cores), v.mixtures.Verify(v.mixtures.dir, v.options.Cores))
	return fmt.Sprintf("ok: %d files have the sizes and SHA-256 of their manifests", len(v.data.Files)+len(v.mixtures.Files)), err
}

// verifySequences plans the stages again from the documents, and compares every row.
func (v *verifier) verifySequences() (string, error) {
	if planned := v.summary.Documents(); planned != v.data.Rows {
		return "", fmt.Errorf("%s holds %d documents, but the stages were planned for %d", v.data.dir, v.data.Rows, planned)
	}
	v.plan = mix.NewPlan(&v.catalog, v.summary.Recipe, v.options.Cores)
	if err := v.plan.Audit(); err != nil {
		return "", err
	}
	var total int64
	for stageIndex, stageName := range v.summary.Recipe.StageNames() {
		for part := range split.Count {
			var expected []mix.Sequence
			for _, sequence := range v.plan.Sequences(stageIndex, part, 0) {
				expected = append(expected, sequence)
			}
			if err := v.compareSequences(path.Join(stageName, part.String()), part, expected); err != nil {
				return "", err
			}
			total += int64(len(expected))
		}
	}
	if total != v.mixtures.Rows {
		return "", fmt.Errorf("%s holds %d rows, but the recipe's stages have %d", v.mixtures.dir, v.mixtures.Rows, total)
	}
	return fmt.Sprintf("ok: %s sequences replay in order, lie inside their documents and keep to their caps", formatCount(total)), nil
}

func (v *verifier) compareSequences(subdir string, part split.Split, expected []mix.Sequence) error {
	files := v.mixtures.listFilesIn(subdir)
	if rowCount := manifest.New(files).Rows; rowCount != int64(len(expected)) {
		return fmt.Errorf("%s holds %d sequences, but the documents and the recipe give %d", filepath.Join(v.mixtures.dir, subdir), rowCount, len(expected))
	}
	compareRow := func(doc *stream.Doc) error {
		sequence := expected[doc.Position()]
		if id := v.catalog.ID(part, sequence); !bytes.Equal(doc.Top("doc_id").Text(), id) {
			return fmt.Errorf("doc_id is %s, but replays as %q", doc.Top("doc_id"), id)
		}
		for _, column := range [...]struct {
			name     string
			expected int64
		}{
			{name: "sequence_index", expected: doc.Position()},
			{name: "offset_in_document", expected: int64(sequence.Offset)},
			{name: "token_count", expected: int64(sequence.Tokens)},
			{name: "target_count", expected: sequence.Targets()},
		} {
			if actual, ok := doc.Top(column.name).Float(); !ok || actual != float64(column.expected) {
				return fmt.Errorf("%s is %s, but replays as %d", column.name, doc.Top(column.name), column.expected)
			}
		}
		return nil
	}
	return v.consume(v.listSources(v.mixtures, files), stream.Each(func() func(*stream.Doc) error { return compareRow }))
}

// verifyTables checks the summary, and the measured parts of the card. The user may edit its prose.
func (v *verifier) verifyTables() (string, error) {
	measured := v.plan.Summarize()
	if !bytes.Equal(measured.JSON(), v.summaryBytes) {
		return "", fmt.Errorf("%s differs from what the files hold", filepath.Join(v.mixtures.dir, summaryFile))
	}
	cardPath := filepath.Join(v.dir, card.Name)
	actual, err := os.ReadFile(cardPath)
	if err != nil {
		return "", fileio.WrapPathError(cardPath, err)
	}
	actual = bytes.ReplaceAll(actual, []byte("\r\n"), []byte("\n"))

	minimalCard, err := newCardWithConfigs(v.data, v.mixtures, measured).Render()
	if err != nil {
		return "", err
	}
	frontMatter, _, _ := bytes.Cut(minimalCard[len("---\n"):], []byte("---\n"))
	expectedParts := []string{string(frontMatter), FormatTables(measured)}
	if bytes.Contains(actual, []byte("## "+registerTitle+"\n")) { // optional in a card of mix.Version 1
		register, err := v.readLicenseRegister(v.data)
		if err != nil {
			return "", err
		}
		expectedParts = append(expectedParts, register.formatTable())
	}
	for _, expected := range expectedParts {
		if !bytes.Contains(actual, []byte(expected)) {
			return "", fmt.Errorf("%s: its configurations or tables differ from what the files hold", cardPath)
		}
	}
	return "ok: sizes, composition, coverage and licences are as the summary and the card report", nil
}

// verifyRecordCounts checks that every record that the build read is retained or in its rejects.
func (v *verifier) verifyRecordCounts() (string, error) {
	reported, err := readRecordCounts(v.dir)
	if err != nil || reported == nil {
		return "skipped: the record counts, as the build's reports are not in " + metrics.LogsDir, err
	}
	actual, err := v.countRejects()
	if err != nil {
		return "", err
	}
	if actual == nil { // users may delete the rejects
		actual = reported
	}
	sum := fmt.Sprintf("%s retained + %s quarantined + %s duplicates + %s unreadable",
		formatCount(v.data.Rows), formatCount(actual.sumQuarantined()), formatCount(actual.duplicates), formatCount(actual.unreadable))
	total := v.data.Rows + actual.sumQuarantined() + actual.duplicates + actual.unreadable
	if reported.read != total || !maps.Equal(actual.quarantined, reported.quarantined) {
		return "", fmt.Errorf("%s records were read, but %s and %s hold %s", formatCount(reported.read), dataDir, metrics.RejectsDir, sum)
	}
	return fmt.Sprintf("ok: %s records = %s", formatCount(reported.read), sum), nil
}

// countRejects counts the saved rejects by reason. It returns nil if there are no rejects files.
func (v *verifier) countRejects() (*recordCounts, error) {
	dir := filepath.Join(v.dir, metrics.RejectsDir)
	if fileio.IsMissing(dir) {
		return nil, nil
	}
	paths, err := fileio.Walk(dir)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	counts := new(recordCounts)
	worker := stream.Worker{Decide: func(docs []*stream.Doc) error {
		for _, doc := range docs {
			reason := doc.Metadata(metrics.RejectedKey)
			counts.addDropped(string(reason.Get("tool").Text()), string(reason.Get("rule").Text()), 1)
		}
		return nil
	}}
	return counts, v.consume(stream.NewFileSources(paths...), stream.Job{NewWorker: func() stream.Worker { return worker }})
}
