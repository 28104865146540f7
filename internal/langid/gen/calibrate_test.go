package main

import (
	"math"
	"testing"
)

func TestFitLogisticRecoversTheLogOdds(t *testing.T) {
	// The odds are 1:3 without the second feature, and 9:1 with it.
	without, with := []term{{index: 0, value: 1}}, []term{{index: 0, value: 1}, {index: 1, value: 1}}
	examples := []example{
		{terms: without, isPositive: true, weight: 1},
		{terms: without, isPositive: false, weight: 3},
		{terms: with, isPositive: true, weight: 9},
		{terms: with, isPositive: false, weight: 1},
	}
	actual := fitLogistic(examples, []float64{1e-9, 1e-9}, []float64{0, 0})
	for i, expected := range []float64{-math.Log(3), math.Log(27)} {
		if math.Abs(actual[i]-expected) > 1e-4 {
			t.Errorf("parameter %d: actual %v, expected %v", i, actual[i], expected)
		}
	}
}

func TestFitPriorCostsSeparatesTheTiers(t *testing.T) {
	// A large language is right when it trails a small one by 3 nats, and wrong when it trails by 5.
	rankings := []ranking{
		{weight: 1, candidates: []candidate{{tierRank: smallTier.rank}, {deficit: 3, tierRank: largeTier.rank, isCorrect: true}}},
		{weight: 1, candidates: []candidate{{tierRank: smallTier.rank, isCorrect: true}, {deficit: 5, tierRank: largeTier.rank}}},
	}
	costs := fitPriorCosts(rankings)
	if actual := costs[smallTier.rank] - costs[largeTier.rank]; actual != 4 {
		t.Errorf("prior costs %v: actual difference %v, expected 4", costs, actual)
	}
}
