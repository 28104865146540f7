package mix

import (
	"cmp"
	"maps"
	"slices"

	"jsieve/internal/dataset/split"
	"jsieve/internal/humanize"
	"jsieve/internal/text/glob"
)

// A pool holds the eligible training documents of one poolKey.
type pool struct {
	poolKey
	documentIndexes  []uint32
	availableTargets int64 // distinct targets
	maxExposures     int
	multiplier       float64
	quota            float64
}

type domain struct {
	name             string
	pools            []*pool
	hasWeight        bool
	weight           float64 // requested fraction of the stage; those of a stage sum to 1
	availableTargets int64
	capacity         float64 // the sum of availableTargets times maxExposures over its pools
	isExhausted      bool
}

func (s *Stage) isEligible(d document) bool {
	n := int64(d.tokenCount)
	return n > 1 && n >= s.MinDocTokens && (s.MaxDocTokens == 0 || n <= s.MaxDocTokens) && d.score >= s.MinQualityScore
}

// buildDomains sorts the stage's eligible documents into pools, and sets the weights of the domains.
func (c *Catalog) buildDomains(s *Stage) []*domain {
	sourceWeights, sourceCaps := glob.NewTable(s.SourceWeights), glob.NewTable(s.SourceMaxExposures)
	pools := make([]*pool, len(c.poolKeys))
	for i, k := range c.poolKeys {
		pools[i] = &pool{poolKey: k,
			multiplier:   sourceWeights.LookupOrDefault(k.source, 1) * getOrDefault(s.TierWeights, k.tier, 1),
			maxExposures: s.getExposureCap(k, sourceCaps)}
	}
	for i, d := range c.documents[split.Train] {
		if p := pools[d.poolIndex]; s.isEligible(d) && p.multiplier > 0 && p.maxExposures > 0 {
			p.documentIndexes = append(p.documentIndexes, uint32(i))
			p.availableTargets += d.targetCount()
		}
	}
	slices.SortFunc(pools, func(a, b *pool) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.tier, b.tier))
	})
	byName := map[string]*domain{}
	for name, w := range s.DomainWeights {
		byName[name] = &domain{name: name, hasWeight: true, weight: w}
	}
	for _, p := range pools {
		if p.availableTargets == 0 {
			continue
		}
		if byName[p.domain] == nil {
			byName[p.domain] = &domain{name: p.domain}
		}
		d := byName[p.domain]
		d.pools = append(d.pools, p)
		d.availableTargets += p.availableTargets
		d.capacity += float64(p.availableTargets * int64(p.maxExposures))
	}
	domains := slices.SortedFunc(maps.Values(byName), func(a, b *domain) int { return cmp.Compare(a.name, b.name) })
	normalizeWeights(domains)
	return domains
}

func (s *Stage) getExposureCap(k poolKey, sourceCaps glob.Table[int]) int {
	return min(s.MaxExposures, sourceCaps.LookupOrDefault(k.source, s.MaxExposures), getOrDefault(s.DomainMaxExposures, k.domain, s.MaxExposures))
}

func getOrDefault[V any](m map[string]V, key string, fallback V) V {
	if v, ok := m[key]; ok {
		return v
	}
	return fallback
}

// normalizeWeights scales the weights to a sum of 1. A domain that the recipe does not list
// gets its fraction of the eligible text, so that a user's own sources are not excluded.
func normalizeWeights(domains []*domain) {
	var listedWeight float64
	var availableTargets, unlistedTargets int64
	for _, d := range domains {
		listedWeight += d.weight
		if !d.hasWeight {
			unlistedTargets += d.availableTargets
		}
		if !d.hasWeight || d.weight > 0 {
			availableTargets += d.availableTargets
		}
	}
	listedFraction := 1 - humanize.Fraction(unlistedTargets, availableTargets)
	for _, d := range domains {
		if !d.hasWeight {
			d.weight = humanize.Fraction(d.availableTargets, availableTargets)
		} else if d.weight > 0 {
			d.weight *= listedFraction / listedWeight
		}
	}
}

// allocateQuotas sets every pool's quota: first the stage among domains, then each domain among its pools.
func allocateQuotas(domains []*domain, requested float64) {
	allocations := make([]allocation, len(domains))
	for i, d := range domains {
		allocations[i] = allocation{weight: d.weight, capacity: d.capacity}
	}
	allocateByWeight(allocations, requested)
	for i, d := range domains {
		d.isExhausted = d.weight > 0 && allocations[i].amount == d.capacity
		poolAllocations := make([]allocation, len(d.pools))
		for j, p := range d.pools {
			poolAllocations[j] = allocation{weight: p.multiplier * float64(p.availableTargets), capacity: float64(p.availableTargets * int64(p.maxExposures))}
		}
		allocateByWeight(poolAllocations, allocations[i].amount)
		for j, p := range d.pools {
			p.quota = poolAllocations[j].amount
			if d.isExhausted {
				p.quota = poolAllocations[j].capacity // exactly, without rounding error
			}
		}
	}
}

type allocation struct{ weight, capacity, amount float64 }

// allocateByWeight divides total by weight. The excess over one allocation's capacity goes to the others.
func allocateByWeight(allocations []allocation, total float64) {
	var weighted []*allocation
	for i := range allocations {
		if allocations[i].weight > 0 {
			weighted = append(weighted, &allocations[i])
		}
	}
	// In ascending order of capacity per weight, no later step changes an earlier amount.
	slices.SortStableFunc(weighted, func(a, b *allocation) int { return cmp.Compare(a.capacity/a.weight, b.capacity/b.weight) })
	remainingWeights := make([]float64, len(weighted)+1)
	for i := len(weighted) - 1; i >= 0; i-- {
		remainingWeights[i] = remainingWeights[i+1] + weighted[i].weight
	}
	for i, c := range weighted {
		c.amount = min(c.capacity, total*(c.weight/remainingWeights[i]))
		total -= c.amount
	}
}
