package python

import (
	"math"
	"math/big"
	"math/bits"
	"reflect"

	"github.com/zeebo/xxh3"
)

// Numbers and tuples hash as in CPython, because that decides the order of a set.
const hashModulus = 1<<61 - 1

func (th *Thread) hash(key Value) (uint64, error) {
	switch v := key.(type) {
	case Str:
		return xxh3.HashString(string(v)), nil
	case Int:
		if uint64(v) < hashModulus {
			return uint64(v), nil
		}
		return signedHash(magnitude(v)%hashModulus, v < 0), nil
	case Bool:
		return uint64(v.asInt()), nil
	case Float:
		if v != v { // as in CPython, so that many NaNs do not collide
			return address(key), nil
		}
		return floatHash(float64(v)), nil
	case *BigInt:
		rest := new(big.Int).Rem(v.Big(), big.NewInt(hashModulus))
		return th.hash(Int(rest.Int64()))
	case Tuple:
		return th.tupleHash(v)
	case Range:
		return th.tupleHash(v.essence())
	case Slice:
		return th.tupleHash(v.parts())
	case *singleton:
		return 0xfca86420 + v.serial, nil
	}
	return th.otherHash(key)
}

func (th *Thread) otherHash(v Value) (uint64, error) {
	switch v := v.(type) {
	case *Set:
		if v.frozen {
			return v.hash(), nil
		}
	case *instance:
		return v.hash(th)
	case HasKey:
		key, err := v.Key(th)
		if err != nil {
			return 0, err
		}
		if f, ok := key.(Float); ok && f != f {
			return address(v.(Value)), nil
		}
		if key != nil {
			return th.hash(key)
		}
	case *List, HasBinary:
	default:
		if r := reflect.ValueOf(v); r.Kind() == reflect.Pointer {
			return uint64(r.Pointer()) >> 4, nil
		}
		return 0, nil
	}
	return 0, Errorf(TypeError, "unhashable type: '%s'", v.Type().Name)
}

func signedHash(h uint64, negative bool) uint64 {
	if !negative {
		return h
	}
	if h == 1 { // CPython keeps -1 for errors
		h = 2
	}
	return -h
}

// floatHash is f modulo hashModulus, so that equal ints and floats hash alike.
func floatHash(f float64) uint64 {
	if math.IsInf(f, 0) {
		return signedHash(314159, f < 0)
	}
	fraction, exponent := math.Frexp(math.Abs(f))
	mantissa := uint64(fraction * (1 << 53))
	turn := ((exponent-53)%61 + 61) % 61
	return signedHash(mantissa<<turn&hashModulus|mantissa>>(61-turn), f < 0)
}

// tupleHash is one lane of xxHash64 over the items' hashes.
func (th *Thread) tupleHash(items Tuple) (uint64, error) {
	const prime1, prime2, prime5 = 11400714785074694791, 14029467366897019727, 2870177450012600261
	if err := th.descend(); err != nil {
		return 0, err
	}
	defer th.ascend()
	sum := uint64(prime5)
	for _, item := range items {
		h, err := th.hash(item)
		if err != nil {
			return 0, err
		}
		sum = bits.RotateLeft64(sum+h*prime2, 31) * prime1
	}
	return sum + (uint64(len(items)) ^ (prime5 ^ 3527539)), nil
}

// sameKey compares two keys whose hashes are equal.
func (th *Thread) sameKey(x, y Value) (equal bool, err error) {
	if Same(x, y) {
		return true, nil
	}
	if _, _, ok := tuples(x, y); ok {
		return th.Compare(Eq, x, y)
	}
	if x, err = th.plainKey(x); err != nil {
		return false, err
	}
	if y, err = th.plainKey(y); err != nil {
		return false, err
	}
	return th.Compare(Eq, x, y)
}

func (th *Thread) plainKey(v Value) (Value, error) {
	if foreign, ok := v.(HasKey); ok {
		return foreign.Key(th)
	}
	return v, nil
}
