// Package safetensors reads and writes the headers of safetensors files.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

const (
	lengthBytes = 8
	maxHeader   = 100_000_000 // the format's own limit
	metadataKey = "__metadata__"
)

// Tensor is an entry of a header.
type Tensor struct {
	DType   string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// Header lists a file's tensors.
type Header struct {
	Tensors map[string]Tensor
	data    int64 // where the tensors start
	size    int64 // of the file
}

// ReadHeader reads the header of a file of a given size.
func ReadHeader(r io.Reader, size int64) (*Header, error) {
	var start [lengthBytes + 1]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return nil, raw.Truncated(err)
	}
	length := binary.LittleEndian.Uint64(start[:])
	if first := start[lengthBytes]; length == 0 || !strings.ContainsRune("{ \t\r\n", rune(first)) {
		return nil, errors.New("not a safetensors file: no JSON header follows its first 8 bytes")
	}
	if limit := min(size-lengthBytes, maxHeader); length > uint64(limit) {
		return nil, fmt.Errorf("truncated, or its header is wrong: it claims %d bytes, and at most %d are possible", length, limit)
	}
	var entries map[string]json.RawMessage
	text := io.MultiReader(strings.NewReader(string(start[lengthBytes:])), io.LimitReader(r, int64(length)-1))
	if err := json.NewDecoder(text).Decode(&entries); err != nil {
		return nil, fmt.Errorf("the header is not valid JSON: %w", err)
	}
	delete(entries, metadataKey)
	h := &Header{Tensors: make(map[string]Tensor, len(entries)), data: lengthBytes + int64(length), size: size}
	for key, entry := range entries {
		var t Tensor
		if err := json.Unmarshal(entry, &t); err != nil {
			return nil, fmt.Errorf("the header's entry for %q is malformed: %w", key, err)
		}
		if t.Offsets[0] < 0 || t.Offsets[1] < t.Offsets[0] || t.Offsets[1] > size-h.data {
			return nil, fmt.Errorf("truncated, or its header is wrong: %q claims bytes %d to %d of %d",
				key, t.Offsets[0], t.Offsets[1], size-h.data)
		}
		h.Tensors[key] = t
	}
	return h, nil
}

// Layout locates one of the tensors.
func (h *Header) Layout(key string) (raw.Layout, error) {
	t := h.Tensors[key]
	layout := raw.Layout{Shape: t.Shape, Offset: h.data + t.Offsets[0], BFloat16: t.DType == "BF16"}
	for dtype := tiles.Bool; dtype <= tiles.Complex64; dtype++ {
		if t.DType == nameOf(dtype) || layout.BFloat16 && dtype == tiles.Uint16 {
			layout.Stored = dtype
		}
	}
	if layout.Stored == 0 {
		return layout, raw.UnsupportedDType(fmt.Sprintf("%.40q of %q", t.DType, key))
	}
	if err := layout.Fits(h.size); err != nil {
		return layout, err
	}
	if have := t.Offsets[1] - t.Offsets[0]; have != layout.Size() {
		return layout, fmt.Errorf("the header is wrong: %q is %s%s, which needs %d bytes, but it has %d",
			key, t.DType, raw.Tuple(t.Shape), layout.Size(), have)
	}
	return layout, nil
}

func nameOf(dtype tiles.DType) string {
	if dtype == tiles.Bool {
		return "BOOL"
	}
	return strings.ToUpper(fmt.Sprintf("%c%d", dtype.Kind(), 8*dtype.Size()))
}

// Arrange sets the offset of each layout, and returns the header that goes before them.
func Arrange(keys []string, layouts []raw.Layout) ([]byte, error) {
	if slices.Contains(keys, metadataKey) {
		return nil, fmt.Errorf("safetensors reserves the name %s", metadataKey)
	}
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	// The format allows no gaps, so only putting the widest elements first aligns them all.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(layouts[b].Stored.Size(), layouts[a].Stored.Size()) })
	tensors := map[string]Tensor{}
	var end int64
	for _, i := range order {
		l := &layouts[i]
		l.Offset = end
		end = l.End()
		tensors[keys[i]] = Tensor{nameOf(l.Stored), append([]int{}, l.Shape...), [2]int64{l.Offset, end}}
	}
	text, err := json.Marshal(tensors)
	if err != nil {
		return nil, err
	}
	text = append(text, strings.Repeat(" ", -len(text)&7)...)
	header := append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
	for i := range layouts {
		layouts[i].Offset += int64(len(header))
	}
	return header, nil
}
