package fasttext

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// TrainSettings are fastText's hyperparameters, for the softmax loss.
type TrainSettings struct {
	Dim, Buckets               int
	Epochs                     int // 0 chooses by the number of examples
	WordNgrams                 int
	MinCharNgram, MaxCharNgram int
	MinCount                   int
	LearningRate               float64
}

// Validate returns an error if Load would reject a model with these settings.
func (s *TrainSettings) Validate() error {
	switch {
	case s.Dim < 1 || s.Dim > maxDim:
		return errors.New("--dim must be from 1 to 4096")
	case s.WordNgrams < 1 || s.WordNgrams > maxNgramLength || s.MinCharNgram > s.MaxCharNgram || s.MinCharNgram < 0 || s.MaxCharNgram > maxNgramLength:
		return errors.New("--word-ngrams and --char-ngrams must be from 1 to 64")
	case s.Buckets < 1 || s.Buckets > 1<<30:
		return errors.New("--buckets must be from 1 to 1073741824")
	case s.Epochs < 0 || s.MinCount < 1 || !(s.LearningRate > 0):
		return errors.New("--epochs, --min-count and --learning-rate must be positive")
	}
	return nil
}

// A Trained is a model with the examples that it was trained on.
type Trained struct {
	examples      *Examples
	header        fileHeader
	hasher        featureHasher
	input, output matrix
	wordsByRow    []int // ids
	labelsByRow   []int
	labelRows     []int // by id

	// The rows of word i, its own and its character n-grams', are wordRows[wordRowStarts[i]:wordRowStarts[i+1]].
	wordRows      []uint32
	wordRowStarts []int
	wordHashes    []uint32

	rows, hashes     []uint32 // of one example
	hidden, gradient []float32
	distribution
}

// Train runs stochastic gradient descent as fastText does, but on one goroutine
// and in a seeded random order, so the same examples give the same model.
func Train(examples *Examples, settings *TrainSettings) (*Trained, error) {
	if len(examples.training) == 0 {
		return nil, errors.New("every document was held out; lower --held-out")
	}
	// The output matrix starts at zero, and takes many steps to leave it however few the examples.
	const defaultEpochs, minSteps, maxEpochs = 5, 200_000, 200
	epochs := cmp.Or(settings.Epochs, min(max(defaultEpochs, minSteps/len(examples.training)), maxEpochs))
	t := newTrained(examples, settings)
	t.header.Epochs = int32(epochs)
	random := rand.New(rand.NewPCG(1, 2))
	t.initializeInput(random)
	order := slices.Clone(examples.training)
	stepCount := epochs * len(order)
	for step := range stepCount {
		if step%len(order) == 0 {
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		}
		t.update(order[step%len(order)], settings.LearningRate*(1-float64(step)/float64(stepCount)))
		if math.IsNaN(t.sumExponential) || t.sumExponential == 0 {
			return nil, errors.New("training diverged; lower --learning-rate")
		}
	}
	return t, nil
}

func newTrained(examples *Examples, settings *TrainSettings) *Trained {
	t := &Trained{examples: examples, hidden: make([]float32, settings.Dim), gradient: make([]float32, settings.Dim)}
	for id, word := range examples.words {
		if word.count >= int64(settings.MinCount) {
			t.wordsByRow = append(t.wordsByRow, id)
		}
	}
	t.labelRows = make([]int, len(examples.labels))
	for id := range examples.labels {
		t.labelsByRow = append(t.labelsByRow, id)
	}
	slices.SortStableFunc(t.labelsByRow, func(a, b int) int { return cmp.Compare(examples.labels[b].count, examples.labels[a].count) })
	for row, id := range t.labelsByRow {
		t.labelRows[id] = row
	}

	t.header = fileHeader{
		Magic: fileMagic, Version: fileVersion, Kind: modelSupervised, Loss: lossSoftmax,
		Dim: int32(settings.Dim), MinCount: int32(settings.MinCount), WordNgrams: int32(settings.WordNgrams),
		MinCharNgram: int32(settings.MinCharNgram), MaxCharNgram: int32(settings.MaxCharNgram),
		Window: 5, Negatives: 5, RateUpdateInterval: 100, SamplingThreshold: 1e-4, // fastText's defaults; a classifier uses none of them
		WordCount: int32(len(t.wordsByRow)), LabelCount: int32(len(t.labelsByRow)), EntryCount: int32(len(t.wordsByRow) + len(t.labelsByRow)),
		TokenCount: int64(len(examples.wordIDs)), KeptBucketCount: -1,
	}
	if settings.WordNgrams > 1 || settings.MaxCharNgram > 0 {
		t.header.Buckets = int32(settings.Buckets)
	}
	t.hasher = newFeatureHasher(&t.header)
	t.input = newMatrix(len(t.wordsByRow)+int(t.header.Buckets), settings.Dim)
	t.output = newMatrix(len(t.labelsByRow), settings.Dim)
	t.distribution = distribution{loss: lossSoftmax, logits: make([]float32, len(t.labelsByRow))}
	t.listWordRows()
	return t
}

