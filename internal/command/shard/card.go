package shard

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"jsieve/internal/dataset/card"
	"jsieve/internal/format/parquetio"
)

// isBySplit reports whether the groups are a card's splits. Any fields of By
// before the last then choose the configuration.
func (o *Options) isBySplit() bool {
	return len(o.By) > 0 && strings.TrimPrefix(o.By[len(o.By)-1], "metadata.") == "split"
}

// getCardNames returns the configuration and the split that a group belongs to.
func (o *Options) getCardNames(groupDir string) (config, split string, err error) {
	if !o.isBySplit() {
		return card.DefaultConfig, "train", nil
	}
	configDir, split := path.Split(groupDir)
	config = strings.ReplaceAll(strings.TrimSuffix(configDir, "/"), "/", "-")
	return cmp.Or(config, card.DefaultConfig), split, card.CheckSplitName(split)
}

// renderCard describes groups, which are sorted by directory.
func (w *Writer) renderCard(groups []*group, columns []parquetio.Column) ([]byte, error) {
	result := *w.Card
	var fileNames []string
	for _, g := range groups {
		for _, s := range g.shards {
			fileNames = append(fileNames, s.Path)
		}
	}
	slices.Sort(fileNames)
	if !w.isBySplit() {
		split, err := w.describeSplit("train", w.getAnyGroupGlob(), groups, fileNames)
		if err != nil {
			return nil, err
		}
		result.Configs = []card.Config{{Name: card.DefaultConfig, Columns: columns, Splits: []card.Split{split}}}
		return result.Render()
	}
	configDirs := map[string]string{}
	for _, g := range groups {
		configName, splitName, err := w.getCardNames(g.dir)
		if err != nil {
			return nil, err
		}
		configDir, isKnown := configDirs[configName]
		if !isKnown {
			configDirs[configName] = path.Dir(g.dir)
			result.Configs = append(result.Configs, card.Config{Name: configName, Columns: columns})
		} else if configDir != path.Dir(g.dir) {
			return nil, fmt.Errorf("--by: %s and %s would both be the configuration %q of the card", configDir, path.Dir(g.dir), configName)
		}
		split, err := w.describeSplit(splitName, g.dir, []*group{g}, fileNames)
		if err != nil {
			return nil, err
		}
		config := &result.Configs[len(result.Configs)-1]
		config.Splits = append(config.Splits, split)
	}
	return result.Render()
}

// describeSplit measures the shards of groups, and finds a glob that matches
// them and no other file. fileNames are the sorted names of all shards.
func (w *Writer) describeSplit(name, groupGlob string, groups []*group, fileNames []string) (card.Split, error) {
	split := card.Split{Name: name, Path: w.getShortGlob(groupGlob)}
	shardCount := 0
	for _, g := range groups {
		shardCount += len(g.shards)
		for _, s := range g.shards {
			split.Rows += s.Rows
			split.DataBytes += s.DataBytes
			split.FileBytes += s.Bytes
		}
	}
	unmanagedFile, err := w.dir.findUnmanagedFile(split.Path)
	if unmanagedFile == "" && countMatches(split.Path, fileNames) == shardCount {
		return split, err
	}
	number := strings.Repeat("[0-9]", getNumberWidth(0))
	if getNumberWidth(shardCount) > getNumberWidth(0) {
		number += "*"
	}
	split.Path = w.expandName(groupGlob, number, number) + w.getSuffix()
	return split, err
}

// getShortGlob returns data/train-* for the name data/train-{n}-of-{total}.
func (o *Options) getShortGlob(groupGlob string) string {
	glob := o.expandName(groupGlob, "*", "*")
	for strings.Contains(glob, "**") { // which would match subdirectories
		glob = strings.ReplaceAll(glob, "**", "*")
	}
	if prefix, found := strings.CutSuffix(glob, "-*-of-*"); found {
		return prefix + "-*"
	}
	return glob + o.getSuffix()
}

// countMatches counts the sorted names that match a glob whose only wildcard is *.
func countMatches(glob string, sortedNames []string) (count int) {
	prefix, _, _ := strings.Cut(glob, "*")
	first, _ := slices.BinarySearch(sortedNames, prefix)
	for _, name := range sortedNames[first:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if isMatch, _ := path.Match(glob, name); isMatch { // Options.Check has validated the pattern
			count++
		}
	}
	return count
}
