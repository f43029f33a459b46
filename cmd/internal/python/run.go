package python

import "io"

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
