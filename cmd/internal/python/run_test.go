package python_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/cmd/internal/python/stdlib"
)

func TestRefusalsComeBeforeTheStart(t *testing.T) {
	for source, want := range map[string]string{
		"import zarr":                       "2:8: ModuleNotFoundError: troupe has no module named 'zarr'. Use troupe.load",
		"def f():\n  import argparse":       "3:10: ModuleNotFoundError: troupe has no module named 'argparse'. Use sys.argv",
		"from math import sqr":              "2:18: ImportError: cannot import name 'sqr' from 'math' in troupe. Did you mean 'sqrt'?",
		"import os\nos.path.jion('a')":      "3:9: AttributeError: module 'os.path' has no attribute 'jion' in troupe. Did you mean 'join'?",
		"import json\njson.dumps(1, cls=1)": "3:15: TypeError: dumps() got an unexpected keyword argument 'cls'",
		"eval('1')":                         "2:1: NameError: troupe does not support eval",
		"class A: __del__ = print":          "2:7: SyntaxError: troupe does not support __del__",
		"if 1:\nx = 1":                      "3:1: IndentationError: expected an indented block",
		"break":                             "2:1: SyntaxError: 'break' outside loop",
		"while 1:\n  def f(): continue":     "3:12: SyntaxError: 'continue' outside loop",
		"return 1":                          "2:1: SyntaxError: 'return' outside function",
		"yield 1":                           "2:1: SyntaxError: 'yield' outside function",
		"x = *[1]":                          "2:5: SyntaxError: can't use starred expression here",
		"def f():\n  nonlocal x":            "3:12: SyntaxError: no binding for nonlocal 'x' found",
		"def f(x):\n  global x":             "3:10: SyntaxError: name 'x' is assigned to before",
		"def f():\n  yield 1\n  return 2":   "4:3: SyntaxError: troupe does not support returning a value from a generator",
		"[i := 0 for i in 'a']":             "2:4: SyntaxError: assignment expression cannot rebind",
		"1" + strings.Repeat("+1", 100000):  "SyntaxError: the code is nested over 3000 deep",
	} {
		out, err := run(t, "print('started')\n"+source)
		if out != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q printed %q and gave %v, want %s", source, out, err, want)
		}
	}
}

func TestLimitsAndRefusalsWhileRunning(t *testing.T) {
	const deep = "x = []\nfor i in range(5000): x = [x]\n"
	for source, want := range map[string]string{
		"def f(): f()\nf()": "1:10: RecursionError",
		"import sys\nsys.setrecursionlimit(10**9)\ndef f(): f()\nf()": "3:10: RecursionError",
		"def f(): yield from f()\nlist(f())":                          "RecursionError",
		deep + "print(x)":                                             "3:1: RecursionError",
		"[0] * 10**12":                                                "1:5: MemoryError",
		"list(range(10**12))":                                         "1:1: MemoryError",
		"'a' * 10**12":                                                "1:5: MemoryError",
		"'a'.ljust(10**12)":                                           "1:5: MemoryError",
		"9**9**9":                                                     "1:2: MemoryError",
		"import math\nmath.factorial(10**10)":                         "2:6: MemoryError",
		"try: format(1j, '9')\nexcept Exception: pass":                "1:6: NotImplementedError",
		"try: 'a'.encode()\nexcept Exception: pass":                   "1:10: AttributeError",
		"total = 1\nprint(totl)":                                      "2:7: NameError: name 'totl' is not defined. Did you mean 'total'?",
	} {
		if _, err := run(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", source, err, want)
		}
	}
}

