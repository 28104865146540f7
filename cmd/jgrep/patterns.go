package main

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/fileio"
	"jsieve/internal/text/regex"
)

// compilePattern compiles the patterns of the flags, or else the first argument. It returns nil if there is none.
func (opts *options) compilePattern(env *cli.Env) (*regex.Pattern, error) {
	if opts.expressions == nil && opts.patternFiles == nil {
		isDisplayMode := opts.show || opts.fields != nil || opts.topCount > 0
		switch {
		case opts.where != nil && len(env.Args) > 0 && env.Args[0] != fileio.Stdio && fileio.IsMissing(env.Args[0]):
			return nil, fmt.Errorf("%s: no such file or directory (with --where, give a pattern with -e)", env.Args[0])
		case opts.where != nil, len(env.Args) == 0 && (isDisplayMode || opts.count):
			return nil, nil
		case len(env.Args) == 0:
			return nil, cli.Usagef("give a PATTERN or a --where")
		case isDisplayMode && len(env.Args) == 1 && fileio.IsDir(env.Args[0]) && !isPiped():
			return nil, nil
		case !isJSONLFile(env.Args[0]):
			opts.expressions, env.Args = env.Args[:1], env.Args[1:]
		case isDisplayMode:
			return nil, nil
		default:
			return nil, cli.Usagef("%s is a file, but is in the position of the PATTERN ('' matches every document; -e takes any pattern)", env.Args[0])
		}
	}
	var patterns []string
	for _, e := range opts.expressions {
		patterns = append(patterns, strings.Split(e, "\n")...)
	}
	for _, path := range opts.patternFiles {
		content, err := fileio.ReadList(path)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })...)
	}
	pattern, err := regex.Compile(patterns, opts.Options)
	if err != nil {
		return nil, cli.Usagef("%v (-F takes plain text)", err)
	}
	return pattern, nil
}

func isJSONLFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && fileio.IsJSONL(path)
}

// isPiped reports whether stdin could hold documents: it is no terminal and not /dev/null.
func isPiped() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice == 0
}
