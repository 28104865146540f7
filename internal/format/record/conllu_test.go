package record

import (
	"testing"

	"jsieve/internal/dataset"
)

func formatToken(id, form, misc string) string {
	return id + "\t" + form + "\t_\t_\t_\t_\t_\t_\t_\t" + misc + "\n"
}

func FuzzCoNLLU(f *testing.F) {
	fuzzFormat(f, dataset.CoNLLU, "# newdoc id = d\n# newpar\n# text = A b.\n"+formatToken("1", "A", "_")+formatToken("2", "b", "NewPar=Yes")+"\n",
		formatToken("1-2", "del", "SpaceAfter=No")+formatToken("1", "de", "_")+formatToken("2.1", "x", "_")+"\n# sent_id = 2\n"+formatToken("1", "y", "_"),
		"# newdoc id = \xb0\n# newpar id = \xb0\n# sent_id = \xb0\n"+formatToken("1", "z", "_"))
}

func TestCoNLLUSpacingBetweenSentences(t *testing.T) {
	file := "# text = 你好。\n" + formatToken("1", "你好", "SpaceAfter=No") + formatToken("2", "。", "Gloss=x|SpaceAfter=No") + "\n" +
		formatToken("1", "再见", "CorrectSpaceAfter=No") + "\n" +
		"# text = Buy: tea, and tea\n" + formatToken("1", "Buy", "SpaceAfter=No") + formatToken("2", ":", "_") +
		formatToken("3", "tea", "NewPar=Yes|SpaceAfter=No") + formatToken("4", ",", "_") + formatToken("5", "and", "_") + formatToken("6", "tea", "NewPar=Yes") + "\n" +
		formatToken("1", "End", "NewPar=Yes")
	requireRecords(t, readInAllChunkings(t, dataset.CoNLLU, file, File), `{"text":"你好。再见 Buy:\ntea, and\ntea\nEnd"}`)
	requireRecords(t, readString(dataset.CoNLLU, file, Paragraph), `{"text":"你好。再见 Buy:"}`, `{"text":"tea, and"}`, `{"text":"tea"}`, `{"text":"End"}`)
	requireRecords(t, readString(dataset.CoNLLU, file, Line), `{"text":"你好。"}`, `{"text":"再见"}`, `{"text":"Buy:\ntea, and\ntea"}`, `{"text":"End"}`)
}
