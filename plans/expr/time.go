package expr

import (
	"time"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// Datetime is an instant in ISO 8601, such as "2024-02" or "2024-02-29T12:30", in the unit of its last field.
func Datetime(text string) Array {
	return op("datetime64").leaf(func() *node {
		count, unit, err := tiles.ParseDatetime(text, tiles.Generic)
		graph.Check(err)
		return ops.Time(tiles.Datetime64(unit), count)
	})
}

// Timedelta is a span of time.
func Timedelta(count int64, unit tiles.Unit) Array {
	return op("timedelta64").leaf(func() *node { return ops.Time(tiles.Timedelta64(unit), count) })
}

// FromTimes is a vector of instants, each rounded down to a unit.
func FromTimes(times []time.Time, unit tiles.Unit) Array {
	return op("array").leaf(func() *node {
		d := tiles.NewDense(ops.Time(tiles.Datetime64(unit), 0).DType, len(times))
		for i, t := range times {
			count, err := unit.Count(t)
			graph.Check(err)
			d.SetInt64(i, count)
		}
		return fromDense(d)
	})
}

// ArangeTimes is the times from start up to but excluding stop. After a datetime, stop may be a span.
// An integer counts the others' unit, and a dtype of 0 has the finest unit of the three.
func ArangeTimes(dtype tiles.DType, start, stop, step Array) Array {
	return op("arange", dtype).of([]Array{start, stop, step}, func(x []*node) *node { return ops.ArangeTimes(dtype, x[0], x[1], x[2]) })
}
