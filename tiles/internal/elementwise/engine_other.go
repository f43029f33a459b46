//go:build !amd64 || noasm

package elementwise

func newEngine(p *Program) engine { return newInterpreter(p) }
