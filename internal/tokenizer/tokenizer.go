// Package tokenizer turns text into the ids that Hugging Face's tokenizers library gives for the
// same tokenizer.json.
//
// The pipeline is the library's: added tokens, normalizers, pre-tokenizers, model. The speed comes
// from seldom running it: an Encoder caches the ids of each chunk. The terms are:
//
//   - cut: an offset in the raw text that no stage of the pipeline can see across (see cutPlan).
//   - chunk: the text between two cuts, about one word.
//   - window: the 8 KiB of text whose chunks are looked up together.
//   - piece: the pre-tokenizers' output, and the model's input.
//   - symbol: a character of a piece or, for BPE, a token that is yet to be merged.
//   - batch: the pieces of the chunks that missed the cache, which the model encodes together.
package tokenizer

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// Ids and merge ranks are packed into idBits bits, and the largest value means none.
const (
	idBits = 21
	noID   = 1<<idBits - 1
)

// model turns pre-tokenized pieces into ids.
type model interface {
	// appendPiece appends the symbols of a piece to b.symbols, which has capacity for one a byte.
	appendPiece(b *batch, piece []byte)
	// encode returns the ids of the pending pieces, each at the index of its first symbol and with
	// noID between them. It may give every symbol the same number of further elements.
	encode(b *batch) []uint32
	findID(token string) uint32
	countTokens() int
	// releaseLoadData frees what only findID and countTokens need, which every garbage collection would scan.
	releaseLoadData()
	// excludeTokens keeps the model from producing ids for known text.
	excludeTokens(ids idSet)
}

// Tokenizer is a loaded tokenizer. Goroutines share it, each with an Encoder of its own.
type Tokenizer struct {
	rawAdded, normalizedAdded addedTokens
	normalizers               []normalizer
	stages                    []stage
	model                     model // nil when tokens are bytes
	byteLevel                 bool
	before, after             []uint32          // what the post-processor puts around a text
	addedIDs, specialIDs      map[string]uint32 // by content; special tokens are in both
	excludedIDs               idSet             // the special tokens that no text is encoded as
	options                   Options
	size                      int
	plan                      cutPlan
}

// Bytes returns the tokenizer whose ids are the bytes of UTF-8, with 256 to end a document.
func Bytes() *Tokenizer {
	return &Tokenizer{size: 257, after: []uint32{256}}
}

// Options are the settings that a tokenizer.json does not hold.
type Options struct {
	// ParseSpecialTokens encodes the literal of a special token, such as "<|im_start|>", as that
	// token, which is the library's default. Otherwise it is encoded as ordinary text.
	ParseSpecialTokens bool
}

// Parse loads the contents of a tokenizer.json, in format 1.0 or 2.0. Its error names any
// part that is not implemented. The tokenizer keeps data, which must not change.
//
// Truncation and padding are settings for batches and are ignored.
func Parse(data []byte, options Options) (*Tokenizer, error) {
	file, spec, err := readFile(data)
	if err != nil {
		return nil, err
	}
	if version := file["version"]; version.Exists() && version.Str != "1.0" && version.Str != "2.0" {
		return nil, newUnsupportedError("version %s of tokenizer.json", version.Raw)
	}
	buildClasses()
	t := &Tokenizer{options: options}
	for _, step := range []struct {
		key   string
		parse func(gjson.Result) error
	}{
		{key: "normalizer", parse: t.parseNormalizer},
		{key: "piece_normalizer", parse: func(part gjson.Result) error { return t.parsePieceNormalizer(part, file["pre_tokenizer"]) }},
		{key: "pre_tokenizer", parse: t.parsePreTokenizer},
		{key: "model", parse: func(gjson.Result) error { return t.parseModel(spec) }},
		{key: "added_tokens", parse: t.parseAdded},
		{key: "post_processor", parse: t.parsePostProcessor},
	} {
		if part := file[step.key]; part.Type != gjson.Null {
			if err := step.parse(part); err != nil {
				return nil, fmt.Errorf("%s: %w", step.key, err)
			}
		}
	}
	if len(t.excludedIDs) > 0 {
		t.model.excludeTokens(t.excludedIDs)
	}
	t.planCuts()
	t.model.releaseLoadData()
	return t, nil
}

// Size returns the largest id plus one.
func (t *Tokenizer) Size() int { return t.size }

func newUnsupportedError(format string, args ...any) error {
	return fmt.Errorf(format+" is not supported", args...)
}

