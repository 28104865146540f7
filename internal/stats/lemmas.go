package stats

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/extsort"
	"jsieve/internal/extsort/counter"
	"jsieve/internal/text"
)

// A Lemmatizer receives the counted words, one a line, and calls read with a
// table: on each line a form, a tab or spaces, and its lemma. Case is ignored,
// and the first lemma of a form is used.
type Lemmatizer func(forms io.Reader, read func(table io.Reader) error) error

// lemmatize visits the counts of lemmas by group key, and returns the fraction of
// the words that had a lemma. It is a sort-merge join, so the table may be any size.
func lemmatize(formStores []*counter.Store, lemmatizer Lemmatizer, budget counter.MemoryBudget, visit func([]byte, int64)) (float64, error) {
	var counts []counter.Run
	for _, store := range formStores {
		runs, err := store.Runs()
		if err != nil {
			return 0, err
		}
		counts = append(counts, runs...)
	}
	forms, lemmas, byLemma := extsort.NewScratch(budget.Scratch), counter.NewTable(budget), counter.NewTable(budget)
	defer byLemma.Close()
	defer forms.Close()
	defer lemmas.Close()
	var form, lemma, scratch []byte
	err := counter.Merge(counts, budget, func(key []byte, _ int64) {
		if next := key[:bytes.IndexByte(key, groupSeparator)]; !bytes.Equal(next, form) {
			form = append(form[:0], next...)
			_, _ = forms.Write(append(form, '\n')) // the error is sticky
		}
	})
	if err := cmp.Or(err, forms.Err()); err != nil {
		return 0, err
	}
	if err := lemmatizer(forms.Section(), func(table io.Reader) error { return readLemmas(lemmas, table) }); err != nil {
		return 0, err
	}
	table, err := lemmas.Runs()
	if err != nil {
		return 0, err
	}

	var all, found int64
	form = form[:0]
	err = counter.Merge(append(table, counts...), budget, func(key []byte, count int64) {
		end := bytes.IndexFunc(key, func(r rune) bool { return r <= groupSeparator })
		listed := bytes.Equal(key[:end], form)
		if key[end] == lemmaSeparator {
			if !listed {
				form, lemma = append(form[:0], key[:end]...), append(lemma[:0], key[end+1+8:]...)
			}
			return
		}
		all += count
		if listed {
			scratch = append(append(scratch[:0], lemma...), key[end:]...)
			key, found = scratch, found+count
		}
		byLemma.Add(key, count)
	})
	if err == nil {
		counts, err = byLemma.Runs()
	}
	if err != nil {
		return 0, err
	}
	return roundRatio(found, all, 1e9), counter.Merge(counts, budget, visit)
}

func readLemmas(into *counter.Table, table io.Reader) error {
	lines := bufio.NewScanner(table)
	var lower, key []byte
	lineNumber := uint64(1)
	for ; lines.Scan(); lineNumber++ {
		lower = text.AppendLower(lower[:0], bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		form, lemma, err := splitLemma(lower)
		if err != nil {
			return fmt.Errorf("line %d: %w", lineNumber, err)
		}
		if len(form) > 0 && len(lemma) > 0 {
			key = append(binary.BigEndian.AppendUint64(append(append(key[:0], form...), lemmaSeparator), lineNumber), lemma...)
			into.Add(key, 1)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("line %d: %w", lineNumber, err)
	}
	return nil
}

// splitLemma takes the first two columns. A line with one column has no lemma.
func splitLemma(line []byte) (form, lemma []byte, err error) {
	if !utf8.Valid(line) || bytes.ContainsFunc(line, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) }) {
		return nil, nil, errors.New("not UTF-8 text")
	}
	separator := []byte{'\t'}
	if !bytes.Contains(line, separator) {
		separator[0], line = ' ', bytes.TrimSpace(line)
	}
	form, rest, _ := bytes.Cut(line, separator)
	lemma, _, _ = bytes.Cut(bytes.TrimLeft(rest, " "), separator)
	if i := bytes.IndexAny(form, ",;"); len(lemma) == 0 && i > 0 && !bytes.ContainsFunc(form, unicode.IsDigit) {
		return nil, nil, fmt.Errorf("a tab or a space must separate the form from its lemma, not %q", form[i])
	}
	return bytes.TrimSpace(form), bytes.TrimSpace(lemma), nil
}
