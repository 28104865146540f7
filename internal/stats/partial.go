package stats

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"jsieve/internal/extsort"
	"jsieve/internal/extsort/counter"
)

// A partial result is checksummed pages that hold a line with the name and
// version of the format, a line with the plan in JSON, and one run.
const (
	partialName    = "jstats partial "
	partialVersion = partialName + "1\n"
)

// WritePartial merges counts into a partial result.
func WritePartial(w io.Writer, counts Counts, plan Plan) error {
	pages := extsort.NewPageWriter(w)
	out := extsort.NewBuffer(pages)
	_, _ = io.WriteString(out, partialVersion) // write errors are sticky until Flush
	err := cmp.Or(json.NewEncoder(out).Encode(plan), counts.MergeInto(counter.NewWriter(out)))
	// The trailer detects truncation at a page boundary, which no checksum does.
	_, _ = io.WriteString(out, partialVersion)
	return cmp.Or(err, out.Flush(), pages.Close())
}

// ReadPartial returns the plan and the stored run of a partial result.
func ReadPartial(file io.ReaderAt, size int64) (plan Plan, run *io.SectionReader, err error) {
	magic := make([]byte, len(partialVersion))
	if _, err := file.ReadAt(magic, 0); err != nil && err != io.EOF {
		return plan, nil, err
	}
	if !bytes.HasPrefix(magic, []byte(partialName)) {
		return plan, nil, errors.New("not a partial result; jstats --partial writes those")
	}
	if string(magic) != partialVersion {
		return plan, nil, fmt.Errorf("unsupported format %q, expected %q", bytes.TrimSpace(magic), strings.TrimSpace(partialVersion))
	}
	pages := extsort.ReadPages(file, size)
	start, end := int64(len(magic)), pages.Size()-int64(len(magic))
	if _, err := pages.ReadAt(magic, max(end, 0)); err != nil || end < start || string(magic) != partialVersion {
		return plan, nil, extsort.ErrChecksum
	}
	line, err := bufio.NewReader(io.NewSectionReader(pages, start, end-start)).ReadBytes('\n')
	if err != nil {
		return plan, nil, err
	}
	start += int64(len(line))
	err = json.Unmarshal(line, &plan)
	return plan, io.NewSectionReader(pages, start, end-start), err
}

// FindDifferences returns the flags whose values differ between the plans.
func (p Plan) FindDifferences(q Plan) (flags []string) {
	for flag, same := range map[string]bool{
		"top-k-words": p.Words == q.Words, "top-k-ngrams": p.Ngrams == q.Ngrams, "compute-keywords": p.Keywords == q.Keywords,
		"lang": p.Lang == q.Lang, "stop-words": p.StopWords == q.StopWords, "keep-stop-words": p.KeepStopWords == q.KeepStopWords,
		"top-k-lines": p.Lines == q.Lines, "crosstab": slices.Equal(p.Crosstab, q.Crosstab),
		"group-by": slices.Equal(p.GroupBy, q.GroupBy), "histogram": slices.Equal(p.Histograms, q.Histograms),
	} {
		if !same {
			flags = append(flags, flag)
		}
	}
	slices.Sort(flags)
	return flags
}
