package elementwise

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// engine evaluates a program over planes.
type engine interface {
	// strip is the number of elements that the engine touches at once. If a
	// row's length is no multiple of it, some elements may be evaluated twice;
	// if a row is shorter, memory beyond its end may be read and written.
	strip() int
	// takesAsItIs reports whether the engine has code for a plane whose rows are short, or ragged and
	// in place, and which is part of a block of so many elements.
	takesAsItIs(p *plane, elements int) bool
	run(*plane) error
	// forget drops its pointers to the last plane.
	forget()
}

// plane is rows of elements that are adjacent or, in an argument, all the same.
type plane struct {
	operands      []cursor // the arguments, then the output
	rows, columns int
	stream        bool
	inPlace       bool // the output is also an argument
	fold          bool // a row is whole strips, which are added to one vector of the output
}

// cursor locates an operand's elements in a plane. Its strides are in bytes.
type cursor struct {
	base        unsafe.Pointer
	row, column int
}

func (c *cursor) at(row, column int) unsafe.Pointer {
	return unsafe.Add(c.base, row*c.row+column*c.column)
}

// operand is an argument or the output, over the runner's simplified axes.
type operand struct {
	dtype   nd.DType // zero if the program ignores it
	size    int
	data    []byte
	offset  int
	strides []int
	staging staging
}

func (o *operand) pointer() unsafe.Pointer { return unsafe.Pointer(&o.data[o.offset*o.size]) }

// cursor is the operand's last two axes.
func (o *operand) cursor() cursor {
	inner := len(o.strides) - 1
	return cursor{o.pointer(), o.strides[inner-1] * o.size, o.strides[inner] * o.size}
}

// Runner holds what one thread needs to run a [Program]. It allocates only
// while it meets its first blocks, so keep it for as many as possible.
type Runner struct {
	program  *Program
	engine   engine
	short    *interpreter // made when [Runner.RunFlat] first needs it
	strip    int
	operands []operand // the arguments, then the output
	shape    []int     // at least two axes
	axes     []int     // the axes of the block that are longer than 1
	plane    plane
	box      []int // the shape of the part of a block that is being staged
	packed   []int // the strides of a packed box
	drift    drift
}

// NewRunner makes a runner for the use of one goroutine at a time.
func (p *Program) NewRunner() *Runner {
	r := &Runner{program: p, engine: newEngine(p), operands: make([]operand, len(p.args)+1)}
	r.strip = r.engine.strip()
	r.plane.operands = make([]cursor, len(r.operands))
	for i := range r.operands {
		t := p.result
		if i < len(p.args) {
			t = p.args[i]
		}
		r.operands[i] = operand{dtype: t, size: t.Size()}
	}
	return r
}

// Run evaluates the program into out. The arguments have out's shape and any
// strides. One may be the very same elements as out, but may not otherwise
// overlap it. Set stream if out will not be read soon, to keep it out of the caches.
func (r *Runner) Run(out nd.View, args []nd.View, stream bool) error {
	if slices.Contains(out.Shape, 0) {
		return nil
	}
	if err := r.bind(&out, args); err != nil {
		return err
	}
	if r.plane.stream = stream && !r.plane.inPlace; r.plane.stream {
		defer fence()
	}
	return r.runBound()
}

// Forget drops the runner's pointers to its last operands, which would keep them from the collector.
func (r *Runner) Forget() {
	for i := range r.operands {
		r.operands[i].data, r.plane.operands[i].base = nil, nil
	}
	if r.engine.forget(); r.short != nil {
		r.short.forget()
	}
}

func (r *Runner) runBound() error {
	if r.direct() && !r.streamsInBoxes() {
		return r.walk(0, len(r.shape)-2, (*Runner).runPlane)
	}
	if r.plane.stream || !r.adjacent() {
		return r.runStaged()
	}
	if r.aim(); r.engine.takesAsItIs(&r.plane, nd.Count(r.shape)) {
		return r.walk(0, len(r.shape)-2, (*Runner).runPlane)
	}
	if r.shape[len(r.shape)-1] >= raggedStrips*r.strip {
		return r.runRagged()
	}
	return r.runStaged()
}

// From raggedStrips in a row, it pays to stage only the row's end.
const raggedStrips = 4

// runRagged evaluates the whole strips of each row in place, and then what is left.
func (r *Runner) runRagged() error {
	inner := len(r.shape) - 1
	rest := r.shape[inner] % r.strip
	whole := r.shape[inner] - rest
	r.shape[inner] = whole
	if err := r.walk(0, inner-1, (*Runner).runPlane); err != nil {
		return err
	}
	r.advance(inner, whole)
	r.shape[inner] = rest
	return r.runStaged()
}

