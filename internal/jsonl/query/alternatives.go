package query

import (
	"regexp"
	"strings"
)

// nextCondition matches "|" or "||" before a path and an operator. A "|" that
// anything else follows belongs to a value, a regular expression or a gjson path.
var nextCondition = regexp.MustCompile(`^\|\|? *(!?[\pL_][\pL\pN_.@#-]* ?(?:[=<>~]|![=~]))`)

// ParseAlternatives parses conditions that "|" separates, of which one must hold.
func ParseAlternatives(source string) ([]*Condition, error) {
	var conditions []*Condition
	for source != "" || conditions == nil {
		end, nextStart := findAlternativeEnd(source)
		condition, err := ParseCondition(source[:end])
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
		source = source[nextStart:]
	}
	return conditions, nil
}

// findAlternativeEnd returns where the first condition ends and the next starts.
// After ~, the rest is one regular expression unless it is quoted.
func findAlternativeEnd(source string) (end, nextStart int) {
	for {
		offset, _ := indexOutside(source[end:], "|~")
		end += offset
		if end == len(source) || source[end] == '~' && !quotedOperand.MatchString(source[end+1:]) {
			return len(source), len(source)
		}
		if match := nextCondition.FindStringSubmatchIndex(source[end:]); match != nil && strings.ContainsAny(source[:end], "=<>~") && !singleQuotedValue.MatchString(source[:end]) {
			return end, end + match[2]
		}
		end++
	}
}

var (
	quotedOperand = regexp.MustCompile(`^ *"`)
	// singleQuotedValue matches a condition that ends inside a value in single quotes.
	singleQuotedValue = regexp.MustCompile(`[=<>] *'[^']*$`)
)
