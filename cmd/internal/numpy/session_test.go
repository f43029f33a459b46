package numpy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
)

const imports = "import numpy as np\nimport troupe\n"

// TestErrors covers what NumPy cannot record: refusals, advice and places.
func TestErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	rt := start(t, actors.Config{})
	for source, want := range map[string]string{
		"x = np.ones(3)\ny = x + np.ones(4)":                          "job.py:4:7: ValueError: operands could not be broadcast",
		"y = np.ones(300)[np.arange(400)]\nz = y + 1\nprint(z.sum())": "job.py:3:17: IndexError: index 300 is out of bounds",
		"np.lineSpace(0, 1)":                                          "Did you mean 'linspace'?",
		"np.float(1)":                                                 "Use float or np.float64",
		"np.ones(2).summ()":                                           "Did you mean 'sum'?",
		"np.ones(2).ctypes":                                           "have no 'ctypes'",
		"np.ones(2).sum(axes=0)":                                      "unexpected keyword argument 'axes'",
		"np.clip([1], 0, 1, min=0)":                                   "does not support the argument 'a_min'",
		"np.array([{}])":                                              "a 'dict' cannot become one",
		"np.zeros(1, dtype=object)":                                   "take no dtype object",
		"np.seterr(all='raise')":                                      `not "raise"`,
		"np.load('x.npy', mmap_mode='r+')":                            `not "r+"`,
		"np.genfromtxt(['a', '1'], names=True)":                       "no structured arrays",
		"troupe.spacing(np.ones(2))":                                  "has no geometry",
		"x = []\nx.append(x)\nnp.array(x)":                            "maximum number of dimension",
		"try:\n  np.array([{}])\nexcept:\n  pass":                     "cannot become one",
	} {
		if _, err := run(t, rt, imports+source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", source, err, want)
		}
	}
}

// smallTile leaves arrays of more than 128 numbers to jobs.
const smallTile = 1 << 10

// work runs a script with tiles of some size, and counts its jobs and the steps of all their programs.
func work(t *testing.T, tile int64, source string) (printed string, stats actors.Stats, steps int) {
	t.Helper()
	rt := start(t, actors.Config{Tile: tile, Observe: func(plan *plans.Plan) {
		for _, node := range plan.Program.GetNodes() {
			steps += len(node.GetSteps())
		}
	}})
	printed, err := run(t, rt, imports+source)
	if err != nil {
		t.Fatal(err)
	}
	return printed, rt.Stats(), steps
}

func TestLoopsTakeLinearWork(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, step := range map[string]string{
		"print":  "print(x.sum())",
		"test":   "assert x.max() < 1e9",
		"mask":   "x = x - x[x > 0].mean() / 8",
		"save":   "np.save('x.npy', x)",
		"record": "log[i] = x.mean()",
	} {
		loop := "x = np.arange(200.0)\nlog = np.zeros(99)\nfor i in range(%d):\n  x = x * 0.9 + 1\n  " + step + "\nprint(x.sum(), log.sum())"
		_, _, short := work(t, smallTile, fmt.Sprintf(loop, 15))
		if _, _, long := work(t, smallTile, fmt.Sprintf(loop, 60)); long > 6*short {
			t.Errorf("%s: 15 turns take %d steps, and 60 take %d", name, short, long)
		}
	}
}

func TestLongLoopsAreCut(t *testing.T) {
	const source = "x = np.zeros(500)\nlog = []\nfor i in range(%d):\n  x = x + 1\n  log.append(x.max())\n"
	const turns = 2*1024 + 100
	if _, stats, _ := work(t, smallTile, fmt.Sprintf(source, turns)); stats.Jobs != 2 {
		t.Errorf("a loop of %d turns ran %d jobs, want 2", turns, stats.Jobs)
	}
}

