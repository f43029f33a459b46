package tiles

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// Unit is what the elements of a datetime64 or a timedelta64 count. Finer units are greater.
type Unit uint8

// The units. One that is generic takes that of whatever it meets.
const (
	Generic Unit = iota
	Year
	Month
	Week
	Day
	Hour
	Minute
	Second
	Millisecond
	Microsecond
	Nanosecond
)

// NaT is the count that stands for no time, as NaN does for no number.
const NaT = math.MinInt64

// String is NumPy's abbreviation, such as "ms".
func (u Unit) String() string { return messages.TimeUnits[u] }

// Datetime64 is the dtype of instants, each an int64 count of units since 1970 began in UTC.
func Datetime64(u Unit) DType { return u.after(nd.Datetime64) }

// Timedelta64 is the dtype of spans of time, each an int64 count of units.
func Timedelta64(u Unit) DType { return u.after(nd.Timedelta64) }

// after is no dtype if u is no unit.
func (u Unit) after(generic nd.DType) DType {
	if u > Nanosecond {
		return 0
	}
	return DType(generic) + DType(u)
}

// IsTime reports whether t is a datetime64 or a timedelta64.
func (t DType) IsTime() bool { return nd.DType(t).IsTime() }

// Unit is the unit of a datetime64 or a timedelta64. That of any other dtype is generic.
func (t DType) Unit() Unit {
	if !t.IsTime() {
		return Generic
	}
	return Unit(int(t-DType(nd.Datetime64)) % len(messages.TimeUnits))
}

// The calendar repeats every 400 years, which gives a year and a month their mean lengths.
const meanYear = 24 * time.Hour / 400 * 146097

var unitLengths = [...]time.Duration{
	Generic: 1, Year: meanYear, Month: meanYear / 12, Week: 7 * 24 * time.Hour, Day: 24 * time.Hour, Hour: time.Hour, Minute: time.Minute,
	Second: time.Second, Millisecond: time.Millisecond, Microsecond: time.Microsecond, Nanosecond: time.Nanosecond,
}

// Duration is how long u lasts. Years and months have their mean lengths.
func (u Unit) Duration() time.Duration { return unitLengths[u] }

// Time is the instant that lies count units after 1970 began, in UTC.
func (u Unit) Time(count int64) time.Time {
	switch {
	case u == Year:
		return time.Date(1970+int(count), 1, 1, 0, 0, 0, 0, time.UTC)
	case u == Month:
		return time.Date(1970, time.Month(1+count), 1, 0, 0, 0, 0, time.UTC)
	case u.Duration() >= time.Second:
		return time.Unix(count*int64(u.Duration()/time.Second), 0).UTC()
	}
	perSecond := int64(time.Second / u.Duration())
	return time.Unix(count/perSecond, count%perSecond*int64(u.Duration())).UTC()
}

// Count is the inverse of [Unit.Time], rounded down. It fails with [ErrOverflow] if that is beyond an int64.
func (u Unit) Count(t time.Time) (int64, error) {
	year, month, _ := t.UTC().Date()
	switch u {
	case Year:
		return int64(year - 1970), nil
	case Month:
		return int64(12*(year-1970) + int(month) - 1), nil
	}
	count := new(big.Int).Mul(big.NewInt(t.Unix()), big.NewInt(int64(time.Second)))
	count.Add(count, big.NewInt(int64(t.Nanosecond()))).Div(count, big.NewInt(int64(u.Duration())))
	if !count.IsInt64() || count.Int64() == NaT {
		return 0, fmt.Errorf("%w: the year %d is beyond the range of %v; use a longer unit", ErrOverflow, year, Datetime64(u))
	}
	return count.Int64(), nil
}

var isoDatetime = regexp.MustCompile(`^([-+]?\d{1,10})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d)(?:\.(\d*))?)?)?(Z|[-+]\d\d(?::?\d\d)?)?)?)?)?$`)

// ParseDatetime reads ISO 8601, such as "2024-02" or "2024-02-29T12:30:00.5+01:00", or "NaT".
// A generic unit stands for that of the text's last field, which it returns.
func ParseDatetime(text string, unit Unit) (int64, Unit, error) {
	if text = strings.TrimSpace(text); text == "" || strings.EqualFold(text, "NaT") {
		return NaT, unit, nil
	}
	fields := isoDatetime.FindStringSubmatch(text)
	if fields == nil {
		return 0, 0, fmt.Errorf("%w: Error parsing datetime string %.40q; write it as 2024-02-29 or 2024-02-29T12:30:00", ErrValue, text)
	}
	units, given := [...]Unit{Year, Month, Day, Hour, Minute, Second}, Generic
	written := [len(units)]int{0, 1, 1}
	for i, field := range fields[1:7] {
		if field != "" {
			written[i], _ = strconv.Atoi(field) // it is a few digits
			given = units[i]
		}
	}
	nanoseconds, _ := strconv.Atoi((fields[7] + "000000000")[:9])
	if fields[7] != "" {
		given = min(Second+Unit(min(len(fields[7])+2, 9)/3), Nanosecond)
	}
	for i, most := range [...]int{1: 12, time.Date(written[0], time.Month(written[1]+1), 0, 0, 0, 0, 0, time.UTC).Day(), 23, 59, 59} {
		if i > 0 && (written[i] > most || i < 3 && written[i] == 0) {
			name := [...]string{1: "Month", "Day", "Hours", "Minutes", "Seconds"}[i]
			return 0, 0, fmt.Errorf("%w: %s out of range in datetime string %.40q", ErrValue, name, text)
		}
	}
	if unit == Generic {
		unit = given
	}
	t := time.Date(written[0], time.Month(written[1]), written[2], written[3], written[4], written[5], nanoseconds, zoneOf(fields[8]))
	count, err := unit.Count(t)
	return count, unit, err
}

// zoneOf reads an offset such as +01:00, -0330 or +01.
func zoneOf(offset string) *time.Location {
	if len(offset) < 3 {
		return time.UTC
	}
	clock, _ := strconv.Atoi((strings.ReplaceAll(offset, ":", "") + "00")[:5])
	return time.FixedZone("", 60*(clock/100*60+clock%100))
}

var unitNames = strings.Fields("generic years months weeks days hours minutes seconds milliseconds microseconds nanoseconds")

// FormatTime writes an element of a datetime64 or a timedelta64 as NumPy does: "2024-02-29T12", "3 days" or "NaT".
func FormatTime(count int64, dtype DType) string {
	const layout = "-01-02T15:04:05.000000000"
	unit := dtype.Unit()
	switch {
	case count == NaT:
		return "NaT"
	case unit == Generic:
		return fmt.Sprint(count, " generic time units")
	case dtype.Kind() == 'm':
		return fmt.Sprint(count, " ", unitNames[unit])
	}
	t, length := unit.Time(count), [...]int{Month: 3, 6, 6, 9, 12, 15, 19, 22, 25}[unit]
	return fmt.Sprintf("%04d%s", t.Year(), t.Format(layout[:length]))
}

// ParseUnit reads NumPy's abbreviation of a unit.
func ParseUnit(name string) (Unit, error) {
	i := slices.Index(messages.TimeUnits[:], strings.Replace(name, "μ", "u", 1))
	if i < 0 {
		return 0, fmt.Errorf("%w: the unit of time %.20q is not one of %s", ErrType, name, strings.Join(messages.TimeUnits[1:], ", "))
	}
	return Unit(i), nil
}
