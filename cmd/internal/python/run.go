package python

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"weak"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// Options say how to run a script.
type Options struct {
	Name    string   // of the script, for errors and sys.argv[0]
	Args    []string // sys.argv[1:]
	Stdout  io.Writer
	Stderr  io.Writer
	Modules []Module // what the script can import, besides its project's files
	Folder  string   // where the project's modules are, which starts sys.path; may be empty
	// Progress, if set, follows the script.
	Progress *Progress

	// Start, if set, runs after the script has compiled and before its first
	// statement. It may define variables with [Thread.SetGlobal].
	Start func(th *Thread) error
	// Finish, if set, runs once the script has ended well, sys.exit(0)
	// included. It gets the value of [Eval]'s expression, and None from [Run].
	Finish func(th *Thread, result Value) error
}

// Run runs a script. Its error is an *[Exception], or an *[ExitError].
func Run(ctx context.Context, source string, options Options) error {
	return run(ctx, source, options, syntax.Parse)
}

// Eval is [Run] for one expression.
func Eval(ctx context.Context, source string, options Options) error {
	return run(ctx, source, options, func(source string) ([]syntax.Stmt, error) {
		x, err := syntax.ParseExpr(source)
		return []syntax.Stmt{&syntax.Return{X: x}}, err
	})
}

// Sources returns the text of a script and of the modules that it imports from [Options.Folder],
// by the names that places give them. It runs nothing.
func Sources(ctx context.Context, source string, options Options) map[string]string {
	th := newThread(ctx, source, options)
	th.surveying = true
	_, _ = th.compile(th.main, th.frame.at.script, syntax.Parse) // a run reports the errors
	sources := map[string]string{}
	for name, file := range th.scripts {
		sources[name] = file.source
	}
	return sources
}

func run(ctx context.Context, source string, options Options, parse func(string) ([]syntax.Stmt, error)) (err error) {
	th := newThread(ctx, source, options)
	th.cancelled.Store(ctx.Err() != nil)
	defer context.AfterFunc(ctx, func() { th.cancelled.Store(true) })()
	defer func() {
		if r := recover(); r != nil {
			err = th.capture(fatalf(RuntimeError, "a fault in troupe, which is worth reporting: %v", r))
		}
		if closeErr := th.close(); err == nil && closeErr != nil {
			err = asException(closeErr)
		}
	}()
	main, err := th.compile(th.main, th.frame.at.script, parse)
	if err != nil {
		return err
	}
	return th.execute(main, options)
}

func newThread(ctx context.Context, source string, options Options) *Thread {
	th := &Thread{
		RecursionLimit:  defaultRecursionLimit,
		IgnoredWarnings: map[string]bool{},
		ctx:             ctx,
		outerLoop:       outerLoop{progress: options.Progress},
		argv:            append([]string{options.Name}, options.Args...),
		stdout:          stream("<stdout>", options.Stdout, nil),
		files:           map[io.Closer]weak.Pointer[File]{},
		modules:         map[string]*module{},
		interned:        map[string]Value{},
		resolved:        map[string]*module{},
		scripts:         map[string]*script{},
		searchPath:      NewList(nil),
		texts:           texts{long: map[uintptr]*longStr{}},
		warned:          map[string]bool{},
	}
	th.stderr = stream("<stderr>", options.Stderr, th.stdout)
	for _, m := range options.Modules {
		th.register(m)
	}
	th.main = th.newSourceModule("__main__", nil)
	th.main.started = true
	file := th.newScript(options.Name, th.main.Name, source)
	th.frame = &frame{th: th, at: &site{script: file, function: "<module>", pos: syntax.Pos{Line: 1, Column: 1}}}
	th.SetGlobal("__package__", None)
	th.SetGlobal("__file__", Str(options.Name))
	if !strings.HasPrefix(options.Name, "<") {
		th.SetGlobal("__file__", Str(absolute(options.Name)))
	}
	if options.Folder != "" {
		th.searchPath.Items = []Value{Str(absolute(options.Folder))}
	}
	return th
}

// execute runs the top level. Its frame stays, so that Finish has a place.
func (th *Thread) execute(main *function, options Options) error {
	if options.Start != nil {
		if err := options.Start(th); err != nil {
			return asException(err)
		}
	}
	f := th.frame
	f.locals, f.result = make([]Value, main.slots), None
	th.depth = 1
	_, err := main.body(f)
	if err != nil {
		e := th.capture(err)
		if e.fatal {
			return e
		}
		err = th.exitStatus(e)
	}
	if _, closeErr := th.closeGenerators(func(g *generator) bool { return g.guarded }); err != nil || closeErr != nil {
		return cmp.Or(err, closeErr)
	}
	if options.Finish == nil {
		return nil
	}
	if err := options.Finish(th, f.result); err != nil {
		return asException(err)
	}
	return nil
}

// exitStatus returns the result of a script that ends with e.
func (th *Thread) exitStatus(e *Exception) error {
	if e.class != SystemExit {
		return e
	}
	code, err := th.IndexOr(e.exitCode(), 0)
	if err != nil {
		code = 1
		_ = th.stderr.WriteString(e.message + "\n") // the status tells of the failure anyway
	}
	if code&0xff == 0 {
		return nil
	}
	return &ExitError{code & 0xff}
}

// close releases what the script left open.
func (th *Thread) close() error {
	th.generators.abandon()
	return errors.Join(th.closeFiles(true), th.Flush())
}
