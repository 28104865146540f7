// Package modelfile loads the files that --model and --tokenizer name. Its errors name the file.
package modelfile

import (
	"fmt"
	"math"

	"jsieve/internal/cli"
	"jsieve/internal/fasttext"
	"jsieve/internal/fileio"
	"jsieve/internal/stream"
)

// A Classifier is a fastText model with the path of its file. Workers share it.
type Classifier struct {
	*fasttext.Model
	path string
}

// OpenClassifier loads the fastText model at path.
func OpenClassifier(env *cli.Env, path string) (*Classifier, error) {
	model, err := fasttext.Open(path, max(1, env.Cores))
	if err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	return &Classifier{Model: model, path: path}, nil
}

// NewPredictorFactory returns a function that creates one worker's predictor.
// The workers' caches divide --memory equally.
func (c *Classifier) NewPredictorFactory(env *cli.Env) func() *fasttext.Predictor {
	cacheBytes := env.Memory() / int64(env.MaxWorkers())
	return func() *fasttext.Predictor { return c.NewPredictor(cacheBytes) }
}

// GetScore returns the probability of a label in the last prediction, which was for doc, to six decimals.
func (c *Classifier) GetScore(predictor *fasttext.Predictor, labelIndex int, doc *stream.Doc) (float64, error) {
	score := math.Round(predictor.Probability(labelIndex)*1e6) / 1e6
	return score, c.CheckScore(score, doc)
}

// CheckScore fails if score is NaN, which only corrupt weights can cause.
func (c *Classifier) CheckScore(score float64, doc *stream.Doc) error {
	if math.IsNaN(score) {
		return fmt.Errorf("%s: corrupt fastText model: the score of %s is not a number", c.path, doc.Location())
	}
	return nil
}
