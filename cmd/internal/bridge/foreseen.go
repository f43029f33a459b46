package bridge

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/troupe-array/troupe/cmd/internal/ndarray"
	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/resident"
)

// fulfil makes the result of a foreseen call. An error of the call is kept for whatever uses that result,
// so it fails only if the connection is of no more use.
func (x *exchange) fulfil(ctx context.Context) error {
	elements, err := x.receiveAllElements()
	if err != nil {
		return err
	}
	x.turn.Lock()
	defer x.turn.Unlock()
	want := x.request.Foreseen
	if err := x.admit(); err != nil || want.Handle >= x.current.lastForeseen {
		return err
	}
	x.current.lastForeseen = want.Handle
	err = x.onBehalf(ctx, func() {
		x.readBuffers(func(data []byte) { elements = elements[copy(data, elements):] })
		result, _ := x.guest.AsArray(x.perform())
		var memory *ndarray.Array
		if a := result.Array; a != nil && a.IsPacked(nil) {
			memory = a.Memory()
		}
		if memory == nil || memory.DType().String() != want.DType || !slices.Equal(memory.Shape(), want.Shape) {
			ndarray.Check(fmt.Errorf("%s has given another kind of result than it did for operands of the same kinds", x.request.Name))
		}
		x.current.add(want.Handle, x.guest.Value(memory.Value()))
	})
	if err != nil {
		x.current.fail(want.Handle, err)
	}
	return nil
}

// receiveAllElements reads those of a foreseen call, which are few, and never go through the slots.
func (x *exchange) receiveAllElements() ([]byte, error) {
	size := 0
	for _, b := range x.request.Buffers {
		if !b.Sent {
			continue
		}
		dtype, err := tiles.ParseDType(b.DType)
		if err != nil {
			return nil, err
		}
		size += dtype.Size() * resident.Count(b.Shape)
	}
	elements := make([]byte, size)
	_, err := io.ReadFull(x.link.in, elements)
	return elements, err
}
