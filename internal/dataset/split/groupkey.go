package split

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// A GroupKeyRule extracts from a field the key that related documents have in common.
type GroupKeyRule struct {
	Selector   string // as written; it is part of the group, so sources that match one rule share groups
	Field      string
	extractKey func(value []byte) []byte
}

// ParseGroupKeyRule reads FIELD, FIELD:day or FIELD:REGEXP.
func ParseGroupKeyRule(selector, key string) (*GroupKeyRule, error) {
	field, extractor, _ := strings.Cut(key, ":")
	rule := &GroupKeyRule{Selector: selector, Field: field}
	switch {
	case field == "":
		return nil, fmt.Errorf("%q names no field; expected FIELD, FIELD:day or FIELD:REGEXP", key)
	case extractor == "":
		rule.extractKey = func(value []byte) []byte { return value }
	case extractor == "day":
		rule.extractKey = extractCalendarDay
	default:
		re, err := regexp.Compile(extractor)
		if err != nil {
			return nil, err
		}
		rule.extractKey = func(value []byte) []byte {
			if m := re.FindSubmatch(value); m != nil {
				return m[min(1, len(m)-1)]
			}
			return nil
		}
	}
	return rule, nil
}

// ExtractKey returns the key in a value of the field, or nil if it has none.
func (r *GroupKeyRule) ExtractKey(value []byte) []byte { return r.extractKey(value) }

// extractCalendarDay returns the day of a date, a timestamp, or a range within one day.
// A longer range, such as the years that an entire source spans, has none.
func extractCalendarDay(value []byte) []byte {
	const dateLength = len(time.DateOnly)
	var day []byte
	for i := 0; i+dateLength <= len(value); i++ {
		if candidate := value[i : i+dateLength]; isDate(candidate) {
			if day != nil && !bytes.Equal(day, candidate) {
				return nil
			}
			day = candidate
		}
	}
	return day
}

func isDate(s []byte) bool {
	for i, c := range s {
		isDash := time.DateOnly[i] == '-'
		if isDash && c != '-' || !isDash && (c < '0' || c > '9') {
			return false
		}
	}
	return true
}
