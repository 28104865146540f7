package tier

import "strings"

// Unclassified is the domain of a text that has none.
const Unclassified = "unclassified"

// NormalizeDomain maps a record's domain label to the curriculum's name for it.
// A label without a synonym is returned in lower case.
func NormalizeDomain(label string) string {
	label = strings.ToLower(strings.TrimSpace(label))
	if name, ok := domainSynonyms[label]; ok {
		return name
	}
	return label
}

var domainSynonyms = map[string]string{
	"":     Unclassified,
	"wiki": "encyclopedic", "wikipedia": "encyclopedic", "encyclopedia": "encyclopedic", "encyclopaedic": "encyclopedic",
	"books": "literature", "literary": "literature", "fiction": "literature", "poetry": "literature",
	"parliament": "parliamentary",
	"law":        "legal", "legislation": "legal",
	"governmental": "government", "administrative": "government",
	"forum": "discussion", "forums": "discussion", "conversation": "discussion", "social media": "discussion",
	"education": "educational", "textbooks": "educational",
	"press": "news", "newspapers": "news",
	"satirical": "satire",
	"science":   "scientific", "academic": "scientific",
	"mixed": "other",
}