func TestElementLoopsTakeFewJobs(t *testing.T) {
	printed, stats, _ := work(t, smallTile, `
x = np.cumsum(np.ones(2000))
rng = np.random.default_rng(0)
for i in range(1, len(x)):
    x[i] = x[i - 1] + np.sqrt(4.0) + (rng.random() > 1) + rng.integers(1)
print(x[-1], x.sum(), sum(v for v in x * 2))
`)
	if want := "3999.0 4000000.0 8000000.0\n"; printed != want || stats.Jobs > 12 {
		t.Errorf("printed %q in %d jobs, want %q in a few", printed, stats.Jobs, want)
	}
}

func TestOnlyWhatIsNeededIsComputed(t *testing.T) {
	printed, _, _ := work(t, 0, "x = np.sqrt(np.arange(10**12).reshape(10**6, -1))\nprint(x.shape, x[0, 4])\nprint(x.astype(int))")
	if !strings.HasPrefix(printed, "(1000000, 1000000) 2.0\n[[     0      1      1 ...    999    999    999]") {
		t.Errorf("printed %s", printed)
	}
}

func TestHintsKeepValuesAndAliases(t *testing.T) {
	printed, _, _ := work(t, smallTile, `
x = np.arange(6.0)
a, b = troupe.eager(x, x[::2] + 1)
c = troupe.checkpoint(troupe.retile(x, (4,)))
c[0] = 7
print(a, b, troupe.eager(x.sum()))
`)
	if want := "[7. 1. 2. 3. 4. 5.] [1. 3. 5.] 22.0\n"; printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
}

func TestErrorsInTheDataAreRaisedByTheirCall(t *testing.T) {
	const given = "x, far, blank = np.arange(200.0), np.arange(100) * 3, np.full((90, 30), np.nan)\n"
	rt := start(t, actors.Config{})
	for call, class := range map[string]string{
		"x[far]": "IndexError", "x[far] = 0": "IndexError", "x.take(far)": "IndexError",
		"np.nanargmax(blank)": "ValueError", "far ** (9 - far)": "ValueError", "np.quantile(x, x)": "ValueError",
		"np.linalg.inv(np.ones((9, 9)))": "LinAlgError", "np.linalg.cholesky(-np.eye(90))": "LinAlgError",
		"np.linalg.svd(blank)": "LinAlgError", "np.linalg.pinv(blank)": "LinAlgError",
		"np.linalg.matrix_power(np.ones((9, 9)), -2)": "LinAlgError",
	} {
		printed, err := run(t, rt, imports+given+call+"\nprint('passed')")
		if printed != "" || err == nil || !strings.Contains(err.Error(), "job.py:4:") || !strings.Contains(err.Error(), class) {
			t.Errorf("%s: printed %q with error %v, want a %s", call, printed, err, class)
		}
	}
}

func TestACheckComputesOnlyItsOperand(t *testing.T) {
	printed, _, _ := work(t, 0, "rows = np.arange(10**14).reshape(10**3, -1)[np.arange(500) * 2]\nprint((rows ** np.arange(500)[:, None]).shape)")
	if want := "(500, 100000000000)\n"; printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
}

func TestACheckedFactorisationRunsOnce(t *testing.T) {
	count := 0
	rt := start(t, actors.Config{Observe: func(plan *plans.Plan) {
		for _, node := range plan.Program.GetNodes() {
			for _, step := range node.GetSteps() {
				if step.GetOp().GetCall().GetName() == "solve" {
					count++
				}
			}
		}
	}})
	printed, err := run(t, rt, imports+"print(np.linalg.inv(np.eye(600) * 2).sum())")
	if printed != "300.0\n" || err != nil || count > 1 {
		t.Errorf("printed %q with error %v, after solving %d times", printed, err, count)
	}
}

