package langid

import (
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"jsieve/internal/langid/model"
)

// Misdecoded text was written in one encoding and read as Windows-1252 or
// ISO 8859-1. It needs its language, because jquality detects the wrong code
// page by the letters that the language lacks.

// A CodePage is a legacy encoding and the Latin-script languages that need it instead of Windows-1252.
type CodePage struct {
	Charmap   *charmap.Charmap
	Languages []string
}

// LegacyCodePages lists the code pages whose text is recognized when it is misdecoded.
var LegacyCodePages = []CodePage{
	{Charmap: charmap.Windows1250, Languages: []string{"bs", "cs", "hr", "hu", "pl", "ro", "sk", "sl", "sr"}},
	{Charmap: charmap.Windows1254, Languages: []string{"tr"}},
	{Charmap: charmap.Windows1257, Languages: []string{"lt", "lv"}},
}

// mayBeMisdecoded reports whether a Latin-script text fits so badly that other encodings are worth trying.
// A sentence is too short to be unknown, so its cross-entropy is checked too.
func mayBeMisdecoded(r *Result) bool {
	const maxProseCrossEntropy = 2.8
	return (r.Known < minKnown || r.CrossEntropy > maxProseCrossEntropy) && r.Script == model.Scripts[model.Latin].Code
}

// isBetterFit reports whether a recoded text fits a language clearly better
// than the original does. The margins allow for accidental fits among several recodings.
func isBetterFit(recoded, original *Result) bool {
	const minRecodedKnown, minCrossEntropyGain = 0.9, 0.1
	return recoded.Language() != Unknown && recoded.Script == original.Script &&
		recoded.Known >= minRecodedKnown && recoded.CrossEntropy < original.CrossEntropy-minCrossEntropyGain
}

// detectMisdecoded returns the language that text has in another encoding, if
// there is one, else original. The cross-entropy remains that of the text as it is written.
func (d *Detector) detectMisdecoded(text []byte, original Result) Result {
	if !d.encodeSample(text) {
		return original
	}
	// The original keeps its predictions while the recodings use the other buffer.
	d.predictions, d.savedPredictions = d.savedPredictions, d.predictions
	r, isFound := d.findRecoding(&original)
	if !isFound {
		return original
	}
	r.CrossEntropy = original.CrossEntropy
	return r
}

// findRecoding decodes d.encoded as UTF-8 and in each legacy code page, until one fits better than original.
func (d *Detector) findRecoding(original *Result) (r Result, isFound bool) {
	// Bytes that Windows-1252 does not define are often lost, so the UTF-8 need not be valid throughout.
	d.recoded = d.recoded[:0]
	for _, character := range string(d.encoded) {
		if character != utf8.RuneError {
			d.recoded = utf8.AppendRune(d.recoded, character)
		}
	}
	if 2*countNonASCII(d.recoded) > countNonASCII(d.encoded) {
		r = d.detectSample(d.recoded)
		return r, isBetterFit(&r, original)
	}
	for _, page := range LegacyCodePages {
		d.recoded = d.recoded[:0]
		for _, c := range d.encoded {
			d.recoded = utf8.AppendRune(d.recoded, page.Charmap.DecodeByte(c))
		}
		r = d.detectSample(d.recoded)
		if slices.Contains(page.Languages, r.Language()) && isBetterFit(&r, original) {
			return r, true
		}
	}
	return r, false
}

// encodeSample sets d.encoded to the Windows-1252 bytes of a sample of text. It
// reports whether the sample has enough non-ASCII bytes to explain a poor fit.
func (d *Detector) encodeSample(text []byte) bool {
	// The sample has a fixed limit so that the buffers stay small.
	const maxSampleChars, maxBytesPerNonASCII = 4096, 50
	maxChars := maxSampleChars
	if d.maxChars > 0 {
		maxChars = min(d.maxChars, maxSampleChars)
	}
	d.encoded = d.encoded[:0]
	for start, end := range Sample(text, maxChars) {
		for _, r := range string(text[start:end]) {
			c, isEncodable := byte(r), r <= 0xff
			if !isEncodable {
				c, isEncodable = charmap.Windows1252.EncodeRune(r)
			}
			if isEncodable {
				d.encoded = append(d.encoded, c)
			}
		}
		d.encoded = append(d.encoded, ' ')
	}
	return maxBytesPerNonASCII*countNonASCII(d.encoded) > len(d.encoded)
}

func countNonASCII(data []byte) (count int) {
	for _, c := range data {
		count += int(c / utf8.RuneSelf)
	}
	return count
}
