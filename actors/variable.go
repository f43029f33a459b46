package actors

import (
	"context"
	"errors"
	"sync"

	"github.com/troupe-array/troupe/plans/expr"
)

var errUnset = errors.New("the variable has no value; call Set first")

// A Variable is a kept array that one goroutine may replace while others use it, as a
// service does with its model. It is safe for concurrent use.
type Variable struct {
	runtime *Runtime
	mu      sync.Mutex
	current *value
}

// A value is freed with the last of its users, among whom its variable counts.
type value struct {
	array expr.Array
	users int
}

// NewVariable returns a variable that has no value yet.
func (r *Runtime) NewVariable() *Variable { return &Variable{runtime: r} }

// Set forces an array, and makes it the value. After an error the old value stays.
func (v *Variable) Set(ctx context.Context, a expr.Array) error {
	forced, err := v.runtime.Force(ctx, a)
	if err == nil {
		v.replace(&value{array: forced, users: 1})
	}
	return err
}

// Use calls f with the value, which stays valid until f returns, whatever is set meanwhile.
func (v *Variable) Use(f func(expr.Array) error) error {
	v.mu.Lock()
	held := v.current
	if held == nil {
		v.mu.Unlock()
		return errUnset
	}
	held.users++
	v.mu.Unlock()
	defer v.drop(held)
	return f(held.array)
}

// Release leaves the variable without a value, and frees that once it is out of use.
func (v *Variable) Release() { v.replace(nil) }

func (v *Variable) replace(next *value) {
	v.mu.Lock()
	old := v.current
	v.current = next
	v.mu.Unlock()
	if old != nil {
		v.drop(old)
	}
}

func (v *Variable) drop(held *value) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if held.users--; held.users == 0 {
		v.runtime.Release(held.array)
	}
}