func (t *Tokenizer) parseModel(spec *modelSpec) (err error) {
	kind := spec.settings["type"].Str
	t.byteLevel = t.byteLevel || spec.settings["byte_level"].Bool()
	switch { // Early files name no type.
	case kind != "":
	case spec.merges != nil:
		kind = "BPE"
	case spec.scores != nil:
		kind = "Unigram"
	case spec.settings["max_input_chars_per_word"].Exists():
		kind = "WordPiece"
	default:
		kind = "WordLevel"
	}
	switch {
	case kind == "BPE":
		t.model, err = parseBPE(spec, t.byteLevel)
	case t.byteLevel:
		err = newUnsupportedError("%s after a ByteLevel pre-tokenizer", kind)
	case kind == "WordPiece":
		t.model, err = parseWordPiece(spec)
	case kind == "Unigram":
		t.model, err = parseUnigram(spec)
	default:
		err = newUnsupportedError("%q", kind)
	}
	if err == nil {
		t.size = t.model.countTokens()
	}
	return err
}

// vocabulary maps tokens to ids.
type vocabulary map[string]uint32

func newVocabulary(spec *modelSpec) (vocabulary, error) {
	if len(spec.ids) == 0 {
		return nil, errors.New(`"vocab" is empty or not an object`)
	}
	v := make(vocabulary, len(spec.ids))
	for i, id := range spec.ids {
		v[spec.tokens[i]] = id
	}
	return v, nil
}

func parseID(id gjson.Result) (uint32, error) {
	if id.Type != gjson.Number || id.Num < 0 || id.Num >= noID || id.Num != float64(uint32(id.Num)) {
		return 0, fmt.Errorf("id %.20q is not an integer below %d", id.Raw, noID)
	}
	return uint32(id.Num), nil
}

func (v vocabulary) findID(token string) uint32 {
	if id, ok := v[token]; ok {
		return id
	}
	return noID
}

func (v vocabulary) countTokens() (n int) {
	for _, id := range v {
		n = max(n, int(id)+1)
	}
	return n
}

// getFallbackIDs returns the ids of the tokens <0x00> to <0xFF>, which encode unknown characters.
func getFallbackIDs(m model) *[256]uint32 {
	var ids [256]uint32
	for b := range ids {
		ids[b] = m.findID(fmt.Sprintf("<0x%02X>", b))
	}
	return &ids
}

// appendFallback encodes text with byte tokens, if the model has all that it needs.
func appendFallback(ids []uint32, text []byte, fallback *[256]uint32) (_ []uint32, ok bool) {
	if fallback == nil || slices.ContainsFunc(text, func(b byte) bool { return fallback[b] == noID }) {
		return ids, false
	}
	for _, b := range text {
		ids = append(ids, fallback[b])
	}
	return ids, true
}

func (t *Tokenizer) parsePostProcessor(part gjson.Result) error {
	var before, after []gjson.Result
	switch kind := part.Get("type").Str; kind {
	case "ByteLevel": // It only trims offsets.
	case "Sequence":
		return parseEach(part.Get("processors"), t.parsePostProcessor)
	case "BertProcessing", "RobertaProcessing":
		before = []gjson.Result{part.Get("cls.1")}
		after = []gjson.Result{part.Get("sep.1")}
	case "TemplateProcessing":
		side, specials := &before, part.Get("special_tokens").Map()
		for _, item := range part.Get("single").Array() {
			if item.Get("Sequence").Exists() || item.Get("seq").Exists() {
				side = &after
			} else if ids := item.Get("ids"); ids.Exists() {
				*side = append(*side, ids.Array()...)
			} else if special, ok := specials[item.Get("SpecialToken.id").Str]; ok {
				*side = append(*side, special.Get("ids").Array()...)
			} else {
				return newUnsupportedError("the template item %s", item.Get("@ugly").Raw)
			}
		}
	default:
		return newUnsupportedError("%q", kind)
	}
	for i, raw := range slices.Concat(before, after) {
		id, err := parseID(raw)
		if err != nil {
			return err
		}
		t.size = max(t.size, int(id)+1)
		if i < len(before) {
			t.before = append(t.before, id)
		} else {
			t.after = append(t.after, id)
		}
	}
	return nil
}

func parseEach(list gjson.Result, parse func(gjson.Result) error) error {
	for _, part := range list.Array() {
		if err := parse(part); err != nil {
			return err
		}
	}
	return nil
}

// parseBool returns a boolean setting, or its default if it is missing or null.
func parseBool(setting gjson.Result, defaultValue bool) bool {
	return setting.Type == gjson.True || setting.Type == gjson.Null && defaultValue
}
