package fasttext

// The portable forms of the kernels. A matrix has rows as wide as the vector.

// maskSeparatorsPortable sets a bit of masks for each separator of the text.
func maskSeparatorsPortable(masks []uint64, text []byte) {
	for i := range masks {
		masks[i] = 0
		for bit, b := range text[i*maskBlockBytes:][:maskBlockBytes] {
			if isSeparator(b) {
				masks[i] |= 1 << bit
			}
		}
	}
}

// sumRowsPortable adds the given rows of matrix to sum.
func sumRowsPortable(sum, matrix []float32, rows []uint32) {
	for _, row := range rows {
		for i, value := range matrix[int(row)*len(sum):][:len(sum)] {
			sum[i] += value
		}
	}
}

// addToRowsPortable adds vector to the given rows of matrix.
func addToRowsPortable(vector, matrix []float32, rows []uint32) {
	for _, row := range rows {
		target := matrix[int(row)*len(vector):][:len(vector)]
		for i, value := range vector {
			target[i] += value
		}
	}
}

// multiplyRowsPortable sets each product to the dot product of its row of matrix with vector.
// It adds in the order of multiplyRowsAVX2, so both round alike. The conversions prevent fused multiply-adds.
func multiplyRowsPortable(products, matrix, vector []float32) {
	const laneCount = 8
	tailStart := len(vector) / laneCount * laneCount
	for row := range products {
		values := matrix[row*len(vector):][:len(vector)]
		var lanes [laneCount]float32
		for i := tailStart; i < len(vector); i++ {
			lanes[i-tailStart] = float32(values[i] * vector[i])
		}
		for i, value := range values[:tailStart] {
			lanes[i%laneCount] += float32(value * vector[i])
		}
		products[row] = ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
	}
}

// sumColumn is sumRows for rows of one value, with independent sums so that the additions overlap.
func sumColumn(column []float32, rows []uint32) float32 {
	var a, b, c, d float32
	for ; len(rows) >= 4; rows = rows[4:] {
		a, b, c, d = a+column[rows[0]], b+column[rows[1]], c+column[rows[2]], d+column[rows[3]]
	}
	for _, row := range rows {
		a += column[row]
	}
	return a + b + c + d
}
