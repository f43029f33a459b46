package bridge

import "math/big"

// A Greeting tells the parent process how to reach the engine, and what its flags have said.
type Greeting struct {
	Network string `json:"network"`
	Address string `json:"address"`
	// Token comes first on each connection.
	Token string `json:"token"`
	// LazyFrom is the size of the smallest array that is the engine's, and Allowance how many bytes Python may take over for its loops.
	LazyFrom   int  `json:"lazy_from"`
	Allowance  int  `json:"allowance"`
	NoFallback bool `json:"no_fallback"`
	// Python's functions must be sent to a cluster, and named by their code for a checkpoint.
	IsCluster     bool `json:"is_cluster"`
	HasCheckpoint bool `json:"has_checkpoint"`
	// Args follow the flags. The first is a script or, with Module, a module.
	Args   []string `json:"args"`
	Module bool     `json:"module"`
}

type request struct {
	Op     string `json:"op"`
	Client int    `json:"client"`
	// Released has the handles that Python has dropped since its last request.
	Released []int  `json:"released"`
	Place    string `json:"place"`
	// Name is a function with its module or, after a dot, a method or an attribute of the first argument.
	Name     string    `json:"name"`
	Args     []value   `json:"args"`
	Keywords []keyword `json:"keywords"`
	Buffers  []buffer  `json:"buffers"`
	// Deferred leaves even small results lazy.
	Deferred bool `json:"deferred"`
	// MayWait does so for a result that is one array, since it is about to be an operand.
	MayWait bool `json:"may_wait"`
	// Foreseen is the result that Python has gone on with. There is then no reply.
	Foreseen *buffer `json:"foreseen"`
	// Fallbacks and Failure come with the last request.
	Fallbacks []Fallback `json:"fallbacks"`
	Failure   string     `json:"failure"`
}

type keyword struct {
	Name  string `json:"name"`
	Value value  `json:"value"`
}

// A Fallback counts the calls of one function, at one place, that were left to NumPy or SciPy.
type Fallback struct {
	Function string `json:"function"`
	Place    string `json:"place"`
	Calls    int    `json:"calls"`
}

// A buffer is named by its handle, or else its elements are sent. With both, they take the place of those of the handle.
type buffer struct {
	Handle    int    `json:"handle,omitzero"`
	Sent      bool   `json:"sent,omitzero"`
	DType     string `json:"dtype"`
	Shape     []int  `json:"shape"`
	Annotated bool   `json:"annotated,omitzero"`
}

// A view counts its buffer among those of the request, followed by those of the reply. The offset and strides are in bytes.
type view struct {
	Buffer   int    `json:"buffer"`
	DType    string `json:"dtype"`
	Offset   int    `json:"offset"`
	Shape    []int  `json:"shape"`
	Strides  []int  `json:"strides"`
	ReadOnly bool   `json:"read_only,omitzero"`
	IsScalar bool   `json:"scalar,omitzero"`
}

// A value has one of its fields, or none for None. Floats are text, since JSON has no NaN.
type value struct {
	Bool     *bool      `json:"bool,omitzero"`
	Int      *big.Int   `json:"int,omitzero"`
	Float    string     `json:"float,omitzero"`
	Complex  []string   `json:"complex,omitzero"`
	Str      *string    `json:"str,omitzero"`
	Tuple    []value    `json:"tuple,omitzero"`
	List     []value    `json:"list,omitzero"`
	Dict     [][2]value `json:"dict,omitzero"`
	Slice    *[3]value  `json:"slice,omitzero"`
	Ellipsis bool       `json:"ellipsis,omitzero"`
	DType    string     `json:"dtype,omitzero"`
	Scalar   *scalar    `json:"scalar,omitzero"`
	Array    *view      `json:"array,omitzero"`
	// Operand counts the request's arrays, for a result that is one of them.
	Operand *int `json:"operand,omitzero"`
	// Class names a tuple that has fields.
	Class string `json:"class,omitzero"`
}

type scalar struct {
	DType string `json:"dtype"`
	Bytes []byte `json:"bytes"`
}

type reply struct {
	// A frame with either of these is not yet the reply.
	Progress *[2]int64 `json:"progress,omitzero"`
	Regions  []region  `json:"regions,omitzero"`

	Value   value    `json:"value"`
	Buffers []buffer `json:"buffers,omitzero"`
	// Written counts the request's buffers that the call has changed. Those that were sent are sent back, before the new ones.
	Written []int    `json:"written,omitzero"`
	Error   *failure `json:"error,omitzero"`
}

// A region is part of one of the arrays that are being fetched. The elements of a frame's regions follow it, as one array.
type region struct {
	Array int   `json:"array"`
	Lo    []int `json:"lo"`
	Hi    []int `json:"hi"`
}

type failure struct {
	Class   string `json:"class"`
	Message string `json:"message"`
	// Origin is the place of the work that has failed, if that was put off.
	Origin string `json:"origin"`
	// Refusal means that NumPy would have had an answer.
	Refusal bool   `json:"refusal"`
	Errno   int    `json:"errno"`
	Path    string `json:"path"`
}
