package numpy

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"

	"github.com/troupe-array/troupe/cmd/internal/python"
	"github.com/troupe-array/troupe/plans/expr"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
	"github.com/troupe-array/troupe/tiles/variates"
)

// A bitGenerator is a script's PCG64 or MT19937. The generators that wrap one share its stream.
type bitGenerator struct {
	stream  expr.Stream
	twister bool
	seeds   *seedSequence // nil after np.random.seed's kind of seeding
	// one is room for a single value, so that drawing it allocates nothing.
	one resident.Bits
}

var (
	bitGeneratorType = class("random.BitGenerator")
	pcgType          = class("random.PCG64", bitGeneratorType)
	twisterType      = class("random.MT19937", bitGeneratorType)

	bitGeneratorMethods = &table{name: "numpy.random.BitGenerator"}
)

func init() {
	random.define(python.Members{"BitGenerator": bitGeneratorType, "PCG64": pcgType, "MT19937": twisterType})
	random.hints = map[string]string{}
	for name := range strings.FieldsSeq("PCG64DXSM Philox SFC64") {
		random.hints[name] = "troupe's bit generators are PCG64 and MT19937"
	}
	for _, class := range []*python.Type{pcgType, twisterType} {
		class.New = fn(class.ShortName()+"(seed?)", func(c *call) python.Value {
			return newBits(class == twisterType, c.asSeeds(c.arg("seed")))
		}).builtin()
	}
	const onlyPCG = "Only PCG64 has it."
	bitGeneratorMethods.add(
		fn("spawn(self, n_children)", func(c *call) python.Value {
			return python.NewList(mapped(c.spawnBits(c.ownBits()), func(bits *bitGenerator) python.Value { return bits }))
		}),
		fn("advance(self, delta)", func(c *call) python.Value { return c.advance(c.ownBits(), c.need("delta")) }).differs(onlyPCG),
		fn("jumped(self, jumps?)", func(c *call) python.Value {
			golden := c.wideInteger([2]uint64{0x9e3779b97f4a7c15, 0xf39cc0605cedc835})
			copied := newBits(c.ownBits().twister, c.asSeeds(nil))
			copied.stream.SetSource(must(c.source(c.ownBits()).State().Source()))
			return c.advance(copied, must(c.th.Binary(python.Mul, golden, python.Int(c.intOr("jumps", 1)))))
		}).differs(onlyPCG),
		fn("random_raw(self, size?)", func(c *call) python.Value {
			last := python.FromUint64(math.MaxUint64)
			if c.ownBits().twister {
				last = python.Int(math.MaxUint32)
			}
			sampler := must(variates.Find("integers_to", false, uint8(tiles.Uint64)))
			return c.draw(&generator{bits: c.ownBits()}, sampler, c.ints("size"), python.Int(0), last)
		}),
	)
}

func newBits(twister bool, seeds *seedSequence) *bitGenerator {
	bits := &bitGenerator{twister: twister, seeds: seeds}
	if twister {
		bits.stream.SetSource(seeds.pool.MT19937())
	} else {
		bits.stream.SetSource(seeds.pool.PCG64())
	}
	return bits
}

func (c *call) ownBits() *bitGenerator { return instance[*bitGenerator](c, "self", bitGeneratorType) }

func (c *call) spawnBits(parent *bitGenerator) []*bitGenerator {
	if parent.seeds == nil {
		fail(python.TypeError, "The underlying SeedSequence does not implement spawning.")
	}
	return mapped(c.spawn(parent.seeds), func(s *seedSequence) *bitGenerator { return newBits(parent.twister, s) })
}

func (c *call) advance(bits *bitGenerator, steps python.Value) *bitGenerator {
	if bits.twister {
		refuse("MT19937 cannot jump in troupe; use spawn for independent streams")
	}
	words := c.wideWords(steps)
	c.source(bits).Advance(words[0], words[1])
	return bits
}

// wideWords is an integer modulo 2¹²⁸, high word first.
func (c *call) wideWords(v python.Value) [2]uint64 {
	n := new(big.Int).Mod(python.ToBig(must(c.th.Integer(v))), new(big.Int).Lsh(big.NewInt(1), 128))
	data := n.FillBytes(make([]byte, 16))
	return [2]uint64{binary.BigEndian.Uint64(data), binary.BigEndian.Uint64(data[8:])}
}

func (c *call) wideInteger(words [2]uint64) python.Value {
	high := must(c.th.Binary(python.LShift, python.FromUint64(words[0]), python.Int(64)))
	return must(c.th.Binary(python.Or, high, python.FromUint64(words[1])))
}

