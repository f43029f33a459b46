package python

import "unsafe"

// A Counted value is told when nothing holds it any more, so that it can use its memory again at once.
//
// Every expression gives a hold on its value, and every variable has one. Code that knows this releases what it is done with.
// All other code never releases, which leaves the value to the garbage collector. So there is one duty: what is put
// into a variable or a [Dict], taken from a Dict, or given as an expression's value, must be held first.
//
// The methods that take operands may assume that those are released straight afterwards. They return nil to decline,
// and else give a hold on their result.
type Counted interface {
	Value
	HasTruth
	HasBinary
	// Counter is the value's first field.
	Counter() *Count
	// Expire is called when the last hold is released.
	Expire()
	// Operate is as [HasBinary] or, if other is nil, as [HasUnary].
	Operate(op Op, other Value, reflected bool) (Value, error)
	// Update is as [HasInPlace].
	Update(op Op, other Value) (Value, error)
	// Part and SetPart are as [HasGetItem] and [HasSetItem]. They do not decline, and keep nothing of the key.
	Part(key []Subscript) (Value, error)
	SetPart(key []Subscript, v Value) error
	// Element and SetElement do the commonest of those quickly, for a key of one item or, unless j is nil, of two.
	Element(i, j Value) Value
	SetElement(i, j, v Value) bool
	// Field is an attribute.
	Field(name string) Value
}

// A Count counts holds.
type Count struct{ Holds int }

// Counter implements [Counted].
func (c *Count) Counter() *Count { return c }

// Hold adds a hold.
func (c *Count) Hold() { c.Holds++ }

// countedMethods tells counted values from others in one comparison, since every variable that is read is tested.
var countedMethods = unsafe.Pointer(new(int))

// countedExample has the methods of every other.
var countedExample Counted

// SetCounted names the one type of [Counted] values, by an example. It must be called before any script runs.
func SetCounted(example Counted) {
	v := Value(example)
	if countOf(v) != example.Counter() {
		panic("python: a counted value must begin with its Count")
	}
	countedMethods, countedExample = boxOf(&v).methods, example
}

func isCounted(v Value) bool { return boxOf(&v).methods == countedMethods }

// asCounted is v.(Counted), with no search.
func asCounted(v Value) Counted {
	c := countedExample
	(*box)(unsafe.Pointer(&c)).data = boxOf(&v).data
	return c
}

func countOf(v Value) *Count { return (*Count)(boxOf(&v).data) }

func hold(v Value) Value {
	if b := (*box)(unsafe.Pointer(&v)); b.methods == countedMethods {
		(*Count)(b.data).Holds++
	}
	return v
}

// held is hold for the result of a function that knows nothing of holds.
func held(v Value, err error) (Value, error) { return hold(v), err }

func release(v Value) {
	if (*box)(unsafe.Pointer(&v)).methods == countedMethods {
		releaseCounted(v)
	}
}

func releaseCounted(v Value) {
	count := countOf(v)
	if count.Holds--; count.Holds == 0 {
		asCounted(v).Expire()
	}
}

// rebind gives a variable a value that is held for it.
func rebind(variable *Value, v Value) {
	old := *variable
	*variable = v
	release(old)
}

// Keep is for a [Borrower] that may keep an argument that was lent, or the items of one.
func Keep(v Value) {
	hold(v)
	for _, item := range plainItems(v) {
		hold(item)
	}
}

// GiveItems says that a [Borrower] whose arguments are lent is about to return a new tuple, with a hold on each item.
func (th *Thread) GiveItems() { th.gaveItems = true }

func plainItems(v Value) []Value {
	if l, ok := v.(*List); ok {
		return l.Items
	}
	items, _ := v.(Tuple)
	return items
}

// operate is x op y, for an expression that holds both.
func (th *Thread) operate(op Op, x, y Value) (v Value, err error) {
	if isCounted(x) {
		v, err = asCounted(x).Operate(op, y, false)
	} else if isCounted(y) {
		v, err = asCounted(y).Operate(op, x, true)
	}
	if v == nil && err == nil {
		return held(th.Binary(op, x, y))
	}
	release(x)
	release(y)
	return v, err
}

// operateOn is as operate, for one operand.
func (th *Thread) operateOn(op Op, x Value) (Value, error) {
	if !isCounted(x) {
		return held(th.Unary(op, x))
	}
	v, err := asCounted(x).Operate(op, nil, false)
	release(x)
	return v, err
}

// update is as operate, for the value that x op= y assigns.
func (th *Thread) update(op Op, x, y Value) (v Value, err error) {
	if isCounted(x) {
		v, err = asCounted(x).Update(op, y)
	} else if isCounted(y) {
		v, err = asCounted(y).Operate(op, x, true)
	}
	if v == nil && err == nil {
		return held(th.inPlace(op, x, y))
	}
	release(x)
	release(y)
	return v, err
}

// truthOf is the truth of an expression's value, which it releases.
func (th *Thread) truthOf(v Value) (bool, error) {
	if !isCounted(v) {
		return th.Truth(v)
	}
	holds, err := asCounted(v).Truth(th)
	release(v)
	return holds, err
}
