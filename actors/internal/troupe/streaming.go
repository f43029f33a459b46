package troupe

import (
	"fmt"

	"github.com/troupe-array/troupe/actors/env"
	"github.com/troupe-array/troupe/messages"
	"github.com/troupe-array/troupe/tiles"
)

// RegionBytes bounds a region that crosses the network.
const RegionBytes = 1 << 20

// serveFile reads or writes a region for a member that cannot open the file.
func (d *driver) serveFile(l *link, r *messages.FileRequest) {
	j := d.jobs[r.Job]
	if j == nil {
		l.repay(r.Postage) // an End is on its way
		return
	}
	reply := &messages.FileReply{Job: r.Job, Id: r.Id}
	d.env.Do(&env.Work{
		Label: "stream", Bytes: r.Postage,
		Run: func() {
			err := Safely(func() (err error) {
				reply.Data, err = transfer(j.Files, r)
				return err
			})
			if err != nil {
				reply.Data, reply.Failure = nil, encodeFailure(err)
			}
		},
		Done: func(env.Span) {
			l.repay(r.Postage)
			l.note(&messages.Note{Kind: &messages.Note_FileReply{FileReply: reply}})
			l.seal() // an envelope stays near the size of a frame
		},
	})
}

func transfer(files tiles.Files, r *messages.FileRequest) ([]byte, error) {
	if r.Region == nil {
		return nil, note(files, int(r.File), r.Readings)
	}
	region, data, err := DecodeRegion(r.Region, r.Write)
	if err != nil {
		return nil, err
	}
	if r.Write {
		return nil, files.WriteRegion(int(r.File), region, data)
	}
	return data.Bytes(), files.ReadRegion(int(r.File), region, data)
}

// EncodeRegion borrows data, which may be nil.
func EncodeRegion(dtype tiles.DType, e tiles.Extent, data []byte) *messages.Region {
	r := &messages.Region{Dtype: messages.DType(dtype), Data: data}
	for axis := range e.Lo {
		r.Lo, r.Hi = append(r.Lo, int64(e.Lo[axis])), append(r.Hi, int64(e.Hi[axis]))
	}
	return r
}

func extentOf(r *messages.Region) (e tiles.Extent, sound bool) {
	sound = len(r.GetLo()) == len(r.GetHi())
	for axis := 0; sound && axis < len(r.GetLo()); axis++ {
		lo, hi := int(r.Lo[axis]), int(r.Hi[axis])
		e.Lo, e.Hi, sound = append(e.Lo, lo), append(e.Hi, hi), 0 <= lo && lo <= hi
	}
	return e, sound
}

// DecodeRegion returns a region and a new array for it, which holds its data if it is to have any.
func DecodeRegion(r *messages.Region, filled bool) (tiles.Extent, *tiles.Dense, error) {
	e, sound := extentOf(r)
	dtype := tiles.DType(r.GetDtype())
	size := float64(dtype.Size()) // which cannot wrap round
	for _, length := range e.Shape() {
		size *= float64(length)
	}
	if fits := size <= RegionBytes; !sound || !fits || dtype.Size() == 0 || filled && len(r.Data) != int(size) {
		return e, nil, fmt.Errorf("%w: a region is too large, or does not match its data", messages.ErrMalformed)
	}
	data := tiles.NewDense(dtype, e.Shape()...)
	copy(data.Bytes(), r.Data)
	return e, data, nil
}
