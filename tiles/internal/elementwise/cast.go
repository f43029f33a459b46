package elementwise

import "github.com/troupe-array/troupe/tiles/internal/nd"

// castKernel converts between numbers. A float16 comes only from float32,
// and goes only to it.
func castKernel(from, to nd.DType) kernel { return castsFrom[from](to) }

var castsFrom = [...]func(to nd.DType) kernel{
	nd.Int8:    castFrom[int8],
	nd.Int16:   castFrom[int16],
	nd.Int32:   castFrom[int32],
	nd.Int64:   castFrom[int64],
	nd.Uint8:   castFrom[uint8],
	nd.Uint16:  castFrom[uint16],
	nd.Uint32:  castFrom[uint32],
	nd.Uint64:  castFrom[uint64],
	nd.Float16: func(nd.DType) kernel { return each1(nd.Half.Float32).kernel },
	nd.Float32: castFromFloat[float32],
	nd.Float64: castFromFloat[float64],
}

func castFrom[T number](to nd.DType) kernel {
	switch to {
	case nd.Int8, nd.Uint8:
		return convert[uint8, T]
	case nd.Int16, nd.Uint16:
		return convert[uint16, T]
	case nd.Int32, nd.Uint32:
		return convert[uint32, T]
	case nd.Int64, nd.Uint64:
		return convert[uint64, T]
	case nd.Float32:
		return convert[float32, T]
	}
	return convert[float64, T]
}

func castFromFloat[T float](to nd.DType) kernel {
	switch to {
	case nd.Int8, nd.Uint8:
		return convertFloat[uint8, T]
	case nd.Int16, nd.Uint16:
		return convertFloat[uint16, T]
	case nd.Int32:
		return convertFloat[int32, T]
	case nd.Uint32:
		return convertFloat[uint32, T]
	case nd.Int64:
		return convertFloat[int64, T]
	case nd.Uint64:
		return convertFloat[uint64, T]
	case nd.Float16:
		return each1(func(x T) nd.Half { return nd.HalfOf(float64(x)) }).kernel
	}
	return castFrom[T](to)
}

func convert[R, T number](c *call) {
	out, x := oneOperand[R, T](c)
	for i := range out {
		out[i] = R(x[i])
	}
}

func convertFloat[R integer, T float](c *call) {
	out, x := oneOperand[R, T](c)
	for i := range out {
		out[i] = truncate[R](float64(x[i]))
	}
}
