package regex

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

func isWordRune(r rune) bool {
	return r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.N)
}

// RE2 defines these classes as ASCII, so that \w+ would stop at a č.
var (
	wideOutsideClass = map[string]string{
		`\w`: `[\pL\pM\pN_]`, `\W`: `[^\pL\pM\pN_]`,
		`\s`: `[\pZ\t-\r]`, `\S`: `[^\pZ\t-\r]`,
		`\<`: `\b`, `\>`: `\b`,
	}
	wideInClass = map[string]string{
		`\w`: `\w\pL\pM\pN`, `\s`: `\t-\r\pZ`,
		`[:alpha:]`: `\pL\pM`, `[:alnum:]`: `\pL\pM\pN`, `[:upper:]`: `\p{Lu}`, `[:lower:]`: `\p{Ll}`,
		`[:space:]`: `\t-\r\pZ`, `[:punct:]`: `[:punct:]\pP`, `[:blank:]`: `\t\p{Zs}`,
		`[:word:]`: `\pL\pM\pN_`, `[:cntrl:]`: `\p{Cc}`, `[:print:]`: `\P{Cc}`, `[:graph:]`: `\pL\pM\pN\pP\pS\p{Cf}\p{Co}`,
	}
)

// atMost is grep's and Python's x{,3}, which RE2 would read as plain text.
var atMost = regexp.MustCompile(`^\{,\d+\}`)

// widenClasses rewrites the ASCII classes of a valid expression as Unicode ones.
func widenClasses(e string) string {
	var out strings.Builder
	classStart := -1 // the offset of the open class's first member
	for i := 0; i < len(e); {
		token, table := e[i:i+1], wideOutsideClass
		if classStart >= 0 {
			table = wideInClass
		}
		switch rest := e[i:]; {
		case strings.HasPrefix(rest, `\Q`):
			quoted, _, _ := strings.Cut(rest, `\E`)
			out.WriteString(quoted + `\E`)
			i += len(quoted) + 2
			continue
		case token == `\`:
			token = rest[:2]
		case classStart >= 0 && strings.HasPrefix(rest, "[:") && strings.Contains(rest[2:], ":]"):
			token = rest[:strings.Index(rest[2:], ":]")+4]
		case classStart < 0 && token == "[":
			if strings.HasPrefix(rest, "[^") {
				token = "[^"
			}
			classStart = i + len(token)
		case classStart < 0 && i > 0 && atMost.MatchString(rest):
			out.WriteString("{0")
			i++
			continue
		case token == "]" && i > classStart:
			classStart = -1
		}
		i += len(token)
		if classStart >= 0 && (token == `\W` || token == `\S`) {
			token = getClassMembers(wideOutsideClass[token])
		} else if wide, ok := table[token]; ok {
			token = wide
		}
		out.WriteString(token)
	}
	return out.String()
}

// getClassMembers formats a negated class as ranges, which are valid inside another class.
func getClassMembers(class string) string {
	re, _ := syntax.Parse(class, syntax.Perl) // one of the constants above
	var out strings.Builder
	for i := 0; i < len(re.Rune); i += 2 {
		out.WriteString(formatHexRune(re.Rune[i]) + "-" + formatHexRune(re.Rune[i+1]))
	}
	return out.String()
}

func formatHexRune(r rune) string { return `\x{` + strconv.FormatInt(int64(r), 16) + `}` }

var mirrored = map[syntax.Op]syntax.Op{
	syntax.OpBeginLine: syntax.OpEndLine, syntax.OpEndLine: syntax.OpBeginLine,
	syntax.OpBeginText: syntax.OpEndText, syntax.OpEndText: syntax.OpBeginText,
}

// reverseExpression returns the expression that matches re's matches read backwards.
func reverseExpression(re *syntax.Regexp) *syntax.Regexp {
	r := *re
	r.Sub = nil
	for _, sub := range slices.Backward(re.Sub) {
		r.Sub = append(r.Sub, reverseExpression(sub))
	}
	if op, ok := mirrored[r.Op]; ok {
		r.Op = op
	}
	if r.Op == syntax.OpLiteral {
		r.Rune = slices.Clone(re.Rune)
		slices.Reverse(r.Rune)
	}
	return &r
}

// listCases returns r and, if fold is set, its other cases.
func listCases(r rune, fold bool) []rune {
	all := []rune{r}
	for c := unicode.SimpleFold(r); fold && c != r; c = unicode.SimpleFold(c) {
		all = append(all, c)
	}
	return all
}
