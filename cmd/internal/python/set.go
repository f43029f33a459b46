package python

// A Set is a set or a frozenset. It probes and grows as CPython's does, so
// that a set of numbers iterates and prints in the same order.
type Set struct {
	table  []setEntry // its length is a power of two
	size   int
	filled int // entries that are or were in use
	finger int // where pop looks next
	frozen bool
	digest uint64 // a frozenset's hash, or 0 until that is asked for
}

type setEntry struct {
	hash    uint64
	key     Value
	deleted bool
}

var (
	setType       = &Type{Name: "set"}
	frozensetType = &Type{Name: "frozenset"}
)

const minSetTable = 8

func emptySet(frozen bool) *Set {
	both := new(struct {
		Set
		entries [minSetTable]setEntry
	})
	both.table, both.frozen = both.entries[:], frozen
	return &both.Set
}

// newSet returns a set of the items of source, which may be nil.
func (th *Thread) newSet(source Value, frozen bool) (*Set, error) {
	s := emptySet(frozen)
	if source == nil {
		return s, nil
	}
	return s, s.update(th, source)
}

func (th *Thread) asSet(v Value) (*Set, error) {
	if s, ok := v.(*Set); ok {
		return s, nil
	}
	return th.newSet(v, false)
}

// Type returns set or frozenset.
func (s *Set) Type() *Type {
	if s.frozen {
		return frozensetType
	}
	return setType
}

// Len implements [HasLen].
func (s *Set) Len(*Thread) (int, error) { return s.size, nil }

// probe visits the entries where hash may be, until visit returns true.
func (s *Set) probe(hash uint64, visit func(*setEntry) bool) {
	const run = 9 // neighbours tried before a jump
	mask := uint64(len(s.table) - 1)
	for i, perturb := hash&mask, hash>>5; ; i, perturb = (i*5+1+perturb)&mask, perturb>>5 {
		for j := i; j == i || j <= i+run && i+run <= mask; j++ {
			if visit(&s.table[j]) {
				return
			}
		}
	}
}

// find returns the entry that holds key or, failing that, the one to put it in.
func (s *Set) find(th *Thread, key Value) (found *setEntry, hash uint64, err error) {
	if hash, err = th.hash(key); err != nil {
		return nil, 0, err
	}
	if e := &s.table[hash&uint64(len(s.table)-1)]; e.key == nil && !e.deleted || e.hash == hash && e.key != nil && Same(e.key, key) {
		return e, hash, nil
	}
	s.probe(hash, func(e *setEntry) (stop bool) {
		switch {
		case e.deleted:
			found = e
		case e.key == nil:
			if found == nil {
				found = e
			}
			return true
		case e.hash == hash:
			if stop, err = th.sameKey(e.key, key); stop {
				found = e
			}
		}
		return stop || err != nil
	})
	return found, hash, err
}

// Contains implements [Container].
func (s *Set) Contains(th *Thread, key Value) (bool, error) {
	e, _, err := s.find(th, key)
	return err == nil && e.key != nil, err
}

func (s *Set) add(th *Thread, key Value) error {
	e, hash, err := s.find(th, key)
	if err != nil || e.key != nil {
		return err
	}
	if !e.deleted {
		s.filled++
	}
	*e = setEntry{hash: hash, key: key}
	s.size++
	if s.filled*5 >= (len(s.table)-1)*3 {
		s.resize(s.roomToGrow())
	}
	return CheckLength(s.size)
}

func (s *Set) roomToGrow() int {
	if s.size > 50000 {
		return 2 * s.size
	}
	return 4 * s.size
}

func (s *Set) resize(room int) {
	n := minSetTable
	for n <= room {
		n *= 2
	}
	old := s.table
	s.table, s.filled = make([]setEntry, n), s.size
	s.place(old)
}

// place inserts entries that are known to be distinct and absent.
func (s *Set) place(entries []setEntry) {
	for _, entry := range entries {
		if entry.key == nil {
			continue
		}
		s.probe(entry.hash, func(e *setEntry) bool {
			free := e.key == nil
			if free {
				*e = entry
			}
			return free
		})
	}
}

func (s *Set) discard(th *Thread, key Value) (found bool, err error) {
	e, _, err := s.find(th, key)
	if err != nil || e.key == nil {
		return false, err
	}
	*e = setEntry{deleted: true}
	s.size--
	return true, nil
}

func (s *Set) reserve(more int) {
	if (s.filled+more)*5 >= (len(s.table)-1)*3 {
		s.resize(2 * (s.size + more))
	}
}

func (s *Set) update(th *Thread, source Value) error {
	switch other := source.(type) {
	case *Dict:
		s.reserve(other.size)
	case *Set:
		if other == s || other.size == 0 {
			return nil
		}
		s.reserve(other.size)
		if s.filled == 0 {
			s.size, s.filled = other.size, other.size
			if len(s.table) == len(other.table) && other.filled == other.size {
				copy(s.table, other.table)
			} else {
				s.place(other.table)
			}
			return nil
		}
		for _, e := range other.table {
			if e.key != nil {
				if err := s.add(th, e.key); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return th.Each(source, func(key Value) error { return s.add(th, key) })
}

// Iter implements [Iterable].
func (s *Set) Iter(*Thread) (Iterator, error) {
	i, size := 0, s.size
	return func() (Value, error) {
		if s.size != size {
			return nil, Errorf(RuntimeError, "Set changed size during iteration")
		}
		for i < len(s.table) {
			if i++; s.table[i-1].key != nil {
				return s.table[i-1].key, nil
			}
		}
		return nil, nil
	}, nil
}

func (s *Set) pop(th *Thread) (Value, error) {
	if s.size == 0 {
		return nil, th.Raise(KeyError, Str("pop from an empty set"))
	}
	i := s.finger % len(s.table)
	for s.table[i].key == nil {
		i = (i + 1) % len(s.table)
	}
	key := s.table[i].key
	s.table[i], s.size, s.finger = setEntry{deleted: true}, s.size-1, i+1
	return key, nil
}

// hash is that of a frozenset, which does not depend on the order of its items.
func (s *Set) hash() (sum uint64) {
	if s.digest != 0 {
		return s.digest
	}
	for _, e := range s.table {
		if e.key != nil {
			sum ^= (e.hash ^ 89869747 ^ e.hash<<16) * 3644798167
		}
	}
	sum ^= uint64(s.size+1) * 1927868237
	sum ^= sum>>11 ^ sum>>25
	s.digest = sum*69069 + 907133923
	return s.digest
}

// Repr implements [HasRepr].
func (s *Set) Repr(th *Thread) (string, error) {
	items, err := th.Items(s)
	switch {
	case err != nil:
		return "", err
	case len(items) == 0:
		return s.Type().Name + "()", nil
	case s.frozen:
		return th.reprItems("frozenset({", items, "})")
	}
	return th.reprItems("{", items, "}")
}
