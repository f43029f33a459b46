package elementwise

func newEngine(p *Program) engine { return newInterpreter(p) }
