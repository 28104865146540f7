package locale

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Parse reads a language file, whose name it uses in errors. Each line is
// "key: values", a comment that starts with #, or blank:
//
//	codes: sl slv slv_Latn
//	stop-words: je in se
//	abbreviations: dr npr
//	max-avg-word-length: 12
//
// A list may be spread over several lines that repeat its key. A key that
// starts with min- or max- is a threshold: a number, or "off".
func Parse(name string, content []byte) (*Locale, error) {
	l := &Locale{Thresholds: map[string]float64{}}
	lineNumber := 0
	for line := range splitLines(content) {
		lineNumber++
		if err := l.parseLine(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, lineNumber, err)
		}
	}
	if len(l.Codes) == 0 {
		return nil, fmt.Errorf(`%s: no line names the language, as in "codes: sl slv"`, name)
	}
	return l, nil
}

// splitLines yields the lines of a file that ends them with LF, CRLF or CR, without a byte-order mark.
func splitLines(content []byte) iter.Seq[string] {
	lines := strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n")
	return strings.Lines(strings.ReplaceAll(lines, "\r", "\n"))
}

func (l *Locale) parseLine(line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	if !utf8.ValidString(line) {
		return fmt.Errorf("not UTF-8")
	}
	key, values, ok := strings.Cut(line, ":")
	key = strings.TrimSpace(key)
	switch {
	case !ok:
		return fmt.Errorf(`expected "key: values"`)
	case key == "codes":
		l.Codes = append(l.Codes, strings.Fields(values)...)
	case key == "stop-words":
		l.StopWords = append(l.StopWords, strings.Fields(strings.ToLower(values))...)
	case key == "abbreviations":
		for word := range strings.FieldsSeq(strings.ToLower(values)) {
			l.Abbreviations = append(l.Abbreviations, strings.TrimSuffix(word, "."))
		}
	case key == "boilerplate":
		l.Boilerplate = append(l.Boilerplate, strings.Fields(strings.ToLower(values))...)
	case key == "ordinals":
		values = strings.TrimSpace(values)
		l.Ordinals = values == "true"
		if !l.Ordinals && values != "false" {
			return fmt.Errorf("ordinals: %q is neither true nor false", values)
		}
	case key == "usual-stop-words":
		return parseRatio(&l.BaselineStopWordRatio, key, values)
	case key == "usual-capitals":
		return parseRatio(&l.BaselineCapitalRatio, key, values)
	case strings.HasPrefix(key, "min-"):
		return l.parseThreshold(key, values, math.Inf(-1))
	case strings.HasPrefix(key, "max-"):
		return l.parseThreshold(key, values, math.Inf(1))
	default:
		return fmt.Errorf("unknown key %q; the keys are codes, stop-words, abbreviations, ordinals, boilerplate, usual-stop-words, usual-capitals and the min- and max- flags", key)
	}
	return nil
}

func (l *Locale) parseThreshold(key, value string, off float64) error {
	value = strings.TrimSpace(value)
	if value == "off" {
		l.Thresholds[key] = off
		return nil
	}
	limit, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(limit) {
		return fmt.Errorf("%s: %q is neither a number nor off", key, value)
	}
	l.Thresholds[key] = limit
	return nil
}

func parseRatio(ratio *float64, key, value string) (err error) {
	value = strings.TrimSpace(value)
	*ratio, err = strconv.ParseFloat(value, 64)
	if err != nil || !(0 <= *ratio && *ratio <= 1) {
		return fmt.Errorf("%s: %q is not a number from 0 to 1", key, value)
	}
	return nil
}

// ParseWords reads a list of words, separated by white space. A line that starts
// with # is a comment.
func ParseWords(name string, content []byte) (words []string, err error) {
	if !utf8.Valid(content) {
		return nil, fmt.Errorf("%s: not UTF-8", name)
	}
	for line := range splitLines(content) {
		if !strings.HasPrefix(line, "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	if words == nil {
		return nil, fmt.Errorf("%s: holds no words", name)
	}
	return words, nil
}
