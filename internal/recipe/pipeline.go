package recipe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// The builtins that the runner adds to the shell's.
const (
	NextDataset    = "next_dataset"
	WriteReport    = "write_report"
	ReadDocuments  = "read_documents"
	WriteDocuments = "write_documents"
	RunFilter      = "run_filter"
)

// CallKind classifies the command of a call.
type CallKind int

// The kinds of call.
const (
	// Builtin is a builtin of the shell or the runner, or a shell function.
	Builtin CallKind = iota
	// Command is a jsieve command: it supports --describe, and writes its own report.
	Command
	// Program is any other executable, or run_filter. The runner counts its documents.
	Program
)

// commandNames are the commands that are recognized without a section. With a
// section, any name that matches commandPattern is, so users can add their own.
var (
	commandNames = []string{
		"jchunk", "jclassify", "jconvert", "jdedup", "jextract", "jgrep", "jlang", "jmix", "jnorm", "jpii",
		"jquality", "jrepeat", "jsentdedup", "jshard", "jshuf", "jspam", "jsplit", "jstats", "jtier", "jtokens",
	}
	commandPattern  = regexp.MustCompile(`^j[a-z]+$`)
	scriptPattern   = regexp.MustCompile(`(\w[\w-]*\.(?:py|sh|pl|rb|js|ts|awk|jq|lua|jl|R))["']?$`)
	baseNamePattern = regexp.MustCompile(`\w[\w.-]*$`)
	flagPattern     = regexp.MustCompile(`^(?:--([a-z][a-z0-9-]*)|-(o)$)`)
)

// runnerArrays are the arrays that the runner defines, which are not sections.
var runnerArrays = []string{"inputs", "sources", "files"}

// Pipeline is the parsed shell code of a step.
type Pipeline struct {
	// Text is the source to which the offsets of Calls refer.
	Text string
	File *syntax.File
	// Calls are in source order.
	Calls []*Call
	// Variables are the names that the code expands.
	Variables []string

	// assigned are the arrays that the code defines, which are not sections.
	assigned []string
	// looseWords may name files outside a call: assigned values, for lists and input redirections.
	looseWords []*syntax.Word
}

// Call is one simple command of a pipeline.
type Call struct {
	Kind CallKind
	// Command is the first word, or "" if that contains an expansion.
	Command string
	// Section is the config section among its arguments, if any.
	Section string
	// Name identifies the call in reports: its section, its script or its command.
	Name string
	// Flags are the long names of the flags that the pipeline passes literally.
	Flags []string
	// Offset is the byte offset of the first word, which identifies the call at run time.
	Offset uint
	// InLoop is set inside `while next_dataset`.
	InLoop bool
	// HasInput is set if a pipe or a redirection feeds this call alone, and
	// HasOutput if its standard output goes to a pipe or a redirection.
	HasInput, HasOutput bool

	words []*syntax.Word
	// pipe is the statement `... | call`, if its output goes on to another command.
	pipe *syntax.Stmt
}

// ParsePipeline parses bash code.
func ParsePipeline(text string) (*Pipeline, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, err
	}
	p := &Pipeline{Text: text, File: file}
	functions := p.collectNames()
	var ancestors []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			ancestors = ancestors[:len(ancestors)-1]
			return true
		}
		if expr, isCall := node.(*syntax.CallExpr); isCall && len(expr.Args) > 0 {
			call := p.newCall(expr, functions)
			call.inspectAncestors(ancestors)
			p.Calls = append(p.Calls, call)
		}
		ancestors = append(ancestors, node)
		return true
	})
	return p, nil
}

