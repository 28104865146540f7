package locale

import (
	"slices"
	"strings"
	"testing"
)

func TestCanonical(t *testing.T) {
	for tag, expected := range map[string]string{
		"sl": "sl", "slv": "sl", "slv_Latn": "sl", " SL-si ": "sl", "ger": "de", "no": "nb", "npi_Deva": "ne",
		"arz_Arab": "ar", "prs": "fa", "cmn_Hani": "zh", "zh-TW": "zh", "szl_Latn": "szl", "ckb": "ckb",
	} {
		actual, ok := Canonical(tag)
		if actual != expected || !ok {
			t.Errorf("Canonical(%q) = %q, %v; expected %q", tag, actual, ok, expected)
		}
	}
	for _, tag := range []string{"", "unknown", "qaa_Latn", "_sl"} {
		actual, ok := Canonical(tag)
		if actual != tag || ok {
			t.Errorf("Canonical(%q) = %q, %v; expected the tag and false", tag, actual, ok)
		}
	}
	allocations := testing.AllocsPerRun(10, func() { Canonical("slv_Latn") })
	if allocations != 0 {
		t.Errorf("Canonical allocates %v times", allocations)
	}
}

func TestScript(t *testing.T) {
	for tag, expected := range map[string]string{"srp_Latn": "Latn", "sr-cyrl-RS": "Cyrl", "pt-BR": "", "sl": ""} {
		actual := Script(tag)
		if actual != expected {
			t.Errorf("Script(%q) = %q, expected %q", tag, actual, expected)
		}
	}
}

// listCodes returns the canonical codes in the order of codes.txt.
func listCodes() (codes []string) {
	for line := range strings.Lines(codeTable) {
		codes = append(codes, strings.Fields(line)[0])
	}
	return codes
}

func TestCodesAreSortedAndUnique(t *testing.T) {
	if !slices.IsSorted(listCodes()) {
		t.Error("codes.txt is not sorted")
	}
	if len(strings.Fields(codeTable)) != len(getCanonicalCodes()) {
		t.Error("codes.txt lists a code twice")
	}
	for _, l := range All() {
		for _, tag := range l.Codes {
			actual, _ := Canonical(tag)
			if actual != l.Codes[0] {
				t.Errorf("Canonical(%q) = %q, but its file has %q", tag, actual, l.Codes[0])
			}
		}
	}
}
