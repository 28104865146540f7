package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"

	"jsieve/internal/fileio"
	"jsieve/internal/stats"
)

// newLemmatizer returns nil if no flag asks for lemmas.
func (opts *options) newLemmatizer() (stats.Lemmatizer, error) {
	if opts.lemmaFile != "" {
		table, err := fileio.Open(opts.lemmaFile)
		return func(_ io.Reader, read func(io.Reader) error) error {
			return fileio.WrapPathError(opts.lemmaFile, read(table))
		}, err
	}
	if opts.lemmaCommand == "" {
		return nil, nil
	}
	return func(forms io.Reader, read func(io.Reader) error) error {
		command := exec.Command("bash", "-o", "pipefail", "-c", opts.lemmaCommand)
		command.Stdin, command.Stderr = forms, os.Stderr
		table, err := command.StdoutPipe()
		if err == nil {
			err = command.Start()
		}
		if err == nil {
			err = read(table)
			table.Close()
			err = cmp.Or(err, command.Wait())
		}
		if err != nil {
			return fmt.Errorf("--lemma-command: %w", err)
		}
		return nil
	}, nil
}
