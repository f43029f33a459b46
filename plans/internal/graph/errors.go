package graph

import (
	"fmt"
	"strconv"
	"strings"
)

// failure carries an error from Fail to Catch.
type failure struct{ err error }

// Fail abandons the graph that is being built. The error wraps class, such as tiles.ErrValue.
func Fail(class error, format string, args ...any) {
	Check(fmt.Errorf("%w: %s", class, fmt.Sprintf(format, args...)))
}

// Check abandons the graph that is being built if err is not nil.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Catch runs build, and returns the error with which it failed.
func Catch(build func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			panic(r)
		}
	}()
	build()
	return nil
}

// ShapeString writes a shape as NumPy's errors do: (3,) or (2,3).
func ShapeString(shape []int) string {
	parts := make([]string, len(shape))
	for i, length := range shape {
		parts[i] = strconv.Itoa(length)
	}
	if len(shape) == 1 {
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ",") + ")"
}
