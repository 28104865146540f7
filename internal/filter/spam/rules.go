package spam

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/text"
)

// Rules are the limits on a Result.
type Rules struct {
	MaxDensity [CategoryCount]float64
	// MaxDensity applies only to evidence with at least MinHits and MinDistinct.
	MinHits          [CategoryCount]float64
	MinDistinct      float64
	MaxStuffingRatio float64
}

// Defaults were tuned on the "tune" half of testdata/labelled.tsv.
var Defaults = Rules{
	MaxDensity:       [CategoryCount]float64{Adult: 0.004, Spam: 0.004},
	MinHits:          [CategoryCount]float64{Adult: 2, Spam: 2},
	MinDistinct:      2,
	MaxStuffingRatio: 0.4,
}

// IsDense reports whether the evidence for a category exceeds the limits.
func (r *Rules) IsDense(category Category, evidence Evidence) bool {
	return evidence.Density > r.MaxDensity[category] &&
		float64(evidence.Hits) >= r.MinHits[category] && float64(evidence.Distinct) >= r.MinDistinct
}

// HashToFraction returns a uniform number in [0, 1) that depends only on content and seed.
func HashToFraction(content []byte, seed uint64) float64 {
	seedHash := xxhash.Sum64(binary.LittleEndian.AppendUint64(nil, seed))
	return float64(text.Mix(xxhash.Sum64(content), seedHash)>>11) / (1 << 53)
}
