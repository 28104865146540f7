// Package ascii classifies single bytes. It has no tables, so any command can link it.
package ascii

// IsLetter reports whether c is in a-z or A-Z.
func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// IsDigit reports whether c is in 0-9.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLower reports whether c is in a-z.
func IsLower(c byte) bool { return c-'a' < 26 }

// IsUpper reports whether c is in A-Z.
func IsUpper(c byte) bool { return c-'A' < 26 }

// ToLower maps A-Z to a-z, and any other byte to itself.
func ToLower(c byte) byte {
	if IsUpper(c) {
		c |= 0x20
	}
	return c
}
