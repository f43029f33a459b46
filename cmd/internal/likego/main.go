// Command likego runs a script by the calls that a Go program makes, for the benchmarks in examples/bench.
//
// Each array function builds its graph with package expr, with no shortcut or recipe.
// troupe.eager gives small arrays to GlomAll, and large ones to ForceAll.
package main

import (
	"context"
	"log"
	"os"
	"slices"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/cmd/internal/numpy"
	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
	"github.com/troupe-array/troupe/plans/direct"
	"github.com/troupe-array/troupe/plans/expr"
)

type engine struct{ *actors.Runtime }

func (e engine) Direct() direct.Terms {
	terms := e.Runtime.Direct().UpTo(0)
	terms.Resident, terms.Browsed = terms.Small, terms.Small
	return terms
}

func (e engine) ForceAll(ctx context.Context, arrays ...expr.Array) ([]expr.Array, error) {
	if slices.ContainsFunc(arrays, isLarge) {
		return e.Runtime.ForceAll(ctx, arrays...)
	}
	values, err := e.GlomAll(ctx, arrays...)
	held := make([]expr.Array, len(values))
	for i, value := range values {
		held[i] = expr.FromDense(value)
	}
	return held, err
}

func isLarge(x expr.Array) bool {
	shape, _ := x.Shape() // evaluating it gives the error
	size := 1
	for _, length := range shape {
		size *= length
	}
	return size > 1<<16
}

func run(path string) error {
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	rt, err := actors.Start(actors.Config{})
	if err != nil {
		return err
	}
	defer rt.Close()
	ctx, modules := numpy.Attach(context.Background(), engine{rt}, 0)
	return python.Run(ctx, string(source), python.Options{Name: path, Stdout: os.Stdout, Stderr: os.Stderr, Modules: slices.Concat(stdlib.Modules(), modules)})
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: likego JOB.py")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
