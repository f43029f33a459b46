package dispatch

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
)

// An Operation checks a processing step's settings, before the model starts, and returns its work.
// The targets are labels, and none means all. A specification names segments by their positions, so a step
// that has some is asked without targets at first, and again once the volume's labels are known.
// A nil Transform leaves the volume as it is.
type Operation func(targets []int, params map[string]string) (Transform, error)

// A Transform makes a volume from another. It may evaluate arrays on the way.
type Transform func(volume expr.Array, evaluate Evaluator) (expr.Array, error)

// An Evaluator gives the values of an array.
type Evaluator func(expr.Array) (*tiles.Dense, error)

type namedTransform struct {
	name string
	// targets are positions among the segments, and aim makes the work for their labels.
	targets []int
	aim     func(labels []int) (Transform, error)
}

type operationName struct{ operation, action string }

var (
	registering sync.Mutex
	operations  = map[operationName]Operation{
		{"seged", "Islands"}: islands,
		{"render_3d", ""}:    func([]int, map[string]string) (Transform, error) { return nil, nil },
	}
)

// RegisterOperation serves the processing steps that have an operation and an action.
// The empty action stands for all that are not registered. It panics if the pair is taken.
func RegisterOperation(operation, action string, op Operation) {
	registering.Lock()
	defer registering.Unlock()
	name := operationName{operation, action}
	if op == nil || operations[name] != nil {
		panic(fmt.Sprintf("dispatch: the operation %q with the action %q is nil, or is registered twice", operation, action))
	}
	operations[name] = op
}

func findOperation(step processing) Operation {
	registering.Lock()
	defer registering.Unlock()
	if op := operations[operationName{step.operation, step.action}]; op != nil {
		return op
	}
	return operations[operationName{step.operation, ""}]
}

func (p *Plan) planProcessing(place string, steps []processing, given []ProcessingConfig) (transforms []namedTransform, _ error) {
	if len(given) == 0 {
		given = make([]ProcessingConfig, len(steps))
	} else if len(given) != len(steps) {
		return nil, fmt.Errorf("%s has %d entries; give none, or one for each of the %d steps", place, len(given), len(steps))
	}
	for i, step := range steps {
		place := fmt.Sprintf("%s[%d] (%s)", place, i, step.name)
		on, err := isEnabled(place, step.status, given[i].Enabled)
		if err != nil {
			return nil, err
		}
		op, known := findOperation(step), strings.TrimSpace(step.operation+" "+step.action)
		switch {
		case !on:
			continue
		case op == nil && step.status == suggested && given[i].Enabled == nil:
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s is left out: troupe has no operation %q", place, known))
			continue
		case op == nil:
			return nil, fmt.Errorf("%s needs the operation %q, which troupe lacks; leave the step out, or register one from Go", place, known)
		}
		aim := func(labels []int) (Transform, error) { return step.configure(op, labels, given[i].Params) }
		apply, err := aim(nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		if apply != nil {
			if len(step.targets) == 0 {
				aim = func([]int) (Transform, error) { return apply, nil }
			}
			transforms = append(transforms, namedTransform{step.name, step.targets, aim})
		}
	}
	return transforms, nil
}

func (step processing) configure(op Operation, labels []int, changes map[string]any) (Transform, error) {
	params := maps.Clone(step.params)
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		value := textOf(changes[key])
		if step.locked && value != params[key] {
			return nil, fmt.Errorf("the step is locked, so %s cannot be changed", key)
		}
		params[key] = value
	}
	return op(labels, params)
}

// Processing names the steps that [File.Process] applies.
//
// Seam: for package actors.
func (f File) Processing() (names []string) {
	for _, t := range f.transforms {
		names = append(names, t.name)
	}
	return names
}

// Process applies one of the enabled steps of a [Plan]'s file to its volume. Take them in order:
// the segments are those that step 0 finds, even if a step empties one. The runtime must resolve each result for the next step.
//
// Seam: for package actors.
func (f File) Process(step int, volume expr.Array, evaluate Evaluator) (expr.Array, error) {
	if step < 0 || step >= len(f.transforms) {
		return volume, fmt.Errorf("%s has %d processing steps, and none is number %d", f.Name, len(f.transforms), step)
	}
	result, err := f.process(step, volume, evaluate)
	if err == nil {
		err = result.Err()
	}
	if err != nil {
		return result, fmt.Errorf("%s of %s: %w", f.transforms[step].name, f.Name, err)
	}
	return result, nil
}

func (f File) process(step int, volume expr.Array, evaluate Evaluator) (_ expr.Array, err error) {
	aimed := slices.ContainsFunc(f.transforms, func(t namedTransform) bool { return len(t.targets) > 0 })
	if aimed && (step == 0 || f.segments.labels == nil) {
		if f.segments.labels, err = labelsIn(volume.T(), evaluate); err != nil {
			return volume, err
		}
	}
	t := f.transforms[step]
	labels := f.segments.at(t.targets)
	if len(t.targets) > 0 && len(labels) == 0 {
		return volume, nil
	}
	apply, err := t.aim(labels)
	if err != nil || apply == nil {
		return volume, err
	}
	return apply(volume, evaluate)
}
