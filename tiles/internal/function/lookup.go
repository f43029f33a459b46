package function

import (
	"errors"

	"github.com/troupe-array/troupe/tiles/internal/nd"
)

// bindLookup fetches a matrix's row for each id, less a first id. Ids outside the matrix give zeros.
func bindLookup(spec Spec) (Func, error) {
	if len(spec.Args) != 2 || len(spec.Call.GetInts()) != 1 || len(spec.Args[0].Shape) != 2 || spec.Args[1].DType != nd.Int64 {
		return Func{}, errors.New("lookup takes a matrix, int64 ids and the first id")
	}
	first, rows, columns := spec.Call.GetInts()[0], spec.Args[0].Shape[0], spec.Args[0].Shape[1]
	return Func{
		Scratch: func(b *Block) int { return b.Args[1].Len() * nd.Int64.Size() },
		Run: func(b *Block) error {
			ids := nd.Packed(nd.Int64, b.Scratch, b.Args[1].Shape...)
			nd.Copy(ids, b.Args[1])
			out := b.Out.Bytes()
			clear(out)
			for i, id := range nd.As[int64](ids.Bytes()) {
				if id < first || id-first >= int64(rows) {
					continue
				}
				row, err := b.Fetch(0, []int{int(id - first), 0}, []int{int(id-first) + 1, columns})
				if err != nil {
					return err
				}
				nd.Copy(nd.Packed(row.DType, out[i*columns*row.DType.Size():], 1, columns), row)
			}
			return nil
		},
	}, nil
}
