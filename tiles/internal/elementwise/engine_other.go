//go:build !amd64 || noasm

package elementwise

func newEngine(p *Program) engine { return newInterpreter(p) }

// fence has nothing to order, since the interpreter makes no non-temporal stores.
func fence() {}
