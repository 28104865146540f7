package export

import (
	"path/filepath"
	"slices"

	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
)

// recordCounts classifies the input records of a build that were not retained.
type recordCounts struct {
	read, unreadable, duplicates int64
	quarantined                  map[string]int64 // by "tool rule"
}

func (c *recordCounts) addDropped(tool, rule string, count int64) {
	switch {
	case count == 0:
	case rule == metrics.BadLineRule:
		c.unreadable += count
	case tool == metrics.ToolDedup:
		c.duplicates += count
	default:
		metrics.Put(&c.quarantined, tool+" "+rule, c.quarantined[tool+" "+rule]+count)
	}
}

func (c *recordCounts) sumQuarantined() (total int64) {
	for _, count := range c.quarantined {
		total += count
	}
	return total
}

// readRecordCounts sums the reports of the build in dir. It returns nil if that of the conversion is absent.
func readRecordCounts(dir string) (*recordCounts, error) {
	logsDir := filepath.Join(dir, metrics.LogsDir)
	if fileio.IsMissing(logsDir) {
		return nil, nil
	}
	stages, err := metrics.ReadStages(logsDir)
	if err != nil || !slices.ContainsFunc(stages, func(s *metrics.Stage) bool { return s.Tool == metrics.ToolConvert }) {
		return nil, err
	}
	counts := new(recordCounts)
	for _, stage := range stages {
		if stage.Tool == metrics.ToolConvert {
			counts.read += stage.In.Documents
		}
		counts.addDropped(stage.Tool, metrics.BadLineRule, stage.Bad.Documents)
		for rule, count := range stage.Rules {
			counts.addDropped(stage.Tool, rule, count.Documents)
		}
	}
	return counts, nil
}
