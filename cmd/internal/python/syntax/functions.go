package syntax

// arguments reads those of a call, through the closing bracket.
func (p *parser) arguments() (args []Expr) {
	names := map[string]bool{}
	unpacked := false // whether ** has been seen
	p.separated(")", func() {
		arg := p.argument(len(args) == 0)
		switch arg := arg.(type) {
		case *Named:
			if names[arg.Name] {
				p.fail(arg.Pos, "keyword argument repeated: %s", arg.Name)
			}
			names[arg.Name] = true
		case *Starred:
			if unpacked && !arg.Double {
				p.fail(arg.Pos, "iterable argument unpacking follows keyword argument unpacking")
			}
			unpacked = arg.Double
		default:
			if unpacked || len(names) > 0 {
				p.fail(arg.At(), "positional argument follows keyword argument")
			}
		}
		args = append(args, arg)
	})
	return args
}

func (p *parser) argument(first bool) Expr {
	pos, written := p.token.Pos, p.token.text // a keyword is not mangled
	if p.at("*") || p.at("**") {
		double := p.advance().text == "**"
		return &Starred{pos, p.expr(), double}
	}
	x := p.namedExpr()
	if name, ok := x.(*Name); ok && name.Pos == pos && p.accept("=") {
		return &Named{pos, written, p.expr()}
	}
	if p.at("for") {
		if x = p.comprehension(pos, Tuple, x); !first || p.at(",") {
			p.fail(pos, "Generator expression must be parenthesized")
		}
	}
	return x
}

// definition reads a def or a class, with its decorators, as an assignment.
func (p *parser) definition() Stmt {
	var decorators []Expr
	for p.accept("@") {
		decorators = append(decorators, p.namedExpr())
		p.endLine()
	}
	p.refuseUnsupported()
	read := p.class
	if !p.accept("class") {
		p.expect("def")
		read = p.def
	}
	written := p.token.text
	name := p.name()
	if p.at("[") {
		p.refuse(p.token.Pos, "type parameters", "leave them out")
	}
	outer := p.annotated
	p.annotated = nil
	x := read(&Name{name.Pos, written})
	p.annotated = outer
	for i := len(decorators) - 1; i >= 0; i-- {
		x = &Call{decorators[i].At(), decorators[i], []Expr{x}}
	}
	return &Assign{name.Pos, []Expr{name}, x}
}

func (p *parser) def(name *Name) Expr {
	f := &Function{Pos: name.Pos, Name: name.Name}
	p.expect("(")
	p.parameters(f, ")")
	if p.accept("->") {
		p.expr()
	}
	f.Body = p.block()
	return f
}

func (p *parser) class(name *Name) Expr {
	c := &Class{Pos: name.Pos, Name: name.Name}
	if p.accept("(") {
		p.separated(")", func() {
			if c.Base != nil {
				p.refuse(p.token.Pos, "several bases", "derive from one class")
			}
			if c.Base = p.expr(); p.at("=") {
				p.refuse(c.Base.At(), "keywords in a class statement", "leave them out")
			}
		})
	}
	outer := p.within
	p.within = c.Name
	c.Body = p.block()
	c.Fields, p.within = p.annotated, outer
	return c
}

// parameters reads those of a def through ")", or of a lambda through ":".
func (p *parser) parameters(f *Function, closer string) {
	seen := map[string]bool{}
	var starred, bare, ended, defaulted bool
	p.separated(closer, func() {
		var param Param
		switch {
		case ended:
			p.fail(p.token.Pos, "arguments cannot follow var-keyword argument")
		case !starred && f.PositionalOnly == 0 && len(f.Params) > 0 && p.accept("/"):
			f.PositionalOnly = len(f.Params)
			return
		case p.accept("**"):
			param.Stars, starred, ended = 2, true, true
		case !starred && p.accept("*"):
			if param.Stars, starred = 1, true; p.at(",") {
				bare = true
				return
			}
		}
		name := p.name()
		if seen[name.Name] {
			p.fail(name.Pos, "duplicate argument '%s' in function definition", name.Name)
		}
		seen[name.Name], param.Name = true, name.Name
		if closer == ")" && p.accept(":") {
			p.starred()
		}
		if param.Stars == 0 && p.accept("=") {
			param.Default, defaulted = p.expr(), true
		} else if defaulted && !starred {
			p.fail(name.Pos, "parameter without a default follows parameter with a default")
		}
		if f.Params = append(f.Params, param); !starred {
			f.Positional++
		}
	})
	if bare && (len(f.Params) == f.Positional || f.Params[f.Positional].Stars > 0) {
		p.fail(f.Pos, "named arguments must follow bare *")
	}
}
