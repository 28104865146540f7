package main

import (
	"slices"
	"strings"
	"testing"
)

func TestStopWordsAreRankedByBlocksWithoutNames(t *testing.T) {
	blocks := [][]byte{[]byte("Anna og fiskur fiskur fiskur 12"), []byte("Anna og er 12"), []byte("Anna er og 12")}
	actual, expected := findStopWords(blocks), []string{"og", "er", "fiskur"}
	if !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestStopWordsOfAScriptWithoutSpaces(t *testing.T) {
	blocks := [][]byte{[]byte("แมวและหมา"), []byte("ปลาและนก"), []byte("ผักและไข่")}
	actual := findStopWords(blocks)
	if actual[0] != "และ" {
		t.Errorf("actual %q, expected และ first", actual)
	}
}

func TestLongWordsRaiseTheLimit(t *testing.T) {
	p := newProfile("zu")
	p.addScript("Latn", splitBlocks([]byte(strings.Repeat("ngiyakuthanda ngokuqinisekile.\n", 500))))
	section := string(p.appendSection(nil))
	if !strings.Contains(section, "codes: zu zu_Latn\n") || !strings.Contains(section, "max-avg-word-length: 21\n") {
		t.Errorf("unexpected section %q", section)
	}
}
