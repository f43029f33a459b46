package python

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"github.com/troupe-array/troupe/cmd/internal/python/text"
)

// classes holds every class of exception by its short name.
var classes = map[string]*Type{}

func class(name string, bases ...*Type) *Type {
	t := &Type{Name: name, Bases: bases}
	classes[t.ShortName()] = t
	return t
}

// The classes of exception that functions raise.
var (
	AssertionError      = class("AssertionError", exception)
	AttributeError      = class("AttributeError", exception)
	AxisError           = class("numpy.exceptions.AxisError", ValueError, IndexError)
	IndexError          = class("IndexError", lookupError)
	JSONDecodeError     = class("json.decoder.JSONDecodeError", ValueError)
	KeyError            = class("KeyError", lookupError)
	LinAlgError         = class("numpy.linalg.LinAlgError", ValueError)
	MemoryError         = class("MemoryError", exception)
	NotImplementedError = class("NotImplementedError", RuntimeError)
	OSError             = class("OSError", exception)
	OverflowError       = class("OverflowError", arithmeticError)
	RuntimeError        = class("RuntimeError", exception)
	SystemExit          = class("SystemExit", baseException)
	TypeError           = class("TypeError", exception)
	ValueError          = class("ValueError", exception)
	ZeroDivisionError   = class("ZeroDivisionError", arithmeticError)

	baseException       = class("BaseException")
	exception           = class("Exception", baseException)
	arithmeticError     = class("ArithmeticError", exception)
	fileExistsError     = class("FileExistsError", OSError)
	fileNotFoundError   = class("FileNotFoundError", OSError)
	importError         = class("ImportError", exception)
	isADirectoryError   = class("IsADirectoryError", OSError)
	keyboardInterrupt   = class("KeyboardInterrupt", baseException)
	lookupError         = class("LookupError", exception)
	moduleNotFoundError = class("ModuleNotFoundError", importError)
	nameError           = class("NameError", exception)
	notADirectoryError  = class("NotADirectoryError", OSError)
	permissionError     = class("PermissionError", OSError)
	recursionError      = class("RecursionError", RuntimeError)
	stopIteration       = class("StopIteration", exception)
	syntaxError         = class("SyntaxError", exception)
	unboundLocalError   = class("UnboundLocalError", nameError)
	unicodeDecodeError  = class("UnicodeDecodeError", class("UnicodeError", ValueError))
	warning             = class("Warning", exception)

	// Only scripts raise or name these.
	_ = []*Type{
		class("TabError", class("IndentationError", syntaxError)),
		class("EOFError", exception), class("FloatingPointError", arithmeticError), class("TimeoutError", OSError),
		class("DeprecationWarning", warning), class("FutureWarning", warning),
		class("RuntimeWarning", warning), class("UserWarning", warning),
	}
)

// An Exception is an error in a script, and the value that an except clause binds.
type Exception struct {
	class   *Type
	args    Tuple
	message string        // the exception's str
	hint    string        // advice that is shown to the user and not to the script
	suggest func() string // makes the hint, if that is slow and seldom wanted
	fatal   bool          // no except clause catches it
	early   bool          // found before the script started
	cause   error
	origin  string  // the place given to At
	trace   []*site // outermost first; nil until the exception reaches the interpreter
}

func newException(class *Type, message string) *Exception {
	return &Exception{class: class, args: Tuple{Str(message)}, message: message}
}

// Errorf returns an exception that a script can catch.
func Errorf(class *Type, format string, a ...any) error {
	err := fmt.Errorf(format, a...)
	e := newException(class, err.Error())
	e.cause = err
	return e
}

// Refusef returns an error for something that Python can do and troupe cannot.
// It ends the script, whatever the except clauses say.
func Refusef(format string, a ...any) error { return fatalf(NotImplementedError, format, a...) }

func fatalf(class *Type, format string, a ...any) *Exception {
	e := newException(class, fmt.Sprintf(format, a...))
	e.fatal = true
	return e
}

// Raise returns the exception that a script makes with class(args...).
func (th *Thread) Raise(class *Type, args ...Value) error {
	e, err := th.instantiate(class, args)
	if err != nil {
		return err
	}
	return e
}

