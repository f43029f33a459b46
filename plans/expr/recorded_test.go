package expr_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/plans"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/plans/internal/plantest"
	"github.com/troupe-array/troupe/tiles"
)

// recorded is a call and NumPy's answer, as testdata/record.py writes them.
type recorded struct {
	Name  string
	Args  []recordedArray
	Axes  []int
	Items []struct {
		Slice             []*int
		NewAxis, Ellipsis bool
		Array             recordedArray
	}
	Want recordedArray
}

type recordedArray struct {
	DType, Error string
	Shape        []int
	Data         []byte
	Weak         bool
}

func readRecorded(t *testing.T, group string) []recorded {
	t.Helper()
	file, err := os.Open("testdata/" + group + ".jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var cases []recorded
	for lines := json.NewDecoder(text); lines.More(); {
		var c recorded
		if err := lines.Decode(&c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func (r recordedArray) dense() *tiles.Dense {
	dtype, _ := tiles.ParseDType(r.DType)
	d := tiles.NewDense(dtype, r.Shape...)
	copy(d.Bytes(), r.Data)
	return d
}

func (r recordedArray) array() expr.Array {
	switch d := r.dense(); {
	case !r.Weak:
		return expr.FromDense(d)
	case d.DType() == tiles.Float64:
		return expr.Float(d.Float64(0))
	case d.DType() == tiles.Complex128:
		return expr.Complex(d.Complex128(0))
	default:
		return expr.Int(int(d.Int64(0)))
	}
}

func (r recordedArray) String() string {
	if r.Weak {
		return fmt.Sprint(r.dense().Complex128(0))
	}
	return fmt.Sprint(r.DType, r.Shape)
}

var errorClasses = map[string]error{
	"ValueError": tiles.ErrValue, "IndexError": tiles.ErrIndex, "TypeError": tiles.ErrType,
	"OverflowError": tiles.ErrOverflow, "AxisError": tiles.ErrAxis,
}

var tolerances = map[tiles.DType]float64{tiles.Float16: 4e-3, tiles.Float32: 1e-5, tiles.Float64: 1e-12}

// differs says how an outcome differs from the recorded one, or is empty.
func (r recordedArray) differs(got *tiles.Dense, err error) string {
	if r.Error != "" || err != nil {
		if err != nil && errors.Is(err, errorClasses[r.Error]) {
			return ""
		}
		return fmt.Sprintf("error %v, want %q", err, r.Error)
	}
	return difference(got, r.dense())
}

func difference(got, want *tiles.Dense) string {
	if got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape()) {
		return fmt.Sprintf("%v%v, want %v%v", got.DType(), got.Shape(), want.DType(), want.Shape())
	}
	tolerance, isFloat := tolerances[want.DType().Part()]
	for i := range want.Size() {
		g, w := got.Complex128(i), want.Complex128(i)
		near := g == w || (hasNaN(g) && hasNaN(w)) || (!cmplx.IsInf(w) && cmplx.Abs(g-w) <= tolerance*max(cmplx.Abs(w), 1))
		if !near || (!isFloat && got.Int64(i) != want.Int64(i)) {
			return fmt.Sprintf("element %d is %v, want %v", i, g, w)
		}
	}
	return ""
}

func hasNaN(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }

func tilings() []plans.Options {
	if testing.Short() {
		return []plans.Options{{Tile: 56}}
	}
	return []plans.Options{{}, {Tile: 16}, {Tile: 56, Without: []string{"all"}}, {Tile: 200}, {Memory: 4096}}
}

// check evaluates an array under every tiling.
func (r recordedArray) check(t *testing.T, name string, a expr.Array) {
	t.Helper()
	for _, options := range tilings() {
		got, err := plantest.Glom(t, options, a)
		// Some kernels need more scratch memory than the least budget, whatever their tiles.
		const mostScratch = 2 << 20
		for errors.Is(err, plans.ErrMemoryLimit) && options.Memory > 0 && options.Memory < mostScratch {
			options.Memory *= 2
			got, err = plantest.Glom(t, options, a)
		}
		if problem := r.differs(got, err); problem != "" {
			t.Errorf("%s, with tile %d, memory %d and without %v: %s", name, options.Tile, options.Memory, options.Without, problem)
			return
		}
	}
}

// Every pair of dtypes is checked for its promotion, and a share of them for values.
func TestUfuncsMatchNumPy(t *testing.T) {
	untested, every := expr.Ufuncs(), 3
	if testing.Short() {
		every = 29
	}
	for i, c := range readRecorded(t, "ufuncs") {
		delete(untested, c.Name)
		var args []expr.Array
		for _, arg := range c.Args {
			args = append(args, arg.array())
		}
		a := expr.Apply(c.Name, args...)
		if dtype, _ := a.DType(); dtype.String() == c.Want.DType && i%every != 0 {
			continue
		}
		if problem := c.Want.differs(plantest.Glom(t, plans.Options{}, a)); problem != "" {
			t.Errorf("%s%v: %s", c.Name, c.Args, problem)
		}
	}
	if len(untested) > 0 {
		t.Errorf("no answers for %v: run testdata/record.py", untested)
	}
}

func TestReductionsMatchNumPy(t *testing.T) {
	for _, c := range readRecorded(t, "reductions") {
		x := c.Args[0].array()
		a := x.Reduce(c.Name, expr.ReduceOptions{Axes: c.Axes})
		if strings.Contains(c.Name, "cum") {
			a = x.Scan(c.Name, c.Axes[0], 0)
		}
		c.Want.check(t, fmt.Sprint(c.Name, c.Args, c.Axes), a)
	}
}

func (c recorded) subscript() []expr.Index {
	index := make([]expr.Index, len(c.Items))
	for i, item := range c.Items {
		switch {
		case item.NewAxis:
			index[i] = expr.NewAxis()
		case item.Ellipsis:
			index[i] = expr.Ellipsis()
		case item.Slice == nil:
			index[i] = item.Array.array()
		default:
			parts := []int{expr.Omitted, expr.Omitted, expr.Omitted}
			for j, part := range item.Slice {
				if part != nil {
					parts[j] = *part
				}
			}
			index[i] = expr.Slice(parts[0], parts[1], parts[2])
		}
	}
	return index
}

func TestSubscriptsMatchNumPy(t *testing.T) {
	for i, c := range readRecorded(t, "subscripts") {
		a := c.Args[0].array()
		switch c.Name {
		case "index":
			a = a.Index(c.subscript()...)
		case "set":
			a = a.Set(c.Args[1].array(), c.subscript()...)
		default:
			a = a.Update(c.Name, c.Args[1].array(), c.subscript()...)
		}
		c.Want.check(t, fmt.Sprintf("line %d, %s%v", i+1, c.Name, c.Args), a)
	}
}
