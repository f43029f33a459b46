// Package python runs scripts in a subset of Python 3.12. A script means what
// it means under CPython, or is refused; docs/scripts.md has the language and
// its limits.
//
// [Run] runs a script and [Eval] one expression. Package syntax parses the
// source, and this package compiles the tree to Go closures. Package stdlib
// has math, sys, os and the other standard modules.
//
// # Values
//
// A [Value] is [None], [Ellipsis], a [Bool], [Int], *[BigInt], [Float], [Complex], [Str],
// [Tuple], [Slice], [Range], *[List], *[Dict], *[Set], a *[Type], something to
// call, or a foreign value. A nil Value is never seen by a script: it stands
// for "omitted", "no such thing" or "the end".
//
// Whatever a script can do to a value, a method of [Thread] does too:
// [Thread.Binary], [Thread.GetItem], [Thread.Call], [Thread.Items],
// [Thread.Index], [Thread.Repr] and so on. A Thread and its values belong to
// one goroutine.
//
// # Extending the language
//
// A [Module] is built when it is first imported. [Func] makes a function from
// a signature, and binds its arguments as Python does:
//
//	python.Module{Name: "geometry", Load: func(*python.Thread) python.Members {
//		return python.Funcs(python.Func("scale(x, /, by?)", scale))
//	}}
//
// A foreign value is a pointer, or another comparable Go value, with a [Type].
// Its methods are listed in the type. It takes part in operators, subscripts
// and conversions through the small interfaces [HasBinary], [HasGetItem],
// [HasNumber] and their kin.
//
// # Errors
//
// A function fails with [Errorf], or with any error whose text starts with a
// class, as in "ValueError: cause". Errors of the file system become OSError
// and its subclasses. A script can catch these. It cannot catch [Refusef], a
// cancellation, or an error with no class: CPython would not have raised them,
// so carrying on would be a silent difference.
//
// Work that is put off records [Thread.Place], and reports a later failure
// with [At] or with the place at the start of the error's text.
package python
