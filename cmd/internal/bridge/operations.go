package bridge

import (
	"fmt"
	"maps"
	"strings"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format"
)

func (x *exchange) perform() python.Value {
	r, th := &x.request, x.th
	x.findBuffers()
	args := python.Args{Positional: x.decodeAll(r.Args)}
	for _, k := range r.Keywords {
		args.Keywords = append(args.Keywords, python.Keyword{Name: k.Name, Value: x.decode(k.Value)})
	}
	switch given := args.Positional; r.Op {
	case "call":
		return x.call(r.Name, args)
	case "foreign":
		return must(th.CallWith(x.guest.Foreign(r.Name), args))
	case "attribute":
		return must(th.Attr(given[0], r.Name))
	case "getitem":
		return must(th.GetItem(given[0], given[1]))
	case "setitem":
		ndarray.Check(th.SetItem(given[0], given[1], given[2]))
	case "draw":
		return x.draw(r.Name, given[0], python.Args{Positional: given[1:], Keywords: args.Keywords})
	case "fetch":
		x.fetch()
	case "adopt":
		return python.Int(x.hold(x.memories[0]))
	case "retain":
		ndarray.Check(format.Retain(r.Name))
	case "detach":
		ndarray.Check(format.Detach(r.Name))
	case "stage":
		return python.Str(x.drafts.stage(r.Name))
	case "publish":
		x.drafts.publish(r.Name)
	case "discard":
		x.drafts.discard(r.Name)
	case "room":
		return python.Int(actors.MachineMemory() - x.Engine.Stats().HeldBytes)
	case "tiles":
		return x.tilesOf(x.operands[0].array)
	case "fork":
		return python.Int(x.fork())
	case "close":
		x.Outcome.Fallbacks, x.Outcome.Failure = r.Fallbacks, r.Failure
		x.stop()
	default:
		ndarray.Check(fmt.Errorf("the engine has no operation %q", r.Op))
	}
	return python.None
}

func (x *exchange) call(name string, args python.Args) python.Value {
	var f python.Value
	path := strings.Split(name, ".")
	if path[0] == "" {
		f, args.Positional = args.Positional[0], args.Positional[1:]
	} else {
		f = must(x.th.Import(path[0]))
	}
	for _, member := range path[1:] {
		f = must(x.th.Attr(f, member))
	}
	return must(x.th.CallWith(f, args))
}

// draw calls a method of the generator that has some state, and gives the next state too. Only RandomState's has a Gaussian.
func (x *exchange) draw(method string, state python.Value, args python.Args) python.Value {
	th := x.th
	call := func(name string, args ...python.Value) python.Value {
		return x.call(name, python.Args{Positional: args})
	}
	bits := call("numpy.random."+must(th.Text(must(th.GetItem(state, python.Str("bit_generator"))))), python.Int(0))
	ndarray.Check(th.SetAttr(bits, "state", state))
	class, isLegacy := "numpy.random.Generator", must(th.Contains(state, python.Str("has_gauss")))
	if isLegacy {
		class = "numpy.random.RandomState"
	}
	generator := call(class, bits)
	drawn := must(th.CallWith(must(th.Attr(generator, method)), args))
	if isLegacy {
		return python.Tuple{drawn, call(".get_state", generator, python.Bool(false))}
	}
	return python.Tuple{drawn, must(th.Attr(bits, "state"))}
}

// values computes arrays into memory, in one job.
func (x *exchange) values(arrays []*ndarray.Array) []*tiles.Dense {
	if len(arrays) == 0 {
		return nil
	}
	wanted := make([]expr.Array, len(arrays))
	for i, a := range arrays {
		wanted[i] = a.Expression()
	}
	return x.guest.Space().Gather(wanted...)
}

// tilesOf is the count and the shape of those in which an array would be computed.
func (x *exchange) tilesOf(a *ndarray.Array) python.Tuple {
	var shape python.Tuple
	program := must(x.Engine.Plan(x.th.Context(), a.Snapshot())).Program
	result := program.GetResults()[0]
	grid := must(tiles.GridOf(program.GetNodes()[result.GetNode()].GetOutputs()[result.GetOutput()].GetGrid()))
	for _, length := range grid.Extent(0).Shape() {
		shape = append(shape, python.Int(length))
	}
	return python.Tuple{python.Int(grid.Len()), shape}
}

// fork makes a client with the present values of this one's buffers, under the same handles.
func (x *exchange) fork() (id int) {
	child := &client{lastForeseen: x.current.lastForeseen, failed: maps.Clone(x.current.failed)}
	for _, handle := range x.current.handles {
		child.add(handle, x.guest.Value(x.held(handle).Forked().Memory().Value()))
	}
	x.serial++
	x.clients[x.serial], x.forked = child, x.serial
	return x.serial
}
