package convert

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"jsieve/internal/dataset"
	"jsieve/internal/dataset/manifest"
	"jsieve/internal/platform/timing"
)

var pinSyntax = regexp.MustCompile(`^(.+)=(\d{1,18}):([0-9a-fA-F]{64})$`)

// ParsePin reads NAME=BYTES:SHA256.
func ParsePin(text string) (manifest.File, error) {
	parts := pinSyntax.FindStringSubmatch(text)
	if parts == nil {
		return manifest.File{}, fmt.Errorf("the pin %q is not NAME=BYTES:SHA256", text)
	}
	size, err := strconv.ParseInt(parts[2], 10, 64)
	return manifest.File{Path: path.Clean(parts[1]), Bytes: size, SHA256: strings.ToLower(parts[3])}, err
}

// checkPins returns an error unless the inputs are exactly the pinned files. A
// sidecar may be pinned too, but need not be. Only the files of selected are hashed.
func (c *Conversion) checkPins(selected []*input) error {
	if len(c.Pins) == 0 {
		return nil
	}
	isPinned := map[string]bool{}
	for _, pin := range c.Pins {
		isPinned[pin.Path] = true
	}
	for _, in := range c.inputs {
		if !isPinned[in.Name] {
			return fmt.Errorf("%s: other inputs are pinned, but no pin is named %q", in.Path, in.Name)
		}
	}
	allPaths := mapPinNamesToPaths(c.inputs)
	for _, pin := range c.Pins {
		if allPaths[pin.Path] == "" {
			return fmt.Errorf("%s is pinned, but is not among the inputs", pin.Path)
		}
	}
	selectedPaths := mapPinNamesToPaths(selected)
	err := timing.RunTasks("hash pinned files", runtime.GOMAXPROCS(0), len(c.Pins), func(_, index int) error {
		if path := selectedPaths[c.Pins[index].Path]; path != "" {
			return c.Pins[index].Check(path)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w as pinned", err)
	}
	return nil
}

func mapPinNamesToPaths(inputs []*input) map[string]string {
	paths := map[string]string{}
	for _, in := range inputs {
		paths[in.Name] = in.Path
		for _, kind := range dataset.SidecarKinds {
			if sidecar := dataset.FindSidecar(in.Path, kind); sidecar != "" {
				paths[path.Join(path.Dir(in.Name), filepath.Base(sidecar))] = sidecar
			}
		}
	}
	return paths
}
