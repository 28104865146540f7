package model

import "unicode"

// A Script is a writing system.
type Script struct {
	// Code is the ISO 15924 code.
	Code    string
	Letters *unicode.RangeTable
	// Weight is about how many Latin letters carry as much content as one letter of this script.
	Weight int
	// Language is the only known language of a script that has no Table.
	Language string
}

// Indexes into Scripts. The scripts from Latin to CJK are shared by several
// languages and have a Table; any other identifies its language by itself.
const (
	NoScript = iota // digits, spaces, punctuation and symbols
	Latin
	Cyrillic
	Arabic
	Devanagari
	Bengali
	Hebrew
	Ethiopic
	Myanmar
	Tibetan
	Tifinagh
	Georgian
	CJK         // Han, hiragana and katakana
	OtherScript // letters that no known language uses

	TableCount = CJK + 1
)

// Scripts lists the writing systems of the known languages.
var Scripts = [...]Script{
	Latin:       {Code: "Latn", Letters: unicode.Latin, Weight: 1},
	Cyrillic:    {Code: "Cyrl", Letters: unicode.Cyrillic, Weight: 1},
	Arabic:      {Code: "Arab", Letters: unicode.Arabic, Weight: 1},
	Devanagari:  {Code: "Deva", Letters: unicode.Devanagari, Weight: 1},
	Bengali:     {Code: "Beng", Letters: unicode.Bengali, Weight: 1},
	Hebrew:      {Code: "Hebr", Letters: unicode.Hebrew, Weight: 1},
	Ethiopic:    {Code: "Ethi", Letters: unicode.Ethiopic, Weight: 2},
	Myanmar:     {Code: "Mymr", Letters: unicode.Myanmar, Weight: 1},
	Tibetan:     {Code: "Tibt", Letters: unicode.Tibetan, Weight: 1},
	Tifinagh:    {Code: "Tfng", Letters: unicode.Tifinagh, Weight: 1},
	Georgian:    {Code: "Geor", Letters: unicode.Georgian, Weight: 1},
	CJK:         {Code: "Hani", Letters: unicode.Han, Weight: 3},
	OtherScript: {Weight: 1},
	{Code: "Armn", Letters: unicode.Armenian, Weight: 1, Language: "hy"},
	{Code: "Cher", Letters: unicode.Cherokee, Weight: 2, Language: "chr"},
	{Code: "Grek", Letters: unicode.Greek, Weight: 1, Language: "el"},
	{Code: "Gujr", Letters: unicode.Gujarati, Weight: 1, Language: "gu"},
	{Code: "Guru", Letters: unicode.Gurmukhi, Weight: 1, Language: "pa"},
	{Code: "Hang", Letters: unicode.Hangul, Weight: 2, Language: "ko"},
	{Code: "Khmr", Letters: unicode.Khmer, Weight: 1, Language: "km"},
	{Code: "Knda", Letters: unicode.Kannada, Weight: 1, Language: "kn"},
	{Code: "Laoo", Letters: unicode.Lao, Weight: 1, Language: "lo"},
	{Code: "Mlym", Letters: unicode.Malayalam, Weight: 1, Language: "ml"},
	{Code: "Nkoo", Letters: unicode.Nko, Weight: 1, Language: "nqo"},
	{Code: "Olck", Letters: unicode.Ol_Chiki, Weight: 1, Language: "sat"},
	{Code: "Orya", Letters: unicode.Oriya, Weight: 1, Language: "or"},
	{Code: "Sinh", Letters: unicode.Sinhala, Weight: 1, Language: "si"},
	{Code: "Taml", Letters: unicode.Tamil, Weight: 1, Language: "ta"},
	{Code: "Telu", Letters: unicode.Telugu, Weight: 1, Language: "te"},
	{Code: "Thaa", Letters: unicode.Thaana, Weight: 1, Language: "dv"},
	{Code: "Thai", Letters: unicode.Thai, Weight: 1, Language: "th"},
}
