package main

import (
	"maps"
	"math"
	"math/bits"

	"jsieve/internal/langid/model"
)

const (
	// smoothing is the frequency at which a context has the weight of the next shorter one.
	// It is a frequency and not a count so that a language gains nothing from a larger training text.
	smoothing = 3e-6
	// discount is subtracted from each count and given to the shorter context, which matters for a small text.
	discount = 0.9
	// minFrequency is the frequency below which an n-gram is dropped, to bound the generator's memory.
	minFrequency = 2e-7
	// minRowFrequency is the frequency from which an n-gram competes for a row.
	minRowFrequency = 5e-6
	// baseGain gives a common n-gram some usefulness even if it adds little in its own language, as it may in the others.
	baseGain = 0.1
)

// gramCounts holds how often each n-gram of symbols occurs in a text.
type gramCounts map[model.Gram]int64

func countSymbols(g model.Gram) int { return (bits.Len64(uint64(g)) + 7) / 8 }

// countGrams counts the n-grams of words, each between two boundaries.
func countGrams(words map[string]float64) gramCounts {
	// Only the longest n-gram that ends at each symbol is counted at first; its suffixes follow from it.
	longest := gramCounts{}
	for word, count := range words {
		g := model.Gram(model.Boundary)
		for _, symbol := range append([]byte(word), model.Boundary) {
			g = (g<<8 | model.Gram(symbol)).Last(model.Order)
			longest[g] += int64(count)
		}
	}
	counts := make(gramCounts, 2*len(longest))
	for g, count := range longest {
		for n := countSymbols(g); n > 0; n-- {
			counts[g.Last(n)] += count
		}
	}
	return counts
}

// addBoundaries adds word boundaries to Lingua's counts, which have none. They
// follow by subtraction: "ab" ends a word as often as it is not followed by a letter.
func addBoundaries(counts map[string]float64, symbolOf func(rune) uint8) gramCounts {
	var byLength [model.Order + 1]map[model.Gram]int64
	for n := range byLength {
		byLength[n] = map[model.Gram]int64{}
	}
	for gram, count := range counts {
		var g model.Gram
		for _, r := range gram {
			g = g<<8 | model.Gram(symbolOf(r))
		}
		byLength[countSymbols(g)][g] += int64(count)
	}
	// Longer n-grams go first, so that a step reads only what the steps before it did not change.
	for n := model.Order - 1; n >= 1; n-- {
		starts := map[model.Gram]int64{}
		maps.Copy(starts, byLength[n])
		for g, count := range byLength[n+1] {
			starts[g.Last(n)] -= count
		}
		for g, count := range starts {
			if count > 0 {
				byLength[n+1][model.Boundary<<(8*n)|g] = count
			}
		}
	}
	for n := model.Order - 1; n >= 1; n-- {
		ends := map[model.Gram]int64{}
		maps.Copy(ends, byLength[n])
		for g, count := range byLength[n+1] {
			ends[g>>8] -= count
		}
		for g, count := range ends {
			if count > 0 {
				byLength[n+1][g<<8|model.Boundary] = count
			}
		}
	}
	for g, count := range byLength[2] {
		if g>>8 == model.Boundary {
			byLength[1][model.Boundary] += count
		}
	}

	all := gramCounts{}
	for _, grams := range byLength {
		maps.Copy(all, grams)
	}
	return all
}

// gramWeights holds the frequencies of an n-gram, for each symbol of text.
type gramWeights struct {
	// Discounted is the frequency after the discount.
	Discounted float32
	// Total is the frequency of the n-gram as a context, and Backoff the part of that which the discount released.
	Total, Backoff float32
}

// A gramModel is an n-gram model with interpolated absolute discounting. The empty n-gram is 0.
type gramModel map[model.Gram]gramWeights

// newGramModel uses integer sums, so that the result does not depend on the order of the map.
func newGramModel(counts gramCounts) gramModel {
	var symbolCount int64
	for symbol := range model.Gram(model.Symbols) {
		symbolCount += counts[symbol]
	}
	type contextCounts struct{ total, kept, keptTypes int64 }
	contexts := map[model.Gram]contextCounts{}
	m := gramModel{}
	for g, count := range counts {
		context := contexts[g>>8]
		context.total += count
		if float64(count) >= minFrequency*float64(symbolCount) {
			context.kept += count
			context.keptTypes++
			m[g] = gramWeights{Discounted: float32((float64(count) - discount) / float64(symbolCount))}
		}
		contexts[g>>8] = context
	}
	for g, context := range contexts {
		if context.keptTypes == 0 {
			continue
		}
		// Here and below, a conversion forbids a fused multiply-add, whose rounding would differ between processors.
		backoff := float64(context.total-context.kept) + float64(discount*float64(context.keptTypes))
		weights := m[g]
		weights.Total = float32(float64(context.total) / float64(symbolCount))
		weights.Backoff = float32(backoff / float64(symbolCount))
		m[g] = weights
	}
	return m
}

// interpolate makes m the mixture of itself and other, which gets the given weight.
func (m gramModel) interpolate(other gramModel, weight float32) {
	for g, w := range m {
		m[g] = gramWeights{Discounted: w.Discounted * (1 - weight), Total: w.Total * (1 - weight), Backoff: w.Backoff * (1 - weight)}
	}
	for g, w := range other {
		sum := m[g]
		sum.Discounted += float32(w.Discounted * weight)
		sum.Total += float32(w.Total * weight)
		sum.Backoff += float32(w.Backoff * weight)
		m[g] = sum
	}
}

// probability returns the probability of g's last symbol after the ones before it.
func (m gramModel) probability(g model.Gram) float64 {
	if g == 0 {
		return 1.0 / model.Symbols
	}
	return m.refineProbability(g, m.probability(g.Last(countSymbols(g)-1)))
}

// refineProbability is probability, given that of the n-gram without its first symbol.
func (m gramModel) refineProbability(g model.Gram, shorter float64) float64 {
	context := m[g>>8]
	if context.Total == 0 {
		return shorter
	}
	return (float64(m[g].Discounted) + float64((float64(context.Backoff)+smoothing)*shorter)) / (float64(context.Total) + smoothing)
}

// addUsefulness credits each n-gram with what this language would lose without it, times weight.
func (m gramModel) addUsefulness(usefulness map[model.Gram]float64, weight float64) {
	for g, w := range m {
		if countSymbols(g) < 2 || float64(w.Discounted) < minRowFrequency {
			continue
		}
		shorter := m.probability(g.Last(countSymbols(g) - 1))
		gain := math.Abs(math.Log(m.refineProbability(g, shorter) / shorter))
		usefulness[g] += float64(weight * float64(w.Discounted) * (gain + baseGain))
	}
}
