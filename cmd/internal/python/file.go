package python

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
	"weak"

	"github.com/troupe-array/troupe/cmd/internal/scriptfs"
)

// A File is a text file in UTF-8, open either to read or to write.
type File struct {
	th         *Thread // nil for the standard streams
	name, mode string
	handle     io.ReadWriteCloser // nil for the standard streams
	reader     *bufio.Reader
	writer     *bufio.Writer
	before     *File // flushed before each write, to keep the two in order
	flushLines bool
	newline    Value // the argument of open
	closed     bool
	writes     int
}

// promptWrites is how many of a file's first writes are not held back. A file that is written
// so little is often dropped at once, and under CPython would then survive a kill.
const promptWrites = 64

var fileType = &Type{Name: "_io.TextIOWrapper", Absent: "buffer fileno isatty reconfigure seek tell truncate"}

// stream wraps standard output or error. As in Python, output is held back
// unless it goes to a terminal.
func stream(name string, w io.Writer, before *File) *File {
	if w == nil {
		w = io.Discard
	}
	f := &File{name: name, mode: "w", writer: bufio.NewWriter(w), before: before}
	if file, ok := w.(interface{ Stat() (os.FileInfo, error) }); ok {
		info, err := file.Stat()
		f.flushLines = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return f
}

var openFlags = map[string]int{
	"r": os.O_RDONLY,
	"w": os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
	"a": os.O_WRONLY | os.O_CREATE | os.O_APPEND,
	"x": os.O_WRONLY | os.O_CREATE | os.O_EXCL,
}

// Files is the file system as the script sees it. Whatever touches a script's file goes through it.
func (th *Thread) Files() scriptfs.System {
	th.settleFile()
	return scriptfs.Of(th.ctx)
}

// settleFile writes out the text that a file holds back, before anything could tell: a script may
// drop a file without closing it, and then read what it wrote.
func (th *Thread) settleFile() {
	if th.written != nil {
		if th.written.flush() != nil { // the writer keeps the error, for the file's next write or its closing
			th.failed = append(th.failed, th.written)
		}
		th.written = nil
	}
}

// Open is the built-in open.
var Open = Func("open(file, mode?, buffering?, encoding?, *, newline?)", open)

func open(th *Thread, a []Value) (Value, error) {
	name, nameErr := th.Path(a[0])
	mode, modeErr := th.TextOr(a[1], "r")
	encoding, encodingErr := th.TextOr(a[3], "utf-8")
	if nameErr != nil || modeErr != nil || encodingErr != nil {
		return nil, Errorf(TypeError, "open() takes a str for each of file, mode and encoding")
	}
	flags, known := openFlags[strings.Replace(mode, "t", "", 1)]
	switch {
	case strings.ContainsAny(mode, "b+"):
		return nil, Refusef("open() has no mode '%s': it reads or writes text; give np.load or np.save a path", mode)
	case !known:
		return nil, Errorf(ValueError, "invalid mode: '%s'", mode)
	case !slices.Contains([]string{"utf-8", "utf8", "utf_8"}, strings.ToLower(encoding)):
		return nil, Refusef("open() has no encoding '%s': use utf-8", encoding)
	case Given(a[4]) && !Same(a[4], Str("")) && !Same(a[4], Str("\n")):
		return nil, Refusef(`open() takes None, "" or "\n" as newline`)
	}
	handle, err := th.Files().OpenFile(name, flags)
	if err != nil {
		return nil, err
	}
	f := &File{th: th, flushLines: Same(a[2], Int(1)), name: name, mode: mode, handle: handle, newline: a[4]}
	if flags == os.O_RDONLY {
		f.reader = bufio.NewReader(handle)
	} else {
		f.writer = bufio.NewWriter(handle)
	}
	if th.files[handle] = weak.Make(f); len(th.files) >= 2*th.filesTidied+128 {
		runtime.GC()
		err = th.closeFiles(false)
		th.filesTidied = len(th.files)
	}
	return f, err
}

// closeFiles closes all the files, or those that the collector has found dropped.
func (th *Thread) closeFiles(all bool) (err error) {
	for handle, watch := range th.files {
		if f := watch.Value(); f == nil {
			delete(th.files, handle)
			err = errors.Join(err, handle.Close())
		} else if all {
			err = errors.Join(err, f.Exit(th))
		}
	}
	return err
}

// Type returns the type of text files.
func (*File) Type() *Type { return fileType }

// Attr implements [HasAttrs].
func (f *File) Attr(_ *Thread, name string) (Value, error) {
	return Members{"name": Str(f.name), "mode": Str(f.mode), "closed": Bool(f.closed), "encoding": Str("utf-8")}[name], nil
}

// AttrNames implements [HasAttrs].
func (*File) AttrNames() []string { return []string{"name", "mode", "closed", "encoding"} }

// Enter implements [ContextManager].
func (f *File) Enter(*Thread) (Value, error) { return orError(f, f.check(true, "")) }

// Exit implements [ContextManager]. It closes the file.
func (f *File) Exit(th *Thread) error {
	if f.closed {
		return nil
	}
	f.closed = true
	delete(th.files, f.handle)
	err := f.flush()
	if f.handle != nil {
		err = errors.Join(err, f.handle.Close())
	}
	return err
}

func (f *File) check(able bool, ability string) error {
	switch {
	case f.closed:
		return Errorf(ValueError, "I/O operation on closed file.")
	case !able:
		return Errorf(OSError, "not %s", ability)
	}
	return nil
}

// WriteString writes s.
func (f *File) WriteString(s string) error {
	if err := f.check(f.writer != nil, "writable"); err != nil {
		return err
	}
	if f.before != nil {
		if err := f.before.flush(); err != nil {
			return err
		}
	}
	if f.handle != nil && f.th.written != f {
		f.th.settleFile()
		f.th.written = f
	}
	if _, err := f.writer.WriteString(s); err != nil {
		return err
	}
	if f.writes++; f.before != nil || f.handle != nil && f.writes <= promptWrites || f.flushLines && strings.ContainsAny(s, "\r\n") {
		return f.flush()
	}
	return nil
}

func (f *File) flush() error {
	if f.writer == nil {
		return nil
	}
	return f.writer.Flush()
}

// Read returns up to limit characters, or all that remain if limit is negative.
func (f *File) Read(th *Thread, limit int) (string, error) { return f.read(th, limit, false) }

func (f *File) read(th *Thread, limit int, oneLine bool) (string, error) {
	if err := f.check(f.reader != nil, "readable"); err != nil {
		return "", err
	}
	th.settleFile()
	var b strings.Builder
	for ; limit != 0; limit-- {
		if limit < 0 && f.readPlain(&b, oneLine) {
			break
		}
		r, err := f.readRune()
		if errors.Is(err, io.EOF) {
			break
		}
		if err = cmp.Or(err, checkText(b.Len()), th.Interrupted()); err != nil {
			return "", err
		}
		if b.WriteRune(r); oneLine && (r == '\n' || r == '\r' && Same(f.newline, Str("")) && !f.atNewline()) {
			break
		}
	}
	return b.String(), nil
}

// readPlain takes what is buffered, as far as it needs no decoding. It reports whether it has ended the line that was wanted.
func (f *File) readPlain(b *strings.Builder, oneLine bool) bool {
	plain, _ := f.reader.Peek(f.reader.Buffered()) // cannot fail
	if end := bytes.IndexByte(plain, '\n'); end >= 0 && oneLine {
		plain = plain[:end+1]
	}
	if end := slices.IndexFunc(plain, func(c byte) bool { return c == '\r' || c >= utf8.RuneSelf }); end >= 0 {
		plain = plain[:end]
	}
	b.Write(plain)
	_, _ = f.reader.Discard(len(plain)) // nor can this
	return oneLine && len(plain) > 0 && plain[len(plain)-1] == '\n'
}

func (f *File) atNewline() bool {
	next, _ := f.reader.Peek(1) // the next read meets any error again
	return string(next) == "\n"
}

// readRune reads any line ending as "\n", unless open was given a newline.
func (f *File) readRune() (rune, error) {
	r, size, err := f.reader.ReadRune()
	if r == utf8.RuneError && size == 1 {
		return 0, Errorf(unicodeDecodeError, "%s is not valid UTF-8", f.name)
	}
	if r != '\r' || Given(f.newline) {
		return r, err
	}
	if f.atNewline() {
		_, err = f.reader.Discard(1)
	}
	return '\n', err
}

// Iter implements [Iterable]. It yields lines.
func (f *File) Iter(th *Thread) (Iterator, error) {
	return func() (Value, error) {
		line, err := f.read(th, -1, true)
		if line == "" {
			return nil, err
		}
		return Str(line), nil
	}, nil
}

func readMethod(name string, oneLine bool) *Builtin {
	return Method(name+"(self, size?, /)", func(th *Thread, f *File, a []Value) (Value, error) {
		limit, err := th.IndexOr(a[0], -1)
		if err != nil {
			return nil, err
		}
		return strResult(f.read(th, limit, oneLine))
	})
}

func (f *File) write(th *Thread, v Value) error {
	s, ok := v.(Str)
	if !ok {
		return Errorf(TypeError, "write() argument must be str, not %s", v.Type().Name)
	}
	if err := th.Interrupted(); err != nil {
		return err
	}
	return f.WriteString(string(s))
}

func init() {
	fileType.Methods = Methods(
		readMethod("read", false), readMethod("readline", true),
		Method("readlines(self)", func(th *Thread, f *File, _ []Value) (Value, error) { return th.Call(ListType, f) }),
		Method("write(self, text, /)", func(th *Thread, f *File, a []Value) (Value, error) {
			if err := f.write(th, a[0]); err != nil {
				return nil, err
			}
			return intResult(th.Len(a[0]))
		}),
		Method("writelines(self, lines, /)", func(th *Thread, f *File, a []Value) (Value, error) {
			return nil, th.Each(a[0], func(line Value) error { return f.write(th, line) })
		}),
		Method("flush(self)", func(_ *Thread, f *File, _ []Value) (Value, error) { return nil, f.flush() }),
		Method("close(self)", func(th *Thread, f *File, _ []Value) (Value, error) { return nil, f.Exit(th) }),
	)
}
