package spam

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"jsieve/internal/text"
)

// A hashedWord is one word of a term.
type hashedWord struct {
	hash   uint64
	isStem bool
	// A sketch folds only ASCII case, so a word with other letters also has the
	// sketches of its title-case and upper-case variants.
	sketches []sketch
}

func hashWord(lower []byte) hashedWord {
	sketchEntire := func(word []byte) sketch { return computeSketch(word, text.Span{End: uint32(len(word))}) }
	word := hashedWord{hash: hashLower(lower), sketches: []sketch{sketchEntire(lower)}}
	if text.CountChars(lower) < len(lower) {
		upper := bytes.ToUpper(lower)
		_, upperSize := utf8.DecodeRune(upper)
		_, lowerSize := utf8.DecodeRune(lower)
		title := slices.Concat(upper[:upperSize], lower[lowerSize:])
		word.sketches = slices.Compact(append(word.sketches, sketchEntire(title), sketchEntire(upper)))
	}
	return word
}

// wordForms holds a pattern with each of its endings. A form with a hyphen has several words.
type wordForms [][]hashedWord

type termParser struct {
	endings   map[string][]string
	segmenter text.Segmenter
	formCount int // generated for the current line
}

var errLineTooLong = fmt.Errorf("a line may have %d words (or characters of an unspaced script) and %d forms at most", maxTermUnits, maxLineForms)

// parseLine returns the alternatives of each space-separated field of a line.
func (p *termParser) parseLine(line string) ([][]wordForms, error) {
	var fields [][]wordForms
	combinationCount, wordCount := 1, 0
	p.formCount = 0
	for field := range strings.FieldsSeq(line) {
		var alternatives []wordForms
		formCount, longestForm := 0, 0
		for pattern := range strings.SplitSeq(field, "|") {
			forms, err := p.appendForms(nil, pattern)
			if err != nil {
				return nil, err
			}
			for _, form := range forms {
				longestForm = max(longestForm, len(form))
			}
			formCount += len(forms)
			alternatives = append(alternatives, forms)
		}
		if formCount == 0 {
			continue // punctuation is not matched
		}
		fields = append(fields, alternatives)
		combinationCount *= formCount
		wordCount += longestForm
		if wordCount > maxTermUnits || combinationCount > maxLineForms {
			return nil, errLineTooLong
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%q has no letters or digits, so it would never match", line)
	}
	return fields, nil
}

// appendForms appends the forms of a pattern. Each part between its hyphens may have endings.
func (p *termParser) appendForms(forms wordForms, pattern string) (wordForms, error) {
	if len(pattern) > maxWordBytes {
		return nil, fmt.Errorf("a word may have %d bytes at most, not %d", maxWordBytes, len(pattern))
	}
	stem, rest, isInflected := strings.Cut(pattern, "~")
	if !isInflected {
		words, err := p.hashForm([]byte(pattern))
		if words != nil {
			forms = append(forms, words)
		}
		return forms, err
	}
	name, _, _ := strings.Cut(rest, "-")
	if p.endings[name] == nil {
		return nil, fmt.Errorf("the endings ~%s are not defined above", name)
	}
	for _, ending := range p.endings[name] {
		p.formCount++
		if p.formCount > maxLineForms {
			return nil, errLineTooLong
		}
		var err error
		forms, err = p.appendForms(forms, stem+strings.TrimPrefix(ending, "-")+rest[len(name):])
		if err != nil {
			return nil, err
		}
	}
	return forms, nil
}

// hashForm splits a form into its words. A word that is followed by a final * or by *- is a stem.
func (p *termParser) hashForm(form []byte) (words []hashedWord, err error) {
	for spans := range p.segmenter.Units(form) {
		for _, span := range spans {
			letters, rest := span.Of(form), form[span.End:]
			word := hashWord(letters)
			isStarred := string(rest) == "*" || bytes.HasPrefix(rest, []byte("*-"))
			if isStarred && text.UnitWeight(letters) == text.WordWeight { // an unspaced term matches as a prefix anyway
				if len(letters) < minStemBytes || len(letters) > maxStemBytes {
					return nil, fmt.Errorf("the stem %s* has %d bytes, and must have from %d to %d; list the endings of a shorter one",
						letters, len(letters), minStemBytes, maxStemBytes)
				}
				word.hash, word.isStem = hashStem(letters), true
			}
			words = append(words, word)
		}
	}
	return words, nil
}

// forEachLine calls visit with each line of a list that is not blank or a comment,
// and adds the location to its error. content is as fileio.ReadList returns it.
func forEachLine(fileName string, content []byte, visit func(line []byte) error) error {
	lineNumber := 0
	for line := range bytes.Lines(content) {
		lineNumber++
		line, _, _ = bytes.Cut(line, []byte(" #"))
		line, _, _ = bytes.Cut(line, []byte("\t#"))
		line = bytes.TrimSpace(line)
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		if err := visit(line); err != nil {
			return fmt.Errorf("%s:%d: %w", fileName, lineNumber, err)
		}
	}
	return nil
}
