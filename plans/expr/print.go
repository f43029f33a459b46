package expr

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/plans/internal/ops"
	"github.com/troupe-array/troupe/tiles"
)

// A summary shows this many levels of operations, and this many arguments of each.
const summaryDepth, summaryArgs = 4, 4

// String is a's dtype, shape and last few operations: "float64(3,) sqrt(add(array, 1))".
func (a Array) String() string {
	x, err := a.open()
	if err != nil {
		return "error: " + err.Error()
	}
	return typeOf(x) + " " + summary(x, summaryDepth)
}

// Listing writes the [DAG] of some arrays, with a line for each operation.
func Listing(arrays ...Array) string {
	var text strings.Builder
	names, lines := map[*node]string{}, 0
	for _, a := range DAG(arrays...) {
		x, _ := a.open()
		if value, ok := scalarText(x); ok {
			names[x] = value
			continue
		}
		args := make([]string, len(x.Args))
		for i, arg := range x.Args {
			args[i] = names[arg]
		}
		names[x], lines = "%"+strconv.Itoa(lines), lines+1
		fmt.Fprintf(&text, "%s = %s %s\n", names[x], typeOf(x), application(x, args))
	}
	return text.String()
}

func typeOf(x *node) string {
	if x.Unshaped {
		return "unshaped"
	}
	return x.DType.String() + graph.ShapeString(x.Shape)
}

func summary(x *node, depth int) string {
	if value, ok := scalarText(x); ok {
		return value
	}
	var args []string
	for i, arg := range x.Args {
		if depth == 0 || i == summaryArgs {
			args = append(args, "…")
			break
		}
		args = append(args, summary(arg, depth-1))
	}
	return application(x, args)
}

func application(x *node, args []string) string {
	if x.Source != nil && x.Source.Path() != "" {
		args = []string{strconv.Quote(x.Source.Path())}
	}
	if len(args) == 0 {
		return x.Name
	}
	return x.Name + "(" + strings.Join(args, ", ") + ")"
}

// scalarText writes a constant without axes.
func scalarText(x *node) (text string, ok bool) {
	d := ops.Constant(x)
	if d == nil || x.Rank() > 0 {
		return "", false
	}
	switch x.DType.Kind() {
	case 'b':
		return strconv.FormatBool(d.Int64(0) != 0), true
	case 'i':
		return strconv.FormatInt(d.Int64(0), 10), true
	case 'M', 'm':
		return tiles.FormatTime(d.Int64(0), x.DType), true
	case 'c':
		return strconv.FormatComplex(d.Complex128(0), 'g', -1, 8*x.DType.Size()), true
	case 'u':
		return strconv.FormatUint(uint64(d.Int64(0)), 10), true
	}
	return strconv.FormatFloat(d.Float64(0), 'g', -1, max(8*x.DType.Size(), 32)), true
}
