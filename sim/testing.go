package sim

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// T is the part of [testing.TB] that [Test] needs.
type T interface {
	Context() context.Context
	Fatalf(format string, args ...any)
	Helper()
	Name() string
}

// Test is [Run] for go test. A failure prints the command that repeats it.
//
// Two environment variables override the configuration: TROUPE_SIM_SEED runs that seed
// alone, and TROUPE_SIM_TRACE names a file for the trace.
func Test(t T, config Config, job Job) *Report {
	t.Helper()
	if text := os.Getenv("TROUPE_SIM_SEED"); text != "" {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			t.Fatalf("TROUPE_SIM_SEED is %q; give a whole number", text)
		}
		config.Seed, config.Seeds = seed, 1
	}
	if path := os.Getenv("TROUPE_SIM_TRACE"); path != "" {
		file, err := os.Create(path)
		if err != nil {
			t.Fatalf("TROUPE_SIM_TRACE: %v", err)
		}
		defer file.Close()
		config.Trace = file
	}
	report, err := Run(t.Context(), config, job)
	if failure, ok := errors.AsType[*Failure](err); ok {
		t.Fatalf("%v\nrepeat it with: TROUPE_SIM_SEED=%d TROUPE_SIM_TRACE=trace.json go test -run %s",
			err, failure.Seed, quotedPattern(t.Name()))
	} else if err != nil {
		t.Fatalf("without faults: %v", err)
	}
	return report
}

// quotedPattern matches one test, and is one word to a shell.
func quotedPattern(name string) string {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	return "'" + strings.ReplaceAll(pattern, "'", `'\''`) + "'"
}
