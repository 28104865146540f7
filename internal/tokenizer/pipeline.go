package tokenizer

// scratch is the working memory of the pipeline's steps.
type scratch struct {
	normalized [2][]byte
	trimmed    bool     // by the last normalization
	rewritten  [][]byte // by stage
}

// runPipeline adds the pieces of text to the batch, and reports whether a cut may follow it.
// atStart is false for text that follows a cut.
func (e *Encoder) runPipeline(text []byte, atStart bool) (safe bool) {
	t := e.t
	for from := 0; from < len(text); {
		id, start, end := t.rawAdded.next(text, from)
		section := t.normalize(text[from:start], atStart || from > 0, &e.scratch)
		safe = e.encodeSection(section, atStart && from == 0)
		from = end
		if id != noID {
			e.addToken(id)
			safe = false // What follows is a new section, with its own start.
		}
	}
	return safe
}

// encodeSection takes normalized text through the rest of the pipeline.
func (e *Encoder) encodeSection(text []byte, first bool) (safe bool) {
	for from := 0; from < len(text); {
		id, start, end := e.t.normalizedAdded.next(text, from)
		if start > from && !e.isDryRun {
			e.runStages(0, text[from:start], first && from == 0)
		}
		if id == noID {
			return e.t.plan.endsVisibly(text) && !e.scratch.trimmed
		}
		e.addToken(id)
		from = end
	}
	return false
}

func (e *Encoder) addToken(id uint32) {
	if !e.isDryRun {
		e.batch.addToken(e.t.model, id)
	}
}

// runStages takes a piece through the pre-tokenizers from the i-th on, and into the batch.
func (e *Encoder) runStages(i int, piece []byte, first bool) {
	if i == len(e.t.stages) {
		e.batch.add(e.t.model, piece)
		return
	}
	stage := &e.t.stages[i]
	if stage.rewrite != nil {
		e.scratch.rewritten[i] = stage.rewrite(e.scratch.rewritten[i][:0], piece, first)
		e.runStages(i+1, e.scratch.rewritten[i], first)
		return
	}
	for ; len(piece) > 0; first = false {
		start, end := stage.split(piece)
		if start < end {
			e.runStages(i+1, piece[start:end], first && start == 0)
		}
		piece = piece[end:]
	}
}
