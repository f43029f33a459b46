package numpy

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/troupe-array/troupe/actors"
)

var tries = flag.Int("tries", 4, "calls of each function with odd arguments")

// Whatever a function is given, it answers or fails with an error of its own, and never panics.
func TestOddArguments(t *testing.T) {
	t.Chdir(t.TempDir())
	rt := start(t, actors.Config{})
	odd := strings.Fields(`None 0 1 -1 2 -9 2.5 np.nan True 'a' [] () [0] (1,0) [[1,2]] [-1.5,3] {} len np.int8(1) np.array(2)
		np.arange(3) np.eye(3) np.eye(3) np.ones((0,2)) np.ones((2,1,2),bool) np.arange(4.)[::-1] np.broadcast_to(1,2) float slice(1)`)
	leak := regexp.MustCompile(`fault in troupe|panic|\.go:\d`)
	picks := rand.New(rand.NewPCG(3, 4))
	receivers := map[string]string{
		"numpy.ndarray": "np.eye(3)", "numpy.ufunc": "np.add", "numpy.random.Generator": "np.random.default_rng(0)",
		"numpy.random.BitGenerator": "np.random.PCG64(0)", "numpy.random.SeedSequence": "np.random.SeedSequence(0)",
	}
	for _, tab := range allTables() {
		for _, r := range tab.rows {
			if tab == archiveMethods || r.isUfunc && r.name() > "b" {
				continue
			}
			params, owner, head := parameters(r.signature), tab.name, imports+"import "+tab.name+"\n"
			if receiver := receivers[tab.name]; receiver != "" {
				params, owner, head = params[1:], receiver, imports
			}
			for range *tries {
				var args []string
				for _, name := range params {
					value := odd[picks.IntN(len(odd))]
					if optional := strings.Contains(r.signature, name+"?"); !optional {
						args = append(args, value)
					} else if picks.IntN(3) == 0 {
						args = append(args, name+"="+value)
					}
				}
				source := fmt.Sprintf("print(%s.%s(%s))", owner, r.name(), strings.Join(args, ", "))
				if _, err := run(t, rt, head+source); err != nil && leak.MatchString(err.Error()) {
					t.Errorf("%s: %v", source, err)
				}
			}
		}
	}
}