// bind points the operands at views, over as few axes as will describe them all.
func (r *Runner) bind(out *nd.View, args []nd.View) error {
	if len(args) < len(r.operands)-1 {
		return fmt.Errorf("%w: elementwise code reads %d arguments, got %d", nd.ErrValue, len(r.operands)-1, len(args))
	}
	r.orderAxes(out)
	last := len(r.operands) - 1
	r.plane.inPlace = false
	for i := last; i >= 0; i-- {
		o, view := &r.operands[i], out
		if o.dtype == 0 {
			continue
		}
		if i < last {
			view = &args[i]
		}
		if view.DType != o.dtype || !slices.Equal(view.Shape, out.Shape) || !view.InBounds() {
			return fmt.Errorf("%w: elementwise operand %d is %v%v with strides %v at %d in %d bytes, want %v%v", nd.ErrValue,
				i, view.DType, view.Shape, view.Strides, view.Offset, len(view.Data), o.dtype, out.Shape)
		}
		o.data, o.offset, o.strides = view.Data, view.Offset, append(o.strides[:0], 0, 0)
		for _, axis := range r.axes {
			o.strides = append(o.strides, view.Strides[axis])
		}
		r.plane.inPlace = r.plane.inPlace || i < last && o.pointer() == r.operands[last].pointer()
	}
	r.coalesce()
	return nil
}

// orderAxes lists the axes longer than 1 in the order in which out stores them.
// Two axes of length 1 go before them, so that there is always a plane.
func (r *Runner) orderAxes(out *nd.View) {
	r.axes, r.shape = r.axes[:0], append(r.shape[:0], 1, 1)
	for axis, n := range out.Shape {
		if n == 1 {
			continue
		}
		i := len(r.axes)
		r.axes = append(r.axes, axis)
		for ; i > 0 && out.Strides[r.axes[i-1]] < out.Strides[axis]; i-- {
			r.axes[i-1], r.axes[i] = axis, r.axes[i-1]
		}
	}
	for _, axis := range r.axes {
		r.shape = append(r.shape, out.Shape[axis])
	}
}

// coalesce joins neighbouring axes that every operand steps through as one.
func (r *Runner) coalesce() {
	for axis := len(r.shape) - 1; axis > 2; axis-- {
		if !r.joins(axis) {
			continue
		}
		r.shape[axis] *= r.shape[axis-1]
		r.shape = slices.Delete(r.shape, axis-1, axis)
		for i := range r.operands {
			if o := &r.operands[i]; o.dtype != 0 {
				o.strides = slices.Delete(o.strides, axis-1, axis)
			}
		}
	}
}

func (r *Runner) joins(axis int) bool {
	for i := range r.operands {
		if o := &r.operands[i]; o.dtype != 0 && o.strides[axis-1] != r.shape[axis]*o.strides[axis] {
			return false
		}
	}
	return true
}

// direct reports whether the engine can work on the operands where they are.
func (r *Runner) direct() bool { return r.adjacent() && r.writable(r.shape[len(r.shape)-1]) }

// adjacent reports whether each row's elements lie side by side or, in an argument, are all the same.
func (r *Runner) adjacent() bool {
	inner := len(r.shape) - 1
	for i := range r.operands {
		if o := &r.operands[i]; o.dtype != 0 && o.strides[inner] != 0 && o.strides[inner] != 1 {
			return false
		}
	}
	return r.operands[len(r.operands)-1].strides[inner] == 1
}

// writable reports whether the engine may write a row straight to the output.
func (r *Runner) writable(columns int) bool {
	return columns >= r.strip && (!r.plane.inPlace || columns%r.strip == 0)
}

// walk calls visit with the operands at each index of the axes from axis up to end.
func (r *Runner) walk(axis, end int, visit func(*Runner) error) error {
	for axis < end && r.shape[axis] == 1 {
		axis++
	}
	if axis == end {
		return visit(r)
	}
	for range r.shape[axis] {
		if err := r.walk(axis+1, end, visit); err != nil {
			return err
		}
		r.advance(axis, 1)
	}
	r.advance(axis, -r.shape[axis])
	return nil
}

func (r *Runner) advance(axis, steps int) {
	for i := range r.operands {
		if o := &r.operands[i]; o.dtype != 0 {
			o.offset += steps * o.strides[axis]
		}
	}
}

// runPlane evaluates the last two axes.
func (r *Runner) runPlane() error {
	r.aim()
	return r.engine.run(&r.plane)
}

// aim sets the plane to the last two axes.
func (r *Runner) aim() {
	inner := len(r.shape) - 1
	for i := range r.operands {
		if o := &r.operands[i]; o.dtype != 0 {
			r.plane.operands[i] = o.cursor()
		}
	}
	r.plane.rows, r.plane.columns = r.shape[inner-1], r.shape[inner]
}
