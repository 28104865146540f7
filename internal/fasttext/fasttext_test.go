package fasttext

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var sampleWords = []string{"a", "tea", "čaj", "茶", "cake", "__label__x", "</s>", "\x01", "\u00a0", strings.Repeat("long", 1100)}

func trainSample(t testing.TB, settings TrainSettings) (*Trained, []byte) {
	examples := NewExamples(0.2)
	for i := range 90 {
		examples.Add(fmt.Appendf(nil, "%s a %d %s", sampleWords[1+i%3], i, sampleWords[i%5]), fmt.Appendf(nil, "label%d", i%3))
	}
	trained, err := Train(examples, &settings)
	var file bytes.Buffer
	if err != nil || trained.Write(&file) != nil {
		t.Fatal(err)
	}
	return trained, file.Bytes()
}

// predictSlowly follows fastText's definition, with strings and without a cache.
func predictSlowly(t *Trained, document string) []float64 {
	hash := func(s string) uint32 {
		h := uint32(2166136261)
		for _, b := range []byte(s) {
			h = (h ^ uint32(int8(b))) * 16777619
		}
		return h
	}
	words := strings.FieldsFunc(document, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r\x00", r) })
	words = append(slices.DeleteFunc(words, func(w string) bool { return strings.HasPrefix(w, "__label__") }), "</s>")
	var rows []int
	addBucket := func(h uint64) { rows = append(rows, len(t.wordsByRow)+int(h%uint64(t.header.Buckets))) }
	for i, word := range words {
		if row := slices.IndexFunc(t.wordsByRow, func(id int) bool { return string(t.examples.getWord(id)) == word }); row >= 0 {
			rows = append(rows, row)
		}
		marked := []rune("<" + word + ">")
		for length := max(int(t.header.MinCharNgram), 1); length <= int(t.header.MaxCharNgram) && word != "</s>"; length++ {
			for start := 0; start+length <= len(marked); start++ {
				if length > 1 || start > 0 && start < len(marked)-1 {
					addBucket(uint64(hash(string(marked[start : start+length]))))
				}
			}
		}
		h := uint64(int32(hash(word)))
		for _, next := range words[i+1 : min(i+int(t.header.WordNgrams), len(words))] {
			h = h*116049371 + uint64(int32(hash(next)))
			addBucket(h)
		}
	}
	probabilities, total := make([]float64, t.output.rowCount()), 0.0
	for label := range probabilities {
		for _, row := range rows {
			for i, value := range t.input.row(row) {
				probabilities[label] += float64(value) * float64(t.output.row(label)[i]) / float64(len(rows))
			}
		}
		probabilities[label] = math.Exp(probabilities[label])
		total += probabilities[label]
	}
	for label := range probabilities {
		probabilities[label] /= total
	}
	return probabilities
}

func TestPredictionEqualsTheDefinition(t *testing.T) {
	for _, settings := range []TrainSettings{
		{Dim: 5, WordNgrams: 1, MinCount: 2},
		{Dim: 100, WordNgrams: 3, MinCount: 1}, // folded
		{Dim: 8, WordNgrams: 2, MinCount: 1, MinCharNgram: 1, MaxCharNgram: 3},
	} {
		settings.Buckets, settings.Epochs, settings.LearningRate = 1009, 30, 0.5
		trained, file := trainSample(t, settings)
		model, err := Load(file, 2)
		if err != nil {
			t.Fatal(err)
		}
		predictor := model.NewPredictor(0)
		var manyWords strings.Builder // more than the smallest cache holds
		for i := range 5000 {
			fmt.Fprintf(&manyWords, "w%d ", i)
		}
		predictor.Predict([]byte(manyWords.String()))
		pieces := rapid.SampledFrom(append(sampleWords, " ", " ", " ", "\n", "\x00", "\v"))
		rapid.Check(t, func(t *rapid.T) {
			document := strings.Join(rapid.SliceOfN(pieces, 0, 20).Draw(t, "pieces"), "")
			predictor.Predict([]byte(document))
			for label, expected := range predictSlowly(trained, document) {
				if actual := predictor.Probability(label); !(math.Abs(actual-expected) < 1e-4) {
					t.Fatalf("label %d has probability %v, expected %v", label, actual, expected)
				}
			}
		})
	}
}

func TestHashIsFNVOnASCII(t *testing.T) {
	expected := fnv.New32a()
	expected.Write([]byte("word"))
	if actual := hashWord([]byte("word")); actual != expected.Sum32() {
		t.Errorf("actual %x, expected %x", actual, expected.Sum32())
	}
}

func TestKernelsEqualThePortableOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const rowCount = 5
		width := rapid.IntRange(1, 150).Draw(t, "width")
		fractions := rapid.Map(rapid.IntRange(-99, 99), func(n int) float32 { return float32(n) / 7 }) // their sums depend on the order
		vector := rapid.SliceOfN(fractions, width, width).Draw(t, "vector")
		matrix := rapid.SliceOfN(fractions, rowCount*width, rowCount*width).Draw(t, "matrix")
		rows := rapid.SliceOf(rapid.Uint32Range(0, rowCount-1)).Draw(t, "rows")
		compare := func(name string, initial []float32, fast, portable func([]float32)) {
			actual, expected := slices.Clone(initial), slices.Clone(initial)
			fast(actual)
			portable(expected)
			if !slices.Equal(actual, expected) {
				t.Fatalf("%s gave %v, expected %v", name, actual, expected)
			}
		}
		compare("sumRows", vector, func(v []float32) { sumRows(v, matrix, rows) }, func(v []float32) { sumRowsPortable(v, matrix, rows) })
		compare("addToRows", matrix, func(m []float32) { addToRows(vector, m, rows) }, func(m []float32) { addToRowsPortable(vector, m, rows) })
		compare("multiplyRows", make([]float32, rowCount), func(p []float32) { multiplyRows(p, matrix, vector) }, func(p []float32) { multiplyRowsPortable(p, matrix, vector) })
	})
	text := make([]byte, 256)
	for i := range text {
		text[i] = byte(i)
	}
	var actual, expected [4]uint64
	maskSeparators(actual[:], text)
	maskSeparatorsPortable(expected[:], text)
	if actual != expected {
		t.Errorf("masks %x, expected %x", actual, expected)
	}
}

var tinySettings = TrainSettings{Dim: 2, Buckets: 7, WordNgrams: 2, MaxCharNgram: 2, MinCount: 9, Epochs: 1, LearningRate: 0.1}

func TestEveryTruncationIsRejected(t *testing.T) {
	_, file := trainSample(t, tinySettings)
	for size := range file {
		if _, err := Load(file[:size], 1); err == nil {
			t.Fatalf("%d of %d bytes were accepted", size, len(file))
		}
	}
}

// FuzzLoad checks that a file is either rejected or usable.
func FuzzLoad(f *testing.F) {
	_, file := trainSample(f, tinySettings)
	f.Add(file)
	f.Fuzz(func(t *testing.T, data []byte) {
		model, err := Load(data, 1)
		if err != nil {
			return
		}
		predictor := model.NewPredictor(0)
		predictor.Predict([]byte("tea and čaj"))
		if probability := predictor.Probability(predictor.FindBest()); probability < 0 || probability > 1 {
			t.Errorf("probability %v", probability)
		}
	})
}
