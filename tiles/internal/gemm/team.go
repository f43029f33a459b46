package gemm

// grainBytes of a matrix take long enough to read that another thread is worth asking.
const grainBytes = 64 << 10

// Team lets idle threads help with a product that streams a large matrix past a few vectors.
// That changes no bit of the result. A team serves one product at a time.
type Team struct {
	// Divide calls run, perhaps on several threads, for ranges that cover the items, each of at least grain.
	Divide func(items, grain int, run func(lo, hi int))

	work dotWork
	run  func(lo, hi int)
}

func (t *Team) dots(w dotWork, rows int) {
	grain := grainBytes/(4*w.depth*w.size) + 1
	groups := rows / 4
	if t == nil || t.Divide == nil || groups < 2*grain {
		w.rows(0, rows)
		return
	}
	if t.work = w; t.run == nil {
		t.run = func(lo, hi int) { t.work.rows(4*lo, 4*hi) }
	}
	t.Divide(groups, grain, t.run)
	if rows > 4*groups {
		w.rows(4*groups, rows)
	}
}
