package langid

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"jsieve/internal/langid/model"
)

const (
	// A language that is not a candidate must lead by nonCandidateLead nats, and by
	// nonCandidateWordLead more for each word, to make the result Unknown. Bosnian never leads Croatian by that much.
	nonCandidateLead, nonCandidateWordLead = 4.0, 0.4
	// A language whose log odds against the likeliest are below -maxLogOdds (1 in 400) is not listed.
	maxLogOdds = 6
)

// rankLanguages chooses among the languages that share the main script.
func (d *Detector) rankLanguages(r *Result, script int) {
	e, table, isCandidate := &d.evidence[script], &d.model.Tables[script], &d.isCandidateLane[script]
	var totals sums
	var unused row
	scale := float64(e.sumDeficits(&totals, table))
	lowest := subtractMinimum(&unused, &totals, table.Width, 0)
	end := model.FirstLane + len(table.Languages)
	var lanes laneSet
	markLanesAtMost(&lanes, &totals, table.Width, lowest)
	best := lanes.findFirst()
	if !isCandidate[best] {
		best = findBestCandidate(totals[:end], isCandidate)
	}

	all, native := e.sumForLane(best)
	if script == model.Latin && best == d.englishLane && totals[best] == lowest && 3*native.letterCount < 2*all.letterCount {
		best, all, native = d.resolveMixedEnglish(totals[:end], all, native)
		lowest = totals[best]
	}
	calibration, wordCount := &d.model.Calibration, float64(all.wordCount)
	r.WordCount = all.wordCount
	r.Script = table.Languages[best-model.FirstLane].Script
	r.Foreign = 1 - (1-r.Foreign)*float64(native.letterCount)/float64(all.letterCount)
	if script != model.CJK { // whose symbols are classes of characters
		r.CrossEntropy = all.crossEntropy()
		r.Fit = e.measureFit(best, all, native, d.counts.scripts[script].nameLetters, d.counts.digits)
		r.Known = r.Fit.estimateKnown(&table.Languages[best-model.FirstLane], &calibration.KnownWeights)
		if all.isGibberish(script) {
			r.Known = 0
		}
	}
	lead := float64(totals[best]-lowest) * scale / model.Nat
	if r.Known < minKnown || lead > nonCandidateLead+nonCandidateWordLead*wordCount {
		return
	}

	unit := model.Nat * (calibration.Temperature + calibration.WordTemperature*wordCount) / scale
	limit := uint16(min(float64(totals[best])+maxLogOdds*unit, math.MaxUint16))
	markLanesAtMost(&lanes, &totals, table.Width, limit)
	for group, mask := range &lanes {
		for ; mask != 0; mask &= mask - 1 {
			if lane := 32*group + bits.TrailingZeros32(mask); isCandidate[lane] {
				r.addOdds(table.Languages[lane-model.FirstLane].Code, float64(totals[lane]-totals[best])/unit)
			}
		}
	}
	normalize(r.Predictions)
}

// findFirst returns the lowest language lane of a set that has one.
func (s *laneSet) findFirst() int {
	group, mask := 0, s[0]>>model.FirstLane<<model.FirstLane
	for mask == 0 {
		group++
		mask = s[group]
	}
	return 32*group + bits.TrailingZeros32(mask)
}

// resolveMixedEnglish chooses between English and the runner-up for a text of
// which a third or more is not English. On a bilingual page English is usually
// the boilerplate, code or quotation, so it loses unless it has a third more
// letters. If it loses, its total is raised out of the ranking.
func (d *Detector) resolveMixedEnglish(totals []uint16, all, native passageTotals) (int, passageTotals, passageTotals) {
	englishTotal := totals[d.englishLane]
	totals[d.englishLane] = math.MaxUint16
	runnerUp := model.FirstLane + slices.Index(totals[model.FirstLane:], slices.Min(totals[model.FirstLane:]))
	otherAll, otherNative := d.evidence[model.Latin].sumForLane(runnerUp)
	if d.isCandidateLane[model.Latin][runnerUp] && 4*otherNative.letterCount > 3*native.letterCount {
		return runnerUp, otherAll, otherNative
	}
	totals[d.englishLane] = englishTotal
	return d.englishLane, all, native
}

func findBestCandidate(totals []uint16, isCandidate *[model.WideRow]bool) (best int) {
	for lane, total := range totals {
		if isCandidate[lane] && (best == 0 || total < totals[best]) {
			best = lane
		}
	}
	return best
}

// addOdds adds exp(-deficit) to the probability of a language. Chinese has two adjacent lanes.
func (r *Result) addOdds(language string, deficit float64) {
	odds := 1.0
	if deficit > 0 {
		odds = math.Exp(-deficit)
	}
	last := len(r.Predictions) - 1
	if last >= 0 && r.Predictions[last].Language == language {
		r.Predictions[last].Probability += odds
		return
	}
	r.Predictions = append(r.Predictions, Prediction{Language: language, Probability: odds})
}

// normalize scales the probabilities to a sum of 1 and sorts them in descending order.
func normalize(predictions []Prediction) {
	total := 0.0
	for _, p := range predictions {
		total += p.Probability
	}
	for i := range predictions {
		predictions[i].Probability /= total
	}
	slices.SortStableFunc(predictions, func(a, b Prediction) int { return cmp.Compare(b.Probability, a.Probability) })
}