func (th *Thread) instantiate(class *Type, args Tuple) (e *Exception, err error) {
	e = &Exception{class: class, args: args}
	switch {
	case len(args) == 1 && class == KeyError:
		e.message, err = th.Repr(args[0])
	case len(args) == 1:
		e.message, err = th.Str(args[0])
	case len(args) == 2 && class.Is(OSError):
		e.message, err = th.Percent("[Errno %s] %s", args)
	case len(args) > 1:
		e.message, err = th.Repr(args)
	}
	return e, err
}

// Type returns the exception's class.
func (e *Exception) Type() *Type { return e.class }

// Unwrap returns the Go error that the exception stands for, if there is one.
func (e *Exception) Unwrap() error { return e.cause }

// Error returns "job.py:LINE:COLUMN: Class: cause", without the place if it is not yet known.
func (e *Exception) Error() string {
	s := e.class.ShortName()
	if e.message != "" {
		s += ": " + e.message
	}
	if e.hint == "" && e.suggest != nil {
		e.hint = e.suggest()
	}
	if e.hint != "" {
		s = strings.TrimSuffix(s, ".") + ". " + e.hint
	}
	if place := e.place(); place != "" {
		s = place + ": " + s
	}
	return s
}

func (e *Exception) place() string {
	if e.origin == "" && len(e.trace) > 0 {
		return e.trace[len(e.trace)-1].String()
	}
	return e.origin
}

// Str implements [HasStr].
func (e *Exception) Str(*Thread) (string, error) { return e.message, nil }

// Repr implements [HasRepr].
func (e *Exception) Repr(th *Thread) (string, error) {
	return th.reprItems(e.class.ShortName()+"(", e.args, ")")
}

// Attr implements [HasAttrs].
func (e *Exception) Attr(_ *Thread, name string) (Value, error) {
	path, isPath := errors.AsType[*fs.PathError](e.cause)
	switch {
	case name == "args":
		return e.args, nil
	case name == "code" && e.class == SystemExit:
		return e.exitCode(), nil
	case name == "errno" && isPath:
		return e.args[0], nil
	case name == "strerror" && isPath:
		return e.args[1], nil
	case name == "filename" && isPath:
		return Str(path.Path), nil
	}
	return nil, nil
}

// AttrNames implements [HasAttrs].
func (*Exception) AttrNames() []string { return []string{"args"} }

func (e *Exception) exitCode() Value {
	if len(e.args) == 0 {
		return None
	}
	return e.args[0]
}

var (
	placePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?:\d+:\d+): `) })
	classPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|: )([A-Za-z]+Error): `) })
)

// asException gives any error a class.
func asException(err error) *Exception {
	if e, ok := errors.AsType[*Exception](err); ok {
		return e
	}
	message, origin := err.Error(), ""
	if m := placePattern().FindStringSubmatch(message); m != nil {
		message, origin = message[len(m[0]):], m[1]
	}
	e := classify(err, message)
	e.cause, e.origin = err, origin
	return e
}

func classify(err error, message string) *Exception {
	if errors.Is(err, context.Canceled) {
		return fatalf(keyboardInterrupt, "the script was interrupted")
	}
	if m := classPattern().FindStringSubmatchIndex(message); m != nil {
		if class := classes[message[m[2]:m[3]]]; class != nil {
			return newException(class, message[:m[2]]+message[m[1]:])
		}
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return fileException(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return newException(fileNotFoundError, message)
	}
	return fatalf(RuntimeError, "%s", message)
}

func fileException(err *fs.PathError) *Exception {
	class := OSError
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		class = notADirectoryError
	case errors.Is(err, syscall.EISDIR):
		class = isADirectoryError
	case errors.Is(err, fs.ErrNotExist):
		class = fileNotFoundError
	case errors.Is(err, fs.ErrExist) && !errors.Is(err, syscall.ENOTEMPTY):
		class = fileExistsError
	case errors.Is(err, fs.ErrPermission):
		class = permissionError
	}
	number, _ := errors.AsType[syscall.Errno](err)
	reason := text.Capitalize(err.Err.Error())
	e := newException(class, fmt.Sprintf("[Errno %d] %s: %s", int(number), reason, text.Quote(err.Path)))
	e.args = Tuple{Int(number), Str(reason)}
	return e
}

// An ExitError is the result of a script that ends with sys.exit(code), where code is not 0.
type ExitError struct{ Code int }

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Code) }
