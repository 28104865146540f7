package tokenstore

import "testing"

func TestFormatMetric(t *testing.T) {
	for count, expected := range map[int64]string{
		0: "0.00 ", 11: "11.0 ", 999: "999 ", 1500: "1.50 k", 9999: "10.0 k", 231_400: "231 k", 999_600: "1.00 M", 15e12: "15.0 T",
	} {
		if actual := formatMetric(count); actual != expected {
			t.Errorf("formatMetric(%d) = %q, expected %q", count, actual, expected)
		}
	}
}
