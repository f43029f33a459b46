package sim_test

import (
	"context"
	"flag"
	"slices"
	"testing"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/sim"
)

var mostWorkers = flag.Int("workers", 64, "the largest cluster in TestTrafficScales")

// smoothAndCentre trades edges with neighbours, reduces over all workers, and broadcasts the result.
func smoothAndCentre(x expr.Array) expr.Array {
	smooth := x.Add(x.Roll(1, 0)).Add(x.Roll(-1, 0))
	return smooth.Sub(smooth.Mean(0))
}

// With -v and -workers 512 this prints the table in docs/cluster.md.
func TestTrafficScales(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	const rowsPerWorker, columns, tile = 512, 256, 256 << 10
	var smallest traffic
	t.Log("workers | median worker | busiest worker | driver, for each worker")
	for workers := 8; workers <= *mostWorkers; workers *= 2 {
		config := sim.Config{Runtime: actors.Config{Workers: workers, Threads: 1, Tile: tile}}
		got := trafficOf(sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
			x, err := rt.Force(ctx, normal(1, workers*rowsPerWorker, columns))
			if err == nil {
				_, err = rt.Force(ctx, smoothAndCentre(x))
			}
			return err
		}))
		t.Logf("| %d | %d | %d | %d | %d | %d | %.1f |", workers, got.median.Envelopes, got.median.Bytes>>10,
			got.busiest.Envelopes, got.busiest.Bytes>>10, got.driver.Envelopes, float64(got.driver.Bytes)/1024)
		if workers == 8 {
			smallest = got
		}
		if got.median.Bytes > 2*smallest.median.Bytes || got.busiest.Bytes > 4*smallest.busiest.Bytes ||
			got.busiest.Envelopes > 4*smallest.busiest.Envelopes || got.driver.Envelopes > 2*smallest.driver.Envelopes {
			t.Errorf("%d workers have %+v, and 8 have %+v", workers, got, smallest)
		}
	}
}

func TestOnlyWhatIsReadCrossesTheNetwork(t *testing.T) {
	const side = 128
	config := sim.Config{Runtime: actors.Config{Workers: 4, Tile: 8 * side * 8}}
	sent := sim.Test(t, config, func(ctx context.Context, rt *actors.Runtime) error {
		x, err := rt.Force(ctx, normal(1, side, side))
		if err == nil {
			_, err = rt.Force(ctx, x.Add(x.T()))
		}
		return err
	}).Stats.BytesSent
	if sent == 0 || sent > side*side*8 {
		t.Errorf("transposing %d bytes has sent %d", side*side*8, sent)
	}
}

func TestRelayedTilesSurviveFaults(t *testing.T) {
	config := sim.Config{Runtime: actors.Config{Workers: 12, Tile: 128}, Seeds: 12, Faults: sim.All()}
	if testing.Short() {
		config.Seeds = 1
	}
	sim.Test(t, config, glom(smoothAndCentre(normal(1, 96, 4))))
}

type traffic struct{ median, busiest, driver sim.Traffic }

func trafficOf(r *sim.Report) traffic {
	var envelopes, bytes []int64
	for _, w := range r.Workers {
		envelopes, bytes = append(envelopes, w.Envelopes), append(bytes, w.Bytes)
	}
	slices.Sort(envelopes)
	slices.Sort(bytes)
	n := len(bytes)
	return traffic{
		median: sim.Traffic{Envelopes: envelopes[n/2], Bytes: bytes[n/2]}, busiest: sim.Traffic{Envelopes: envelopes[n-1], Bytes: bytes[n-1]},
		driver: sim.Traffic{Envelopes: r.Driver.Envelopes / int64(n), Bytes: r.Driver.Bytes / int64(n)},
	}
}
