package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"jsieve/internal/jsonl"
	"jsieve/internal/text/regex"
)

// A Condition is PATH, !PATH, or a path, an operator and a value.
type Condition struct {
	Path
	negated  bool
	operator string // "", =, ~, <, <=, > or >=
	text     []byte
	number   float64
	isNumber bool
	isDate   bool // or a year
	pattern  *regex.Pattern
}

var (
	dateSyntax      = regexp.MustCompile(`^\d{4}(-\d\d(-\d\d([T ]\d\d\S*)?)?)?$`)
	numberLike      = regexp.MustCompile(`^[-+.]?\d`)
	secondCondition = regexp.MustCompile(`(?i) (and|or) [\w.-]+ ?[=!<>~]`)
)

const joinHint = `for "and" give another --where, and for "or" write a=1|b=2`

// ParseCondition parses a condition.
func ParseCondition(source string) (*Condition, error) {
	c := &Condition{}
	rest, negated := strings.CutPrefix(strings.TrimSpace(source), "!")
	at, _ := indexOutside(rest, "=!<>~")
	var err error
	if c.Path, err = ParsePath(strings.TrimSpace(rest[:at])); err != nil {
		return nil, err
	}
	c.negated = negated
	if at == len(rest) {
		return c, nil
	}

	operand := strings.TrimLeft(rest[at:], "=!<>~")
	c.operator = rest[at : len(rest)-len(operand)]
	switch c.operator {
	case "=", "~", "<", "<=", ">", ">=":
	case "==", "=~":
		c.operator = c.operator[1:]
	case "!=", "!~":
		c.operator, c.negated = c.operator[1:], !c.negated
	default:
		return nil, fmt.Errorf("%q: the operators are = != < <= > >= ~ and !~; quote a value that starts like one", source)
	}
	operand = strings.TrimSpace(operand)
	switch {
	case operand == "":
		return nil, fmt.Errorf(`%q: no value follows the operator ("" is the empty string)`, source)
	case operand[0] == '"':
		if json.Unmarshal([]byte(operand), &operand) != nil {
			return nil, fmt.Errorf("%q: a quoted value must be one JSON string", source)
		}
	case len(operand) > 1 && operand[0] == '\'' && operand[len(operand)-1] == '\'': // as in SQL
		operand = operand[1 : len(operand)-1]
	case strings.Contains(operand, "&&") || strings.Contains(operand, "||"):
		return nil, fmt.Errorf("%q: %s", source, joinHint)
	case operand == "null" && c.operator == "=":
		c.operator, c.negated = "null", !c.negated
	case c.operator != "~" && secondCondition.MatchString(operand):
		return nil, fmt.Errorf("%q: %s", source, joinHint)
	default:
		c.number, c.isNumber = Number(jsonl.Value(operand))
		c.isDate = dateSyntax.MatchString(operand)
		if !c.isNumber && !c.isDate && strings.ContainsAny(c.operator, "<>") && numberLike.MatchString(operand) {
			return nil, fmt.Errorf("%q: %s is neither a number nor a date like 2020-12-31; quote it to compare as text", source, operand)
		}
	}
	c.text = []byte(operand)
	if c.operator == "~" {
		c.pattern, err = regex.Compile([]string{operand}, regex.Options{})
	}
	return c, err
}

// Test returns a function, for one goroutine, that reports whether the condition
// holds for the value at its path. It holds for an array if it holds for an element.
func (c *Condition) Test() func(jsonl.Value) bool {
	test := c.compare
	switch c.operator {
	case "":
		return func(v jsonl.Value) bool { return (v.Exists() && string(v) != "false") != c.negated }
	case "null":
		return func(v jsonl.Value) bool { return v.Exists() != c.negated }
	case "~":
		matcher := c.pattern.Matcher()
		test = func(v jsonl.Value) bool { return v.Exists() && matcher.Match(v.Text()) }
	}
	return func(v jsonl.Value) bool {
		for element := range v.Elements() {
			if test(element) {
				return !c.negated
			}
		}
		return (!v.IsArray() && test(v)) != c.negated
	}
}

func (c *Condition) compare(v jsonl.Value) bool {
	var order int
	switch {
	case !v.Exists():
		return false
	case c.isDate && isDate(v.Text()): // a time counts as its day, month or year
		order = bytes.Compare(v.Text()[:min(len(v.Text()), len(c.text))], c.text)
	// An id of twenty digits, or "007", is compared as text.
	case !c.isNumber, c.operator == "=" && (v.IsString() || len(v) > 15 && !bytes.ContainsAny(v, ".eE")):
		order = bytes.Compare(v.Text(), c.text)
	default:
		x, ok := Number(v)
		if !ok {
			return false
		}
		order = cmp.Compare(x, c.number)
	}
	return strings.IndexByte(c.operator, "<=>"[order+1]) >= 0
}

func isDate(s []byte) bool {
	return len(s) >= len("2020-01") && s[4] == '-' && len(bytes.Trim(s[:7], "0123456789")) == 1
}