// The direct path, tiles, spilling and plain jobs must all give what NumPy gave.
func TestRandomProgramsOfViewsAndWrites(t *testing.T) {
	source := readAll(t, "testdata/aliasing.py")["aliasing.py"]
	for side, recorded := range readAll(t, "testdata/aliasing/*.txt") {
		side, seeds := strings.TrimSuffix(side, ".txt"), strings.SplitAfter(strings.TrimSuffix(recorded, "\n"), "\n")
		for name, config := range map[string]actors.Config{
			"at once": {}, "spilled": {Memory: 2 << 20}, "in tiles": {Tile: 4 << 10}, "in plain jobs": {Without: []string{"all"}},
		} {
			t.Run(side+" "+name, func(t *testing.T) {
				count := len(seeds)
				if name != "at once" {
					count = (count + 9) / 10
				}
				arguments := fmt.Sprintf("import sys\nsys.argv[1:] = %s, 1, %d\n", side, count)
				printed, err := run(t, start(t, config), arguments+source)
				if diff := cmp.Diff(strings.TrimSpace(strings.Join(seeds[:count], "")), strings.TrimSpace(printed)); diff != "" || err != nil {
					t.Errorf("error %v; output (-NumPy +troupe):\n%s", err, diff)
				}
			})
		}
	}
}

func TestSmallWorkTakesNoJob(t *testing.T) {
	_, stats, _ := work(t, 0, `
x = np.linspace(0, 1, 90000).reshape(300, 300)
for i in range(1, 300):
    x[i, 1:] -= 0.5 * x[i - 1, :-1] * np.sort(x[:i, 0]).sum() / np.unique(x[i] > 0).size
print(np.linalg.solve(x + 999 * np.eye(300), x[0]).max(), x[x > 0].mean())
`)
	if stats.Jobs != 0 {
		t.Errorf("ran %d jobs", stats.Jobs)
	}
}

func TestLoopsOfLookupsAndIndexedWritesTakeFewJobs(t *testing.T) {
	// The table has 0, 1, 2, …, and k is [i, i + 1].
	const loop = "x = troupe.eager(np.arange(2.2e6))\ntotal = 0\nfor i in range(200):\n  k = np.array([i, i + 1])\n  %s\nprint(total + x[:300].sum() - 44850)"
	for step, want := range map[string]string{
		"total += int(np.searchsorted(x, i + 0.5))":                        "20100.0",
		"total += float(np.interp(i + 0.5, x, x))":                         "20000.0",
		"total += float(np.take(x, k).sum())":                              "40000.0",
		"total += float(np.take_along_axis(x, k, 0).sum())":                "40000.0",
		"total += float(np.trace(x.reshape(-1, 2)))":                       "600.0",
		"total += float(np.random.default_rng(i).choice(x, 2).min() >= 0)": "200.0",
		"np.put_along_axis(x, k, 0, 0)":                                    "-20100.0",
		"x[i] -= 1; x[k] += 1":                                             "200.0",
		"x[k[x[i : i + 2] >= 0]] = 0":                                      "-20100.0",
		"x[k] += 1":                                                        "400.0",
		"np.subtract.at(x, k, x[k + 1000] - k)":                            "-400000.0",
	} {
		if printed, stats, _ := work(t, 0, fmt.Sprintf(loop, step)); printed != want+"\n" || stats.Jobs > 40 {
			t.Errorf("%s printed %q in %d jobs, want %s in a few", step, printed, stats.Jobs, want)
		}
	}
}

func TestRowsOfALargeArrayAreUpdatedInPlace(t *testing.T) {
	printed, stats, _ := work(t, 0, "x = np.ones((2100, 1100))\nfor i in range(1, len(x)):\n  x[i, 1:] += x[i - 1, 1:]\nprint(x[-1, -1], x.sum())")
	if want := "2100.0 2424451050.0\n"; printed != want || stats.Jobs > 9 {
		t.Errorf("printed %q in %d jobs, want %q in a few", printed, stats.Jobs, want)
	}
}