// collectNames fills Variables, assigned and looseWords, and returns the names of the functions.
func (p *Pipeline) collectNames() (functions []string) {
	for node := range syntax.Preorder(p.File) {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				functions = append(functions, node.Name.Value)
			}
		case *syntax.ParamExp:
			if node.Param != nil {
				p.Variables = append(p.Variables, node.Param.Value)
			}
		case *syntax.Assign:
			if node.Value != nil {
				p.looseWords = append(p.looseWords, node.Value)
			}
			if node.Name != nil && node.Array != nil {
				p.assigned = append(p.assigned, node.Name.Value)
			}
		case *syntax.ArrayElem:
			if node.Value != nil {
				p.looseWords = append(p.looseWords, node.Value)
			}
		case *syntax.WordIter:
			p.looseWords = append(p.looseWords, node.Items...)
		case *syntax.Redirect:
			if node.Op == syntax.RdrIn {
				p.looseWords = append(p.looseWords, node.Word)
			}
		case *syntax.ArithmExp, *syntax.ArithmCmd:
			p.collectArithmeticVariables(node)
		}
	}
	slices.Sort(p.Variables)
	p.Variables = slices.Compact(p.Variables)
	return functions
}

// collectArithmeticVariables finds the variables of $((a + b)), which have no dollar sign.
func (p *Pipeline) collectArithmeticVariables(expression syntax.Node) {
	for node := range syntax.Preorder(expression) {
		if literal, isLiteral := node.(*syntax.Lit); isLiteral && syntax.ValidName(literal.Value) {
			p.Variables = append(p.Variables, literal.Value)
		}
	}
}

func (p *Pipeline) newCall(expr *syntax.CallExpr, functions []string) *Call {
	call := &Call{Offset: expr.Args[0].Pos().Offset(), words: expr.Args}
	if name, isComplete := getLiteralPrefix(expr.Args[0].Parts); isComplete {
		call.Command = name
	}
	for _, word := range expr.Args[1:] {
		prefix, _ := getLiteralPrefix(word.Parts)
		if match := flagPattern.FindStringSubmatch(prefix); match != nil && match[2] != "" {
			call.Flags = append(call.Flags, "output")
		} else if match != nil {
			call.Flags = append(call.Flags, match[1])
		}
		name := getArrayName(word.Parts)
		if name != "" && call.Section == "" && !slices.Contains(runnerArrays, name) && !slices.Contains(p.assigned, name) {
			call.Section = name
		}
	}
	switch {
	case slices.Contains(functions, call.Command), interp.IsBuiltin(call.Command),
		slices.Contains([]string{NextDataset, WriteReport, ReadDocuments, WriteDocuments}, call.Command):
		call.Kind = Builtin
		call.Section = ""
	case slices.Contains(commandNames, call.Command), call.Section != "" && commandPattern.MatchString(call.Command):
		call.Kind = Command
	default:
		call.Kind = Program
	}
	call.Name = cmp.Or(call.Section, findProgramName(call))
	return call
}

// findProgramName returns the first script among a program's arguments, as in
// `python3 filter.py`, or else the base name of the command.
func findProgramName(call *Call) string {
	for _, word := range call.words {
		var text strings.Builder
		_ = syntax.NewPrinter().Print(&text, word) // a strings.Builder cannot fail
		if match := scriptPattern.FindStringSubmatch(text.String()); match != nil && call.Kind == Program {
			return match[1]
		}
	}
	return cmp.Or(baseNamePattern.FindString(call.Command), "program")
}

// inspectAncestors sets the fields that depend on the nodes around the call. The
// last ancestor is its statement. The parser nests `a | b | c` as `(a | b) | c`.
func (c *Call) inspectAncestors(ancestors []syntax.Node) {
	last := len(ancestors) - 1
	statement := ancestors[last].(*syntax.Stmt)
	isRightOperand := isPipe(ancestors[last-1]) && ancestors[last-1].(*syntax.BinaryCmd).Y == statement
	c.HasInput = isRightOperand
	for _, redirect := range statement.Redirs {
		c.HasInput = c.HasInput || redirect.Op == syntax.RdrIn && redirect.N == nil
		c.HasOutput = c.HasOutput || (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut) && redirect.N == nil
	}
	for i, ancestor := range ancestors[:last] {
		if loop, isLoop := ancestor.(*syntax.WhileClause); isLoop && len(loop.Cond) == 1 {
			condition, isCall := loop.Cond[0].Cmd.(*syntax.CallExpr)
			c.InLoop = c.InLoop || isCall && len(condition.Args) == 1 && condition.Args[0].Lit() == NextDataset
		}
		feedsPipe := isPipe(ancestor) && syntax.Node(ancestor.(*syntax.BinaryCmd).X) == ancestors[i+1]
		c.HasOutput = c.HasOutput || feedsPipe
		if feedsPipe && isRightOperand && len(statement.Redirs) == 0 {
			c.pipe = ancestors[last-2].(*syntax.Stmt)
		}
	}
}

