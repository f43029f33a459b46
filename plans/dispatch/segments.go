package dispatch

import (
	"fmt"

	"github.com/troupe-array/troupe/plans/expr"
)

// segments are the labels that a volume had before its first step, as 3D Slicer makes a segment of each on loading it.
type segments struct{ labels []int64 }

// at passes over positions beyond the last segment, since a scan need not show every organ.
func (s *segments) at(positions []int) (labels []int) {
	for _, position := range positions {
		if position < len(s.labels) {
			labels = append(labels, int(s.labels[position]))
		}
	}
	return labels
}

// labelsIn lists a volume's labels in rising order. Only the first voxel of each run is sorted.
func labelsIn(volume expr.Array, evaluate Evaluator) (labels []int64, _ error) {
	if size, err := volume.Size(); err != nil || size == 0 {
		return nil, err
	}
	flat := volume.Ravel()
	rest := flat.Index(expr.Range(1, expr.Omitted))
	starts := expr.Concatenate(0, flat.Index(expr.Range(0, 1)), rest.Index(rest.Ne(flat.Index(expr.Range(0, -1)))))
	distinct, _, _, _ := starts.Unique(expr.UniqueOptions{})
	values, err := evaluate(distinct)
	if err != nil {
		return nil, err
	}
	for i := range values.Size() {
		value, label := values.Float64(i), values.Int64(i)
		if value != float64(label) {
			return nil, fmt.Errorf("the volume has the value %v, so it is no label map; disable the step", value)
		}
		if label != 0 {
			labels = append(labels, label)
		}
	}
	return labels, nil
}
