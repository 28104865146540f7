package main

import (
	"fmt"
	"math"
	"slices"

	"jsieve/internal/cli"
	"jsieve/internal/fileio"
	"jsieve/internal/filter/quality"
	"jsieve/internal/text/locale"
)

type options struct {
	settings                     quality.Settings
	lines                        quality.LineRules
	lang, defaultLanguage, rules string
	stopWordsFile                string
	stopWords                    []string
	maxCutWordsRatio             float64
	languageFiles                []string
}

// AddFlags defines the flags that set the options.
func (opts *options) AddFlags(flags *cli.Flags) {
	opts.settings, opts.rules = quality.DefaultSettings(), "default"
	flags.StringVar(&opts.lang, "lang", "", "the `language` of every document, such as sl, slv or slv_Latn (default each document's language tag)")
	flags.StringVar(&opts.defaultLanguage, "default-language", "", "the `language` of a document that names none")
	cli.Choice(flags, &opts.rules, "rules", []string{"default", "datatrove"}, "which definitions to use")
	flags.File(&opts.stopWordsFile, "stop-words", "count the words in this `file` for --min-stop-words, in every language")
	flags.StringArrayVar(&opts.stopWords, "stop-word", nil, "count this `word` as if the file of --stop-words had it (repeatable)")
	flags.Files(&opts.languageFiles, "language-file", "add or replace a language with the data in this `file` (repeatable)")
	for i, rule := range quality.Rules {
		usage := fmt.Sprintf("%s (default %s)", rule.Usage, cli.FormatLimit(rule.Default))
		if rule.Origin == quality.OriginGopher && rule.DatatroveDefault != rule.Default {
			usage = fmt.Sprintf("%s (default %s; with --rules datatrove %s)", rule.Usage, cli.FormatLimit(rule.Default), cli.FormatLimit(rule.DatatroveDefault))
		}
		define := flags.Max
		if rule.IsMin() {
			define = flags.Min
		}
		define(&opts.settings.Limits[i], rule.Name, math.NaN(), usage)
	}
	flags.IntVar(&opts.settings.ShortLineLength, "short-line-length", opts.settings.ShortLineLength, "the most `characters` in a short line")
	flags.Min(&opts.lines.MinLineWords, quality.MinLineWords, math.Inf(-1), "cut lines with fewer words; C4 has 3")
	flags.Max(&opts.lines.MaxWordLength, quality.MaxWordLength, math.Inf(1), "cut lines with a longer word; C4 has 1000")
	flags.BoolVar(&opts.lines.CutUnpunctuated, quality.CutUnpunctuatedLines, false, "cut lines that do not end a sentence, as C4 does")
	flags.BoolVar(&opts.lines.CutPolicy, quality.CutPolicyLines, false, "cut lines on JavaScript, cookies, privacy or terms of use in English, as C4 does")
	flags.BoolVar(&opts.lines.CutCitations, "cut-citations", false, "cut [1], [edit] and [citation needed], as C4 does")
	refinedWeb := &opts.lines.RefinedWeb
	flags.Max(&refinedWeb.MaxUppercaseRatio, quality.MaxLineUppercaseRatio, math.Inf(1), "cut lines with a higher fraction of upper-case characters; DCLM has 0.5")
	flags.BoolVar(&refinedWeb.CutNumeric, quality.CutNumericLines, false, "cut lines of only digits, as DCLM does")
	flags.BoolVar(&refinedWeb.CutCounters, quality.CutCounterLines, false, `cut lines such as "3.5K likes", as DCLM does`)
	flags.BoolVar(&refinedWeb.CutPrompts, quality.CutPrompts, false, `cut "sign-in", "read more..." and "items in cart" from lines of up to 10 words, as DCLM does`)
	flags.Max(&opts.maxCutWordsRatio, quality.MaxCutWordsRatio, math.Inf(1), "drop a document if cuts remove a higher fraction of its words; DCLM has 0.05")
}

// loadSettings reads the files that the flags name.
func (opts *options) loadSettings() (quality.Settings, error) {
	s := opts.settings
	s.Datatrove = opts.rules == "datatrove"
	opts.lines.Datatrove = s.Datatrove
	if opts.stopWordsFile != "" {
		content, err := fileio.ReadList(opts.stopWordsFile)
		if err != nil {
			return s, err
		}
		s.StopWords, err = locale.ParseWords(opts.stopWordsFile, content)
		if err != nil {
			return s, err
		}
	}
	s.StopWords = append(s.StopWords, opts.stopWords...)
	locales := slices.Clone(locale.All())
	for _, path := range opts.languageFiles {
		content, err := fileio.ReadList(path)
		if err != nil {
			return s, err
		}
		l, err := locale.Parse(path, content)
		if err != nil {
			return s, err
		}
		if err := quality.CheckThresholds(l); err != nil {
			return s, fmt.Errorf("%s: %w", path, err)
		}
		locales = append(locales, l)
	}
	s.Locales = locale.NewIndex(locales)
	return s, nil
}
