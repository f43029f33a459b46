package host

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/troupe-array/troupe/actors/env"
)

func TestBuffersNeverOverlapAndStayNearTheirLimit(t *testing.T) {
	const limit = 4 << 20
	random, pool := rand.New(rand.NewPCG(1, 1)), newBuffers(limit)
	defer pool.close()
	var held [][]byte
	for step, used := 0, 0; step < 2000; step++ {
		size := 1 + random.IntN(1<<random.IntN(20))
		for used+size > limit || len(held) > 0 && random.IntN(3) == 0 {
			i := random.IntN(len(held))
			if bytes.Count(held[i], held[i][:1]) != len(held[i]) {
				t.Fatalf("step %d: a buffer in use was overwritten", step)
			}
			pool.free(held[i])
			used, held = used-len(held[i]), slices.Delete(held, i, i+1)
		}
		buffer := pool.allocate(size, false)
		if len(buffer) != size || addressOf(buffer)%alignment != 0 || pool.used+pool.warm.bytes > limit+warmSlack {
			t.Fatalf("step %d: got %d bytes at %#x for %d, with %d touched", step, len(buffer), addressOf(buffer), size, pool.used+pool.warm.bytes)
		}
		copy(buffer, bytes.Repeat([]byte{byte(step | 1)}, size))
		if used, held = used+size, append(held, buffer); step%100 == 0 {
			pool.trim(0)
		}
	}
	for _, buffer := range held {
		pool.free(buffer)
	}
	pool.trimIfIdle()
	if pool.trimIfIdle(); pool.used != 0 || pool.warm.bytes != 0 || len(pool.cold.list) != len(pool.slabs) {
		t.Errorf("an idle pool has %d bytes in use, %d warm, and cold spans %v", pool.used, pool.warm.bytes, pool.cold.list)
	}
}

// So a model's cache grows: each layer's large array is replaced, and a small one that lasts is made beside it.
func TestSmallBuffersLeaveALargeOnesRoomWhole(t *testing.T) {
	const large, small, layers = 1 << 20, 8 << 10, 16
	if raceBuild {
		t.Skip("buffers come from the heap")
	}
	pool := newBuffers(1 << 30)
	defer pool.close()
	var held [layers][]byte
	for i := range held {
		held[i] = pool.allocate(large, false)
	}
	spare := pool.allocate(layers*small, false)
	pool.allocate(small, false)
	pool.free(spare)
	for i, old := range held {
		pool.allocate(small, false)
		held[i] = pool.allocate(large, false)
		pool.free(old)
	}
	if pool.warm.bytes > large {
		t.Errorf("%d bytes were touched and are free", pool.warm.bytes)
	}
}

func TestCgroupLimit(t *testing.T) {
	const machine = 1000
	for _, tc := range []struct {
		name  string
		files map[string]string
		want  int64
	}{
		{"no cgroups", nil, machine},
		{"unlimited", map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, machine},
		{"an ancestor's limit", map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "700\n", "sys/fs/cgroup/a/memory.max": "600\n",
		}, 600},
		{"a throttle", map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "700\n", "sys/fs/cgroup/memory.high": "400\n"}, 400},
		{"version 1 in a container", map[string]string{
			"proc/self/cgroup": "3:cpu:/x\n2:memory:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "500\n",
		}, 500},
	} {
		root := fstest.MapFS{}
		for name, text := range tc.files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupLimit(root, machine); got != tc.want {
			t.Errorf("%s: got %d, want %d", tc.name, got, tc.want)
		}
	}
}

func TestTheLoopFillsItsThreadsAndNoMore(t *testing.T) {
	const threads, tasks = 3, 60
	l := startLoop(threads)
	var running, begun atomic.Int32
	done := 0
	run := func() {
		defer running.Add(-1)
		if running.Add(1) > threads {
			t.Error("more tasks run than there are threads")
		}
		// The first tasks end only once they have all begun.
		for begun.Add(1); begun.Load() < threads; {
			time.Sleep(time.Millisecond)
		}
	}
	l.post(func() {
		for range tasks {
			l.started = append(l.started, &env.Work{Compute: true, Run: run, Done: func(env.Span) { done++ }})
		}
	})
	if l.stop(); done != tasks {
		t.Errorf("%d of %d tasks had ended when the loop stopped", done, tasks)
	}
}
