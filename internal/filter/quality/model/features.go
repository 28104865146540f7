package model

// The features, as indexes in Input.Features. Each has a neutral value for a text
// on which it cannot be measured, so no text is penalized for missing language data.
const (
	NGramScore = iota // set by the model itself
	DocWords
	StopWords
	CapitalWords
	BoilerplateWords
	EnglishWords
	Numbers
	Commas
	Punctuation
	Symbols
	SentenceText
	FragmentText
	ParagraphText
	LineWords
	SentenceWords
	BulletLines
	EllipsisLines
	Markup
	EncodingErrors
	RepeatedWords
	RepeatedPairs
	FeatureCount
)

// Feature describes one input of the trees.
type Feature struct {
	// Name is the name of the signal that the feature is derived from, if there is one.
	Name string
	// Direction is 1 if a higher value can only make junk more probable, -1 if it can
	// only make junk less probable, and 0 if the training data decides. The
	// constraint keeps the model monotonic on text that is unlike its training data.
	Direction int
	// IsLanguageSpecific says that its typical value depends on the language or script,
	// so the generic ensemble does not read it.
	IsLanguageSpecific bool
}

// Features describes each feature.
var Features = [FeatureCount]Feature{
	NGramScore:       {Name: "char-ngrams", Direction: 1, IsLanguageSpecific: true},
	DocWords:         {Name: "doc-words"},
	StopWords:        {Name: "stop-words-ratio", Direction: -1},
	CapitalWords:     {Name: "capital-words-ratio", Direction: 1},
	BoilerplateWords: {Name: "boilerplate-words-ratio", Direction: 1},
	EnglishWords:     {Name: "english-words-ratio", Direction: 1},
	Numbers:          {Name: "alpha-words-ratio", Direction: 1},
	Commas:           {Name: "comma-word-ratio"},
	Punctuation:      {Name: "punctuation", IsLanguageSpecific: true},
	Symbols:          {Name: "symbol-word-ratio", Direction: 1},
	SentenceText:     {Name: "sentence-text-ratio", Direction: -1},
	FragmentText:     {Name: "fragment-text-ratio", Direction: 1},
	ParagraphText:    {Name: "paragraphs", IsLanguageSpecific: true},
	LineWords:        {Name: "line-length", IsLanguageSpecific: true},
	SentenceWords:    {Name: "sentence-length", IsLanguageSpecific: true},
	BulletLines:      {Name: "bullet-lines-ratio", Direction: 1},
	EllipsisLines:    {Name: "ellipsis-lines-ratio", Direction: 1},
	Markup:           {Name: "markup-ratio", Direction: 1},
	EncodingErrors:   {Name: "damage-ratio", Direction: 1},
	RepeatedWords:    {Name: "repeated-words", IsLanguageSpecific: true},
	RepeatedPairs:    {Name: "repeated-word-pairs", Direction: 1},
}

// Input is what the model reads of one document.
type Input struct {
	Features [FeatureCount]float32
	Text     []byte
	// Language is the canonical code of the text's language, or "" if it is unknown.
	Language string
}
