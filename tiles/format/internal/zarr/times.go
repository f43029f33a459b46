package zarr

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// A clock turns the numbers of the CF conventions, such as "days since 1850-01-01", into times as xarray does.
type clock struct {
	dtype tiles.DType
	// step is what a stored 1 stands for, and tick what a 1 of the result does.
	step, tick time.Duration
	// The origin is so many steps after 1970, and then the rest.
	steps int64
	rest  time.Duration
}

var (
	stepNames = map[time.Duration][]string{
		24 * time.Hour: {"day", "d"}, time.Hour: {"hour", "hr", "h"}, time.Minute: {"minute", "min"}, time.Second: {"second", "sec", ""},
		time.Millisecond: {"millisecond", "msec"}, time.Microsecond: {"microsecond", "usec"}, time.Nanosecond: {"nanosecond"},
	}
	originPattern = regexp.MustCompile(`^(\d{1,4})(?:-(\d\d?)(?:-(\d\d?))?)?(?:[ t]+(\d\d?)(?::(\d\d?)(?::(\d\d?)(\.\d*)?)?)?)? *` +
		`(?:z|utc|gmt|([+-]?)(\d\d?)(?::?(\d\d))?)?$`)
)

// clockOf reads an array's attributes. Times of another calendar stay numbers, since datetime64 cannot hold their dates.
func clockOf(attributes object) (c *clock, ok bool) {
	text, _ := attributes[units].(string)
	unit, origin, since := strings.Cut(strings.ToLower(strings.TrimSpace(text)), " since ")
	c = &clock{dtype: tiles.Datetime64(tiles.Nanosecond), tick: time.Nanosecond}
	for step, names := range stepNames {
		if unit != "" && slices.Contains(names, strings.TrimSuffix(strings.TrimSpace(unit), "s")) {
			c.step = step
		}
	}
	if c.step == 0 {
		return nil, false
	}
	if !since { // only xarray's mark tells a duration from any other measurement
		name, _ := attributes[trueDType].(string)
		dtype, err := tiles.ParseDType(name)
		if err != nil || !strings.HasPrefix(name, "timedelta64") || dtype.Unit() < tiles.Second {
			return nil, false
		}
		c.dtype, c.tick = dtype, dtype.Unit().Duration()
		return c, true
	}
	name, _ := attributes[calendar].(string)
	name = cmp.Or(strings.ToLower(name), "standard")
	start, ok := parseOrigin(strings.TrimSpace(origin), name != "proleptic_gregorian")
	if !ok || !slices.Contains([]string{"standard", "gregorian", "proleptic_gregorian"}, name) || !c.setOrigin(start) {
		return nil, false
	}
	return c, true
}

// parseOrigin takes a date before 15 October 1582 for a Julian one, if the calendar is mixed.
func parseOrigin(text string, mixed bool) (origin time.Time, ok bool) {
	fields := originPattern.FindStringSubmatch(text)
	if fields == nil {
		return origin, false
	}
	number := func(i int, otherwise string) int {
		n, _ := strconv.Atoi(cmp.Or(fields[i], otherwise))
		return n
	}
	year, month, day := number(1, ""), number(2, "1"), number(3, "1")
	if month < 1 || month > 12 || day < 1 || day > 31 {
		return origin, false
	}
	origin = time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC)
	if mixed && origin.AddDate(0, 0, day-1).Before(time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC)) {
		if month < 3 {
			year--
		}
		day += year/100 - year/400 - 2
	}
	fraction, _ := strconv.Atoi((strings.TrimPrefix(fields[7], ".") + "000000000")[:9])
	zone := 60*number(9, "") + number(10, "")
	if fields[8] == "-" {
		zone = -zone
	}
	return time.Date(origin.Year(), origin.Month(), day, number(4, ""), number(5, "")-zone, number(6, ""), fraction, time.UTC), true
}

// setOrigin counts in steps, since the origin may lie far outside what nanoseconds can count.
func (c *clock) setOrigin(origin time.Time) bool {
	seconds, nanoseconds := origin.Unix(), time.Duration(origin.Nanosecond())
	if length := int64(c.step / time.Second); length > 0 {
		c.steps, c.rest = seconds/length, time.Duration(seconds%length)*time.Second+nanoseconds
		return true
	}
	steps, ok := multiplyAdd(seconds, int64(time.Second/c.step), int64(nanoseconds/c.step))
	c.steps, c.rest = steps, nanoseconds%c.step
	return ok
}

// multiplyAdd is a*b + c for a positive b, if that is a time.
func multiplyAdd(a, b, c int64) (int64, bool) {
	sum := a*b + c
	return sum, a <= math.MaxInt64/b && a >= math.MinInt64/b && sum > a*b == (c > 0) && sum != tiles.NaT
}

// at is the time that so many steps, and a fraction of one, stand for.
func (c *clock) at(steps int64, fraction float64) (int64, bool) {
	steps, ok := multiplyAdd(steps, 1, c.steps)
	if c.step < c.tick {
		return steps / int64(c.tick/c.step), ok
	}
	rest := c.rest + time.Duration(math.Round(fraction*float64(c.step)))
	count, fits := multiplyAdd(steps, int64(c.step/c.tick), int64(rest/c.tick))
	return count, ok && fits
}

// unpackTimes works in place, from the end.
func (u *Unpacker) unpackTimes(stored []byte, into *tiles.Dense) error {
	from, to, size := tiles.WrapBytes(u.packed, stored, into.Size()), nd.As[int64](into.Bytes()), u.packed.Size()
	for i := into.Size() - 1; i >= 0; i-- {
		isMask := func(mask *tiles.Dense) bool { return bytes.Equal(mask.Bytes(), stored[i*size:][:size]) }
		value, ok := from.Float64(i), true
		switch {
		case math.IsNaN(value) || u.packed == tiles.Int64 && from.Int64(i) == tiles.NaT || slices.ContainsFunc(u.masks, isMask):
			to[i] = tiles.NaT
		case u.scaled || u.packed.Kind() == 'f':
			steps, fraction := math.Modf(float64(value*u.scale) + u.offset)
			to[i], ok = u.clock.at(int64(steps), fraction)
			ok = ok && math.Abs(steps) < math.MaxInt64
		default:
			steps := from.Int64(i)
			to[i], ok = u.clock.at(steps, 0)
			ok = ok && steps < 0 == (value < 0)
		}
		if !ok {
			return fmt.Errorf("%w: %v %.60s is beyond %v; with raw=True it is read as it is stored",
				tiles.ErrOverflow, value, u.array.Labels.Packing[units], u.DType)
		}
	}
	return nil
}
