package mix

import (
	"fmt"
	"slices"

	"jsieve/internal/dataset/split"
	"jsieve/internal/text/glob"
)

// Audit checks the invariants of a plan on its sequences alone, without the
// planner's pools and quotas: each lies inside an eligible document, fits the
// context, and is used no more often than its cap allows.
func (p *Plan) Audit() error {
	docs := p.catalog.documents[split.Train]
	for i := range p.stages {
		s := &p.Recipe.Stages[i]
		sourceCaps := glob.NewTable(s.SourceMaxExposures)
		caps := make([]int, len(p.catalog.poolKeys))
		for k, key := range p.catalog.poolKeys {
			caps[k] = s.getExposureCap(key, sourceCaps)
		}
		var err error
		var previous Sequence
		exposureCount := 0
		visitInDocumentOrder(slices.Clone(p.stages[i].train), func(q Sequence, newTargets int64) {
			if q != previous {
				exposureCount = 0
			}
			exposureCount++
			previous = q
			d, problem := docs[q.DocumentIndex], ""
			switch {
			case q.Tokens < 2 || q.Targets() > int64(s.ContextLength) || int64(q.Offset)+int64(q.Tokens) > int64(d.tokenCount):
				problem = "does not fit its document or the context"
			case !s.isEligible(d):
				problem = "is in a document that is not eligible for the stage"
			case exposureCount > caps[d.poolIndex] || exposureCount == 1 && newTargets != q.Targets():
				problem = "is used more often than its cap allows"
			}
			if problem != "" && err == nil {
				err = fmt.Errorf("stage %s: the sequence at token %d of %q %s", s.Name, q.Offset, p.catalog.resolveID(d.id), problem)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