// A call that is repeated follows a recipe, which must give what the first call of its kind does.
func TestRecipesHoldForOtherValues(t *testing.T) {
	const script = `
calls = [
    lambda x, k, t: np.unique(k, return_counts=True), lambda x, k, t: np.argwhere(x > t), lambda x, k, t: np.searchsorted(np.sort(x[0]), t),
    lambda x, k, t: np.interp(t, np.sort(x[0]), x[1]), lambda x, k, t: np.delete(x, k[0], 0), lambda x, k, t: np.allclose(x[0, 0], t, atol=1),
    lambda x, k, t: np.flip(x[k[1]:], 0), lambda x, k, t: np.cross(x[k[0], :3], x[k[1], :3]), lambda x, k, t: np.meshgrid(x[0], k),
    lambda x, k, t: np.cumsum(x, axis=0, out=x[::-1]), lambda x, k, t: (x.T.sort(), x)[1], lambda x, k, t: np.unravel_index(k[0], (2, 2)),
    lambda x, k, t: np.split(x, 2), lambda x, k, t: np.linalg.cholesky(x[:2, :2] + 1), lambda x, k, t: np.round(np.float64(t), 1),
    lambda x, k, t: np.bincount(k - 1, x[0]), lambda x, k, t: np.einsum("ij,ij", x, x if t > 0 else x + 1), lambda x, k, t: np.nan_to_num(t),
]
rng = np.random.default_rng(1)
for turn in range(40):
    for call in calls:
        x, k, t = np.round(rng.normal(size=(6, 4)) * 8) / 8, rng.integers(6, size=4), float(rng.normal())
        try:
            print(repr(call(x, k, t)))
        except Exception as e:
            print(type(e).__name__)
`
	// An array of more than 16 bytes is then lazy, and takes no recipe.
	want, _ := run(t, start(t, actors.Config{Without: []string{"constant-folding"}}), imports+script)
	got, err := run(t, start(t, actors.Config{}), imports+script)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("error %v; output (-jobs +recipes):\n%s", err, diff)
	}
}

// The arrays of a function's tuple, and its arguments, are used again only once nothing names them.
func TestUnpackingAFunctionsResultsKeepsTheirValues(t *testing.T) {
	printed, _, _ := work(t, 0, `
log = []
def keeping(*grids):
    log.append(grids)
    return grids
u = np.arange(100.0).reshape(10, 10)
for i in range(4):
    log.append(np.gradient(u))
    down, across = max([log[-1]], key=lambda pair: np.modf(pair[0])[0].sum())
    rows, columns = np.fromfunction(keeping, (10, 10))
    same, alike = np.atleast_2d(u, u)
    whole, *rest = np.divmod(u * 2, 4)
    down, across = np.gradient(u * 3)
    rows = columns = same = alike = u + 1
    u = u + 0
print([float(y.sum()) for y in (*log[0], *log[1], *log[-2], *log[-1], whole, *rest, down, across, u)])
`)
	if want := "[1000.0, 100.0, 450.0, 450.0, 1000.0, 100.0, 450.0, 450.0, 2450.0, 100.0, 3000.0, 300.0, 4950.0]\n"; printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
}

// Lazy arrays are walked in the order of their memory, and picked from with no flat copy. Neither may change a value.
func TestLargeArraysInAnyLayoutGiveWhatSmallOnesDo(t *testing.T) {
	const script = `
import troupe
whole = troupe.eager(np.arange(7 * 90 * 110).reshape(7, 90, 110) * 7919 % 1009)
def digest(y):
    y = troupe.eager(y)
    print(y.shape, y.flags.f_contiguous, (y.ravel() * (np.arange(y.size) % 13)).sum())
for turn in range(2):
    for x in whole, whole.T, whole.transpose(2, 0, 1), whole[:, ::-1].swapaxes(1, 2), whole.reshape(630, 110).T, np.asfortranarray(whole + turn):
        for y in (abs(x - 500) * x, x + np.ascontiguousarray(x), x - x[:1], x.max(0), (x * x).sum(-1), x.argmin(1), x.argmax(), (x == 77).argmax(), x.astype(np.int8).argmin(), x[x > 700], x[x < 0], x[x >= 0],
                  np.extract(x % 3, x), x[x[..., 0] > 500], np.cumsum(x), np.flipud(x), np.squeeze(x[None]), np.swapaxes(x, 0, 1), np.asarray(x)):
            digest(y)
        np.flipud(x)[0] += 1
`
	want, _, _ := work(t, 0, script)
	got, _, _ := work(t, 64<<10, script)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("output (-direct +tiles):\n%s", diff)
	}
}

