package model

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestKernelsEqualATreeWalk(t *testing.T) {
	const stride = 3 * laneCount
	random := rand.New(rand.NewPCG(1, 1))
	features := make([]uint8, FeatureCount*stride)
	forest := new(Forest)
	for range 10 {
		for i := range features {
			features[i] = uint8(random.IntN(MaxFeatureValue + 1))
		}
		var expected, actual, portable [laneCount]int16
		for i := range forest {
			tree := &forest[i]
			for level := range TreeDepth {
				tree.Features[level] = uint8(random.IntN(FeatureCount))
				tree.Thresholds[level] = uint8(random.IntN(MaxFeatureValue + 1))
			}
			for leaf := range tree.Leaves {
				tree.Leaves[leaf] = int8(random.Uint32())
			}
			for lane := range expected {
				leaf := 0
				for level, feature := range tree.Features {
					if features[int(feature)*stride+lane] > tree.Thresholds[level] {
						leaf |= 1 << level
					}
				}
				expected[lane] += int16(tree.Leaves[leaf])
			}
		}
		sumLeaves(&actual, forest, features, stride)
		sumLeavesPortable(&portable, forest, features, stride)
		if actual != expected || portable != expected {
			t.Fatalf("the kernel gives %v and the portable implementation %v, expected %v", actual, portable, expected)
		}
	}
}

// The kernels index the feature columns without bounds checks.
func TestEmbeddedModelIsInRange(t *testing.T) {
	embedded, err := LoadEmbedded()
	if err != nil {
		t.Fatal(err)
	}
	for stage := range embedded.Forests {
		for i, tree := range embedded.Forests[stage] {
			for level := range TreeDepth {
				if tree.Features[level] >= FeatureCount || tree.Thresholds[level] > MaxFeatureValue {
					t.Errorf("stage %d, tree %d, level %d compares feature %d with %d", stage, i, level, tree.Features[level], tree.Thresholds[level])
				}
			}
		}
	}
}

func TestQuantizeLogIsMonotonic(t *testing.T) {
	for count := range int64(1 << 18) {
		if step := quantizeLog(count+1) - quantizeLog(count); step > 1 {
			t.Fatalf("quantizeLog changes by %d after %d, expected 0 or 1", int8(step), count)
		}
	}
	if actual := quantizeLog(math.MaxInt64); actual != MaxFeatureValue {
		t.Errorf("quantizeLog(MaxInt64) = %d, expected %d", actual, MaxFeatureValue)
	}
}
