package test

import "testing"

// TestRepetitionOnTheCorpus reproduces jrepeat's figures in docs/evaluation.md.
func TestRepetitionOnTheCorpus(t *testing.T) {
	for language, minPercentages := range map[string]map[string]float64{
		"sl": {"eltec-slv": 99, "slovparl": 99, "pisrs": 99, "suss": 99},
		"pl": {"eltec-pol": 99, "sejm": 98, "plwiki-poquad": 99, "isap": 95},
		"en": {"eltec-eng": 99, "enwiki": 99},
	} {
		corpus := ` "$JSIEVE_CORPUS/` + language + `.jsonl.zst"`
		tagged := pipeDocs(t, "", "jrepeat --tag --rules datatrove --lang "+language+corpus)
		checkBytesKept(t, tagged, pipeDocs(t, "", "jrepeat"+corpus), minPercentages)

		checkAgreement(t, language, tagged, func(doc sourcedDoc) string { return doc.Repetition }, 99.5)
	}
}
