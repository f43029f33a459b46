package nrrd

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
	"github.com/troupe-array/troupe/tiles/internal/nd"
)

const maxFiles = 1 << 16

// numberedFiles matches a name with one integer conversion, and its first number, last number and step.
var numberedFiles = regexp.MustCompile(`^([^%\s]*%\d{0,2}(?:\.\d)?d[^%\s]*)\s+(-?\d{1,9})\s+(-?\d{1,9})\s+(-?\d{1,9})(?:\s+\d+)?$`)

func isList(dataFile string) bool { return dataFile == "LIST" || strings.HasPrefix(dataFile, "LIST ") }

func (h *Header) readFiles(f fields) error {
	text := f["datafile"]
	if text == "" {
		return nil
	}
	if match := numberedFiles.FindStringSubmatch(text); match != nil {
		var numbers [3]int
		for i := range numbers {
			numbers[i], _ = strconv.Atoi(match[2+i]) // the pattern has checked them
		}
		first, last, step := numbers[0], numbers[1], numbers[2]
		if step == 0 || (last-first)/step >= maxFiles {
			return f.malformed("datafile")
		}
		for i := range (last-first)/step + 1 {
			h.Files = append(h.Files, fmt.Sprintf(match[1], first+i*step))
		}
	} else if !isList(text) {
		h.Files = []string{text}
	}
	if len(h.Files) == 0 || nd.Count(h.Layout.Shape)%len(h.Files) != 0 {
		return fmt.Errorf("the header is wrong: %d data files cannot share shape %s", len(h.Files), raw.Tuple(h.Layout.Shape))
	}
	return nil
}

// SkipLines is the rest of r after some lines.
func SkipLines(r *io.SectionReader, lines int64) (*io.SectionReader, error) {
	buffered := bufio.NewReader(r)
	var offset int64
	for lines > 0 {
		line, err := buffered.ReadSlice('\n')
		if offset += int64(len(line)); err == nil {
			lines--
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return nil, raw.Truncated(err)
		}
	}
	return io.NewSectionReader(r, offset, r.Size()-offset), nil
}

// DecodeText writes count elements, given as numbers in text.
func DecodeText(w io.Writer, r io.Reader, dtype tiles.DType, count int64) error {
	words := bufio.NewScanner(separated{r})
	words.Split(bufio.ScanWords)
	element := tiles.NewDense(dtype)
	for i := range count {
		if !words.Scan() {
			return cmp.Or(words.Err(), fmt.Errorf("%w: it has %d of %d numbers", raw.ErrTruncated, i, count))
		}
		if err := parseInto(element, words.Text()); err != nil {
			return fmt.Errorf("number %d, %.40q, does not suit the type %v", i+1, words.Text(), dtype)
		}
		if _, err := w.Write(element.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func parseInto(element *tiles.Dense, word string) error {
	switch bits := 8 * element.DType().Size(); element.DType().Kind() {
	case 'i':
		n, err := strconv.ParseInt(word, 10, bits)
		element.SetInt64(0, n)
		return err
	case 'u':
		n, err := strconv.ParseUint(strings.TrimPrefix(word, "+"), 10, bits)
		element.SetInt64(0, int64(n))
		return err
	default:
		if strings.Contains(strings.ToLower(word), "nan") { // C libraries spell it in many ways
			word = "nan"
		}
		v, err := strconv.ParseFloat(word, bits)
		element.SetFloat64(0, v)
		return err
	}
}

// separated reads commas as spaces.
type separated struct{ io.Reader }

func (s separated) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	for i, c := range p[:n] {
		if c == ',' {
			p[i] = ' '
		}
	}
	return n, err
}

// DecodeHex writes size bytes, given as hexadecimal digits.
func DecodeHex(w io.Writer, r io.Reader, size int64) error {
	_, err := io.CopyN(w, hex.NewDecoder(unspaced{r}), size)
	return raw.Truncated(err)
}

// unspaced leaves out white space.
type unspaced struct{ io.Reader }

func (u unspaced) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	return copy(p, bytes.Join(bytes.Fields(p[:n]), nil)), err
}
