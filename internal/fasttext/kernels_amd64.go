package fasttext

import "jsieve/internal/platform/cpu"

// The assembly does not check bounds: Load and the trainer keep every row in range.

func maskSeparators(masks []uint64, text []byte) {
	if cpu.HasAVX2 {
		maskSeparatorsAVX2(masks, text)
	} else {
		maskSeparatorsPortable(masks, text)
	}
}

func sumRows(sum, matrix []float32, rows []uint32) {
	if cpu.HasAVX2 && len(rows) > 0 {
		sumRowsAVX2(sum, matrix, rows)
	} else {
		sumRowsPortable(sum, matrix, rows)
	}
}

func addToRows(vector, matrix []float32, rows []uint32) {
	if cpu.HasAVX2 && len(rows) > 0 && len(vector)%8 == 0 {
		addToRowsAVX2(vector, matrix, rows)
	} else {
		addToRowsPortable(vector, matrix, rows)
	}
}

func multiplyRows(products, matrix, vector []float32) {
	if cpu.HasAVX2 && len(products) > 0 {
		multiplyRowsAVX2(products, matrix, vector)
	} else {
		multiplyRowsPortable(products, matrix, vector)
	}
}

//go:noescape
func maskSeparatorsAVX2(masks []uint64, text []byte)

//go:noescape
func sumRowsAVX2(sum, matrix []float32, rows []uint32)

//go:noescape
func addToRowsAVX2(vector, matrix []float32, rows []uint32)

//go:noescape
func multiplyRowsAVX2(products, matrix, vector []float32)
