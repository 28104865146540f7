package normalize

import "testing"

func TestPortableKernels(t *testing.T) {
	defer func(original bool) { useAVX2 = original }(useAVX2)
	useAVX2 = false
	checkAgainstReference(t)
}
