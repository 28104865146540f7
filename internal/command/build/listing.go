package build

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/dataset"
	"jsieve/internal/dataset/remote"
	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// inputLister groups input files into the datasets of a plan, as jconvert does.
type inputLister struct {
	plan   *Plan
	client *remote.Client
	// format and isNamedByInput are jconvert's --from and --dataset-from=input.
	format         dataset.Format
	isNamedByInput bool
	extractsHTML   bool
	hasPins        bool
	// isByDataset is set if the first stage reads each dataset separately.
	isByDataset bool
	byName      map[string]*Dataset
}

func newInputLister(p *Plan, config *recipe.Config, first recipe.Stage) (*inputLister, error) {
	lister := &inputLister{plan: p, isByDataset: first.PerDataset, extractsHTML: extractsHTML(first), byName: map[string]*Dataset{}}
	baseURL := ""
	for _, step := range first.Steps {
		lister.isByDataset = lister.isByDataset || step.Pipeline.HasCall(recipe.NextDataset)
		for _, call := range step.Pipeline.Calls {
			if call.Command != metrics.ToolConvert || call.Section == "" {
				continue
			}
			settings, err := config.Resolve(call.Section, "")
			if err != nil {
				return nil, err
			}
			lister.format = dataset.Format(settings.KeyInputs[call.Section+".from"])
			lister.isNamedByInput = settings.KeyInputs[call.Section+".dataset_from"] == "input"
			baseURL = settings.KeyInputs[call.Section+".base_url"]
			lister.hasPins = settings.KeyInputs[call.Section+".pin"] != ""
		}
	}
	lister.client = remote.NewClient(baseURL, remote.DefaultRetries)
	return lister, nil
}

func (l *inputLister) addInput(input string) error {
	p := l.plan
	sources, skipped, err := l.client.List(input, l.format)
	if err != nil {
		return fmt.Errorf("IN: %w", err)
	}
	isPathList := l.client.IsPathList(input)
	if !l.extractsHTML && l.format != dataset.HTML && !isPathList {
		sources, skipped = dataset.ExcludeHTML(input, sources, skipped)
	}
	isUsedSidecar := map[string]bool{}
	mayHaveSidecars := len(sources) == 1 || slices.ContainsFunc(skipped, func(entry dataset.Skipped) bool { return entry.Reason == dataset.IsSidecar })
	for _, source := range sources {
		name, path := source.Dataset, source.Path
		_, below, isNested := strings.Cut(source.Name, "/")
		switch {
		case isPathList:
			path = input
		case l.isNamedByInput && source.Path != input:
			name = filepath.Base(input)
			path = input
		case isNested && source.URL != "":
			path = strings.TrimSuffix(source.Path, below) // without the slash, an object of that key would match
		case isNested:
			path = strings.TrimSuffix(source.Path, "/"+below)
		}
		if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || l.isByDataset && name[0] == '.' {
			return fmt.Errorf("IN: %q cannot name a dataset; rename the file", name)
		}
		d := l.byName[name]
		if d == nil {
			d = &Dataset{Name: name, fingerprints: map[string]string{}}
			l.byName[name] = d
			p.allDatasets = append(p.allDatasets, d)
		}
		if !slices.Contains(d.Paths, path) {
			d.Paths = append(d.Paths, path)
		}
		position := len(p.sourceNames)
		p.sourceNames = append(p.sourceNames, source.Name)
		if source.URL != "" {
			d.IsSingleFile = false
			if err := l.addRemoteFile(d, source, position, isPathList); err != nil {
				return fmt.Errorf("IN: %w", err)
			}
			continue
		}
		var sidecars []string
		if mayHaveSidecars {
			sidecars = findSidecars(source)
		}
		for _, sidecar := range sidecars {
			isUsedSidecar[sidecar] = true
		}
		if err := d.addFile(source, sidecars, position); err != nil {
			return err
		}
		d.IsSingleFile = len(d.files) == 1 && path == source.Path && !d.isPipe && sidecars == nil && !l.hasPins
	}
	for _, entry := range skipped {
		if entry.Reason == dataset.IsSidecar {
			entry.Reason += " that matches no source"
		}
		if filepath.Base(entry.Path)[0] != '.' && !isUsedSidecar[entry.Path] {
			p.warnings = append(p.warnings, fmt.Sprintf("skipped %s: %s", entry.Path, entry.Reason))
		}
	}
	return nil
}

// addRemoteFile keys a remote source by its version. The entries of a path list
// are too many to request, so they are keyed by URL and position, and each is
// assumed to be large enough for a task of its own.
func (l *inputLister) addRemoteFile(d *Dataset, source dataset.Source, position int, isInPathList bool) error {
	const assumedBytes = 100e6
	var size int64
	version := fmt.Sprintf("entry %d at %s", len(d.files), computeDigest(remote.RemoveSignature(source.URL)))
	if !isInPathList {
		var err error
		size, version, err = l.client.GetVersion(source)
		if err != nil {
			return fileio.WrapPathError(source.Path, err)
		}
	}
	d.fingerprints[source.Name] += version + ";"
	file := inputFile{path: source.Path, position: position, fileBytes: cmp.Or(size, assumedBytes), isSizeUnknown: size == 0}
	file.textBytes = file.fileBytes * estimateExpansion(source)
	d.appendFile(file)
	return nil
}

func (d *Dataset) appendFile(file inputFile) {
	d.files = append(d.files, file)
	d.FileBytes += file.fileBytes
	d.TextBytes += file.textBytes
}

func findSidecars(source dataset.Source) (paths []string) {
	for _, kind := range dataset.SidecarKinds {
		if sidecar := dataset.FindSidecar(source.Path, kind); sidecar != "" {
			paths = append(paths, sidecar)
		}
	}
	return paths
}

func (d *Dataset) addFile(source dataset.Source, sidecars []string, position int) error {
	file := inputFile{path: source.Path, position: position}
	for _, path := range append([]string{source.Path}, sidecars...) {
		var info fs.FileInfo
		if path != fileio.Stdio {
			var err error
			info, err = os.Stat(path)
			if err != nil {
				return fileio.WrapPathError(path, err)
			}
		}
		name := filepath.Join(filepath.Dir(source.Name), filepath.Base(path))
		if info == nil || !info.Mode().IsRegular() {
			d.isPipe = true
			d.fingerprints[name] = fmt.Sprint("pipe ", rand.Uint64()) // its contents are unknown
			continue
		}
		// Two inputs can hold files of one name, hence the +=.
		d.fingerprints[name] += fmt.Sprintf("%d bytes at %d;", info.Size(), info.ModTime().UnixNano())
		if path == source.Path {
			file.fileBytes = info.Size()
			file.textBytes = info.Size() * estimateExpansion(source)
		}
	}
	d.appendFile(file)
	return nil
}

// estimateExpansion returns how many times larger a source is as JSONL. It
// affects only how the work is divided.
func estimateExpansion(source dataset.Source) int64 {
	const compressionRatio = 3
	if source.Format == dataset.Parquet || dataset.HasCompressionSuffix(source.Path) {
		return compressionRatio
	}
	return 1
}
