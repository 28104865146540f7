package record

import (
	"testing"

	"jsieve/internal/dataset"
)

func FuzzTEI(f *testing.F) {
	const seed = `<TEI xml:id="a"><teiHeader><titleStmt><title>T</title><author>A</author></titleStmt></teiHeader><text><div>` +
		`<p>a<note><p>n</p></note> <choice><sic>b</sic><corr>c</corr></choice><lb break="no"/>&amp;</p><u><seg><w join="right">d</w></seg></u></div></text></TEI>`
	fuzzFormat(f, dataset.TEI, seed, seed, `<?xml version="1.0" encoding="latin1"?>`+seed)
}

func TestTEINeitherLosesNorJoinsWords(t *testing.T) {
	for body, expected := range map[string]string{
		`<p>a <app><rdg>b</rdg><rdg>c</rdg></app> d</p>`:                                                             `a b d`,
		`<p><app><lem>a</lem><wit>W</wit><rdgGrp><rdg>b</rdg></rdgGrp></app></p>`:                                    `a`,
		`<p><s>A.</s><s>B.</s> <forename>C</forename><surname>D</surname></p>`:                                       `A. B. C D`,
		`<div1><stage>Exit</stage><stage>Enter</stage><p>(<stage>a</stage>)</p></div1>`:                              `Exit\nEnter\n(a)`,
		`<u>a<vocal><desc>laughs</desc></vocal>b<pause/>c<index><term>d</term></index></u>`:                          `a b c`,
		`<listBibl><bibl>a</bibl><bibl>b</bibl></listBibl><addrLine>c</addrLine><addrLine>d</addrLine>`:              `a\nb\nc\nd`,
		"<p><s>\n<w>A</w>\n<c> </c>\n<name>\n<w>b</w>\n</name>\n<pc>.</pc>\n</s>\n<s>\n<w>C</w>\n<pc>!</pc></s></p>": `A b. C!`,
		"<p><s>\n<w>A</w><S/>\n<w>b</w>\n<c>.</c></s></p>":                                                           `A b.`,
		"<p><s>\n<w>A</w>\n<w>b</w></s></p>":                                                                         `A b`,
	} {
		requireRecords(t, readString(dataset.TEI, "<TEI><text>"+body+"</text></TEI>", File), `{"text":"`+expected+`"}`)
	}
}
