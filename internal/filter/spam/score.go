package spam

import (
	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
)

// Parameters of a topic's weight.
const (
	// One term counts max(termHitCap, words/wordsPerExtraHit) times at most: an
	// article repeats its subject, while spam uses many different terms.
	termHitCap       = 6
	wordsPerExtraHit = 150
	// A term in the first titleWords words counts titleBonus more.
	titleWords = 16
	titleBonus = 2.0
	// A strong title term with repeatedTitleHits hits adds one distinct term.
	repeatedTitleHits = 4
	// A weak hit weighs weakHitWeight. A topic's weak hits weigh at most maxWeakRatio times its other evidence.
	weakHitWeight = 0.5
	maxWeakRatio  = 2.0
	// weakTermsPerTerm distinct weak terms, beyond the benign weight, add one distinct term.
	weakTermsPerTerm = 3
	// Without a strong term or a page signal, only an adult topic with minWeakOnlyTerms distinct weak terms counts.
	minWeakOnlyTerms = 7
	// A page signal is one distinct term of weight signalWeight.
	signalWeight = 3.0
	// priorWords is added to the word count, so that two hits in a short text are not dense.
	priorWords = 150
)

// Parameters of the benign weight.
const (
	// A topic's weight is halved when it equals benignDiscount times the benign weight.
	benignDiscount = 5.0
	// benignWeightPerTerm of benign weight subtracts one distinct term.
	benignWeightPerTerm = 4
	// doorwayBenignDivisor divides the benign weight on doorway pages, whose text is scraped.
	doorwayBenignDivisor = 8
	// A benign term weighs 1, plus benignRepeatWeight per repeat, up to maxBenignTermWeight.
	benignRepeatWeight  = 0.5
	maxBenignTermWeight = 3.0
	// One benign hit per wordsPerChanceBenignHit words is expected in any text, and is subtracted.
	wordsPerChanceBenignHit = 500
	// The benign weight is scaled by its density per benignWindowWords words.
	benignWindowWords = 100
	// referenceBenignWeight is the benign weight of any page on a reference host.
	referenceBenignWeight = 20
	// The benign pass runs only above one of these two values, and below maxBenignPassStuffing.
	minBenignPassStuffing = 0.2
	minBenignPassDensity  = 0.001
	maxBenignPassStuffing = 0.9
)

// Evidence is a text's score for one category.
type Evidence struct {
	Hits     int // of strong terms, weak terms and page signals
	Distinct int // strong terms and page signals, adjusted for weak and benign terms
	// Density is the weighted hits per word.
	Density float64
}

// A topicScore accumulates the evidence for one topic.
type topicScore struct {
	strongWeight, weakWeight     float64
	hitCount                     int
	distinctStrong, distinctWeak int
	signalCount                  int
	urlTermCount                 int // distinct strong terms in the URL

	hasTermInTitle       bool
	hasRepeatedTitleTerm bool
	isDoorway            bool
	titleHitOffset       uint32 // in the text, of the first hit in the title
}

// score fills result.Evidence from the matches of the topic pass, and discounts
// it and result.StuffingRatio by the benign terms.
func (s *Scanner) score(result *Result, url []byte, lexicons Set) {
	mayBeStuffed := result.StuffingRatio > minBenignPassStuffing
	host, path := text.SplitURL(url)
	hasURLTerm := s.searchURL(host, path, lexicons)
	if len(s.matches) == 0 && !hasURLTerm && !mayBeStuffed {
		return
	}
	s.host = appendCanonicalHost(s.host[:0], host)
	s.groupMatchesByTopic()
	for i := range s.topicScores {
		if score := &s.topicScores[i]; score.hitCount+score.urlTermCount > 0 {
			s.countPageSignals(score, &s.lexicon.topics[i], path)
		}
	}
	s.sumTopics(result, 0)
	mayBeDense := result.Evidence[Adult].Density+result.Evidence[Spam].Density > minBenignPassDensity
	if result.StuffingRatio < maxBenignPassStuffing && (mayBeStuffed || mayBeDense) {
		benignWeight := s.scoreBenignTerms(lexicons)
		result.StuffingRatio /= 1 + benignWeight/2 // a statute repeats its defined terms
		s.sumTopics(result, benignWeight)
	}
}

