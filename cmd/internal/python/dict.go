package python

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// A Dict is a dict. It keeps its keys in the order of their insertion.
// A foreign type that embeds a *Dict, and has [DictType] as a base, is a dict too.
//
// Each entry has a hold on its [Counted] value, which a script's assignment to the entry releases.
// So the methods hold every value that they store or give out, for callers that know nothing of holds.
type Dict struct {
	entries []dictEntry
	table   []int32 // open addressing: 0 is empty, and otherwise 1 + a place in entries; nil for a short dict
	first   int     // the entries before it are deleted
	filled  int     // entries made since the last rebuild
	size    int
}

// maxScanned is how many entries a dict searches one by one.
const maxScanned = 8

// A dictEntry has a nil key once it is deleted.
type dictEntry struct {
	hash       uint64
	key, value Value
}

// A mapping is a Dict or something that embeds one.
type mapping interface {
	Value
	dict() *Dict
}

// NewDict returns an empty dict.
func NewDict() *Dict { return &Dict{} }

// AsDict returns the dict that v is or embeds, or nil.
func AsDict(v Value) *Dict {
	if m, ok := v.(mapping); ok {
		return m.dict()
	}
	return nil
}

func (d *Dict) dict() *Dict { return d }

// Type returns dict.
func (*Dict) Type() *Type { return DictType }

// Len implements [HasLen].
func (d *Dict) Len(*Thread) (int, error) { return d.size, nil }

// All returns the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for _, e := range d.entries[d.first:] {
			if e.key != nil && !yield(e.key, hold(e.value)) {
				return
			}
		}
	}
}

// firstSlot mixes the hash, since that of an int is the int itself.
func (d *Dict) firstSlot(hash uint64) int {
	slot, _ := bits.Mul64(hash*0x9e3779b97f4a7c15, uint64(len(d.table)))
	return int(slot)
}

// find returns the entry for key, or nil.
func (d *Dict) find(th *Thread, key Value) (found *dictEntry, hash uint64, err error) {
	if hash, err = th.hash(key); err != nil {
		return nil, 0, err
	}
	i, err := d.locate(th, key, hash)
	if i < 0 || i >= len(d.entries) { // a script's __eq__ may have emptied the dict
		return nil, hash, err
	}
	return &d.entries[i], hash, err
}

// locate returns the place of key among the entries, or -1.
func (d *Dict) locate(th *Thread, key Value, hash uint64) (int, error) {
	if d.table == nil {
		entries := d.entries
		for i := range entries {
			if e := &entries[i]; e.hash == hash && e.key != nil {
				if same, err := th.sameKey(e.key, key); same || err != nil {
					return i, err
				}
			}
		}
		return -1, nil
	}
	for table, slot := d.table, d.firstSlot(hash); table[slot] != 0; slot = (slot + 1) & (len(table) - 1) {
		i := int(table[slot]) - 1
		if i >= len(d.entries) {
			continue // popitem took it
		}
		if e := &d.entries[i]; e.hash == hash && e.key != nil {
			if same, err := th.sameKey(e.key, key); same || err != nil {
				return i, err
			}
		}
	}
	return -1, nil
}

// Get returns the value for key, or nil.
func (d *Dict) Get(th *Thread, key Value) (Value, error) {
	e, _, err := d.find(th, key)
	if e == nil || err != nil {
		return nil, err
	}
	return hold(e.value), nil
}

// Slot returns the place of key's value, which is good until the dict next changes, or nil. It is only for values that are not [Counted].
func (d *Dict) Slot(th *Thread, key Value) (*Value, error) {
	e, _, err := d.find(th, key)
	if e == nil || err != nil {
		return nil, err
	}
	return &e.value, nil
}

// GetItem implements [HasGetItem].
func (d *Dict) GetItem(th *Thread, key Value) (Value, error) {
	v, err := d.Get(th, key)
	if v == nil && err == nil {
		err = th.Raise(KeyError, key)
	}
	return v, err
}

// Contains implements [Container].
func (d *Dict) Contains(th *Thread, key Value) (bool, error) {
	e, _, err := d.find(th, key)
	return e != nil && err == nil, err
}

// SetItem implements [HasSetItem].
func (d *Dict) SetItem(th *Thread, key, v Value) error {
	_, err := d.replace(th, key, hold(v))
	return err
}

// replace takes over a hold on v, and gives that on the old value, which may be nil.
func (d *Dict) replace(th *Thread, key, v Value) (old Value, err error) {
	e, hash, err := d.find(th, key)
	if err != nil {
		return nil, err
	}
	if e != nil {
		old, e.value = e.value, v
		return old, nil
	}
	return nil, d.insert(key, hash, v)
}

// insert adds a key that is absent.
func (d *Dict) insert(key Value, hash uint64, v Value) error {
	if d.filled >= max(len(d.table)/2, maxScanned) {
		if err := CheckLength(d.size + 1); err != nil {
			return err
		}
		d.rebuild()
	}
	d.entries = append(d.entries, dictEntry{hash, key, v})
	d.link(len(d.entries) - 1)
	d.size++
	return nil
}

