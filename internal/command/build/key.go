package build

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// The names, and name prefixes, of the key inputs that are not settings. Records store them.
const (
	pipelineKeyInput  = "the pipeline"
	datasetsKeyInput  = "datasets"
	orderKeyInput     = "the order of IN"
	maskingKeyInput   = "masked rejects"
	sourceKeyPrefix   = "source "
	upstreamKeyPrefix = "upstream "
)

// computeKeys completes each unit: its key, and the number of its tasks.
func (p *Plan) computeKeys() {
	for _, variant := range p.Variants {
		for _, step := range variant.Steps {
			p.MasksRejects = p.MasksRejects || slices.ContainsFunc(step.Calls, func(call *Call) bool { return call.Command == metrics.ToolPII })
		}
	}
	for _, u := range p.Units {
		datasets := p.getDatasets(u)
		u.KeyInputs = map[string]string{datasetsKeyInput: strings.Join(listDatasetNames(datasets), " ")}
		if p.MasksRejects {
			u.KeyInputs[maskingKeyInput] = "true"
		}
		for _, index := range u.Upstream {
			u.KeyInputs[upstreamKeyPrefix+p.Units[index].Name()] = p.Units[index].Key
		}
		if u.Upstream == nil {
			p.addSourceKeyInputs(u)
		}
		u.Key = computeDigest(u.getAllKeyInputs())

		const maxRangeCount = 256
		var textBytes int64
		for _, dataset := range datasets {
			textBytes += dataset.TextBytes
		}
		u.RangeCount = int(min(maxRangeCount, 1+textBytes/p.getShardBytes(u)))
		if u.Upstream == nil {
			u.InputRuns = p.splitIntoRuns(u)
		}
	}
}

func (p *Plan) addSourceKeyInputs(u *Unit) {
	for _, dataset := range p.getDatasets(u) {
		for name, fingerprint := range dataset.fingerprints {
			u.KeyInputs[sourceKeyPrefix+name] = fingerprint
		}
	}
	// Deduplication keeps the first copy, and a shuffle depends on positions.
	readsInOrder := slices.ContainsFunc(u.variant.Steps, func(step *Step) bool {
		return step.pipeline.UsesVariable("inputs") || u.Dataset == "" && step.Each == recipe.EachInput
	})
	if readsInOrder {
		u.KeyInputs[orderKeyInput] = computeDigest(p.sourceNames)
	}
}

func (u *Unit) getAllKeyInputs() map[string]string {
	all := maps.Clone(u.variant.KeyInputs)
	maps.Copy(all, u.KeyInputs)
	return all
}

// getShardBytes returns the size of the shards that the unit's first ancestor writes.
func (p *Plan) getShardBytes(u *Unit) int64 {
	for u.Upstream != nil {
		u = p.Units[u.Upstream[0]]
	}
	const defaultBytes, minBytes = 200e6, 1e3
	size, err := cli.ParseSize(u.variant.KeyInputs["shard.max_shard_bytes"])
	if err != nil {
		return defaultBytes
	}
	return max(size, minBytes)
}

func computeDigest(value any) string {
	data, _ := json.Marshal(value) // plain data; map keys are sorted
	return fmt.Sprintf("%.12x", sha256.Sum256(data))
}

// describeChanges lists the key inputs that differ. Changes upstream are listed
// only if the unit has none of its own.
func describeChanges(old, current map[string]string) string {
	all := maps.Clone(old)
	maps.Copy(all, current)
	var direct, indirect []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		before, existed := old[name]
		after, exists := current[name]
		isSource := strings.HasPrefix(name, sourceKeyPrefix)
		switch {
		case before == after: // a new setting that is empty counts as unchanged
		case strings.HasPrefix(name, upstreamKeyPrefix) || name == orderKeyInput:
			indirect = append(indirect, name+" changed")
		case isSource && !existed:
			direct = append(direct, name+" is new")
		case isSource && !exists:
			direct = append(direct, name+" is gone")
		case isSource || strings.HasSuffix(name, recipe.FileKeySuffix) || name == pipelineKeyInput:
			direct = append(direct, name+" changed")
		default:
			label := strings.Replace(name, " behaviour", " behavior", 1) // records keep the released name
			direct = append(direct, fmt.Sprintf("%s: %s -> %s", label, cmp.Or(before, "unset"), cmp.Or(after, "unset")))
		}
	}
	if len(direct) == 0 {
		direct = indirect
	}
	return cmp.Or(joinAbridged(direct, "; "), "its key changed")
}

func joinAbridged(items []string, separator string) string {
	const maxShown = 4
	if len(items) > maxShown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxShown], separator), len(items)-maxShown)
	}
	return strings.Join(items, separator)
}
