package python

import (
	"cmp"
	"slices"
)

// Sort sorts items stably, by key if that is given. It uses only "<".
func (th *Thread) Sort(items []Value, key Value, reverse bool) (err error) {
	rows := make([]sortRow, len(items))
	for i, item := range items {
		rows[i].item = item
		if rows[i].key, err = th.Keyed(key, item); err != nil {
			return err
		}
	}
	if reverse { // twice, so that equal items keep their order
		slices.Reverse(rows)
	}
	if !sortPlain[Float](rows) && !sortPlain[Int](rows) && !sortPlain[Str](rows) {
		s := sorter{th: th, spare: make([]sortRow, len(rows)/2)}
		if s.sort(rows); s.err != nil {
			return s.err
		}
	}
	if reverse {
		slices.Reverse(rows)
	}
	for i, row := range rows {
		items[i] = row.item
	}
	return nil
}

type sortRow struct{ key, item Value }

// sortPlain sorts the items of many rows if every key is a T, and none is NaN.
func sortPlain[T interface {
	Value
	cmp.Ordered
}](rows []sortRow) bool {
	const fewest = 32
	if len(rows) < fewest || slices.ContainsFunc(rows, func(row sortRow) bool {
		key, ok := row.key.(T)
		return !ok || key != key
	}) {
		return false
	}
	places := make([]keyed[T], len(rows)*3/2)
	for i, row := range rows {
		places[i] = keyed[T]{row.key.(T), i}
	}
	mergeSort(places[:len(rows)], places[len(rows):])
	for i := range rows {
		rows[i].key = rows[places[i].place].item
	}
	for i := range rows {
		rows[i].item = rows[i].key
	}
	return true
}

type keyed[T cmp.Ordered] struct {
	key   T
	place int
}

// mergeSort is the sorter's method, but for keys whose comparison is an instruction.
func mergeSort[T cmp.Ordered](rows, spare []keyed[T]) {
	if len(rows) <= 12 {
		for end, row := range rows {
			for ; end > 0 && row.key < rows[end-1].key; end-- {
				rows[end] = rows[end-1]
			}
			rows[end] = row
		}
		return
	}
	middle := len(rows) / 2
	mergeSort(rows[:middle], spare)
	if mergeSort(rows[middle:], spare); rows[middle].key >= rows[middle-1].key {
		return
	}
	left := append(spare[:0], rows[:middle]...)
	for i, l, r := 0, 0, middle; l < len(left); i++ {
		if r < len(rows) && rows[r].key < left[l].key {
			rows[i], r = rows[r], r+1
		} else {
			rows[i], l = left[l], l+1
		}
	}
}

// A sorter is a merge sort that stops comparing after the first error.
type sorter struct {
	th    *Thread
	spare []sortRow
	err   error
}

func (s *sorter) less(a, b sortRow) (less bool) {
	if s.err == nil {
		less, s.err = s.th.Compare(Lt, a.key, b.key)
	}
	return less
}

func (s *sorter) sort(rows []sortRow) {
	if s.err == nil {
		s.err = s.th.Interrupted()
	}
	switch {
	case s.err != nil || len(rows) < 2:
		return
	case len(rows) < 64:
		s.sortShort(rows)
		return
	}
	middle := len(rows) / 2
	s.sort(rows[:middle])
	s.sort(rows[middle:])
	if !s.less(rows[middle], rows[middle-1]) {
		return
	}
	left, right := append(s.spare[:0], rows[:middle]...), rows[middle:]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && s.less(right[0], left[0]) {
			rows[i], right = right[0], right[1:]
		} else {
			rows[i], left = left[0], left[1:]
		}
	}
}

// sortShort extends the first run by binary insertion. It compares the pairs
// that CPython does, so a short list with a NaN comes out the same.
func (s *sorter) sortShort(rows []sortRow) {
	falling, run := s.less(rows[1], rows[0]), 2
	for run < len(rows) && s.less(rows[run], rows[run-1]) == falling {
		run++
	}
	if falling {
		slices.Reverse(rows[:run])
	}
	for ; run < len(rows); run++ {
		row, low, high := rows[run], 0, run
		for low < high {
			if middle := (low + high) / 2; s.less(row, rows[middle]) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		copy(rows[low+1:], rows[low:run])
		rows[low] = row
	}
}
