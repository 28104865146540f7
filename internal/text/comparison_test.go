package text

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func TestComparisonForm(t *testing.T) {
	for expected, variants := range map[string][]string{
		"strasse":     {"Straße", "STRASSE", "STRAẞE", "Stra\u00ADße", "Ｓｔｒａßｅ", "\uFEFFstr\u200Basse"},
		"diyarbakir":  {"Diyarbakır", "DİYARBAKIR", "DI\u0307YARBAKIR", "di\u0307yarbakir"},
		"οδοσ μαιου":  {"Οδός Μαΐου", "ΟΔΟΣ ΜΑΪΟΥ", "ΟΔΌΣ ΜΑΪ́ΟΥ"},
		"việt":        {"VIỆT", "Vie\u0323\u0302t", "Vie\u0302\u0323t", "Viê\u200D\u0323t"},
		"l'office 12": {"L’oﬃce １２"},
		"한글 ガイド":      {norm.NFD.String("한글 ガイド"), "한글 ｶﾞｲﾄﾞ"},
		"السلام":      {"الســـلام", "\u200Fﺍﻟﺴﻼﻡ"},
		"ещё น้ำ\xff": {"ЕЩЕ\u0308 น้ำ\xff"},
	} {
		for _, variant := range append(variants, expected) {
			if actual := string(AppendComparisonForm([]byte("E"), []byte(variant))); actual != "E"+expected {
				t.Errorf("AppendComparisonForm(E, %q) = %q, expected E%s", variant, actual, expected)
			}
		}
	}
}

// Each letter is followed by enough text to reach the vector kernel.
func TestComparisonFormOfEachLetter(t *testing.T) {
	for r := range rune(0x600) {
		input := append(utf8.AppendRune([]byte("a"), r), strings.Repeat(" word", 14)...)
		if actual, expected := AppendComparisonForm(nil, input), appendFoldedSlowly(nil, input); !bytes.Equal(actual, expected) {
			t.Errorf("%U: actual %q, expected %q", r, actual, expected)
		}
	}
}

func TestComparisonFormEqualsItsDefinition(t *testing.T) {
	alphabet := []rune("aEiIİı ßéÊ\u0301\u0307\u0323\u0316\u00AD\u200DΑάςЙи\u0306漢か\u3099ｶﾞกุ่কো\u09C7\u09BEक़\u093C\u094D한\u1112\u1161\u11AB𝐀")
	rapid.Check(t, func(t *rapid.T) {
		input := []byte(rapid.StringOfN(rapid.SampledFrom(alphabet), 0, 80, -1).Draw(t, "input"))
		expected := appendFoldedSlowly(nil, input)
		for _, variant := range [][]byte{input, norm.NFD.Bytes(input), norm.NFC.Bytes(input), expected} {
			if actual := AppendComparisonForm(nil, variant); !bytes.Equal(actual, expected) {
				t.Fatalf("AppendComparisonForm(%+q) = %+q, expected %+q", variant, actual, expected)
			}
		}
	})
}
