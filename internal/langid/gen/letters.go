package main

import (
	"cmp"
	"math"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/langid/model"
)

// runeCount is the number of code points in model.Model.Letters.
const runeCount = 1 << 16

// classifyRune returns the script of r, model.NoScript or model.Ignored. The
// vowel signs of Indic and Southeast Asian scripts are letters.
func classifyRune(r rune) uint8 {
	const softHyphen, tatweel, zeroWidthJoiner, wordJoiner, devanagariNukta, bengaliNukta = 0xad, 0x640, 0x200d, 0x2060, 0x93c, 0x9bc
	const prolongedSoundMark, halfwidthProlongedSoundMark = 'ー', 'ｰ'
	switch {
	case slices.Contains([]rune{softHyphen, tatweel, zeroWidthJoiner, wordJoiner, devanagariNukta, bengaliNukta}, r),
		unicode.IsMark(r) && unicode.In(r, unicode.Inherited, unicode.Arabic, unicode.Hebrew, unicode.Cyrillic):
		return model.Ignored
	case r == prolongedSoundMark || r == halfwidthProlongedSoundMark:
		return model.CJK
	case !unicode.IsLetter(r) && !unicode.IsMark(r) || unicode.Is(unicode.Common, r):
		return model.NoScript
	case unicode.In(r, unicode.Hiragana, unicode.Katakana):
		return model.CJK
	}
	for i, script := range model.Scripts {
		if script.Letters != nil && unicode.Is(script.Letters, r) {
			return uint8(i)
		}
	}
	return model.OtherScript
}

// foldRune returns the lower-case form of r's compatibility equivalent, so that
// full-width letters and Arabic presentation forms share the symbols of the plain ones.
func foldRune(r rune) rune {
	equivalent := []rune(norm.NFKC.String(string(r)))
	isLetter := !slices.ContainsFunc(equivalent[1:], func(r rune) bool { return !unicode.IsMark(r) })
	if isLetter && classifyRune(equivalent[0]) == classifyRune(r) {
		r = equivalent[0]
	}
	return unicode.ToLower(r)
}

// newLetterTable returns model.Model.Letters.
func newLetterTable(corpora *corporaByScript) []byte {
	letters := make([]byte, 2*runeCount)
	folded := make([]rune, runeCount)
	var runesByScript [model.TableCount][]rune
	for r := range rune(runeCount) {
		script := classifyRune(r)
		letters[2*r+1], folded[r] = script, foldRune(r)
		if script != model.NoScript && script != model.Ignored && unicode.IsUpper(r) {
			letters[2*r+1] |= model.Capitalized
		}
		if script < model.TableCount {
			runesByScript[script] = append(runesByScript[script], r)
		}
	}
	for script := model.Latin; script < model.TableCount; script++ {
		var frequencies []map[rune]float64
		for _, c := range corpora[script] {
			frequencies = append(frequencies, measureLetters(c.training, runesByScript[script], folded))
		}
		var symbols map[rune]uint8
		if script == model.CJK {
			symbols = assignClassSymbols(frequencies)
		} else {
			symbols = assignLetterSymbols(frequencies)
		}
		for _, r := range runesByScript[script] {
			letters[2*r] = cmp.Or(symbols[folded[r]], model.RareLetter)
		}
	}
	return letters
}

// measureLetters returns the relative frequency in text of each folded letter of an alphabet.
func measureLetters(text []byte, alphabet, folded []rune) map[rune]float64 {
	counts := make([]float64, runeCount)
	for _, r := range string(text) {
		if r < runeCount {
			counts[r]++
		}
	}
	frequencies, total := map[rune]float64{}, 0.0
	for _, r := range alphabet {
		if counts[r] > 0 {
			frequencies[folded[r]] += counts[r]
			total += counts[r]
		}
	}
	for r := range frequencies {
		frequencies[r] /= total
	}
	return frequencies
}

// assignLetterSymbols gives a symbol to the letters with the highest frequency in any one language.
func assignLetterSymbols(frequencies []map[rune]float64) map[rune]uint8 {
	peaks := map[rune]float64{}
	for _, language := range frequencies {
		for r, frequency := range language {
			peaks[r] = max(peaks[r], frequency)
		}
	}
	symbols, next := map[rune]uint8{}, model.FirstLetter
	for r := 'a'; r <= 'z'; r++ {
		symbols[r] = uint8(r)
	}
	for _, r := range sortByValue(peaks) {
		if next == 'a' {
			next = 'z' + 1
		}
		if r > 'z' && next < model.Symbols {
			symbols[r] = uint8(next)
			next++
		}
	}
	return symbols
}

// assignClassSymbols serves a script with too many letters for a symbol each.
// Letters share a symbol if their frequencies differ between the languages in
// the same way: each language contributes one digit in base classLevels.
func assignClassSymbols(frequencies []map[rune]float64) map[rune]uint8 {
	const classLevels, natsPerLevel, floor = 5, 1.2, 2e-6
	symbols := map[rune]uint8{}
	for _, language := range frequencies {
		for r := range language {
			peak, class := 0.0, 0
			for _, other := range frequencies {
				peak = max(peak, other[r])
			}
			for _, other := range frequencies {
				level := math.Log((peak+floor)/(other[r]+floor)) / natsPerLevel
				class = class*classLevels + min(int(level+0.5), classLevels-1)
			}
			// Kana have classes of their own, so that the n-grams see a run of them.
			class *= 2
			if !unicode.Is(unicode.Han, r) {
				class++
			}
			symbols[r] = uint8(min(model.FirstLetter+class, model.Symbols-1))
		}
	}
	return symbols
}
