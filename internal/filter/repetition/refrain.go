package repetition

import (
	"bytes"
	"slices"

	"jsieve/internal/text"
)

// The limits within which a text is a song.
const (
	maxSongBytes      = 10_000
	maxVerseLineBytes = 160
	maxStanzaLines    = 16
	// minMeanLineBytes excludes the lines of menus and buttons.
	minMeanLineBytes = 15
	// minVerseCount is the number of stanzas that must occur only once.
	minVerseCount = 2
	// minStanzaFraction of the bytes must be in stanzas. The rest is a title, credits and labels.
	minStanzaFraction = 0.8
)

// refrainRemover deletes the repeats of a song's refrain. A stanza is a paragraph of several short
// lines without digits, which listings have. A song is stanzas that repeat at most once for each
// stanza that is unique, and once more at its end.
type refrainRemover struct {
	stanzas []stanza // the distinct ones
	result  []byte
}

type stanza struct {
	text       []byte
	isRepeated bool
}

// removeRepeats returns doc with only the first copy of each stanza if it is a song, and otherwise doc.
func (r *refrainRemover) removeRepeats(doc []byte) []byte {
	if len(doc) > maxSongBytes {
		return doc
	}
	for line := range text.Lines(doc) {
		if line.Len() > maxVerseLineBytes {
			return doc
		}
	}
	r.stanzas, r.result = r.stanzas[:0], r.result[:0]
	stanzaBytes, totalBytes, repeatCount, verseCount := 0, 0, 0, 0
	for span := range text.Paragraphs(doc) {
		paragraph := span.Of(doc)
		totalBytes += len(paragraph)
		if isStanza(paragraph) {
			stanzaBytes += len(paragraph)
			index := slices.IndexFunc(r.stanzas, func(s stanza) bool { return bytes.Equal(s.text, paragraph) })
			if index >= 0 {
				r.stanzas[index].isRepeated = true
				repeatCount++
				continue
			}
			r.stanzas = append(r.stanzas, stanza{text: paragraph})
		}
		r.result = append(append(r.result, paragraph...), "\n\n"...)
	}
	for _, s := range r.stanzas {
		if !s.isRepeated {
			verseCount++
		}
	}
	if repeatCount == 0 || verseCount < minVerseCount || repeatCount > verseCount+1 || computeFraction(stanzaBytes, totalBytes) < minStanzaFraction {
		return doc
	}
	return bytes.TrimRight(r.result, "\n")
}

func isStanza(paragraph []byte) bool {
	lineCount := 1 + bytes.Count(paragraph, []byte{'\n'})
	if lineCount < 2 || lineCount > maxStanzaLines || len(paragraph) < minMeanLineBytes*lineCount {
		return false
	}
	_, afterLabel, _ := bytes.Cut(paragraph, []byte{'\n'}) // the first line may be "Verse 2", or start with "2."
	return !bytes.ContainsAny(afterLabel, "0123456789")
}