func isPipe(node syntax.Node) bool {
	binary, isBinary := node.(*syntax.BinaryCmd)
	return isBinary && binary.Op == syntax.Pipe
}

// getLiteralPrefix returns the unquoted text of a word up to its first
// expansion, and whether that is the entire word.
func getLiteralPrefix(parts []syntax.WordPart) (prefix string, isComplete bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			prefix += part.Value
		case *syntax.SglQuoted:
			prefix += part.Value
		case *syntax.DblQuoted:
			inner, isComplete := getLiteralPrefix(part.Parts)
			prefix += inner
			if !isComplete {
				return prefix, false
			}
		default:
			return prefix, false
		}
	}
	return prefix, true
}

// getArrayName returns NAME for the word "${NAME[@]}", quoted or not, and otherwise "".
func getArrayName(parts []syntax.WordPart) string {
	if len(parts) != 1 {
		return ""
	}
	switch part := parts[0].(type) {
	case *syntax.DblQuoted:
		return getArrayName(part.Parts)
	case *syntax.ParamExp:
		index, isWord := part.Index.(*syntax.Word)
		if isWord && index.Lit() == "@" && part.Param != nil && !part.Length && !part.Excl {
			return part.Param.Value
		}
	}
	return ""
}

// UsesVariable reports whether the code expands the variable.
func (p *Pipeline) UsesVariable(name string) bool { return slices.Contains(p.Variables, name) }

// HasCall reports whether the code calls the command.
func (p *Pipeline) HasCall(command string) bool {
	return slices.ContainsFunc(p.Calls, func(call *Call) bool { return call.Command == command })
}

// Canonicalize returns the code without comments and on one line, so that
// reformatting a recipe does not change its cache keys.
func (p *Pipeline) Canonicalize() (*Pipeline, error) {
	canonical, err := reparseOnOneLine(p.File)
	if err != nil {
		return nil, err
	}
	// The printer moves redirections after the first word, which may then be parsed as a keyword.
	if len(canonical.Calls) != len(p.Calls) {
		return nil, fmt.Errorf("the code changes meaning when formatted as %q; put redirections after the command name", canonical.Text)
	}
	return canonical, nil
}

func reparseOnOneLine(file *syntax.File) (*Pipeline, error) {
	var text strings.Builder
	if err := syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, file); err != nil {
		return nil, err
	}
	return ParsePipeline(strings.TrimSuffix(text.String(), "\n"))
}

// RemoveSection returns the pipeline without the calls that take a section. Only
// a call in the middle of a pipe can be removed: the first one opens the input,
// and the last one writes the output.
func (p *Pipeline) RemoveSection(section string) (*Pipeline, error) {
	edited, err := p.Canonicalize()
	for ; err == nil; edited, err = reparseOnOneLine(edited.File) {
		index := slices.IndexFunc(edited.Calls, func(call *Call) bool { return call.Section == section })
		if index < 0 {
			return edited, nil
		}
		call := edited.Calls[index]
		if call.pipe == nil {
			return nil, fmt.Errorf("%s is not in the middle of a pipe", call.Command)
		}
		left := call.pipe.Cmd.(*syntax.BinaryCmd).X
		call.pipe.Cmd = left.Cmd
		call.pipe.Redirs = left.Redirs
	}
	return nil, err
}

// Quote formats values as bash words, even if they are not UTF-8.
func Quote(values ...string) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i], _ = syntax.Quote(value, syntax.LangBash) // it fails only on NUL, which no argument can contain
	}
	return strings.Join(words, " ")
}
