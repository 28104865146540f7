package main

import (
	"math"
	"slices"
)

// A term is a nonzero feature and the index of its parameter.
type term struct {
	index int
	value float64
}

// An example is one weighted observation of a logistic regression.
type example struct {
	terms      []term
	isPositive bool
	weight     float64
}

func (e *example) computeLogOdds(parameters []float64) (logOdds float64) {
	for _, t := range e.terms {
		logOdds += t.value * parameters[t.index]
	}
	return logOdds
}

// fitLogistic minimizes the log loss plus an L2 penalty for each parameter,
// which must be positive, by Newton's method from the parameters initial.
func fitLogistic(examples []example, penalties, initial []float64) []float64 {
	// A step is limited to maxStep in every parameter, because a full step can overshoot far from the optimum.
	const maxIterations, maxStep, tolerance = 100, 4, 1e-3
	parameters := slices.Clone(initial)
	for range maxIterations {
		gradient, hessian := make([]float64, len(parameters)), make([][]float64, len(parameters))
		for i, penalty := range penalties {
			hessian[i] = make([]float64, len(parameters))
			gradient[i], hessian[i][i] = penalty*parameters[i], penalty
		}
		for _, e := range examples {
			probability := 1 / (1 + math.Exp(-e.computeLogOdds(parameters)))
			residual, curvature := probability, e.weight*probability*(1-probability)
			if e.isPositive {
				residual--
			}
			for _, a := range e.terms {
				gradient[a.index] += e.weight * residual * a.value
				for _, b := range e.terms {
					hessian[a.index][b.index] += curvature * a.value * b.value
				}
			}
		}
		step := solveLinear(hessian, gradient)
		size := max(slices.Max(step), -slices.Min(step))
		for i := range parameters {
			parameters[i] -= step[i] * min(1, maxStep/size)
		}
		if size < tolerance {
			break
		}
	}
	return parameters
}

// solveLinear solves matrix * x = vector by Gaussian elimination, and overwrites
// both arguments. The matrix is positive definite, so it needs no pivoting.
func solveLinear(matrix [][]float64, vector []float64) []float64 {
	for i, pivotRow := range matrix {
		for j := i + 1; j < len(matrix); j++ {
			factor := matrix[j][i] / pivotRow[i]
			for k := i; k < len(pivotRow); k++ {
				matrix[j][k] -= factor * pivotRow[k]
			}
			vector[j] -= factor * vector[i]
		}
	}
	for i, row := range slices.Backward(matrix) {
		for k := i + 1; k < len(row); k++ {
			vector[i] -= row[k] * vector[k]
		}
		vector[i] /= row[i]
	}
	return vector
}
