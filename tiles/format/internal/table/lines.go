// Package table converts between text tables and packed arrays, a line at a time.
//
// [Load] has the meaning of NumPy's loadtxt and genfromtxt, and [Printer] of its
// savetxt. [ReadSheet] reads CSV as spreadsheets write it, and refuses what it
// would have to guess. Memory grows with the longest line only.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

const (
	bufferSize    = 256 << 10
	maxLine       = 256 << 20
	byteOrderMark = "\ufeff"
)

// lines reads lines that end in LF, CR or CRLF.
type lines struct {
	r       io.Reader
	buffer  []byte
	unread  []byte
	plain   int // unread has no LF before this index
	afterCR bool
	number  int // of the last line returned, from 1
	offset  int // roughly, of the end of that line
	end     error
}

// next returns a line, which is valid until the next call. It returns false at the end, or on an error.
func (l *lines) next() ([]byte, bool) {
	for {
		if l.afterCR && len(l.unread) > 0 {
			l.unread, l.afterCR = bytes.TrimPrefix(l.unread, []byte("\n")), false
		}
		if i := bytes.IndexByte(l.unread[l.plain:], '\n'); i >= 0 {
			l.plain += i
		} else {
			l.plain = len(l.unread)
		}
		length := l.plain
		if i := bytes.IndexByte(l.unread[:length], '\r'); i >= 0 {
			length, l.afterCR = i, true
		}
		if length < len(l.unread) || length > 0 && l.end != nil && l.err() == nil {
			line := l.unread[:length]
			l.unread = l.unread[min(length+1, len(l.unread)):]
			l.plain = max(l.plain-length-1, 0)
			l.number, l.offset = l.number+1, l.offset+length+1
			return line, true
		}
		if l.end != nil {
			return nil, false
		}
		l.fill()
	}
}

func (l *lines) fill() {
	if len(l.unread) >= maxLine {
		l.end = fmt.Errorf("line %d is longer than %d bytes", l.number+1, maxLine)
		return
	}
	if len(l.unread) == len(l.buffer) || len(l.buffer) < bufferSize {
		l.buffer = make([]byte, max(2*len(l.buffer), 4096))
	}
	n := copy(l.buffer, l.unread)
	for n < len(l.buffer) && l.end == nil {
		var read int
		read, l.end = l.r.Read(l.buffer[n:])
		n += read
	}
	l.unread = l.buffer[:n]
}

// err is why reading stopped, unless that was the end of the text.
func (l *lines) err() error {
	if errors.Is(l.end, io.EOF) {
		return nil
	}
	return raw.Truncated(l.end)
}

// decode converts text in one of Python's encodings to UTF-8. Those that extend
// ASCII pass unchanged, since they agree on everything that makes up a number.
func decode(r io.Reader, encoding string) io.Reader {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(encoding)) {
	case "utf8sig", "utf16":
		return decodeMarked(r)
	case "utf16le":
		return transform.NewReader(r, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder())
	case "utf16be":
		return transform.NewReader(r, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder())
	}
	return r
}

// decodeMarked follows a byte-order mark, or the zero bytes of UTF-16 that lacks one.
func decodeMarked(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(len(byteOrderMark)) // an error comes again when the text is read
	var order unicode.Endianness
	switch {
	case string(start) == byteOrderMark:
		_, _ = buffered.Discard(len(start))
		return buffered
	case len(start) < 2:
		return buffered
	case start[0] == 0xff && start[1] == 0xfe, start[0] != 0 && start[1] == 0:
		order = unicode.LittleEndian
	case start[0] == 0xfe && start[1] == 0xff, start[0] == 0 && start[1] != 0:
		order = unicode.BigEndian
	default:
		return buffered
	}
	return transform.NewReader(buffered, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
}
