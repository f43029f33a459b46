package table

import (
	"bytes"
	"sort"
	"unicode/utf8"
)

// A row is the cells of a line. Those of a long line are found as they are asked for, since
// a list of them can take twelve times the line's memory.
type row struct {
	list  [][]byte
	long  *longLine
	first int // in the long line
	count int
}

func listed(cells [][]byte) row { return row{list: cells, count: len(cells)} }

func (r *row) at(column int) []byte {
	if r.long == nil {
		return r.list[column]
	}
	return r.long.at(r.first + column)
}

func (r row) all(yield func(column int, cell []byte) bool) {
	for column := 0; column < r.count && yield(column, r.at(column)); column++ {
	}
}

// part is the cells from first up to end.
func (r row) part(first, end int) row {
	if r.long == nil {
		return listed(r.list[first:end])
	}
	return row{long: r.long, first: r.first + first, count: end - first}
}

func (r row) from(first int) row { return r.part(first, r.count) }

// index is the first column whose cell matches, or -1.
func (r row) index(matches func(cell []byte) bool) int {
	for column := range r.count {
		if matches(r.at(column)) {
			return column
		}
	}
	return -1
}

func (r row) has(matches func(cell []byte) bool) bool { return r.index(matches) >= 0 }

// cells is a new list of them.
func (r row) cells() [][]byte {
	list := make([][]byte, r.count)
	for column := range list {
		list[column] = r.at(column)
	}
	return list
}

// trim takes the space off each cell.
func (r row) trim() {
	if r.long != nil {
		r.long.trimmed = true
	}
	for column, cell := range r.list {
		r.list[column] = trim(cell)
	}
}

// detached is a copy that outlives the reader's buffer.
func (r row) detached() row {
	if r.long != nil {
		r.long = &longLine{text: bytes.Clone(r.long.text), pieces: r.long.pieces, splitter: r.long.splitter.fresh(), trimmed: r.long.trimmed}
		return r
	}
	cells, text := r.cells(), bytes.Join(r.list, nil)
	for i, cell := range cells {
		cells[i], text = text[:len(cell):len(cell)], text[len(cell):]
	}
	return listed(cells)
}

// A longLine is cut at delimiters into pieces, of which one is split at a time.
type longLine struct {
	text     []byte
	pieces   []piece
	splitter *splitter
	trimmed  bool
	// cells are those of the piece that was split last, from the column first.
	cells [][]byte
	first int
}

type piece struct{ start, end, firstColumn int }

const pieceBytes = 4 << 10

// fresh divides lines as s does, and has no text.
func (s *splitter) fresh() *splitter { return &splitter{delimiter: s.delimiter, sheet: s.sheet} }

func (s *splitter) splitLong(text []byte) row {
	l, count := &longLine{text: text, splitter: s.fresh()}, 0
	for start, end := 0, 0; end < len(text); start = end + len(s.delimiter) {
		end = s.nextCut(text, start+pieceBytes)
		l.pieces = append(l.pieces, piece{start, end, count})
		count += len(l.splitter.list(text[start:end]))
	}
	return row{long: l, count: count}
}

// nextCut is the place of a delimiter that has text after it, or else the end. Delimiters of several characters could overlap.
func (s *splitter) nextCut(text []byte, from int) int {
	if from >= len(text) || utf8.RuneCount(s.delimiter) > 1 {
		return len(text)
	}
	i := bytes.Index(text[from:], s.delimiter)
	if len(s.delimiter) == 0 {
		i = bytes.IndexAny(text[from:], " \t")
	}
	if i < 0 || from+i+len(s.delimiter) == len(text) {
		return len(text)
	}
	return from + i
}

func (l *longLine) at(column int) []byte {
	if column < l.first || column >= l.first+len(l.cells) {
		p := l.pieces[sort.Search(len(l.pieces), func(i int) bool { return l.pieces[i].firstColumn > column })-1]
		l.cells, l.first = l.splitter.list(l.text[p.start:p.end]), p.firstColumn
	}
	if l.trimmed {
		return trim(l.cells[column-l.first])
	}
	return l.cells[column-l.first]
}
