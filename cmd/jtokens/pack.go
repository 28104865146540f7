package main

import (
	"slices"

	"jsieve/internal/cli"
	"jsieve/internal/humanize"
	"jsieve/internal/stream"
)

// packer divides the ids of consecutive documents into rows. Only the remainder, the ids after the
// last complete row, passes from batch to batch in order; rows are formatted in parallel.
type packer struct {
	rowTokens int
	remainder []uint32
}

func runPack(env *cli.Env, opts *options, j *job) error {
	p := &packer{rowTokens: opts.rowTokens}
	if err := j.run(env, p.newWorker); err != nil {
		return err
	}
	paddingCount := (p.rowTokens - len(p.remainder)) % p.rowTokens
	rowCount := (j.countTokens() + int64(paddingCount)) / int64(p.rowTokens)
	env.Notef("rows: %s; padding tokens in the last row: %s", humanize.Thousands(rowCount), humanize.Thousands(int64(paddingCount)))
	if paddingCount == 0 {
		return nil
	}
	output, err := env.Output()
	if err != nil {
		return err
	}
	_, err = output.Write(appendRow(nil, j.idTable, p.remainder, slices.Repeat(j.suffix, paddingCount)))
	return err
}

func (p *packer) newWorker(w *worker) stream.Worker {
	var head []uint32 // the remainder of the earlier batches
	appendRows := func(dst []byte) []byte {
		for ids := w.ids; len(head)+len(ids) >= p.rowTokens; head = head[:0] {
			tailLength := p.rowTokens - len(head)
			dst = appendRow(dst, w.idTable, head, ids[:tailLength])
			ids = ids[tailLength:]
		}
		head = head[:0]
		w.ids = w.ids[:0]
		return dst
	}
	return stream.Worker{
		Process: func(doc *stream.Doc) error {
			w.appendIDs(doc.Text())
			return nil
		},
		Decide: func([]*stream.Doc) error {
			total := len(p.remainder) + len(w.ids)
			if total < p.rowTokens {
				p.remainder = append(p.remainder, w.ids...)
				return nil
			}
			head, p.remainder = p.remainder, head
			p.remainder = append(p.remainder, w.ids[len(w.ids)-total%p.rowTokens:]...)
			return nil
		},
		// The first document of a batch emits all its rows, and the others nothing.
		Finish: func(doc *stream.Doc) error {
			doc.EmitWith(appendRows)
			return nil
		},
	}
}

// appendRow appends a line whose input_ids are head and then tail.
func appendRow(dst []byte, table idTable, head, tail []uint32) []byte {
	dst = table.appendArray(append(dst, `{"input_ids":`...), head, tail)
	return append(dst, "}\n"...)
}
