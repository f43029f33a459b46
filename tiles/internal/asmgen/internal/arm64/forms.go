package arm64

// A form is an instruction without its operands.
type form struct {
	bits uint32
	layout
}

// A layout is what a class of instructions shares.
type layout struct {
	// syntax arranges a whole vector as {T}, its low half as {H}, and one of elements twice the size as {W}.
	syntax string
	// sizes is the sum of the sizes of element that are allowed.
	sizes int
	// field, unless nil, gives the bits that hold the size and the immediate.
	field func(size, immediate int) int
}

func integerSize(size, _ int) int { return log2(size) << 22 }
func floatSize(size, _ int) int   { return size / 8 << 22 }
func halfSize(size, _ int) int    { return size / 4 << 22 }
func leftBy(size, n int) int      { return (8*size + n) << 16 }
func rightBy(size, n int) int     { return (16*size - n) << 16 }

const (
	unary      = "v{d}.{T}, v{n}.{T}"
	binary     = unary + ", v{m}.{T}"
	shift      = unary + ", #{i}"
	bytewise   = "v{d}.16b, v{n}.16b"
	widensLow  = "v{d}.{W}, v{n}.{H}"
	widensHigh = "v{d}.{W}, v{n}.{T}"
	toLow      = "v{d}.{H}, v{n}.{W}"
	toHigh     = "v{d}.{T}, v{n}.{W}"

	anySize, narrowSizes, floatSizes, halfSizes = 1 + 2 + 4 + 8, 1 + 2 + 4, 4 + 8, 2 + 4
)

var (
	integers       = layout{binary, anySize, integerSize}
	narrowIntegers = layout{binary, narrowSizes, integerSize}
	logic          = layout{bytewise + ", v{m}.16b", anySize, nil}
	floats         = layout{binary, floatSizes, floatSize}
	oneFloat       = layout{unary, floatSizes, floatSize}
	byFirstLane    = layout{unary + ", v{m}.{E}[0]", floatSizes, floatSize}
)

// forms goes by mnemonic. A second word tells apart the forms that share one.
var forms = map[string]form{
	"add": {0x4e208400, integers}, "sub": {0x6e208400, integers}, "mul": {0x4e209c00, narrowIntegers},
	"smin": {0x4e206c00, narrowIntegers}, "smax": {0x4e206400, narrowIntegers},
	"umin": {0x6e206c00, narrowIntegers}, "umax": {0x6e206400, narrowIntegers},
	"cmeq": {0x6e208c00, integers}, "cmgt": {0x4e203400, integers}, "cmge": {0x4e203c00, integers},
	"cmhi": {0x6e203400, integers}, "cmhs": {0x6e203c00, integers},
	"sshl": {0x4e204400, integers}, "ushl": {0x6e204400, integers},
	"neg":       {0x6e20b800, layout{unary, anySize, integerSize}},
	"cmlt":      {0x4e20a800, layout{unary + ", #0", anySize, integerSize}},
	"shl":       {0x4f005400, layout{shift, anySize, leftBy}},
	"ushr":      {0x6f000400, layout{shift, anySize, rightBy}},
	"sshr":      {0x4f000400, layout{shift, anySize, rightBy}},
	"umlal":     {0x2e208000, layout{widensLow + ", v{m}.{H}", narrowSizes, integerSize}},
	"uaddlp":    {0x6e202800, layout{widensHigh, narrowSizes, integerSize}},
	"addv":      {0x4e31b800, layout{"{E}{d}, v{n}.{T}", narrowSizes, integerSize}},
	"sdot lane": {0x4f80e000, layout{"v{d}.4s, v{n}.16b, v{m}.4b[0]", 4, nil}},

	"and": {0x4e201c00, logic}, "bic": {0x4e601c00, logic}, "orr": {0x4ea01c00, logic}, "eor": {0x6e201c00, logic},
	"bsl": {0x6e601c00, logic}, "bit": {0x6ea01c00, logic}, "bif": {0x6ee01c00, logic},
	"mvn":  {0x6e205800, layout{bytewise, anySize, nil}},
	"movi": {0x6f00e400, layout{"v{d}.2d, #0", anySize, nil}},

	"fadd": {0x4e20d400, floats}, "fsub": {0x4ea0d400, floats}, "fmul": {0x6e20dc00, floats}, "fdiv": {0x6e20fc00, floats},
	"fmin": {0x4ea0f400, floats}, "fmax": {0x4e20f400, floats}, "fminnm": {0x4ea0c400, floats}, "fmaxnm": {0x4e20c400, floats},
	"fmla": {0x4e20cc00, floats}, "fmls": {0x4ea0cc00, floats}, "faddp": {0x6e20d400, floats},
	"fcmeq": {0x4e20e400, floats}, "fcmge": {0x6e20e400, floats}, "fcmgt": {0x6ea0e400, floats},
	"fmul lane": {0x4f809000, byFirstLane}, "fmla lane": {0x4f801000, byFirstLane}, "fmls lane": {0x4f805000, byFirstLane},
	"fsqrt": {0x6ea1f800, oneFloat}, "fneg": {0x6ea0f800, oneFloat},
	"frintn": {0x4e218800, oneFloat}, "frintm": {0x4e219800, oneFloat}, "frintp": {0x4ea18800, oneFloat}, "frintz": {0x4ea19800, oneFloat},

	"scvtf": {0x4e21d800, oneFloat}, "ucvtf": {0x6e21d800, oneFloat}, "fcvtzs": {0x4ea1b800, oneFloat}, "fcvtns": {0x4e21a800, oneFloat},
	"fcvtl": {0x0e217800, layout{widensLow, halfSizes, halfSize}}, "fcvtl2": {0x4e217800, layout{widensHigh, halfSizes, halfSize}},
	"fcvtn": {0x0e216800, layout{toLow, halfSizes, halfSize}}, "fcvtn2": {0x4e216800, layout{toHigh, halfSizes, halfSize}},
	"sxtl": {0x0f00a400, layout{widensLow, narrowSizes, leftBy}}, "sxtl2": {0x4f00a400, layout{widensHigh, narrowSizes, leftBy}},
	"uxtl": {0x2f00a400, layout{widensLow, narrowSizes, leftBy}}, "uxtl2": {0x6f00a400, layout{widensHigh, narrowSizes, leftBy}},
	"xtn": {0x0e212800, layout{toLow, narrowSizes, integerSize}},

	"zip1": {0x4e003800, integers}, "zip2": {0x4e007800, integers}, "uzp1": {0x4e001800, integers}, "uzp2": {0x4e005800, integers},
	"rev64":    {0x4e200800, layout{unary, narrowSizes, integerSize}},
	"dup":      {0x4e000400, layout{"v{d}.{T}, v{n}.{E}[0]", anySize, func(size, _ int) int { return size << 16 }}},
	"ext":      {0x6e000000, layout{logic.syntax + ", #{i}", anySize, func(_, bytes int) int { return bytes << 11 }}},
	"tbl":      {0x4e000000, layout{"v{d}.16b, {v{n}.16b}, v{m}.16b", anySize, nil}},
	"tbl pair": {0x4e002000, layout{"v{d}.16b, {v{n}.16b, v{n+1}.16b}, v{m}.16b", anySize, nil}},

	// Here N and M are integer registers.
	"ldr": {0x3ce06800, layout{"q{d}, [x{n}, x{m}]", anySize, nil}},
	"str": {0x3ca06800, layout{"q{d}, [x{n}, x{m}]", anySize, nil}},
}
