package numpy

import (
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
)

// A Guest converts values for a front end that calls the rows from outside the interpreter.
type Guest struct{ session *Session }

// GuestOf is that of a thread whose context [Attach] has made.
func GuestOf(th *python.Thread) Guest { return Guest{sessionOf(th)} }

// Space holds the session's arrays.
func (g Guest) Space() *ndarray.Space { return g.session.space }

// Value is an array, whose hold it takes over, or a scalar.
func (g Guest) Value(v ndarray.Value) python.Value { return g.session.take(v) }

// DType is t as a value.
func (Guest) DType(t tiles.DType) python.Value { return dtype(t) }

// AsArray is the inverse of [Guest.Value]. A scalar that has yet to be computed has an array too.
func (Guest) AsArray(v python.Value) (_ ndarray.Value, isScalar bool) {
	if a, ok := v.(*array); ok {
		return a.value(), a.scalar
	}
	return ndarray.Value{}, false
}

// AsDType is the inverse of [Guest.DType], or 0.
func (Guest) AsDType(v python.Value) tiles.DType {
	t, _ := v.(dtype)
	return tiles.DType(t)
}

// Signatures lists those of each module's functions and of each class's methods, by the names that a script calls them.
func Signatures() map[string]map[string]string {
	signatures := map[string]map[string]string{}
	for _, t := range allTables() {
		signatures[t.name] = map[string]string{}
		for _, r := range t.rows {
			for _, name := range r.names() {
				signatures[t.name][name] = r.signature[len(r.title):]
			}
		}
	}
	return signatures
}

func allTables() []*table {
	arrays := &table{name: arrayMethods.name, rows: methodRows()}
	return append(slices.Clone(modules), arrays, ufuncMethods, generatorMethods, bitGeneratorMethods, seedSequenceMethods, archiveMethods)
}