func TestTraceback(t *testing.T) {
	_, err := run(t, "def ratio(é, b):\n\treturn é / b\n\nprint(ratio(1, 0))\n")
	e, ok := errors.AsType[*python.Exception](err)
	if !ok {
		t.Fatalf("got %v, want an exception", err)
	}
	const want = `Traceback (most recent call last):
  job.py:4:7, in <module>
    print(ratio(1, 0))
          ^
  job.py:2:11, in ratio
    return é / b
             ^
job.py:2:11: ZeroDivisionError: division by zero`
	if got := e.Traceback() + e.Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestExitStatus(t *testing.T) {
	for _, tc := range []struct {
		argument, out string
		code          int
	}{{"", "", 0}, {"0", "", 0}, {"3", "", 3}, {"-1", "", 255}, {"'bad input'", "bad input\n", 1}} {
		out, err := run(t, "import sys\nsys.exit("+tc.argument+")\nprint('after')")
		exit, ok := errors.AsType[*python.ExitError](err)
		if out != tc.out || (err == nil) != (tc.code == 0) || err != nil && (!ok || exit.Code != tc.code) {
			t.Errorf("sys.exit(%s) printed %q and gave %v, want %q and %d", tc.argument, out, err, tc.out, tc.code)
		}
	}
}

func TestCancellationStopsEveryLoop(t *testing.T) {
	for _, source := range []string{
		"while True:\n  try: pass\n  except: pass",
		"for i in range(10**18): pass",
		"[0 for i in range(10**18) if False]",
		"sum(range(10**18))",
		"import itertools\nnext(itertools.chain.from_iterable(itertools.repeat([])))",
		"import time\ntime.sleep(1e6)",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(5*time.Millisecond, cancel)
		if err := python.Run(ctx, source, python.Options{Modules: stdlib.Modules()}); !errors.Is(err, context.Canceled) {
			t.Errorf("%q gave %v, want a cancellation", source, err)
		}
	}
}

func TestUnfinishedGeneratorsEndWithTheScript(t *testing.T) {
	const count = 100
	before := runtime.NumGoroutine()
	out, err := run(t, "def f(): yield 1\nkept = [f() for i in range(100)]\nfor g in kept: next(g)")
	if left := runtime.NumGoroutine() - before; out != "" || err != nil || left >= count/2 {
		t.Errorf("printed %q, gave %v and left %d goroutines", out, err, left)
	}
}

func TestDroppedGeneratorsDoNotCountTowardsTheLimit(t *testing.T) {
	if out, err := run(t, "def f(): yield 1\nprint(sum(any(f()) for i in range(110_000)))"); out != "110000\n" || err != nil {
		t.Errorf("printed %q and gave %v", out, err)
	}
}

func TestAnErrorInADroppedGeneratorIsOnlyShown(t *testing.T) {
	out, err := run(t, "def f():\n  try: yield\n  finally: 1 / 0\nnext(f())\nprint('on')")
	if want := "Exception ignored in the generator f: job.py:3:14: ZeroDivisionError: division by zero\non\n"; out != want || err != nil {
		t.Errorf("printed %q and gave %v, want %q", out, err, want)
	}
}

func TestVisitVariables(t *testing.T) {
	var seen []string
	look := python.Func("look()", func(th *python.Thread, _ []python.Value) (python.Value, error) {
		th.VisitVariables(func(v python.Value) {
			if s, ok := v.(python.Str); ok && strings.HasPrefix(string(s), "?") {
				seen = append(seen, string(s[1:]))
			}
		})
		return nil, nil
	})
	err := python.Run(t.Context(), `
import types
a, gone = {1: ["?nested"]}, "?deleted"
del gone
b = types.SimpleNamespace(x="?field")
[0 for item in ["?finished"]]
def f(parameter):
    look()
f("?local")
`, python.Options{Modules: stdlib.Modules(), Start: func(th *python.Thread) error {
		th.SetGlobal("look", look)
		return nil
	}})
	slices.Sort(seen)
	if want := []string{"field", "local", "nested"}; err != nil || !slices.Equal(seen, want) {
		t.Errorf("saw %v with error %v, want %v", seen, err, want)
	}
}

func BenchmarkScripts(b *testing.B) {
	for name, source := range map[string]string{
		"start":      "import math\nprint(math.pi)",
		"loop":       "total = 0.0\nfor i in range(1_000_000):\n  if i % 3: total += i * 0.5",
		"objects":    "class P:\n  def __init__(self, x): self.x = x\n  def twice(self): return 2 * self.x\nsum(P(i).twice() for i in range(200_000))",
		"table":      "row = [0] * 1000\nfor i in range(500):\n  for j in range(1, 1000): row[j] = max(row[j - 1] - 1, (row[j] + i) % 7)",
		"text":       "counts, text = {}, ''\nfor i in range(100_000):\n  text += f'{i % 97} '\nfor w in text.split(): counts[w] = counts.get(w, 0) + 1",
		"generators": "def f(n):\n  for i in range(n): yield i\nsum(sum(f(10)) for i in range(20_000))",
		"calls":      "def f(n): return n if n < 2 else f(n - 1) + f(n - 2)\nf(27)",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := run(b, source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzCompile feeds the parser and the compiler. It runs nothing, since a script may write files.
func FuzzCompile(f *testing.F) {
	for line := range strings.Lines(read(f, "testdata/expressions.txt")) {
		source, _, _ := strings.Cut(line, "  =>  ")
		f.Add(source)
	}
	for _, name := range []string{"statements", "functions", "library"} {
		for paragraph := range strings.SplitSeq(read(f, "testdata/scripts/"+name+".py"), "\n\n") {
			f.Add(paragraph)
		}
	}
	compiled := errors.New("compiled")
	options := python.Options{Name: "job.py", Modules: stdlib.Modules(), Start: func(*python.Thread) error { return compiled }}
	f.Fuzz(func(t *testing.T, source string) {
		err := python.Run(t.Context(), source, options)
		if errors.Is(err, compiled) {
			return
		}
		e, ok := errors.AsType[*python.Exception](err)
		if !ok || e.Type() == python.RuntimeError || !strings.HasPrefix(e.Error(), "job.py:") || !strings.HasSuffix(e.Traceback(), "^\n") {
			t.Errorf("%q gave %v, want a refusal with a place and a caret", source, err)
		}
	})
}

func TestWarningsShowOnceUnlessIgnored(t *testing.T) {
	out, err := run(t, `import warnings
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    warnings.warn("hidden")
warnings.filterwarnings("ignore", category=RuntimeWarning)
for category in (RuntimeWarning, UserWarning, UserWarning):
    warnings.warn("shown", category)
`)
	if want := "job.py:7:14: UserWarning: shown\n"; out != want || err != nil {
		t.Errorf("printed %q with error %v, want %q", out, err, want)
	}
}

func TestDroppedFilesAreClosed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it counts the open files in /dev/fd")
	}
	t.Chdir(t.TempDir())
	most := 0
	count := python.Func("count()", func(*python.Thread, []python.Value) (python.Value, error) {
		open, err := os.ReadDir("/dev/fd")
		most = len(open)
		return nil, err
	})
	err := python.Run(t.Context(), `
kept = open("kept.txt", "w")
for i in range(1000):
    kept.write("k")
    open("a.txt", "a").write("a")
count()
kept.close()
assert open("a.txt").read() + open("kept.txt").read() == "a" * 1000 + "k" * 1000
`, python.Options{Start: func(th *python.Thread) error {
		th.SetGlobal("count", count)
		return nil
	}})
	if err != nil || most > 300 {
		t.Errorf("gave %v with %d files open", err, most)
	}
}

func TestGrowthAllocatesLinearly(t *testing.T) {
	const turns, bytesPerTurn = 20_000, 2000
	for _, body := range []string{
		`text += "abc"`,
		`text = text + "é" + "b"; len(text); text[i]; text.find("b", i)`,
		`texts[i % 30] += "abcdefgh" * 8`,
		`queue.append(i); queue.appendleft(i)`,
		`table[i] = i; next(reversed(table)); {i} <= table.keys(); table.keys() & {i}`,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := run(t, fmt.Sprintf(`from collections import deque
text, texts, queue, table = "", [""] * 30, deque(), {}
for i in range(%d): %s`, turns, body))
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / turns; err != nil || each > bytesPerTurn {
			t.Errorf("%s gave %v, and allocated %d bytes a turn", body, err, each)
		}
	}
}
