package main

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"jsieve/internal/filter/pii"
	"jsieve/internal/jsonl"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/text/ascii"
)

// base64Key is the key under which a rejects file stores a line that is not UTF-8.
const base64Key = "base64"

// minNumberDigits is the length of the shortest JSON number that can be personal data, a local phone number.
const minNumberDigits = 7

// span is the bytes line[start:end].
type span struct{ start, end int }

// location identifies a match without quoting it.
type location struct {
	kind   pii.Kind
	field  string // the nearest key before the match
	offset int    // in characters
}

// fieldScanner searches all strings of a line except the text and the exempt fields. It
// visits the string literals in order instead of walking the tree, and so includes object keys and
// the values that a duplicate key hides from a parser.
type fieldScanner struct {
	finder      pii.ValueFinder
	textField   string
	exemptPaths []query.Path

	// The results of scan.
	isTextExempt bool
	matchCount   int
	matchedKinds pii.Kind
	first        location
	maskedLine   []byte // valid if matchCount > 0

	skipped        []span
	path           keyPath
	maskedKeyCount int
	copiedBytes    int // the length of the line's prefix that maskedLine represents
	masked         []byte
}

func (s *fieldScanner) scan(doc *jsonl.Doc) error {
	if err := s.findSkippedSpans(doc); err != nil {
		return err
	}
	s.matchCount = 0
	s.matchedKinds = 0
	s.maskedKeyCount = 0
	s.copiedBytes = 0
	s.maskedLine = s.maskedLine[:0]
	line := doc.Line()
	s.path.reset(line)
	start := 0
	for _, skipped := range s.skipped {
		if skipped.start > start {
			s.scanRange(line[:skipped.start], start)
		}
		start = max(start, skipped.end)
	}
	s.scanRange(line, start)
	if s.matchCount > 0 {
		s.maskedLine = append(s.maskedLine, line[s.copiedBytes:]...)
	}
	return nil
}

// findSkippedSpans sets s.skipped to the values that scan leaves out, sorted by offset.
func (s *fieldScanner) findSkippedSpans(doc *jsonl.Doc) error {
	textSpan, _ := findSpan(doc.Line(), doc.Top(s.textField))
	s.skipped = append(s.skipped[:0], textSpan)
	s.isTextExempt = false
	for i := range s.exemptPaths {
		path := &s.exemptPaths[i]
		exemptSpan, ok := findSpan(doc.Line(), path.Get(doc))
		if !ok {
			return fmt.Errorf("--exempt-fields: %q computes a value; expected the path of a field", path)
		}
		s.isTextExempt = s.isTextExempt || exemptSpan == textSpan
		s.skipped = append(s.skipped, exemptSpan)
	}
	slices.SortFunc(s.skipped, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return nil
}

// findSpan returns the position of value if it is a subslice of line. A missing value has an empty span.
func findSpan(line []byte, value jsonl.Value) (span, bool) {
	if len(value) == 0 {
		return span{}, true
	}
	offset := value.FindOffset(line)
	return span{start: offset, end: offset + len(value)}, offset >= 0
}

// scanRange searches the string and number literals of line[offset:], which starts and ends between two tokens.
func (s *fieldScanner) scanRange(line []byte, offset int) {
	for {
		for offset < len(line) && line[offset] != '"' && !ascii.IsDigit(line[offset]) {
			switch line[offset] {
			case '{':
				s.path.push(offset)
			case '}':
				s.path.pop()
			}
			offset++
		}
		if offset == len(line) {
			return
		}
		if line[offset] != '"' {
			offset = s.scanNumber(line, offset)
			continue
		}
		literal := span{start: offset, end: jsonl.FindStringEnd(line, offset)}
		offset = literal.end
		for offset < len(line) && line[offset] <= ' ' {
			offset++
		}
		content := jsonl.Value(line[literal.start:literal.end]).Text()
		isMasked := false
		if offset < len(line) && line[offset] == ':' {
			isMasked = s.maskKey(content)
		} else {
			isMasked = s.maskValue(content)
		}
		if isMasked {
			s.replaceLiteral(line, literal)
		}
	}
}

// scanNumber searches the JSON number whose digits start at line[start], and returns its end. CSV and
// Parquet columns of phone numbers are often numeric, but so are timestamps and counts, some of which
// pass a checksum by chance. So a key must name it.
func (s *fieldScanner) scanNumber(line []byte, start int) int {
	end := start
	for end < len(line) && (ascii.IsDigit(line[end]) || strings.IndexByte(".eE+-", line[end]) >= 0) {
		end++
	}
	digits := bytes.TrimSuffix(line[start:end], []byte(".0")) // pandas writes a column with nulls as floats
	if len(digits) >= minNumberDigits && line[start-1] != '-' && !bytes.ContainsAny(digits, ".eE") &&
		s.path.getValueLabel(digits).NamesNumber(digits) && s.maskValue(digits) {
		s.replaceLiteral(line, span{start: start, end: end})
	}
	return end
}

// replaceLiteral extends s.maskedLine through literal, which it replaces with the string s.masked.
func (s *fieldScanner) replaceLiteral(line []byte, literal span) {
	s.maskedLine = append(s.maskedLine, line[s.copiedBytes:literal.start]...)
	s.maskedLine = jsonl.AppendString(s.maskedLine, s.masked)
	s.copiedBytes = literal.end
}

// maskKey reports whether key has a match, and if so sets s.masked to its replacement. Masked keys
// after the first are numbered, because a duplicate key would hide a value.
func (s *fieldScanner) maskKey(key []byte) bool {
	s.path.setKey(key)
	matches := s.finder.Find(s.path.getKeyLabel(), key)
	if len(matches) == 0 {
		return false
	}
	s.masked = pii.AppendMasked(s.masked[:0], key, matches)
	s.maskedKeyCount++
	if s.maskedKeyCount > 1 {
		s.masked = strconv.AppendInt(append(s.masked, '#'), int64(s.maskedKeyCount), 10)
	}
	s.path.setKey(slices.Clone(s.masked))
	s.recordMatches(matches, key)
	return true
}

// maskValue reports whether value has a match, and if so sets s.masked to its replacement.
func (s *fieldScanner) maskValue(value []byte) bool {
	if s.path.isID() {
		matches := s.finder.FindInID(value)
		if len(matches) > 0 {
			s.masked = pii.AppendPseudonymized(s.masked[:0], value, matches)
			s.recordMatches(matches, value)
		}
		return len(matches) > 0
	}
	isBase64 := false
	if string(s.path.getKey()) == base64Key {
		decoded, err := base64.StdEncoding.AppendDecode(nil, value)
		if err == nil {
			value = decoded
			isBase64 = true
		}
	}
	matches := s.finder.Find(s.path.getValueLabel(value), value)
	if len(matches) == 0 {
		return false
	}
	s.masked = pii.AppendMasked(s.masked[:0], value, matches)
	if isBase64 {
		s.masked = base64.StdEncoding.AppendEncode(nil, s.masked)
	}
	s.recordMatches(matches, value)
	return true
}

// recordMatches adds the matches in content to the results.
func (s *fieldScanner) recordMatches(matches []pii.Match, content []byte) {
	if s.matchCount == 0 {
		s.first = location{kind: matches[0].Kind, field: string(s.path.getKey()), offset: utf8.RuneCount(content[:matches[0].Start])}
	}
	s.matchCount += len(matches)
	for _, match := range matches {
		s.matchedKinds |= match.Kind
	}
}
