package syntax

import "strings"

func (p *parser) dottedName() *Name {
	first := p.name()
	parts := []string{first.Name}
	for p.accept(".") {
		parts = append(parts, p.name().Name)
	}
	return &Name{first.Pos, strings.Join(parts, ".")}
}

// imports reads what follows "import", as one statement for each module.
func (p *parser) imports() (list []Stmt) {
	for more := true; more; more = p.accept(",") {
		module := p.dottedName()
		i := &Import{Pos: module.Pos, Module: module.Name}
		if i.Root = !p.accept("as"); i.Root {
			root, _, _ := strings.Cut(module.Name, ".")
			i.Target = &Name{module.Pos, root}
		} else {
			i.Target = p.name()
		}
		list = append(list, i)
	}
	return list
}

// fromImports reads what follows "from", as one statement for each member.
func (p *parser) fromImports() (list []Stmt) {
	module, dots := &Name{Pos: p.token.Pos}, 0
	for p.at(".") || p.at("...") {
		dots += len(p.advance().text)
	}
	if dots == 0 || !p.at("import") {
		module = p.dottedName()
	}
	p.expect("import")
	member := func() {
		name := p.name()
		i := &Import{Pos: name.Pos, Module: module.Name, Dots: dots, Member: name.Name, Target: name}
		if p.accept("as") {
			i.Target = p.name()
		}
		list = append(list, i)
	}
	switch {
	case p.accept("*"):
		return []Stmt{&Import{Pos: module.Pos, Module: module.Name, Dots: dots, Member: "*"}}
	case p.accept("("):
		if p.at(")") {
			p.unexpected()
		}
		p.separated(")", member)
	default:
		for member(); p.accept(","); {
			member()
		}
	}
	return list
}
