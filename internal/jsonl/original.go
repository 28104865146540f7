package jsonl

import "bytes"

// OriginalPrefix starts the name under which a replaced value is preserved.
const OriginalPrefix = "original_"

// KeepOriginal preserves the input's value of the metadata field key, which the
// caller has just set, as original_<key> if the two differ. The prefix is
// repeated until the name is unused or already holds that value.
func (d *Doc) KeepOriginal(key string) {
	original := d.findMember(d.metadata, key)
	if !original.Exists() || isSameValue(original, d.Metadata(key)) {
		return
	}
	name := OriginalPrefix + key
	for d.Metadata(name).Exists() {
		if isSameValue(original, d.Metadata(name)) {
			return
		}
		name = OriginalPrefix + name
	}
	d.Set(InMetadata, name, original)
}

// isSameValue ignores differences of encoding: string escapes, and trailing
// zeros or exponents in non-integers.
func isSameValue(left, right Value) bool {
	if bytes.Equal(left.Text(), right.Text()) {
		return true
	}
	leftNumber, leftIsNumber := left.Float()
	rightNumber, rightIsNumber := right.Float()
	const maxExactInteger = 1 << 53
	return leftIsNumber && rightIsNumber && leftNumber == rightNumber && max(leftNumber, -leftNumber) < maxExactInteger
}