// Unpacking lets go of a tuple's arrays only if nothing else can have the tuple.
func TestUnpackingKeepsWhatIsStillReachable(t *testing.T) {
	printed, _, _ := work(t, 0, `
import functools
log = []
def pair(x): return x + 1, x + 2
def twice(x):
    y = x + 1
    return y, y
def logged(x):
    log.append(pair(x))
    return log[-1]
def either(x, new):
    if new:
        return x + 1, x + 2
    return log[0]
cached = functools.lru_cache(lambda n: pair(np.zeros(n)))
x = np.zeros(100)
for i in range(3):
    a, b = logged(x)
    a, b = either(x, False)
    a, b = cached(100)
    c, d = twice(x)
    first, *rest = pair(x)
    a, b = pair(x + 7)
    a, b = pair(a * 3)
    c = x * 9
print([float(y.sum()) for y in (*log[0], *log[2], *cached(100), d, *rest, a, b)])
`)
	if want := "[100.0, 200.0, 100.0, 200.0, 100.0, 200.0, 100.0, 200.0, 2500.0, 2600.0]\n"; printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
}

func TestReplacingAnEntryKeepsWhatIsStillReachable(t *testing.T) {
	for _, share := range []string{
		"[d['a']]", "[d.get('a')]", "list(d.values())", "[v for _, v in d.items()]", "list(d.copy().values())", "list((d | {}).values())",
		"list(dict(d).values())", "list({**d}.values())", "list(map(d.get, 'a'))", "list(map(operator.itemgetter('a'), [d]))",
		"(lambda **k: list(k.values()))(**d)", "list(copy.copy(o).__dict__.values())",
		"[getattr(o, 'a')]", "[d.setdefault('a', 0)]", "list(dict.fromkeys('xyz', o.a).values())", "list(max(d.items())[1:])",
	} {
		printed, _, _ := work(t, 0, `
import copy, operator
class Box: pass
o, x = Box(), np.ones(100)
d = o.__dict__
for i in range(2):
    o.a = x * 2
    kept = `+share+`
    same = dict.fromkeys('xyz', x * 3)
    o.a += 0
    d['a'] = same['x'] = x * 4
    o.a = same['y'] = x * 5
    others = [x * 6 + 0 for _ in range(4)]
    print(sum(others).sum(), kept[0].sum(), same['z'].sum(), same['x'].sum(), d['a'].sum())
`)
		if want := strings.Repeat("2400.0 200.0 300.0 400.0 500.0\n", 2); printed != want {
			t.Errorf("%s: printed %q, want %q", share, printed, want)
		}
	}
}

func BenchmarkLoop(b *testing.B) {
	for name, source := range map[string]string{
		"elements": "x = np.zeros(1000)\nfor i in range(1000): x[i] = x[i - 1] * 0.5 + 1",
		"lazy":     "x = np.zeros(100)\nfor i in range(1000): x = x * 0.5 + 1\nfloat(x[0])",
		"printing": "x = np.zeros(100)\nfor i in range(1000): x = x * 0.5 + 1; float(x.sum())",
	} {
		b.Run(name, func(b *testing.B) {
			rt := start(b, actors.Config{})
			for b.Loop() {
				if _, err := run(b, rt, imports+source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The lazy array reads the small one's own memory.
func TestAWriteLeavesALazyReaderItsValues(t *testing.T) {
	printed, _, _ := work(t, 0, "row = np.arange(4000.0) + np.ones(4000)\nrow[0] = 2\nx = np.ones((4000, 4000)) * row\nrow[:] = 0\nrow += 1\nprint(x[7, :3], row.sum())")
	if want := "[2. 2. 3.] 4000.0\n"; printed != want {
		t.Errorf("printed %q, want %q", printed, want)
	}
}
