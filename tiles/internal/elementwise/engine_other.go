//go:build noasm || !(amd64 || arm64)

package elementwise

func newEngine(p *Program) engine { return newInterpreter(p) }

// fence has nothing to order, since the interpreter makes no non-temporal stores.
func fence() {}
