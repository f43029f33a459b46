package expr

import (
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/plans/internal/graph"
	"github.com/troupe-array/troupe/tiles"
)

// Func is a user's function with its parameters, for [Map], [Array.ReduceTiles], [Shuffle],
// [OuterProduct], [Loop] or a [Primitive]. Where one is optional, the zero Func leaves it out.
type Func struct {
	ref funcRef
	err error
}

// funcRef is a Func as it travels to a worker.
type funcRef struct {
	Name, Version string
	Params        string
}

// userFunc runs a user's function with encoded parameters.
type userFunc func(t *Task, params string) error

// userFuncs maps a funcRef without parameters to its userFunc.
var userFuncs sync.Map

// Register makes a function known to every runtime in this process. Call it while the
// program starts, and on every worker too: only the name and version cross a network.
//
// The function runs on many tiles at once, and may run on one again, so it must give the
// same result each time. A changed function needs a new version, since stored tiles
// are named by it. Its errors and panics fail the job, with its name and the tile.
// Register panics on an empty or repeated name and version.
func Register(name, version string, run func(t *Task) error) Func {
	register(name, version, func(t *Task, _ string) error { return run(t) })
	return Func{ref: funcRef{Name: name, Version: version}}
}

// RegisterWith is [Register] for a function with parameters. The result gives the Func for
// one value of them, which must come back unchanged from package encoding/json.
func RegisterWith[P any](name, version string, run func(t *Task, params P) error) func(params P) Func {
	register(name, version, func(t *Task, encoded string) error {
		var params P
		if err := json.Unmarshal([]byte(encoded), &params); err != nil {
			return fmt.Errorf("its parameters have changed their type, so it needs a new version: %w", err)
		}
		return run(t, params)
	})
	return func(params P) Func {
		var decoded P
		encoded, err := json.Marshal(params)
		if err == nil {
			err = json.Unmarshal(encoded, &decoded)
		}
		if err == nil && !reflect.DeepEqual(params, decoded) {
			err = fmt.Errorf("%+v comes back from JSON as %+v; use exported fields of concrete types", params, decoded)
		}
		if err != nil {
			err = fmt.Errorf("%w: the parameters of function %q cannot be sent to a worker: %w", tiles.ErrType, name, err)
		}
		return Func{funcRef{name, version, string(encoded)}, err}
	}
}

// RegisterCombiner is [Register] for a function that merges two values of each element,
// as a [Target] and [Array.ReduceTiles] need.
func RegisterCombiner[T tiles.Element](name, version string, combine func(old, update T) T) Func {
	return Register(name, version, func(t *Task) error {
		out, old, update := tiles.Values[T](t.Out), tiles.Values[T](t.Args[0]), tiles.Values[T](t.Args[1])
		for i := range out {
			out[i] = combine(old[i], update[i])
		}
		return nil
	})
}

func register(name, version string, run userFunc) {
	tiles.Register(name, version, func(c *tiles.Call) error {
		var u use
		if err := json.Unmarshal(c.Params, &u); err != nil {
			return err
		}
		return u.run(c, func(t *Task) error { return run(t, u.Params) })
	})
	userFuncs.Store(funcRef{Name: name, Version: version}, run)
}

// run calls a function from within another's task.
func (r funcRef) run(t *Task) error {
	found, _ := userFuncs.Load(funcRef{Name: r.Name, Version: r.Version})
	run, ok := found.(userFunc)
	if !ok {
		return fmt.Errorf("function %q version %q is not registered in this process", r.Name, r.Version)
	}
	if err := taskFunc(func(t *Task) error { return run(t, r.Params) }).call(t); err != nil {
		return fmt.Errorf("function %q version %q: %w", r.Name, r.Version, err)
	}
	return nil
}

// check refuses a function that cannot run.
func (f Func) check() {
	graph.Check(f.err)
	if f.ref.Name == "" {
		graph.Fail(tiles.ErrValue, "the zero Func holds no function; get one from Register")
	}
}

// node applies f to regions of its arguments.
func (f Func) node(u use, dtype tiles.DType, shape []int, hints graph.Hints, args ...graph.Arg) *node {
	u.Params = f.ref.Params
	data, err := json.Marshal(u)
	graph.Check(err)
	call := &messages.Call{Name: f.ref.Name, Version: f.ref.Version, Data: data}
	return graph.Call(call, dtype, shape, hints, args...).Named(f.ref.Name + "@" + f.ref.Version)
}
