// Package branchless helps inner loops to avoid branches that would often be mispredicted.
package branchless

import "math/bits"

// BoolToInt returns 1 for true and 0 for false. The compiler inlines it as a flag instruction.
func BoolToInt(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Min is min without the branch that the compiler uses for an index. a-b must not overflow.
func Min(a, b int) int { return b + (a-b)&((a-b)>>(bits.UintSize-1)) }
