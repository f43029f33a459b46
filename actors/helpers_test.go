package actors_test

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// Every test closes its runtimes, so that none may leave a goroutine behind.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
}

func start(t testing.TB, config actors.Config) *actors.Runtime {
	t.Helper()
	rt, err := actors.Start(config)
	check(t, err)
	t.Cleanup(func() { check(t, rt.Close()) })
	return rt
}

func glom(t testing.TB, rt *actors.Runtime, a expr.Array) *tiles.Dense {
	t.Helper()
	value, err := rt.Glom(t.Context(), a)
	check(t, err)
	return value
}

func force(t testing.TB, rt *actors.Runtime, a expr.Array) expr.Array {
	t.Helper()
	forced, err := rt.Force(t.Context(), a)
	check(t, err)
	return forced
}

func normal(seed uint64, shape ...int) expr.Array {
	return expr.NewRandom(seed).Normal(tiles.Float64, shape...)
}

func standardized(x expr.Array) expr.Array { return x.Sub(x.Mean(0)).Div(x.Std(0)) }

func sameBits(t testing.TB, got, want *tiles.Dense) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Fatalf("got a %v array that differs from the %v array wanted", got.Shape(), want.Shape())
	}
}

// hooks has what each hooked array does before it copies a tile.
var (
	hooks    sync.Map
	lastHook atomic.Int64
	hookFunc = expr.RegisterWith("actors_test.hook", "1", func(task *expr.Task, id int64) error {
		hook, _ := hooks.Load(id)
		copy(task.Out.Bytes(), task.Args[0].Bytes())
		return hook.(func() error)()
	})
)

// hooked is a float64 array whose every tile calls hook.
func hooked(x expr.Array, hook func() error) expr.Array {
	id := lastHook.Add(1)
	hooks.Store(id, hook)
	return expr.Map(hookFunc(id), tiles.Float64, x)
}

// A gate holds up the tasks of an array until it is opened.
type gate struct {
	reached, opened chan struct{}
	open            func()
}

// newGate must follow start, so that the gate opens before the runtime closes.
func newGate(t testing.TB) *gate {
	g := &gate{reached: make(chan struct{}, 1024), opened: make(chan struct{})}
	g.open = sync.OnceFunc(func() { close(g.opened) })
	t.Cleanup(g.open)
	return g
}

func (g *gate) guard(x expr.Array) expr.Array {
	return hooked(x, func() error {
		select {
		case g.reached <- struct{}{}:
		default:
		}
		<-g.opened
		return nil
	})
}

func wantError(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}