func (d *Dict) link(i int) {
	if d.filled++; d.table == nil {
		return
	}
	slot := d.firstSlot(d.entries[i].hash)
	for d.table[slot] != 0 {
		slot = (slot + 1) & (len(d.table) - 1)
	}
	d.table[slot] = int32(i + 1)
}

// rebuild drops the deleted entries and makes room for more.
func (d *Dict) rebuild() {
	d.entries = slices.DeleteFunc(d.entries, func(e dictEntry) bool { return e.key == nil })
	d.table, d.first, d.filled = nil, 0, 0
	if d.size >= maxScanned/2 {
		d.table = make([]int32, 1<<bits.Len(uint(3*d.size)))
		d.entries = slices.Grow(d.entries, len(d.table)/2-d.size)
	}
	for i := range d.entries {
		d.link(i)
	}
}

// Pop removes key and returns its value. Without a fallback, a missing key is an error.
func (d *Dict) Pop(th *Thread, key, fallback Value) (Value, error) {
	e, _, err := d.find(th, key)
	switch {
	case err != nil:
		return nil, err
	case e == nil && fallback == nil:
		return nil, th.Raise(KeyError, key)
	case e == nil:
		return fallback, nil
	}
	v := e.value
	*e = dictEntry{}
	d.size--
	for d.first < len(d.entries) && d.entries[d.first].key == nil {
		d.first++
	}
	return v, nil
}

func (d *Dict) popLast(th *Thread) (Value, error) {
	for n := len(d.entries) - 1; n >= d.first; n-- {
		e := d.entries[n]
		d.entries[n], d.entries = dictEntry{}, d.entries[:n]
		if e.key != nil {
			d.size--
			return NewTuple(e.key, e.value), nil
		}
	}
	return nil, th.Raise(KeyError, Str("popitem(): dictionary is empty"))
}

// Copy returns a shallow copy.
func (d *Dict) Copy() *Dict {
	for _, e := range d.entries {
		hold(e.value)
	}
	return &Dict{slices.Clone(d.entries), slices.Clone(d.table), d.first, d.filled, d.size}
}

// Update adds the items of each source that is not nil: a dict, or an iterable of pairs.
func (d *Dict) Update(th *Thread, sources ...Value) error {
	for _, source := range sources {
		if source == nil {
			continue
		}
		if other := AsDict(source); other != nil {
			if err := d.merge(th, other); err != nil {
				return err
			}
			continue
		}
		if items := source.Type().Methods["items"]; items != nil {
			var err error
			if source, err = th.Call(items, source); err != nil {
				return err
			}
		}
		if err := d.addPairs(th, source); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dict) merge(th *Thread, other *Dict) error {
	for key, v := range other.All() {
		if err := d.SetItem(th, key, v); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dict) addPairs(th *Thread, pairs Value) error {
	count := 0
	return th.Each(pairs, func(item Value) error {
		pair, err := th.borrowItems(item)
		if err != nil {
			return err
		}
		if len(pair) != 2 {
			return Errorf(ValueError, "dictionary update sequence element #%d has length %d; 2 is required", count, len(pair))
		}
		count++
		return d.SetItem(th, pair[0], pair[1])
	})
}

// Iter implements [Iterable].
func (d *Dict) Iter(th *Thread) (Iterator, error) { return (&dictView{d, keysType}).Iter(th) }

// Binary implements [HasBinary].
func (d *Dict) Binary(th *Thread, op Op, other Value, reflected bool) (Value, error) {
	switch right := AsDict(other); {
	case right == nil || reflected:
	case op == Or:
		merged := d.Copy()
		return orError(merged, merged.Update(th, right))
	case op == Eq || op == Ne:
		equal, err := d.equal(th, right)
		return boolResult(equal == (op == Eq), err)
	}
	return nil, nil
}

// InPlace implements [HasInPlace].
func (d *Dict) InPlace(th *Thread, op Op, other Value) (Value, error) {
	if op != Or {
		return nil, nil
	}
	return orError(d, d.Update(th, other))
}

func (d *Dict) equal(th *Thread, other *Dict) (bool, error) {
	if err := th.descend(); err != nil {
		return false, err
	}
	defer th.ascend()
	if d.size != other.size {
		return false, nil
	}
	for key, v := range d.All() {
		if has, err := other.hasItem(th, key, v); !has || err != nil {
			return false, err
		}
	}
	return true, nil
}

func (d *Dict) hasItem(th *Thread, key, v Value) (bool, error) {
	found, err := d.Get(th, key)
	if found == nil || err != nil {
		return false, err
	}
	return th.Equal(found, v)
}

// Repr implements [HasRepr].
func (d *Dict) Repr(th *Thread) (string, error) {
	return th.reprOnce(d, "{...}", func() (string, error) {
		parts := make([]string, 0, d.size)
		for key, v := range d.All() {
			pair, err := th.reprJoin(": ", key, v)
			if err != nil {
				return "", err
			}
			parts = append(parts, pair)
		}
		return "{" + strings.Join(parts, ", ") + "}", nil
	})
}
