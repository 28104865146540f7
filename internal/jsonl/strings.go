package jsonl

// AppendStrings appends items as a JSON array of strings.
func AppendStrings[S string | []byte](dst []byte, items []S) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendString(dst, item)
	}
	return append(dst, ']')
}
