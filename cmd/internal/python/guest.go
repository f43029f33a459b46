package python

import "context"

// OnBehalf runs work for a program outside the interpreter, which has its own context and its own place. An error is an *[Exception].
func (th *Thread) OnBehalf(ctx context.Context, place string, work func() error) error {
	own, at := th.ctx, th.frame.at
	defer func() { th.ctx, th.frame.at = own, at }()
	th.ctx, th.frame.at = ctx, &site{script: at.script, function: at.function, text: place}
	if err := work(); err != nil {
		return asException(err)
	}
	return nil
}

// Parts has the exception's str, and the place of the work that failed if that was put off.
func (e *Exception) Parts() (message, origin string) { return e.message, e.origin }

// IsRefusal reports whether CPython would have raised nothing.
func (e *Exception) IsRefusal() bool {
	return e.fatal && (e.class == NotImplementedError || e.class == AttributeError)
}
