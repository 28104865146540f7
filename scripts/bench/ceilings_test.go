package main

import (
	"slices"
	"testing"

	"jsieve/internal/platform/timing"
)

func TestSerialTimeIsTheCriticalPath(t *testing.T) {
	actual := sumSerialTime([]timing.Result{
		{Tool: "jstage", Serial: 1, SingleThreaded: 1},
		{Step: "a", Tool: "jlang", Serial: 12, SingleThreaded: 2},
		{Step: "a", Tool: "jlang", Serial: 6, SingleThreaded: 1},
		{Step: "a", Tool: "jshard", Serial: 8, SingleThreaded: 4},
		{Step: "b", Tool: "jdedup", Serial: 100},
	})
	if expected := 1.0 + (10 + 2 + 4) + 100; actual != expected {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestGeneratedTextIsDistinctAtAnySize(t *testing.T) {
	var texts []string
	for d := range generateDistinct([]document{{Text: "a b c d e f g h i"}}, 100_000) {
		texts = append(texts, d.Text)
	}
	slices.Sort(texts)
	if count := len(texts); count < 3000 || len(slices.Compact(texts)) != count {
		t.Errorf("%d texts, not all distinct", count)
	}
}
