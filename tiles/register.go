package tiles

import (
	"fmt"
	"slices"
	"sync"
)

// Call is one run of a user's function. It borrows every array for the run only.
//
// Seam: for packages plans and actors.
type Call struct {
	// Params are the parameters that the expression was built with.
	Params []byte
	// Out is zeroed, and is to hold the rectangle At of the function's value.
	Out *Dense
	At  Extent
	// Args holds the rectangles ArgsAt of the arguments, and must not be changed.
	// It is empty for an argument that the function fetches.
	Args   []*Dense
	ArgsAt []Extent

	fetch func(arg int, region Extent) (*Dense, error)
}

// Fetch reads any region of a fetched argument. If it fails, return its error, wrapped
// or not: the function runs again once the missing tiles are at hand.
func (c *Call) Fetch(arg int, region Extent) (*Dense, error) { return c.fetch(arg, region) }

type functionKey struct{ name, version string }

var registry = struct {
	sync.RWMutex
	functions map[functionKey]func(*Call) error
}{functions: map[functionKey]func(*Call) error{}}

// Register makes a function known to every runtime in this process. It is what package
// expr's operators stand on. The function must give the same result each time, since a
// lost tile is computed again; a changed function needs a new version, since stored
// tiles are named by it. Register panics on a nil function, or an empty or repeated name and version.
//
// Seam: for packages plans and actors.
func Register(name, version string, run func(*Call) error) {
	registry.Lock()
	defer registry.Unlock()
	key := functionKey{name, version}
	if name == "" || version == "" || run == nil || registry.functions[key] != nil {
		panic(fmt.Sprintf("tiles: function %q version %q is nil, or needs a name and version of its own", name, version))
	}
	registry.functions[key] = run
}

// Registered lists the registered functions as "name@version", sorted.
//
// Seam: for packages plans and actors.
func Registered() []string {
	registry.RLock()
	defer registry.RUnlock()
	var names []string
	for key := range registry.functions {
		names = append(names, key.name+"@"+key.version)
	}
	slices.Sort(names)
	return names
}

func registered(name, version string) (func(*Call) error, error) {
	registry.RLock()
	defer registry.RUnlock()
	if run := registry.functions[functionKey{name, version}]; run != nil {
		return run, nil
	}
	return nil, fmt.Errorf("function %q version %q is not registered in this process", name, version)
}