// groupMatchesByTopic fills s.topicScores from the matches in the text and the URL.
func (s *Scanner) groupMatchesByTopic() {
	clear(s.topicScores)
	for _, match := range s.urlScanner.matches {
		if term := s.lexicon.terms[match.termIndex]; term.kind == strongTerm {
			s.topicScores[term.topic].urlTermCount++
		}
	}
	for _, match := range s.matches {
		term := s.lexicon.terms[match.termIndex]
		hitCount := int(s.hitCounts[match.termIndex])
		score := &s.topicScores[term.topic]
		score.hitCount += hitCount
		weight := float64(min(hitCount, max(termHitCap, s.wordCount/wordsPerExtraHit)))
		if match.isInTitle {
			weight += titleBonus
			if !score.hasTermInTitle {
				score.hasTermInTitle = true
				score.titleHitOffset = match.firstHit.Start
			}
		}
		if term.kind == weakTerm {
			score.weakWeight += weight
			score.distinctWeak++
			continue
		}
		score.strongWeight += weight
		score.distinctStrong++
		if match.isInTitle && hitCount >= repeatedTitleHits {
			score.hasRepeatedTitleTerm = true
		}
	}
}

// scoreBenignTerms runs the benign pass, and returns the benign weight.
func (s *Scanner) scoreBenignTerms(lexicons Set) float64 {
	if isReferenceHost(s.getHost()) {
		return referenceBenignWeight
	}
	topicMatchCount := len(s.matches)
	s.search(s.text, lexicons, benignPass)
	weight := 0.0
	for _, match := range s.matches[topicMatchCount:] {
		weight += min(1+benignRepeatWeight*float64(s.hitCounts[match.termIndex]-1), maxBenignTermWeight)
	}
	weight = max(0, weight-float64(s.wordCount)/wordsPerChanceBenignHit)
	return weight * (1 + max(0, weight-1)*benignWindowWords/float64(s.wordCount+benignWindowWords/5))
}

// sumTopics sets result.Evidence to the sum over the topics that have enough evidence.
func (s *Scanner) sumTopics(result *Result, benignWeight float64) {
	clear(result.Evidence[:])
	for i := range s.topicScores {
		score, category := &s.topicScores[i], s.lexicon.topics[i].category
		if score.hasEnoughEvidence(category, benignWeight) {
			score.addTo(&result.Evidence[category], category, benignWeight, s.wordCount)
		}
	}
}

func (t *topicScore) hasEnoughEvidence(category Category, benignWeight float64) bool {
	return t.signalCount+t.distinctStrong > 0 || category == Adult && t.distinctWeak-int(benignWeight+0.5) >= minWeakOnlyTerms
}

func (t *topicScore) addTo(evidence *Evidence, category Category, benignWeight float64, wordCount int) {
	if t.isDoorway {
		benignWeight /= doorwayBenignDivisor
	}
	// The first extra term takes two weak terms. It takes one if the topic is in
	// the title, or is adult: adult weak terms have fewer everyday uses.
	needsOneWeakTerm := t.distinctStrong > 0 && t.hasTermInTitle || category == Adult && t.distinctStrong+t.signalCount > 0
	excessWeakTerms := max(0, t.distinctWeak-int(benignWeight+0.5))
	extraTerms := (excessWeakTerms + 1 + branchless.BoolToInt(needsOneWeakTerm)) / weakTermsPerTerm

	distinct := t.distinctStrong + t.signalCount + extraTerms + branchless.BoolToInt(t.hasRepeatedTitleTerm && benignWeight < 2)
	evidence.Distinct += max(0, distinct-int(benignWeight/benignWeightPerTerm))
	evidence.Hits += t.hitCount + t.signalCount

	strongWeight := t.strongWeight + signalWeight*float64(t.signalCount) + float64(extraTerms)
	weight := strongWeight + min(weakHitWeight*t.weakWeight, maxWeakRatio*strongWeight)
	evidence.Density += weight * weight / (weight + benignDiscount*benignWeight) / float64(wordCount+priorWords)
}
