package variates

// A Cutting divides the draws of one call into chunks, which can be made apart once the mark before each is known.
// The draws are so many Lines. Each is cut into chunks of a length, and its last may be short.
type Cutting struct{ Lines, Line, Chunk int }

// PerLine is the number of chunks in a line.
func (c Cutting) PerLine() int { return (c.Line + c.Chunk - 1) / c.Chunk }

// Chunks is the number of chunks in all.
func (c Cutting) Chunks() int { return c.Lines * c.PerLine() }

// Start is the number of draws before a chunk.
func (c Cutting) Start(chunk int) int { return chunk/c.PerLine()*c.Line + chunk%c.PerLine()*c.Chunk }

// AppendMarks skips the chunks from first up to but excluding end, and adds the mark after each.
// The arguments start with the first chunk's.
func (m *Sampler) AppendMarks(marks []uint64, s *Source, cut Cutting, first, end, row int, args []Arg) []uint64 {
	for chunk := first; chunk < end; chunk++ {
		var room [MaxParameters]Arg
		m.Skip(s, cut.Start(chunk+1)-cut.Start(chunk), row, After(room[:0], args, cut.Start(chunk)-cut.Start(first)))
		if chunk == cut.Chunks()-1 {
			s.endCall()
		}
		marks = s.AppendMark(marks)
	}
	return marks
}

// After appends the arguments without the values of their first draws.
func After(to, args []Arg, draws int) []Arg {
	for _, a := range args {
		if a.count() > 1 {
			a.many = a.many[draws*max(a.width, 1):]
		}
		to = append(to, a)
	}
	return to
}
