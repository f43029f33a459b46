package envrules

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

const protoActor = "github.com/asynkron/protoactor-go"

// bannedPackages includes the packages under each.
var bannedPackages = []string{
	"os", "syscall", "net", "io/ioutil", "math/rand", "crypto/rand", "hash/maphash", "sync",
	"golang.org/x/sys", "golang.org/x/sync", protoActor + "/scheduler", protoActor + "/router",
}

// bannedFunctions lists functions and methods by package. Of time's methods, none
// is banned: Time.After only compares.
var bannedFunctions = map[string][]string{
	"time":    {"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"},
	"context": {"WithTimeout", "WithTimeoutCause", "WithDeadline", "WithDeadlineCause", "AfterFunc"},
	"runtime": {"GOMAXPROCS", "NumCPU", "SetFinalizer", "AddCleanup"},
	"maps":    {"All", "Keys", "Values"},
	protoActor + "/actor": {
		"NewFuture", "RequestFuture", "StopFuture", "PoisonFuture", "ReenterAfter",
		"SetReceiveTimeout", "NewExponentialBackoffStrategy",
	},
}

// A checker finds breaches of the rules in one package.
type checker struct {
	fset     *token.FileSet
	info     *types.Info
	breaches []string
}

func (c *checker) report(at ast.Node, format string, args ...any) {
	c.breaches = append(c.breaches, fmt.Sprintf("%v: %s", c.fset.Position(at.Pos()), fmt.Sprintf(format, args...)))
}

func (c *checker) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.ImportSpec:
		path, _ := strconv.Unquote(node.Path.Value)
		if slices.ContainsFunc(bannedPackages, func(p string) bool { return strings.HasPrefix(path+"/", p+"/") }) {
			c.report(node, "imports %s", path)
		}
	case *ast.GoStmt:
		c.report(node, "starts a goroutine")
	case *ast.SelectStmt, *ast.SendStmt:
		c.report(node, "uses a channel")
	case *ast.UnaryExpr:
		if node.Op == token.ARROW {
			c.report(node, "uses a channel")
		}
	case *ast.RangeStmt:
		c.checkRange(node, c.info.TypeOf(node.X))
	case *ast.CallExpr:
		return !c.visitSortedMap(node)
	case *ast.Ident:
		if pkg, name := c.function(node); slices.Contains(bannedFunctions[pkg], name) {
			c.report(node, "uses %s.%s", pkg, name)
		}
	}
	return true
}

func (c *checker) checkRange(at ast.Node, over types.Type) {
	switch t := over.Underlying().(type) {
	case *types.Map:
		c.report(at, "ranges over a map")
	case *types.Chan:
		c.report(at, "uses a channel")
	case *types.Interface: // a type parameter's constraint
		for embedded := range t.EmbeddedTypes() {
			c.checkRange(at, embedded)
		}
	case *types.Union:
		c.checkRange(at, t.Term(0).Type())
	}
}

// visitSortedMap accepts a call such as slices.Sorted(maps.Keys(m)), and visits
// the arguments.
func (c *checker) visitSortedMap(call *ast.CallExpr) bool {
	if pkg, name := c.function(call.Fun); pkg != "slices" || !strings.HasPrefix(name, "Sorted") {
		return false
	}
	inner, ok := call.Args[0].(*ast.CallExpr)
	if !ok {
		return false
	}
	if pkg, _ := c.function(inner.Fun); pkg != "maps" {
		return false
	}
	for _, arg := range slices.Concat(inner.Args, call.Args[1:]) {
		ast.Inspect(arg, c.visit)
	}
	return true
}

// function returns the package and name of the function that expr names, if any.
func (c *checker) function(expr ast.Expr) (pkg, name string) {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		expr = selector.Sel
	}
	ident, _ := expr.(*ast.Ident)
	f, ok := c.info.Uses[ident].(*types.Func)
	if !ok || f.Pkg() == nil || f.Pkg().Path() == "time" && f.Signature().Recv() != nil {
		return "", ""
	}
	return f.Pkg().Path(), f.Name()
}
