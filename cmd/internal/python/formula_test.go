package python_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A formula must give what the usual evaluation does, which wrapping each operand in a call forces.
func TestFormulasAgreeWithTheUsualEvaluation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string {
		words := strings.Fields(choices)
		return words[random.IntN(len(words))]
	}
	var generate func(depth int) string
	generate = func(depth int) string {
		if depth == 0 {
			return "«" + pick(`0 1 2 -3 7 0.0 -0.0 0.5 -2.5 1e308 i x big least nan inf True p.x p.k d["a"] items[-1] pair[0] math.pi len(items)`) + "»"
		}
		x, y := generate(depth-1), generate(random.IntN(depth))
		switch form := random.IntN(10); form {
		case 0:
			return pick("- abs int float math.sqrt math.log math.exp") + "(" + x + ")"
		case 1:
			return pick("min max") + "(" + x + ", " + y + ")"
		case 2:
			return "items[" + x + "]"
		case 3:
			return "(1 if " + x + pick("< <= == != >") + y + pick("<«big» >=«x» +«0»") + " else 0)"
		case 4:
			return "(" + x + pick("** << >>") + "«" + pick("2 3 -1 0.5 62") + "»)"
		}
		return "(" + x + pick("+ + - - * * / / // % & ^") + y + ")"
	}
	source := `import math
class P: k = 3
p = P()
p.x, d, items, pair = 1.5, {"a": 4}, [1, 2.5, -1], (6, 7)
i, x, big, least, nan, inf = 5, -7.25, 2**53 + 1, -2**63, math.nan, math.inf
def same(v): return v
def outcome(f):
    try: return repr(f(i, x))
    except Exception as e: return type(e).__name__
def check(text, quick, usual):
    if outcome(quick) != outcome(usual): print(text, outcome(quick), outcome(usual))
`
	quick, usual := strings.NewReplacer("«", "(", "»", ")"), strings.NewReplacer("«", "same(", "»", ")")
	var b strings.Builder
	for range 4000 {
		x := generate(1 + random.IntN(3))
		fmt.Fprintf(&b, "check(%q, lambda i, x: %s, lambda i, x: %s)\n", quick.Replace(x), quick.Replace(x), usual.Replace(x))
	}
	if out, err := run(t, source+b.String()); out != "" || err != nil {
		t.Errorf("gave %v, and these differ:\n%s", err, out)
	}
}
