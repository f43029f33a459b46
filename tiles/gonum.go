package tiles

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// FromMatrix copies any of gonum's real matrices into a float64 array of two axes.
func FromMatrix(m mat.Matrix) *Dense {
	rows, columns := m.Dims()
	d := NewDense(Float64, rows, columns)
	if d.Size() > 0 {
		mat.NewDense(rows, columns, Values[float64](d)).Copy(m)
	}
	return d
}

// Matrix copies an array of real numbers into a matrix of gonum's. A vector becomes a column,
// and an array with no elements becomes gonum's empty matrix.
func (d *Dense) Matrix() (*mat.Dense, error) {
	switch kind := d.dtype.Kind(); {
	case kind != 'f' && kind != 'i' && kind != 'u' && kind != 'b':
		return nil, fmt.Errorf("%w: gonum's matrices hold real numbers, not %v", ErrType, d.dtype)
	case len(d.shape) != 1 && len(d.shape) != 2:
		return nil, fmt.Errorf("%w: a matrix comes from one axis or two, not from shape %v; reshape it", ErrValue, d.shape)
	case d.Size() == 0:
		return &mat.Dense{}, nil
	}
	values := make([]float64, d.Size())
	for i := range values {
		values[i] = d.Float64(i)
	}
	return mat.NewDense(d.shape[0], len(values)/d.shape[0], values), nil
}
