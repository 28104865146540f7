package shard

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"jsieve/internal/dataset"
	"jsieve/internal/dataset/card"
	"jsieve/internal/dataset/manifest"
	"jsieve/internal/fileio"
)

// Options say what is written, and where.
type Options struct {
	Dir         string
	Name        string   // a pattern of {by}, {n} and {total}
	By          []string // the paths of the fields that choose a document's group
	Groups      []string // values of By, joined by slashes, that get a shard even if it is empty
	Format      dataset.Format
	Compression fileio.Compression
	MaxBytes    int64 // of a shard, as uncompressed JSONL
	Fields      []Field
	Manifest    bool
	Card        *card.Card // completed and written, if not nil
	TextField   string
	Cores       int
}

// Check completes the name pattern, and rejects options that cannot work.
func (o *Options) Check() error {
	for _, group := range o.Groups {
		if len(o.By) == 0 || len(o.splitGroup(group)) != len(o.By) {
			return fmt.Errorf("the group %q needs a value for each field of --by, with / between them", group)
		}
	}
	if slices.Contains(o.By, "") {
		return errors.New("--by needs the name of a field")
	}
	if len(o.By) > 0 && !strings.Contains(o.Name, "{by}") {
		o.Name = "{by}/" + o.Name
	}
	example := o.expandName("x", "0", "1")
	_, format := dataset.SplitSuffix(example)
	switch {
	case !strings.Contains(o.Name, "{n}"):
		return errors.New("--name needs {n}, the shard's number")
	case len(o.By) == 0 && strings.Contains(o.Name, "{by}"):
		return errors.New("{by} in --name requires --by")
	case strings.ContainsAny(example, `{}*?[]\`):
		return errors.New(`--name takes {by}, {n} and {total}, and none of *?[]\`)
	case !fs.ValidPath(example) || example[0] == '.':
		return errors.New("--name must be a plain path inside --dir")
	case format != "":
		return errors.New("--name takes no suffix: --format and --compression give it")
	}
	return nil
}

func (o *Options) splitGroup(group string) []string { return strings.SplitN(group, "/", len(o.By)) }

func (o *Options) needsSchema() bool { return o.Format == dataset.Parquet || o.Card != nil }

func (o *Options) expandName(by, number, total string) string {
	return strings.NewReplacer("{by}", by, "{n}", number, "{total}", total).Replace(o.Name)
}

func (o *Options) getSuffix() string {
	if o.Format == dataset.Parquet {
		return ".parquet"
	}
	return ".jsonl" + o.Compression.Suffix()
}

// getNumberWidth returns the number of digits of {n} and {total}. All names of
// a group have the same width, so they sort in the order of the rows.
func getNumberWidth(shardCount int) int { return max(5, len(strconv.Itoa(shardCount))) }

func (o *Options) formatFileName(groupDir string, index, shardCount int) string {
	width := getNumberWidth(shardCount)
	return o.expandName(groupDir, fmt.Sprintf("%0*d", width, index), fmt.Sprintf("%0*d", width, shardCount)) + o.getSuffix()
}

// getAnyGroupGlob returns a glob that matches the directory of every group.
func (o *Options) getAnyGroupGlob() string {
	return strings.TrimSuffix(strings.Repeat("*/", len(o.By)), "/")
}

// getReservedGlobs returns globs for the files that would be mistaken for this run's.
func (o *Options) getReservedGlobs() []string {
	number := strings.Repeat("[0-9]", getNumberWidth(0))
	stem := o.expandName(o.getAnyGroupGlob(), number, number)
	globs := []string{stem + ".jsonl*", stem + ".parquet"}
	if o.Manifest {
		globs = append(globs, manifest.Name)
	}
	if o.Card != nil {
		globs = append(globs, card.Name)
	}
	return globs
}
