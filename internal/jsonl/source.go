package jsonl

// SourceName returns the document's "source" field, or else its "dataset".
func (d *Doc) SourceName() []byte {
	if source := d.Field("source").Text(); len(source) > 0 {
		return source
	}
	return d.Field("dataset").Text()
}
