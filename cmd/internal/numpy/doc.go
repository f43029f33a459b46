// Package numpy gives scripts the modules numpy, scipy and troupe, as tables over package expr.
//
// # Rows
//
// A row binds one function. Its signature is NumPy's, written as for [python.Func]:
//
//	numpy.add(
//		lazy("tril(m, k?)", func(c *call) expr.Array { return c.array("m").Tril(c.intOr("k", 0)) }),
//		lazy("trace(a, offset?, out?)", trace).method(),
//	)
//
// The body reads its arguments by name through a [call], whose methods abandon it on
// bad input. An argument that a script gives and the body does not read is refused,
// so none is ever ignored. "out" is handled for every row that names it.
//
// # Arrays
//
// A script's array is a mutable cell that holds an immutable expression. A view
// shares the cell, through a lens that can take the view's part of an expression and put it back.
//
// # Evaluation
//
// A [Session] evaluates an array only when the script needs its value, when its shape
// depends on data, or when its expression has grown deep. The arrays that the script's
// variables name are then kept if they were computed on the way.
package numpy

//go:generate go test -run TestManual -update
