package main

import (
	"jsieve/internal/cli"
	"jsieve/internal/dataset/split"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// A splitter is one run of jsplit. It implements stream.TwoPassJob.
type splitter struct {
	*options
	env    *cli.Env
	unions *split.UnionFind
	// copyGroups maps a document's id to the group of one copy of its text.
	copyGroups map[string]split.Group
	// workerCounts has one array per worker, so that cores share no counter.
	workerCounts []*[split.Count]int64
}

func (s *splitter) run() error {
	needsUnions := len(s.copiesFiles) > 0 || len(s.rules.allPins) > 0 && s.rules.hasFamilies()
	if needsUnions {
		return s.runTwoPasses()
	}
	return s.env.Stream(stream.Job{NewWorker: s.NewSecondPassWorker})
}

// NewSecondPassWorker returns a worker that writes each document's split and group.
func (s *splitter) NewSecondPassWorker() stream.Worker {
	g := newGrouper(s.rules)
	counts := new([split.Count]int64)
	s.workerCounts = append(s.workerCounts, counts)
	quotedID := []byte{'"'}
	return stream.Worker{Process: func(doc *stream.Doc) error {
		m := g.findMembership(doc)
		group, assigned := m.group, m.pinnedSplit
		if !m.isPinned {
			group, assigned = s.unions.Assign(m.group, s.fractions)
		}
		quotedID = append(group.AppendID(quotedID[:1]), '"')
		doc.SetString("split", assigned.String())
		doc.Set(jsonl.InMetadata, "group_id", quotedID)
		doc.KeepOriginal("split")
		doc.KeepOriginal("group_id")
		counts[assigned]++
		return nil
	}}
}

// sumCounts returns the number of documents in each split.
func (s *splitter) sumCounts() (total [split.Count]int64) {
	for _, counts := range s.workerCounts {
		for i, count := range counts {
			total[i] += count
		}
	}
	return total
}