func (t *Trained) listWordRows() {
	var marked []byte
	nextRow := 0
	t.wordRowStarts = []int{0}
	for id, word := range t.examples.words {
		if nextRow < len(t.wordsByRow) && t.wordsByRow[nextRow] == id {
			t.wordRows = append(t.wordRows, uint32(nextRow))
			nextRow++
		}
		if wordBytes := t.examples.getWord(id); t.hasher.maxCharNgram > 0 && string(wordBytes) != endOfText {
			marked = markWord(marked[:0], wordBytes)
			t.wordRows = t.hasher.appendCharNgrams(t.wordRows, marked)
		}
		t.wordRowStarts = append(t.wordRowStarts, len(t.wordRows))
		t.wordHashes = append(t.wordHashes, word.hash)
	}
}

// initializeInput fills the matrix with values from -1/dim to 1/dim. They only
// have to break symmetry, so a block of prime length is repeated.
func (t *Trained) initializeInput(random *rand.Rand) {
	const blockLength = 1<<17 - 1
	values := t.input.values
	block := values[:min(len(values), blockLength)]
	for i := range block {
		block[i] = (2*random.Float32() - 1) / float32(t.input.width)
	}
	for filled := len(block); filled < len(values); {
		filled += copy(values[filled:], block)
	}
}

func (t *Trained) predict(e example) {
	rows, hashes := t.rows[:0], t.hashes[:0]
	for _, id := range t.examples.wordIDs[e.start:e.end] {
		//nolint:staticcheck // most words have one row, for which a copy is slower
		for _, row := range t.wordRows[t.wordRowStarts[id]:t.wordRowStarts[id+1]] {
			rows = append(rows, row)
		}
		hashes = append(hashes, t.wordHashes[id])
	}
	t.rows, t.hashes = t.hasher.appendWordNgrams(rows, hashes, len(hashes)), hashes
	clear(t.hidden)
	sumRows(t.hidden, t.input.values, t.rows)
	for i := range t.hidden {
		t.hidden[i] /= float32(max(len(t.rows), 1))
	}
	multiplyRows(t.logits, t.output.values, t.hidden)
	t.normalize()
}

func (t *Trained) update(e example, rate float64) {
	t.predict(e)
	clear(t.gradient)
	for row, logit := range t.logits {
		difference := -math.Exp(float64(logit-t.maxLogit)) / t.sumExponential
		if row == t.labelRows[e.label] {
			difference++
		}
		step, weights := float32(rate*difference), t.output.row(row)
		for i := range weights {
			t.gradient[i] += step * weights[i]
			weights[i] += step * t.hidden[i]
		}
	}
	for i := range t.gradient {
		t.gradient[i] /= float32(max(len(t.rows), 1))
	}
	addToRows(t.gradient, t.input.values, t.rows)
}

// LabelResult counts the held-out examples of one label.
type LabelResult struct {
	Label                      string
	Actual, Predicted, Correct int
}

// Evaluate classifies the held-out examples. The most frequent label comes first.
func (t *Trained) Evaluate() []LabelResult {
	results := make([]LabelResult, len(t.labelsByRow))
	for row, id := range t.labelsByRow {
		results[row].Label = t.examples.labels[id].name
	}
	for _, e := range t.examples.heldOut {
		t.predict(e)
		actual, predicted := t.labelRows[e.label], t.FindBest()
		results[actual].Actual++
		results[predicted].Predicted++
		if predicted == actual {
			results[actual].Correct++
		}
	}
	return results
}
