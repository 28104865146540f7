package langid

import "slices"

// Unknown is the language of a text that has no letters or fits no candidate.
const Unknown = "unknown"

// A Prediction is a language and its probability among the candidates.
type Prediction struct {
	Language    string
	Probability float64
}

// A Result says what a text is written in. It is valid until the Detector's next call.
type Result struct {
	// Predictions holds the plausible candidates, likeliest first, and none if the text fits no candidate.
	Predictions []Prediction
	// Known is the probability that the text is in a language that the model has.
	Known float64
	// Foreign is the fraction of the text that is clearly not in the likeliest language.
	Foreign float64
	// CrossEntropy is how badly the text fits that language's model, in nats a character: about 1.7 for prose
	// and 4.5 for random letters. It is 0 for Chinese, Japanese and the languages that are identified by script alone.
	CrossEntropy float64
	// Fit has the inputs of Known. It is zero for a language that is identified by script alone.
	Fit Fit
	// Letters is how many letters of the text's main script were read.
	Letters int
	// WordCount is how many words of that script were scored. It is 0 for a language that is identified by script alone.
	WordCount int
	// Script is the ISO 15924 code of that script, or "" if no known language uses it.
	Script string
}

// Language returns the code of the likeliest candidate, or Unknown.
func (r *Result) Language() string {
	if len(r.Predictions) == 0 {
		return Unknown
	}
	return r.Predictions[0].Language
}

// Score is the probability that Language is right, times the fraction of the text that is in it.
func (r *Result) Score() float64 {
	if len(r.Predictions) == 0 {
		return 0
	}
	return r.Predictions[0].Probability * r.Known * (1 - r.Foreign)
}

// Distance is by how much the likeliest language's probability exceeds that of
// the runner-up. If it is one of the targets, they all count as one language.
func (r *Result) Distance(targets []string) float64 {
	isTarget := slices.Contains(targets, r.Language())
	likeliest, runnerUp := 0.0, 0.0
	for i, p := range r.Predictions {
		if i == 0 || isTarget && slices.Contains(targets, p.Language) {
			likeliest += p.Probability
		} else {
			runnerUp = max(runnerUp, p.Probability)
		}
	}
	return likeliest - runnerUp
}