func (b *bitGenerator) Type() *python.Type {
	if b.twister {
		return twisterType
	}
	return pcgType
}

func (b *bitGenerator) Attr(th *python.Thread, name string) (python.Value, error) {
	switch {
	case name == "state":
		return operate(sessionOf(th), func(c *call) python.Value { return c.stateOf(b) })
	case name != "seed_seq":
		return nil, nil
	case b.seeds == nil:
		return python.None, nil
	}
	return b.seeds, nil
}

func (*bitGenerator) AttrNames() []string { return []string{"seed_seq", "state"} }

func (b *bitGenerator) SetAttr(th *python.Thread, name string, v python.Value) error {
	if name != "state" {
		return python.Errorf(python.AttributeError, "only the state of a bit generator can be set, not '%s'", name)
	}
	state, err := operate(sessionOf(th), func(c *call) *variates.Source { return must(c.parseState(b, v).Source()) })
	if err == nil {
		b.stream.SetSource(state)
	}
	return err
}

func bitOf(set bool) python.Int {
	if set {
		return 1
	}
	return 0
}

// stateOf is a bit generator's attribute "state".
func (c *call) stateOf(bits *bitGenerator) *python.Dict {
	state, name := c.source(bits).State(), python.Str(bits.Type().ShortName())
	if bits.twister {
		key := c.fromMemory(tiles.Wrap(state.Key, len(state.Key)))
		return c.dict([]string{"bit_generator", "state"}, name, c.dict([]string{"key", "pos"}, key, python.Int(state.Used)))
	}
	inner := c.dict([]string{"state", "inc"}, c.wideInteger(state.Position), c.wideInteger(state.Increment))
	return c.dict([]string{"bit_generator", "state", "has_uint32", "uinteger"}, name, inner, bitOf(state.HasHalf), python.Int(state.Half))
}

// parseState reads what stateOf or legacyState makes.
func (c *call) parseState(bits *bitGenerator, v python.Value) (state variates.State) {
	entry := func(dict python.Value, key string) python.Value { return must(c.th.GetItem(dict, python.Str(key))) }
	if python.AsDict(v) == nil {
		fail(python.TypeError, "state must be a dict")
	}
	optional := func(key string) python.Value { return must(python.AsDict(v).Get(c.th, python.Str(key))) }
	if name, _ := optional("bit_generator").(python.Str); string(name) != bits.Type().ShortName() {
		fail(python.ValueError, "state must be for a %s RNG", bits.Type().ShortName())
	}
	if inner := entry(v, "state"); bits.twister {
		state.Key = append([]uint32{}, tiles.Values[uint32](c.values(c.literal(entry(inner, "key"), tiles.Uint32)))...)
		state.Used = c.index(entry(inner, "pos"))
	} else {
		state.Position, state.Increment = c.wideWords(entry(inner, "state")), c.wideWords(entry(inner, "inc"))
		state.HasHalf, state.Half = c.index(entry(v, "has_uint32")) != 0, uint32(c.index(entry(v, "uinteger")))
	}
	if state.HasGauss = must(c.th.Flag(optional("has_gauss"))); state.HasGauss {
		state.Gauss = c.float(entry(v, "gauss"))
	}
	return state
}

func legacyState(c *call) python.Value {
	bits := c.generator().bits
	state := c.source(bits).State()
	if c.flagOr("legacy", true) && bits.twister {
		key := c.fromMemory(tiles.Wrap(state.Key, len(state.Key)))
		return python.Tuple{python.Str("MT19937"), key, python.Int(state.Used), bitOf(state.HasGauss), python.Float(state.Gauss)}
	}
	dict := c.stateOf(bits)
	check(dict.Update(c.th, c.dict([]string{"has_gauss", "gauss"}, bitOf(state.HasGauss), python.Float(state.Gauss))))
	return dict
}

func setLegacyState(c *call) python.Value {
	state := c.need("state")
	if isSequence(state) {
		items := c.items(state)
		if len(items) == 3 {
			items = append(items, python.Int(0), python.Float(0))
		}
		if len(items) != 5 {
			fail(python.ValueError, "a state has 3 or 5 items, not %d", len(items))
		}
		inner := c.dict([]string{"key", "pos"}, items[1], items[2])
		state = c.dict([]string{"bit_generator", "state", "has_gauss", "gauss"}, items[0], inner, items[3], items[4])
	}
	check(c.generator().bits.SetAttr(c.th, "state", state))
	return nil
}
