package icc

import "math"

type vector [3]float64

// matrix is three rows.
type matrix [3]vector

// d50 is the white of the space through which profiles connect, as XYZ.
var d50 = vector{0.9642, 1, 0.8249}

func diagonal(v vector) matrix { return matrix{{0: v[0]}, {1: v[1]}, {2: v[2]}} }

func uniform(v float64) vector { return vector{v, v, v} }

func (v vector) times(k float64) vector { return vector{v[0] * k, v[1] * k, v[2] * k} }

func (v vector) plus(w vector) vector { return vector{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }

func (v vector) over(w vector) vector { return vector{v[0] / w[0], v[1] / w[1], v[2] / w[2]} }

func (v vector) dot(w vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

func (v vector) cross(w vector) vector {
	return vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

func (v vector) near(w vector, tolerance float64) bool {
	return max(math.Abs(v[0]-w[0]), math.Abs(v[1]-w[1]), math.Abs(v[2]-w[2])) <= tolerance
}

func (m matrix) near(n matrix, tolerance float64) bool {
	return m[0].near(n[0], tolerance) && m[1].near(n[1], tolerance) && m[2].near(n[2], tolerance)
}

func (m matrix) apply(v vector) vector { return vector{m[0].dot(v), m[1].dot(v), m[2].dot(v)} }

func (m matrix) transposed() matrix {
	return matrix{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}
}

// times is the matrix that applies n and then m.
func (m matrix) times(n matrix) matrix {
	n = n.transposed()
	return matrix{n.apply(m[0]), n.apply(m[1]), n.apply(m[2])}
}

// invertible is false for a matrix that flattens space, or nearly does, and for one that holds NaN.
func (m matrix) invertible() bool { return math.Abs(m.determinant()) > 1e-6 }

func (m matrix) determinant() float64 { return m[0].dot(m[1].cross(m[2])) }

func (m matrix) inverse() matrix {
	k := 1 / m.determinant()
	return matrix{m[1].cross(m[2]).times(k), m[2].cross(m[0]).times(k), m[0].cross(m[1]).times(k)}.transposed()
}
