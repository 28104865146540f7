package pii

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// Kind is a kind of personal data. Kinds combine with | into the set to search for.
type Kind uint16

// The kinds, in the order of kindNames.
const (
	Email Kind = 1 << iota
	Phone
	PESEL
	Address
	EMSO
	IBAN
	Card
	IP
	// PublicIP selects only the globally routable addresses. Its matches have the kind IP.
	PublicIP
)

// Sets of kinds.
const (
	// Default holds the kinds that are specific enough to drop a document for.
	Default = Email | Phone | PESEL | Address | EMSO | IBAN | Card
	// DefaultMasked is the default when matches are masked, where a false positive costs less.
	DefaultMasked = Default | PublicIP
	All           = DefaultMasked | IP
)

// kindNames[i] is the name of Kind(1 << i).
var kindNames = []string{"email", "phone", "pesel", "address", "emso", "iban", "card", "ip", "public-ip"}

// ParseKinds returns the union of the named kinds. The name "default" selects defaultKinds, and
// "all" selects All.
func ParseKinds(names []string, defaultKinds Kind) (Kind, error) {
	var kinds Kind
	for _, name := range names {
		index := slices.Index(kindNames, name)
		switch {
		case index >= 0:
			kinds |= 1 << index
		case name == "default":
			kinds |= defaultKinds
		case name == "all":
			kinds |= All
		default:
			return 0, fmt.Errorf("%q is none of %s", name, strings.Join(kindNames, ", "))
		}
	}
	if kinds == 0 {
		return 0, fmt.Errorf("expected one or more of %s", strings.Join(kindNames, ", "))
	}
	return kinds, nil
}

// Each yields the single kinds in k.
func (k Kind) Each() iter.Seq[Kind] {
	return func(yield func(Kind) bool) {
		for rest := k; rest != 0; rest &= rest - 1 {
			if !yield(rest & -rest) {
				return
			}
		}
	}
}

// String returns the names of the kinds in k, joined by commas.
func (k Kind) String() string {
	if bits.OnesCount16(uint16(k)) == 1 {
		return kindNames[bits.TrailingZeros16(uint16(k))]
	}
	var names []string
	for kind := range k.Each() {
		names = append(names, kind.String())
	}
	return strings.Join(names, ",")
}
