package ndarray

// failure carries an error from Check to Recover.
type failure struct{ err error }

// Check abandons the call if err is not nil.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Recover is the error that abandoned a call, given what recover returned. It passes other panics on.
func Recover(recovered any) error {
	if recovered == nil {
		return nil
	}
	f, ok := recovered.(failure)
	if !ok {
		panic(recovered)
	}
	return f.err
}

func must[T any](v T, err error) T {
	Check(err)
	return v
}
