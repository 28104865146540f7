package model

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEmbeddedModelRoundTrips(t *testing.T) {
	encoded, err := GetDefault().AppendBinary(nil)
	if err != nil || !bytes.Equal(encoded, embedded) {
		t.Errorf("the encoded model differs from model.bin; error: %v", err)
	}
}

func TestScoreNGramsEqualsTheTrainersSum(t *testing.T) {
	m := GetDefault()
	page := []byte(strings.Repeat("Poceni 24 ur, дешёвые часы, 便宜的手表 ", 60))
	for size := 0; size < len(page); size += 1 + size/8 {
		indexes, factor := AppendNGrams(nil, page[:size])
		expected := 0.0
		for _, index := range indexes {
			expected += float64(m.NGramWeights[index]) * float64(m.NGramScale) * factor
		}
		if actual := m.ScoreNGrams(page[:size]); math.Abs(float64(actual)-expected) > 1e-4 {
			t.Errorf("%d bytes: actual %v, expected %v", size, actual, expected)
		}
	}
}

func TestScoreFollowsTheDirectionOfEachFeature(t *testing.T) {
	m, random := GetDefault(), rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		input := Input{Language: []string{"sl", ""}[i%2]}
		for feature := range input.Features {
			input.Features[feature] = random.Float32() * random.Float32() * random.Float32()
		}
		feature := 1 + random.IntN(FeatureCount-1)
		before := m.Score(&input)
		input.Features[feature] += random.Float32()
		if after := m.Score(&input); (after-before)*float64(Features[feature].Direction) > 1e-3 {
			t.Fatalf("raising %s moved the score from %v to %v", Features[feature].Name, before, after)
		}
	}
}
