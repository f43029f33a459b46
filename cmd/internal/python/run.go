package python

import (
	"context"
	"errors"
	"io"

	"github.com/troupe-array/troupe/cmd/internal/python/syntax"
)

// Options say how to run a script.
type Options struct {
	Name    string   // of the script, for errors and sys.argv[0]
	Args    []string // sys.argv[1:]
	Stdout  io.Writer
	Stderr  io.Writer
	Modules []Module // all that the script can import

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

func run(ctx context.Context, source string, options Options, parse func(string) ([]syntax.Stmt, error)) (err error) {
	s := &script{name: options.Name, source: syntax.Normalize(source)}
	body, err := parse(source)
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		f := faults{script: s}
		f.fail(e, classes[e.Class], "%s", e.Message)
		return f.first
	}
	th := newThread(ctx, options)
	th.frame = &frame{th: th, at: &site{script: s, function: "<module>", pos: syntax.Pos{Line: 1, Column: 1}}}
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
	main, err := th.compile(s, body)
	if err != nil {
		return err
	}
	return th.execute(main, options)
}

func newThread(ctx context.Context, options Options) *Thread {
	th := &Thread{
		RecursionLimit:  defaultRecursionLimit,
		IgnoredWarnings: map[string]bool{},
		ctx:             ctx,
		argv:            append([]string{options.Name}, options.Args...),
		stdout:          stream("<stdout>", options.Stdout, nil),
		files:           map[*File]struct{}{},
		modules:         map[string]*module{},
		globals:         map[string]*cell{},
		warned:          map[string]bool{},
		generators:      map[*frame]func(){},
	}
	th.stderr = stream("<stderr>", options.Stderr, th.stdout)
	for _, m := range options.Modules {
		th.register(m)
	}
	th.SetGlobal("__name__", Str("__main__"))
	th.SetGlobal("__file__", Str(options.Name))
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
	if _, err := main.body(f); err != nil {
		if err := th.exitStatus(th.capture(err)); err != nil {
			return err
		}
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
func (th *Thread) close() (err error) {
	for _, stop := range th.generators {
		stop()
	}
	for f := range th.files {
		err = errors.Join(err, f.Exit(th))
	}
	return errors.Join(err, th.Flush())
}
