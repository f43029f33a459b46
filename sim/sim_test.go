package sim_test

import (
	"flag"
	"testing"

	"github.com/troupe-array/troupe/sim"
)

var (
	seeds     = flag.Int("seeds", 25, "how many seeds to run on each job")
	firstSeed = flag.Uint64("first-seed", 0, "the first of those seeds")
)

func TestFaultsChangeNothing(t *testing.T) {
	count := *seeds
	if testing.Short() {
		count = 2
	}
	for _, s := range scenes(t) {
		t.Run(s.name, func(t *testing.T) {
			report := sim.Test(t, sim.Config{Runtime: s.runtime, Seed: *firstSeed, Seeds: count, Faults: sim.All()}, s.job)
			if len(report.Faults) == 0 {
				t.Error("no fault struck")
			}
			t.Logf("faults: %v; last run: %+v", report.Faults, report.Stats)
		})
	}
}
