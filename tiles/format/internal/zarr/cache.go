package zarr

import (
	"container/list"
	"runtime"
	"sync"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

// spareBytes bounds the chunks that wait to be read further, and those of an output that wait to be completed.
const spareBytes = 16 << 20

// crowded reports whether waiting chunks take too much memory. Each thread may have one, however large.
func crowded(chunks, bytes int) bool { return bytes > spareBytes && chunks > runtime.GOMAXPROCS(0) }

// decoded serves every array in the process.
var decoded = cache{entries: map[place]*entry{}}

// cache keeps a decoded chunk until as many elements have been read as it has, or its room is needed.
type cache struct {
	mutex   sync.Mutex
	entries map[place]*entry
	recent  list.List // of *entry, the latest first
	bytes   int
}

// place identifies a chunk, a shard or a shard's index.
type place struct {
	array    *Array
	key      string
	pipeline *pipeline
}

type entry struct {
	at              place
	link            *list.Element // nil once it has left the cache
	size            int
	readers, unread int

	once   sync.Once
	buffer *raw.Buffer
	data   []byte
	err    error
}

// get decodes the chunk, unless another reader has.
func (e *entry) get(decode func(into []byte) ([]byte, error)) ([]byte, error) {
	e.once.Do(func() {
		e.buffer = raw.Borrow(e.size)
		e.data, e.err = decode(e.buffer.Bytes)
	})
	return e.data, e.err
}

// hold finds or adds an entry, which stays valid until it is released.
func (c *cache) hold(at place, size, elements int) *entry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	e := c.entries[at]
	if e == nil {
		e = &entry{at: at, size: size, unread: elements}
		c.entries[at], e.link = e, c.recent.PushFront(e)
		c.bytes += size
	}
	e.readers++
	c.recent.MoveToFront(e.link)
	for crowded(len(c.entries), c.bytes) {
		c.drop(c.recent.Back().Value.(*entry))
	}
	return e
}

// release ends a hold, in which some elements were read.
func (c *cache) release(e *entry, elements int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	e.readers--
	if e.unread -= elements; e.unread <= 0 || e.err != nil || e.link == nil {
		c.drop(e)
	}
}

// drop takes an entry out of the cache, and frees its memory if no one holds it.
func (c *cache) drop(e *entry) {
	if e.link != nil {
		c.recent.Remove(e.link)
		delete(c.entries, e.at)
		e.link, c.bytes = nil, c.bytes-e.size
	}
	if e.readers == 0 {
		e.buffer.Return()
	}
}

func (c *cache) forget(a *Array) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for at, e := range c.entries {
		if at.array == a {
			c.drop(e)
		}
	}
}
