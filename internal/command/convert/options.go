package convert

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"jsieve/internal/dataset"
	"jsieve/internal/dataset/manifest"
	"jsieve/internal/dataset/remote"
	"jsieve/internal/format/record"
)

// Options say how to read the inputs and what the documents keep.
type Options struct {
	record.Options
	From    dataset.Format // "" uses each file's suffix
	TempDir string
	Remote  *remote.Client
	// SkipHTML skips the HTML files of a directory, unless From is HTML.
	SkipHTML bool
	SkipBad  bool
	// IsReported means that the engine counts by dataset, which it reads from each record.
	IsReported bool

	IDField        string
	NoRowIDs       bool // a record with no id gets none
	Dataset        string
	DatasetFrom    DatasetOrigin
	MetadataFields []string // the fields to keep; nil keeps all
	Constants      []Constant
	Provenance     bool
	Annotations    bool     // join the annotations sidecar line by line
	Joins          []string // kinds of sidecar to join by id

	// Pins, if there are any, are the only files that the inputs may be.
	Pins []manifest.File
	// OnlyPaths, unless nil, are the sources to read. All sources are still
	// listed and named, so ids are those of a run over all of them.
	OnlyPaths []string
}

// DatasetOrigin is what names a dataset when Options.Dataset does not.
type DatasetOrigin string

// The origins.
const (
	FromFile  DatasetOrigin = "file"  // each file of a directory, or each subdirectory
	FromInput DatasetOrigin = "input" // the file or directory that is the argument
)

// Constant is a string that every document gets as metadata.
type Constant struct{ Name, Value string }

// Check rejects options that would give documents two fields of one name, or invalid UTF-8.
func (o *Options) Check() error {
	for _, kind := range o.Joins {
		if !slices.Contains(dataset.SidecarKinds, kind) {
			return fmt.Errorf("--join takes %s, not %q", strings.Join(dataset.SidecarKinds, ", "), kind)
		}
	}
	addedNames := append([]string{string(datasetKey)}, o.getSidecarKinds()...)
	if o.Provenance {
		addedNames = append(addedNames, string(sourceFileKey), string(sourceRowKey))
	}
	for _, constant := range o.Constants {
		assignment := constant.Name + "=" + constant.Value
		if constant.Name == "" || !utf8.ValidString(assignment) {
			return fmt.Errorf("--set %q needs a name, and must be UTF-8", assignment)
		}
		addedNames = append(addedNames, constant.Name)
	}
	for i, name := range o.MetadataFields {
		o.MetadataFields[i] = strings.TrimSpace(name)
	}
	for _, names := range [][]string{addedNames, o.MetadataFields} {
		for i, name := range names {
			if slices.Contains(names[:i], name) {
				return fmt.Errorf("metadata.%s would be written twice", name)
			}
		}
	}
	return nil
}

func (o *Options) getSidecarKinds() []string {
	if o.Annotations && !slices.Contains(o.Joins, annotationsKind) {
		return append([]string{annotationsKind}, o.Joins...)
	}
	return o.Joins
}
