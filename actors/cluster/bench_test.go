package cluster

import (
	"testing"

	"github.com/troupe-array/troupe/actors"
)

// inProcess starts two workers and their driver here, where a profile sees them all.
func inProcess(b *testing.B) *driver {
	var config Config
	for range 2 {
		w, err := StartWorker(WorkerConfig{Listen: "127.0.0.1:0", Threads: 1})
		check(b, err)
		b.Cleanup(func() { check(b, w.Shutdown(b.Context())) })
		config.Workers = append(config.Workers, w.Address())
	}
	return drive(b, config, actors.Config{})
}

// BenchmarkTranspose counts the bytes that cross the network.
func BenchmarkTranspose(b *testing.B) {
	d := inProcess(b)
	x, err := d.Force(b.Context(), normal(4096, 4096))
	check(b, err)
	for b.Loop() {
		sum, err := d.Force(b.Context(), x.Add(x.T()))
		check(b, err)
		d.Release(sum)
	}
	b.SetBytes(d.Stats().BytesSent / int64(b.N))
}

func BenchmarkSmallestJob(b *testing.B) {
	d := inProcess(b)
	for b.Loop() {
		_, err := d.Glom(b.Context(), normal(10).Sum())
		check(b, err)
	}
}
