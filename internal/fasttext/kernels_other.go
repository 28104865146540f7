//go:build !amd64

package fasttext

func maskSeparators(masks []uint64, text []byte)        { maskSeparatorsPortable(masks, text) }
func sumRows(sum, matrix []float32, rows []uint32)      { sumRowsPortable(sum, matrix, rows) }
func addToRows(vector, matrix []float32, rows []uint32) { addToRowsPortable(vector, matrix, rows) }
func multiplyRows(products, matrix, vector []float32)   { multiplyRowsPortable(products, matrix, vector) }
