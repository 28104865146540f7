package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/pretty"

	"jsieve/internal/cli"
	"jsieve/internal/dataset"
	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/stats"
)

const datasetsDir = "per_dataset"

// encodeJSON gives a line to each group, term and bin, where package json would give each number one.
func encodeJSON(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	return pretty.PrettyOptions(data, &pretty.Options{Width: 200, Indent: "  "}), err
}

func readAggregate(dir string) (*stats.Aggregate, error) {
	return fileio.ReadJSON(filepath.Join(dir, metrics.AggregateFile), func(a *stats.Aggregate) error {
		if a.ByDataset == nil {
			return errors.New("not a result of jstats")
		}
		return nil
	})
}

// writeDirectory writes the aggregate last, and removes the files of the
// datasets that only the previous aggregate had.
func writeDirectory(env *cli.Env, dir string, a *stats.Aggregate) error {
	previous, err := readAggregate(dir)
	if err != nil {
		previous = &stats.Aggregate{}
	}
	if previous.TotalDocs > 0 {
		if err := env.CheckEmptyInput(dir); err != nil {
			return err
		}
		if err := env.WaitForNextCommand(); err != nil {
			return err
		}
	}
	if err := env.PrepareCommit(); err != nil {
		return err
	}
	write := func(path string, v any) error {
		data, err := encodeJSON(v)
		if err != nil {
			return err
		}
		return fileio.WriteFile(path, data)
	}
	current := listDatasetFiles(dir, a)
	for path := range listDatasetFiles(dir, previous) {
		if _, isCurrent := current[path]; !isCurrent {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fileio.WrapPathError(path, err)
			}
		}
	}
	for path, name := range current {
		if err := write(path, a.Datasets[name]); err != nil {
			return err
		}
	}
	return write(filepath.Join(dir, metrics.AggregateFile), a)
}

// listDatasetFiles maps paths to datasets, which are named as jshard names their directories.
func listDatasetFiles(dir string, a *stats.Aggregate) map[string]string {
	paths, names := map[string]string{}, dataset.NewFileNameSet()
	for _, name := range slices.Sorted(maps.Keys(a.ByDataset)) {
		paths[filepath.Join(dir, datasetsDir, names.AssignValue(name)+".json")] = name
	}
	return paths
}
