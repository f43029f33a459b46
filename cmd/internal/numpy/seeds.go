package numpy

import (
	"math"
	"math/big"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/variates"
)

// A seedSequence is a script's SeedSequence.
type seedSequence struct {
	entropy python.Value
	key     python.Tuple
	spawned int
	// words and keyWords are what the pool was mixed from.
	words, keyWords []uint32
	pool            variates.Pool
}

var (
	seedSequenceType    = class("random.SeedSequence")
	seedSequenceMethods = &table{name: "numpy.random.SeedSequence"}
)

func init() {
	const largestPool = 1 << 12 // mixing takes the square of it
	seedSequenceType.New = fn("SeedSequence(entropy?, *, spawn_key?, pool_size?, n_children_spawned?)", func(c *call) python.Value {
		size, key := c.intOr("pool_size", variates.PoolSize), python.Tuple{}
		if size < variates.PoolSize || size > largestPool {
			fail(python.ValueError, "The size of the entropy pool should be from %d to %d", variates.PoolSize, largestPool)
		}
		if c.has("spawn_key") {
			key = c.items(c.arg("spawn_key"))
		}
		s := c.newSeeds(c.arg("entropy"), key, size)
		s.spawned = c.intOr("n_children_spawned", 0)
		return s
	}).builtin()
	random.define(python.Members{"SeedSequence": seedSequenceType})
	seedSequenceMethods.add(
		fn("spawn(self, n_children)", func(c *call) python.Value {
			children := c.spawn(instance[*seedSequence](c, "self", seedSequenceType))
			return python.NewList(mapped(children, func(s *seedSequence) python.Value { return s }))
		}),
		fn("generate_state(self, n_words, dtype?)", func(c *call) python.Value {
			dtype, n := c.dtypeOr(tiles.Uint32), c.int("n_words")
			if dtype != tiles.Uint32 && dtype != tiles.Uint64 || n < 0 {
				fail(python.ValueError, "only support uint32 or uint64, and a count of words that is not negative")
			}
			check(python.CheckLength(n))
			words := instance[*seedSequence](c, "self", seedSequenceType).pool.Words(n * dtype.Size() / 4)
			return c.fromMemory(tiles.WrapBytes(dtype, tiles.Wrap(words, len(words)).Bytes(), n))
		}),
	)
}

// asSeeds is a SeedSequence, or one made from entropy.
func (c *call) asSeeds(v python.Value) *seedSequence {
	if s, ok := v.(*seedSequence); ok {
		return s
	}
	return c.newSeeds(v, python.Tuple{}, variates.PoolSize)
}

// newSeeds takes fresh entropy from the session's if it is given nil.
func (c *call) newSeeds(entropy python.Value, key python.Tuple, size int) *seedSequence {
	if entropy == nil {
		fresh := variates.Mix([]uint32{uint32(c.entropy), uint32(c.entropy >> 32)}, nil, variates.PoolSize).PCG64()
		entropy, c.entropy = c.wideInteger([2]uint64{fresh.Uint64(), fresh.Uint64()}), fresh.Uint64()
	}
	s := &seedSequence{entropy: entropy, key: key, words: c.seedWords(nil, entropy), keyWords: c.seedWords(nil, key)}
	s.pool = variates.Mix(s.words, s.keyWords, size)
	return s
}

// seedWords appends the words of an integer, lowest first, or those of each in a sequence.
func (c *call) seedWords(words []uint32, v python.Value) []uint32 {
	if isSequence(v) {
		check(c.th.Nested(func() error {
			for _, item := range c.items(v) {
				words = c.seedWords(words, item)
			}
			return nil
		}))
		return words
	}
	n := python.ToBig(must(c.th.Integer(v)))
	if n.Sign() < 0 {
		fail(python.ValueError, "expected non-negative integer")
	}
	return append(words, variates.WordsOf(n)...)
}

// spawn makes as many children as the argument "n_children" asks for.
func (c *call) spawn(s *seedSequence) []*seedSequence {
	n := c.int("n_children")
	if n < 0 {
		fail(python.ValueError, "n_children must be non-negative")
	}
	check(python.CheckLength(n))
	children := make([]*seedSequence, n)
	for i := range children {
		child, number := *s, python.Int(s.spawned)
		child.key, child.keyWords = append(slices.Clip(s.key), number), c.seedWords(slices.Clip(s.keyWords), number)
		child.pool, child.spawned = variates.Mix(s.words, child.keyWords, len(s.pool)), 0
		children[i] = &child
		s.spawned++
	}
	return children
}

func (*seedSequence) Type() *python.Type { return seedSequenceType }

func (s *seedSequence) Attr(_ *python.Thread, name string) (python.Value, error) {
	return python.Members{
		"entropy": s.entropy, "spawn_key": s.key, "pool_size": python.Int(len(s.pool)), "n_children_spawned": python.Int(s.spawned),
	}[name], nil
}

func (*seedSequence) AttrNames() []string {
	return []string{"entropy", "spawn_key", "pool_size", "n_children_spawned"}
}

func (s *seedSequence) Repr(th *python.Thread) (string, error) {
	return operate(sessionOf(th), func(*call) string {
		text := "SeedSequence(\n"
		for i, shown := range []bool{true, len(s.key) > 0, len(s.pool) != variates.PoolSize, s.spawned != 0} {
			if name := s.AttrNames()[i]; shown {
				text += "    " + name + "=" + must(th.Repr(must(s.Attr(th, name)))) + ",\n"
			}
		}
		return text + ")"
	})
}

// legacyBits is MT19937 as np.random.seed starts it, from one 32-bit integer or a vector of them.
func (c *call) legacyBits(seed python.Value) *bitGenerator {
	if seed == nil {
		return newBits(true, c.asSeeds(nil))
	}
	isKey := isSequence(seed)
	if a, ok := seed.(*array); ok && a.size() == 1 {
		seed, isKey = c.item(a), false
	}
	words := mapped(c.oneOrMany(seed), func(v python.Value) uint32 {
		if isSequence(v) {
			fail(python.ValueError, "Seed array must be 1-d")
		}
		n := python.ToBig(must(c.th.Integer(v)))
		if n.Sign() < 0 || n.Cmp(big.NewInt(math.MaxUint32)) > 0 {
			fail(python.ValueError, "Seed must be between 0 and 2**32 - 1")
		}
		return uint32(n.Uint64())
	})
	bits := &bitGenerator{twister: true}
	switch {
	case len(words) == 0:
		fail(python.ValueError, "Seed must be non-empty")
	case isKey:
		bits.stream.SetSource(variates.TwisterOf(words))
	default:
		bits.stream.SetSource(variates.Twister(words[0]))
	}
	return bits
}
