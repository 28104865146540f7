package metrics

import (
	"encoding/json"
	"testing"
)

func TestAggregateSeparatesRunNotesFromDocumentNotes(t *testing.T) {
	var aggregate Aggregate
	for _, dataset := range []string{"web", "books", "news"} {
		report := Report{Tool: ToolPII, Datasets: map[string]*Totals{dataset: {}}}
		report.In.AddDocument(10)
		report.Note("masked", 1)
		if dataset != "news" {
			report.Note("no url", 0)
		}
		aggregate.AddRun(&report)
	}
	if aggregate.RunCount != 3 || aggregate.NoteRunCounts["no url"] != 2 {
		t.Errorf("run counts: %+v", aggregate)
	}
	encoded, err := json.Marshal(aggregate)
	if err != nil {
		t.Fatal(err)
	}
	var stored struct {
		Report  Report
		Remarks map[string][2]string
	}
	if err := json.Unmarshal(encoded, &stored); err != nil {
		t.Fatal(err)
	}
	if stored.Report.In.Bytes != 30 || len(stored.Report.Notes) != 1 || stored.Remarks["no url"] != [2]string{"books", "web"} {
		t.Errorf("actual %s", encoded)
	}
}
