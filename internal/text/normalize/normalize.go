// Package normalize rewrites text in a normal form. A gap is a run of white space.
package normalize

// Form names a normalization.
type Form string

// The forms.
const (
	BERT Form = "bert"
	NFC  Form = "nfc"
	NFKC Form = "nfkc"
)

// Forms lists them for a flag.
var Forms = []Form{BERT, NFC, NFKC}

// Append appends the normal form of text, which must be valid UTF-8.
func (f Form) Append(dst, text []byte) []byte {
	switch f {
	case BERT:
		return appendBERT(dst, text)
	case NFKC:
		return appendNFKC(dst, text)
	default:
		return appendNFC(dst, text)
	}
}
