package convert

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/dataset"
	"jsieve/internal/dataset/remote"
	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
)

// input is a source with what its documents have in common.
type input struct {
	dataset.Source
	datasetJSON jsonl.Value
	idPrefix    string // of the ids that are made from the row
	// isStandardJSON means that the reader escapes strings as the output does.
	// It is set when the source is opened.
	isStandardJSON bool
}

func toValidUTF8(s string) string { return strings.ToValidUTF8(s, "\ufffd") }

func (c *Conversion) listInputs(roots []string) (allSkipped []dataset.Skipped, _ error) {
	for _, root := range roots {
		sources, skipped, err := c.Remote.List(root, c.From)
		if err != nil {
			return nil, err
		}
		isPathList := c.Remote.IsPathList(root)
		root = remote.Redact(root)
		if c.SkipHTML && c.From != dataset.HTML && !isPathList {
			sources, skipped = dataset.ExcludeHTML(root, sources, skipped)
		}
		if len(sources) == 0 {
			return nil, newNoSourcesError(root, skipped)
		}
		allSkipped = append(allSkipped, skipped...)
		for _, source := range sources {
			if source.URL != "" && (len(c.getSidecarKinds()) > 0 || len(c.Pins) > 0) {
				return nil, fmt.Errorf("%s: sidecars and pins require local files; download them first", source.Path)
			}
			if c.DatasetFrom == FromInput && source.Path != root && !isPathList {
				source.Dataset = filepath.Base(fileio.MakeAbsolute(root))
			}
			source.Name = toValidUTF8(source.Name)
			source.Dataset = toValidUTF8(cmp.Or(c.Dataset, source.Dataset))
			c.inputs = append(c.inputs, &input{Source: source, datasetJSON: jsonl.AppendString(nil, source.Dataset)})
		}
	}
	return allSkipped, nil
}

func newNoSourcesError(dir string, skipped []dataset.Skipped) error {
	if len(skipped) == 0 {
		return fmt.Errorf("%s: the directory is empty", dir)
	}
	return fmt.Errorf("%s: the directory holds nothing to read; skipped %s (%s) and %d more (--from names a format)",
		dir, skipped[0].Path, skipped[0].Reason, len(skipped)-1)
}

// selectInputs returns the inputs of OnlyPaths, in the order of the listing.
func (c *Conversion) selectInputs() (selected []*input, _ error) {
	if c.OnlyPaths == nil {
		return c.inputs, nil
	}
	isListed := map[string]bool{}
	for _, path := range c.OnlyPaths {
		isListed[path] = false
	}
	for _, in := range c.inputs {
		if _, isSelected := isListed[in.Path]; isSelected {
			isListed[in.Path] = true
			selected = append(selected, in)
		}
	}
	for _, path := range c.OnlyPaths {
		if !isListed[path] {
			return nil, fmt.Errorf("--only-from names %s, which is not among the inputs", path)
		}
	}
	return selected, nil
}

// assignIDPrefixes makes "dataset:row" unique when a dataset has several files,
// by putting the file's name in it.
func assignIDPrefixes(inputs []*input) {
	useCounts := map[string]int{}
	for _, in := range inputs {
		stem, _ := dataset.SplitSuffix(in.Name)
		in.idPrefix = in.Dataset
		if in.Path != fileio.Stdio && stem != in.Dataset {
			in.idPrefix = path.Join(in.Dataset, strings.TrimPrefix(stem, in.Dataset+"/"))
		}
		useCounts[in.idPrefix]++
		if count := useCounts[in.idPrefix]; count > 1 {
			in.idPrefix += fmt.Sprintf("#%d", count)
		}
	}
}

// disambiguateNames renames files of one name, such as a/0.parquet and
// b/0.parquet, to their paths below their common directory, for provenance.
func disambiguateNames(inputs []*input) {
	inputsByName := map[string][]*input{}
	for _, in := range inputs {
		inputsByName[in.Name] = append(inputsByName[in.Name], in)
	}
	for _, sameNameInputs := range inputsByName {
		if len(sameNameInputs) == 1 || sameNameInputs[0].Path == fileio.Stdio {
			continue
		}
		commonDir := fileio.MakeAbsolute(sameNameInputs[0].Path)
		for _, in := range sameNameInputs {
			for commonDir != "" && !strings.HasPrefix(fileio.MakeAbsolute(in.Path), commonDir+"/") {
				commonDir = commonDir[:max(0, strings.LastIndexByte(commonDir, '/'))]
			}
		}
		for _, in := range sameNameInputs {
			in.Name = toValidUTF8(strings.TrimPrefix(fileio.MakeAbsolute(in.Path), commonDir+"/"))
		}
	}
}

// reportSkippedFiles names the files that will not be read. A requested sidecar
// that matches no source is an error: its documents would lose their attribution.
func (c *Conversion) reportSkippedFiles(skipped []dataset.Skipped) error {
	kinds := c.getSidecarKinds()
	isJoined := map[string]bool{}
	if slices.ContainsFunc(skipped, func(entry dataset.Skipped) bool { return entry.Reason == dataset.IsSidecar }) {
		for _, in := range c.inputs {
			for _, kind := range kinds {
				isJoined[dataset.FindSidecar(in.Path, kind)] = true
			}
		}
	}
	for _, entry := range skipped {
		kind := strings.TrimPrefix(path.Ext(strings.ToLower(dataset.GetKey(entry.Path))), ".")
		switch {
		case isJoined[filepath.Clean(entry.Path)]:
		case entry.Reason == dataset.IsSidecar && slices.Contains(kinds, kind):
			return fmt.Errorf("%s: this sidecar matches no source; that of KEY.parquet, or of any other format, is one KEY.%s.jsonl beside it", entry.Path, kind)
		case c.hasFirstInput:
			c.Note(fmt.Sprintf("skipped %s (%s)", entry.Path, entry.Reason))
		}
	}
	return nil
}

// noteOrphanedSidecars reports sidecars that are beside a file argument and match
// no file there. It is not an error, as the rest of that directory is not input.
func (c *Conversion) noteOrphanedSidecars(arguments []string) {
	if len(c.Joins) == 0 {
		return
	}
	isVisited := map[string]bool{}
	for _, in := range c.inputs {
		dir := filepath.Dir(in.Path)
		if in.Path == fileio.Stdio || isVisited[dir] || !slices.Contains(arguments, in.Path) {
			continue
		}
		isVisited[dir] = true
		entries, _ := os.ReadDir(dir) // a directory that cannot be listed may still be readable
		hasKey := map[string]bool{}
		for _, entry := range entries {
			hasKey[dataset.GetKey(entry.Name())] = true
		}
		for _, entry := range entries {
			stem, format := dataset.SplitSuffix(entry.Name())
			for _, kind := range c.Joins {
				key, isSidecar := strings.CutSuffix(stem, "."+kind)
				if isSidecar && format == dataset.JSONL && !hasKey[key] {
					c.Note(fmt.Sprintf("skipped %s (a sidecar that matches no source)", filepath.Join(dir, entry.Name())))
				}
			}
		}
	}
}
