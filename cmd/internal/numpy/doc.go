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
// A script's array is one of package ndarray, which decides what is computed at once and what stays lazy.
// A body builds the same expression either way. A call that repeats an earlier one, with arrays of the same
// shapes, skips the body and follows its recipe. The commonest rows also have a [shortcut].
package numpy

//go:generate go test -run TestManual -update
