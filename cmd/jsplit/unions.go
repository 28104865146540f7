package main

import (
	"os"
	"slices"

	"jsieve/internal/dataset/split"
	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

// runTwoPasses merges the groups that must share a split, and then assigns the splits.
func (s *splitter) runTwoPasses() error {
	s.copyGroups = map[string]split.Group{}
	if err := s.scanFiles(s.copiesFiles, s.newCopiesWorker); err != nil {
		return err
	}
	if len(s.env.Args) == 0 || slices.ContainsFunc(s.env.Args, isReadableOnce) {
		return s.env.StreamTwoPass(s, stream.MemoryCost{})
	}
	// Reading regular files twice is cheaper than spooling them.
	if err := s.scanFiles(s.env.Args, s.newInputWorker); err != nil {
		return err
	}
	if err := s.BeginSecondPass(); err != nil {
		return err
	}
	return s.env.Stream(stream.Job{NewWorker: s.NewSecondPassWorker})
}

// NewFirstPassWorker returns a worker that records the unions and defers every document.
func (s *splitter) NewFirstPassWorker() stream.FirstPassWorker {
	return stream.FirstPassWorker{Worker: s.newInputWorker(), IsDeferred: func() bool { return true }}
}

// BeginSecondPass finalizes the unions.
func (s *splitter) BeginSecondPass() error {
	mergedCount, largestSize := s.unions.Finalize(s.fractions)
	if mergedCount > 0 {
		s.env.Notef("groups merged into another: %d (the largest union has %d)", mergedCount, largestSize)
	}
	return nil
}

func isReadableOnce(path string) bool {
	info, err := os.Stat(path)
	return path == fileio.Stdio || err != nil || !info.Mode().IsRegular()
}

// scanFiles reads files without counting their documents or writing any output.
func (s *splitter) scanFiles(paths []string, newWorker func() stream.Worker) error {
	return stream.Scan(stream.NewFileSources(paths...), stream.Job{NewWorker: newWorker}, s.env.Options)
}

func getDuplicateOf(doc *stream.Doc) []byte {
	return doc.Metadata(metrics.RejectedKey).Get(metrics.DuplicateOf).Text()
}

// newCopiesWorker merges the groups of the copies of each text, and fills s.copyGroups.
func (s *splitter) newCopiesWorker() stream.Worker {
	worker := s.newUnionWorker(func(doc *stream.Doc, group split.Group) {
		// The copy's own id is recorded too: the original of an exact copy may have been dropped as a near copy.
		for _, id := range [...][]byte{getDuplicateOf(doc), doc.ID().Text()} {
			if other, isKnown := s.copyGroups[string(id)]; isKnown {
				s.unions.Union(group, other)
			} else if len(id) > 0 {
				s.copyGroups[string(id)] = group
			}
		}
	})
	findGroup := worker.Process
	worker.Process = func(doc *stream.Doc) error {
		// jdedup names a document without an id "#POSITION", which is not its position in jsplit's input.
		if id := getDuplicateOf(doc); len(id) == 0 || id[0] == '#' && !doc.ID().Exists() {
			return jsonl.Badf("no id in metadata.rejected.duplicate_of: --copies takes the jdedup --rejects of documents with ids")
		}
		return findGroup(doc)
	}
	return worker
}

// newInputWorker merges each input document's group with that of its copies.
func (s *splitter) newInputWorker() stream.Worker {
	return s.newUnionWorker(func(doc *stream.Doc, group split.Group) {
		if other, hasCopy := s.copyGroups[string(doc.ID().Text())]; hasCopy {
			s.unions.Union(group, other)
		}
	})
}

// newUnionWorker finds groups in parallel. In input order, it then records the pins and calls visit.
func (s *splitter) newUnionWorker(visit func(*stream.Doc, split.Group)) stream.Worker {
	g := newGrouper(s.rules)
	var memberships []membership
	return stream.Worker{
		Process: func(doc *stream.Doc) error {
			memberships = append(memberships[:doc.Index()], g.findMembership(doc))
			return nil
		},
		Decide: func(docs []*stream.Doc) error {
			for i, doc := range docs {
				m := memberships[i]
				if m.isPinned {
					s.unions.Pin(m.group, m.pinnedSplit)
				}
				if m.isPinned && m.hasFamily {
					s.unions.Union(m.group, m.familyGroup)
				}
				visit(doc, m.group)
			}
			return nil
		},
	}
}
