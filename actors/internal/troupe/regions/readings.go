package regions

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// A Reading is a region of a source, and a digest of what a task found there.
type Reading struct {
	Source int
	Region tiles.Extent
	Digest uint64
}

// A Recorder is the [tiles.Files] of a job that has watched nodes: those whose input
// a later run must find unchanged before it restores their tiles.
type Recorder interface {
	// Record takes all the readings of one task, before anything is made of its outputs.
	Record(node int, readings []byte) error
}

// Append encodes a reading.
func (r Reading) Append(data []byte) []byte {
	data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(r.Source)), uint64(len(r.Region.Lo)))
	for axis, lo := range r.Region.Lo {
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(lo)), uint64(r.Region.Hi[axis]))
	}
	return binary.LittleEndian.AppendUint64(data, r.Digest)
}

// DecodeReadings undoes a series of [Reading.Append].
func DecodeReadings(data []byte) (readings []Reading, _ error) {
	next := func() int {
		value, n := binary.Uvarint(data)
		if data = data[max(n, 0):]; n <= 0 || int(value) < 0 {
			data = nil
		}
		return int(value)
	}
	for len(data) > 0 {
		r := Reading{Source: next()}
		for axes := next(); axes > 0 && len(data) > 0; axes-- {
			r.Region.Lo, r.Region.Hi = append(r.Region.Lo, next()), append(r.Region.Hi, next())
		}
		if len(data) < 8 {
			return nil, fmt.Errorf("%w: a task's readings are cut short", messages.ErrMalformed)
		}
		r.Digest, data = binary.LittleEndian.Uint64(data), data[8:]
		readings = append(readings, r)
	}
	return readings, nil
}

// A Digester takes a digest of each region while that is still in the cache. A task reads from one thread.
type Digester struct {
	tiles.Files
	Readings []byte
}

func (d *Digester) ReadRegion(source int, region tiles.Extent, into *tiles.Dense) error {
	if err := d.Files.ReadRegion(source, region, into); err != nil {
		return err
	}
	reading := Reading{source, region, xxh3.Hash(into.Bytes())}
	d.Readings = reading.Append(d.Readings)
	return nil
}

// Record passes the readings of one of a node's tasks to the job's files.
func Record(files tiles.Files, node int, readings []byte) error {
	recorder, ok := files.(Recorder)
	if !ok {
		return fmt.Errorf("%w: node %d is watched, and its job has no files", messages.ErrMalformed, node)
	}
	return recorder.Record(node, readings)
}
