package tokenizer

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"jsieve/internal/platform/memory"
)

// modelSpec is the "model" of a tokenizer.json.
type modelSpec struct {
	settings map[string]gjson.Result // all members but "vocab" and "merges"
	tokens   []string
	ids      []uint32  // of the tokens, if "vocab" is an object
	scores   []float64 // of the tokens, if it is a list
	merges   [][2]string
}

var errNotJSON = errors.New("not valid JSON: expected a Hugging Face tokenizer.json")

// fileDecoder decodes a tokenizer.json in one pass. Its strings refer to the file's bytes, because
// allocating each of up to a million tokens would dominate the start-up time. It keeps its first
// error, after which all methods return zero values.
type fileDecoder struct {
	decoder *jsontext.Decoder
	source  string
	err     error
}

// readFile returns the top-level members of a tokenizer.json, and its model.
func readFile(data []byte) (parts map[string]gjson.Result, model *modelSpec, err error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	d := &fileDecoder{
		decoder: jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		source:  asString(data),
	}
	parts = map[string]gjson.Result{}
	if d.decoder.PeekKind() == '{' {
		d.readItems('}', func() {
			key := unquote(d.readValue())
			if key == "model" && d.decoder.PeekKind() == '{' {
				model = d.readModel()
				parts[key] = gjson.Parse("{}")
			} else {
				parts[key] = gjson.Parse(d.readValue())
			}
		})
	} else {
		d.readValue()
	}
	if _, err := d.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		d.fail(errNotJSON)
	}
	if model == nil {
		d.fail(errors.New(`no "model": expected a Hugging Face tokenizer.json, not a vocabulary or a config`))
	}
	return parts, model, d.err
}

func (d *fileDecoder) readModel() *modelSpec {
	m := &modelSpec{settings: map[string]gjson.Result{}}
	const minBytesPerEntry = 16 // An estimate. Unused capacity is never paged in.
	capacity := min(len(d.source)/minBytesPerEntry, noID)
	d.readItems('}', func() {
		key := unquote(d.readValue())
		switch kind := d.decoder.PeekKind(); {
		case key == "vocab" && kind == '{':
			m.tokens = memory.Make[string](0, capacity)
			m.ids = make([]uint32, 0, capacity)
			m.scores = nil
			d.readItems('}', func() {
				m.tokens = append(m.tokens, unquote(d.readValue()))
				m.ids = append(m.ids, d.readID())
			})
		case key == "vocab" && kind == '[':
			m.tokens = memory.Make[string](0, capacity)
			m.ids = nil
			m.scores = newTable[float64](capacity)[:0]
			d.readItems(']', func() {
				token, score := d.readScoredToken()
				m.tokens = append(m.tokens, token)
				m.scores = append(m.scores, score)
			})
		case key == "merges" && kind == '[':
			m.merges = make([][2]string, 0, len(m.tokens))
			d.readItems(']', func() { m.merges = append(m.merges, d.readMerge()) })
		default:
			m.settings[key] = gjson.Parse(d.readValue())
		}
	})
	return m
}

func (d *fileDecoder) readID() uint32 {
	value := d.readValue()
	if id, err := strconv.Atoi(value); err == nil && id >= 0 && id < noID {
		return uint32(id)
	}
	id, err := parseID(gjson.Parse(value))
	if err != nil {
		d.fail(fmt.Errorf("model: %w", err))
	}
	return id
}

func (d *fileDecoder) readScoredToken() (token string, score float64) {
	value := d.readValue()
	// The value is valid JSON, so a last element without brackets or quotes follows the last comma.
	first, last, _ := strings.CutLast(strings.TrimSuffix(strings.TrimPrefix(value, "["), "]"), ",")
	first = strings.TrimSpace(first)
	score, err := parseScore(strings.TrimSpace(last))
	if err != nil || !isString(first) {
		d.fail(fmt.Errorf("model: vocab entry %.40q is not a token and a score", value))
		return "", 0
	}
	return unquote(first), score
}

// parseScore rounds as Hugging Face's JSON library does: the digits first, and again after the
// division. The last bit decides between segmentations of the same tokens, as in a row of dashes.
func parseScore(number string) (float64, error) {
	unsigned, isNegative := strings.CutPrefix(number, "-")
	var digits uint64
	digitCount, integerDigitCount := 0, len(unsigned)
	for i, c := range []byte(unsigned) {
		if c == '.' {
			integerDigitCount = i
			continue
		}
		if c-'0' > 9 || digits >= 1e18 {
			return strconv.ParseFloat(number, 64)
		}
		digits = digits*10 + uint64(c-'0')
		digitCount++
	}
	if digitCount > 0 {
		score := float64(digits) / math.Pow10(digitCount-integerDigitCount)
		if isNegative {
			return -score, nil
		}
		return score, nil
	}
	return strconv.ParseFloat(number, 64)
}

// readMerge reads "a b" or ["a", "b"].
func (d *fileDecoder) readMerge() (pair [2]string) {
	value := d.readValue()
	if strings.HasPrefix(value, `"`) {
		pair[0], pair[1], _ = strings.Cut(unquote(value), " ")
		return pair
	}
	tokenCount := 0
	gjson.Parse(value).ForEach(func(_, token gjson.Result) bool {
		if token.Type != gjson.String || tokenCount == len(pair) {
			tokenCount = 0
			return false
		}
		pair[tokenCount] = token.Str
		tokenCount++
		return true
	})
	if tokenCount != len(pair) {
		d.fail(fmt.Errorf("model: merge %.40q is not two tokens", value))
	}
	return pair
}

func (d *fileDecoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// readItems reads an object or array, and calls readItem for each member or element.
func (d *fileDecoder) readItems(closing jsontext.Kind, readItem func()) {
	_, err := d.decoder.ReadToken()
	for err == nil && d.err == nil && d.decoder.PeekKind() != closing {
		readItem()
	}
	if err == nil {
		_, err = d.decoder.ReadToken()
	}
	if err != nil {
		d.fail(errNotJSON)
	}
}

// readValue returns the source text of the next value or key.
func (d *fileDecoder) readValue() string {
	value, err := d.decoder.ReadValue()
	if err != nil {
		d.fail(errNotJSON)
		return ""
	}
	end := int(d.decoder.InputOffset())
	return d.source[end-len(value) : end]
}

// isString reports whether value, one or more valid JSON values, is a single string.
func isString(value string) bool {
	return strings.HasPrefix(value, `"`) && (strings.IndexByte(value[1:], '"') == len(value)-2 || gjson.Valid(value))
}

// unquote returns the content of a valid JSON string.
func unquote(literal string) string {
	if len(literal) >= 2 && strings.IndexByte(literal, '\\') < 0 {
		return literal[1 : len(literal)-1]
	}
	return gjson.Parse(literal).Str
}
