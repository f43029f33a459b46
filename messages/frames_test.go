package messages

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/protocmp"
)

var (
	sender     = &Producer{Session: "10.0.0.7:7400", Worker: 3, Incarnation: 2, GroupSize: 1}
	sameFields = cmp.Options{protocmp.Transform(), cmpopts.EquateEmpty()}
)

func tile(id uint64, dtype DType, dims ...int64) Item {
	size := int64(wireDTypes[dtype].size)
	for _, dim := range dims {
		size *= dim
	}
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(id) + byte(i%251)
	}
	return NewItem(sender, id, dtype, dims, data)
}

func edgeOf(items ...Item) Edge { return Edge{Signal: "sum", NextNode: "mean", Items: items} }

func tokens(values ...int64) Edge {
	return Edge{Signal: "token", NextNode: "embed", Inline: &InlineValues{Producer: sender, Walk: "decode", Values: values}}
}

func build(tb testing.TB, edges ...Edge) *EdgeFrame {
	tb.Helper()
	b := NewFrameBuilder("main")
	for i, edge := range edges {
		if !b.TryAdd(uint64(i), edge) {
			tb.Fatalf("edge %d was refused", i)
		}
	}
	return b.Build()
}

func transmit[M proto.Message](tb testing.TB, from, to M) M {
	wire, err := proto.Marshal(from)
	if err == nil {
		err = proto.Unmarshal(wire, to)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return to
}

func readRows(t *testing.T, frame *EdgeFrame) []Row {
	t.Helper()
	r, err := ReadFrame(transmit(t, frame, new(EdgeFrame)))
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(r.Rows())
}

func sampleFrame(tb testing.TB) *EdgeFrame {
	tb.Helper()
	scalar := tile(3, DType_DTYPE_UINT8)
	scalar.Walk = "decode"
	return build(tb,
		edgeOf(tile(1, DType_DTYPE_INT16, 1, 2), tile(2, DType_DTYPE_UINT8, 3)),
		Edge{Signal: "mean", NextNode: "sum", Items: []Item{scalar}})
}

func TestFrameColumns(t *testing.T) {
	want := &EdgeFrame{
		Partition: "main", Producer: sender,
		Names: []string{"sum", "mean", "decode"}, DtypeNames: []string{"int16", "uint8"},
		Requests: []uint64{0, 1}, SignalIndex: []uint32{0, 1}, NextNodeIndex: []uint32{1, 0},
		WalkIndex: []int32{-1, 2}, Counts: []uint32{2, 1},
		Ids: []uint64{1, 2, 3}, DtypeIndex: []uint32{0, 1, 1}, Ranks: []uint32{2, 1, 0},
		Offsets: []int64{0}, Lengths: []int64{4, 3, 1}, Totals: []int64{4, 3, 1},
		Dims: []int64{1, 2, 3}, Strides: []int64{2, 1, 1}, Payload: []byte{1, 2, 3, 4, 2, 3, 4, 3},
	}
	if diff := cmp.Diff(want, sampleFrame(t), sameFields); diff != "" {
		t.Errorf("frame (-want +got):\n%s", diff)
	}
	wantRows := []Row{
		{Signal: "sum", NextNode: "mean", Count: 2},
		{Index: 1, Request: 1, Signal: "mean", NextNode: "sum", Start: 2, Count: 1, DimStart: 3},
	}
	rows := readRows(t, want)
	if diff := cmp.Diff(wantRows, rows, cmpopts.IgnoreUnexported(Row{})); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
	if got := rows[0].reader.dtypes; !slices.Equal(got, []DType{DType_DTYPE_INT16, DType_DTYPE_UINT8}) {
		t.Errorf("dtypes = %v, want int16 and uint8", got)
	}
}

func randomEdge(rng *rand.Rand, inline bool) Edge {
	var edge Edge
	if inline {
		edge = tokens([]int64{rng.Int64(), -1, math.MinInt64}[:1+rng.IntN(3)]...)
	} else {
		walk := []string{"", "prefill", "decode"}[rng.IntN(3)]
		for range 1 + rng.IntN(3) {
			dims := []int64{rng.Int64N(4), rng.Int64N(4), rng.Int64N(4)}[:rng.IntN(4)]
			it := tile(rng.Uint64(), DType(1+rng.IntN(len(wireDTypes)-1)), dims...)
			it.Walk, it.Offset = walk, rng.Int64N(it.Total+1)
			it.Data = it.Data[it.Offset:]
			edge.Items = append(edge.Items, it)
		}
	}
	edge.Signal, edge.NextNode = fmt.Sprint("n", rng.IntN(20)), fmt.Sprint("n", rng.IntN(20))
	return edge
}

func TestFrameEqualsItsRowsSentSingly(t *testing.T) {
	b := NewFrameBuilder("main")
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		edges := make([]Edge, 1+rng.IntN(16))
		for i := range edges {
			if edges[i] = randomEdge(rng, seed%4 == 0); !b.TryAdd(seed+uint64(i), edges[i]) {
				t.Fatalf("seed %d: edge %d was refused", seed, i)
			}
		}
		frame := b.Build()
		if names := slices.Compact(slices.Sorted(slices.Values(frame.Names))); len(names) != len(frame.Names) {
			t.Errorf("seed %d: names repeat: %q", seed, frame.Names)
		}
		rows := readRows(t, frame)
		if len(rows) != len(edges) {
			t.Fatalf("seed %d: %d rows, want %d", seed, len(rows), len(edges))
		}
		for i, row := range rows {
			single, err := edges[i].Single("main", seed+uint64(i))
			if err != nil || !proto.Equal(single, row.Single()) {
				t.Fatalf("seed %d: row %d as a message is %v, want %v (%v)", seed, i, row.Single(), single, err)
			}
			received, err := transmit(t, single, new(SingleEdge)).Edge()
			if diff := cmp.Diff([]Edge{edges[i], edges[i]}, []Edge{row.Edge(), received}, sameFields); diff != "" {
				t.Fatalf("seed %d: row %d: %v (-want +got):\n%s", seed, i, err, diff)
			}
		}
	}
}

func TestTryAddRefusesAndChangesNothing(t *testing.T) {
	good := tile(1, DType_DTYPE_FLOAT32, 2)
	altered := func(change func(*Item)) Item {
		it := tile(2, DType_DTYPE_INT8, 2)
		change(&it)
		return it
	}
	stranger := altered(func(it *Item) { it.Producer = &Producer{Worker: 9} })
	for _, tc := range []struct {
		name      string
		edge      Edge
		fitsAlone bool
	}{
		{"no items", edgeOf(), false},
		{"no values", tokens(), false},
		{"two walks", edgeOf(good, altered(func(it *Item) { it.Walk = "decode" })), false},
		{"two producers", edgeOf(stranger, good), false},
		{"unknown dtype", edgeOf(good, altered(func(it *Item) { it.DType = 99 })), false},
		{"too few strides", edgeOf(good, altered(func(it *Item) { it.Strides = nil })), false},
		{"data past the end", edgeOf(altered(func(it *Item) { it.Offset = 1 })), false},
		{"name is not text", edgeOf(altered(func(it *Item) { it.Walk = "\xff" })), false},
		{"items and values", Edge{Items: []Item{good}, Inline: tokens(1).Inline}, false},
		{"another producer", edgeOf(stranger), true},
		{"no producer", edgeOf(altered(func(it *Item) { it.Producer = nil })), true},
		{"another kind", tokens(1), true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := NewFrameBuilder("main")
			if got := b.TryAdd(7, tc.edge); got != tc.fitsAlone {
				t.Fatalf("as the first row: TryAdd = %v, want %v", got, tc.fitsAlone)
			}
			if tc.fitsAlone {
				b.Build()
			}
			if !b.TryAdd(0, edgeOf(good)) || b.TryAdd(7, tc.edge) {
				t.Fatal("want the good row accepted, and then the unfit one refused")
			}
			if b.Len() != 1 || b.Size() != 8 {
				t.Errorf("Len, Size = %d, %d; want 1, 8", b.Len(), b.Size())
			}
			if got, want := b.Build(), build(t, edgeOf(good)); !proto.Equal(got, want) {
				t.Errorf("frame is %v, want %v", got, want)
			}
			if got := b.Build(); got != nil {
				t.Errorf("an empty builder built %v", got)
			}
		})
	}
}

func TestEveryProducerFieldIsCompared(t *testing.T) {
	fields := sender.ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		other := proto.CloneOf(sender)
		if !other.equal(sender) {
			t.Fatal("a producer differs from its copy")
		}
		other.ProtoReflect().Set(fields.Get(i), map[protoreflect.Kind]protoreflect.Value{
			protoreflect.StringKind: protoreflect.ValueOfString("other"),
			protoreflect.Int32Kind:  protoreflect.ValueOfInt32(99),
			protoreflect.Uint64Kind: protoreflect.ValueOfUint64(99),
		}[fields.Get(i).Kind()])
		if other.equal(sender) {
			t.Errorf("equal ignores %s", fields.Get(i).Name())
		}
	}
}

func TestEveryDTypeHasAWireName(t *testing.T) {
	for name, number := range DType_value {
		got, err := resolveDType(strings.ToLower(strings.TrimPrefix(name, "DTYPE_")))
		if got != DType(number) || (err == nil) != (number != 0) {
			t.Errorf("%s resolves to %v, %v", name, got, err)
		}
	}
}

func TestMessagesOwnTheirData(t *testing.T) {
	it := tile(1, DType_DTYPE_UINT8, 2)
	frame := build(t, edgeOf(it))
	single, err := edgeOf(it).Single("main", 0)
	clear(it.Data)
	if want := []byte{1, 2}; err != nil || !bytes.Equal(frame.Payload, want) || !bytes.Equal(single.Items[0].Data, want) {
		t.Errorf("after the tile was reused: frame %v, single %v, error %v", frame, single, err)
	}
}

func TestSplit(t *testing.T) {
	for size, want := range map[int64]int{0: 1, FrameBytes: 1, FrameBytes + 1: 2, 3 * FrameBytes: 3} {
		whole := tile(5, DType_DTYPE_UINT8, size)
		joined, pieces := make([]byte, size), 0
		for piece := range whole.Split() {
			got := readRows(t, build(t, edgeOf(piece)))[0].Edge().Items[0]
			copy(joined[got.Offset:got.Total], got.Data)
			pieces++
		}
		if pieces != want || !bytes.Equal(joined, whole.Data) {
			t.Errorf("%d bytes: %d pieces, want %d; intact: %v", size, pieces, want, bytes.Equal(joined, whole.Data))
		}
	}
}

func TestReadFrameRejects(t *testing.T) {
	for _, tc := range []struct {
		want   string
		damage func(*EdgeFrame)
	}{
		{"row columns", func(f *EdgeFrame) { f.WalkIndex = append(f.WalkIndex, 0) }},
		{"item columns", func(f *EdgeFrame) { f.Ranks = f.Ranks[:2] }},
		{"item columns", func(f *EdgeFrame) { f.Totals = nil }},
		{"axis columns", func(f *EdgeFrame) { f.Strides = nil }},
		{"name outside", func(f *EdgeFrame) { f.SignalIndex[1] = math.MaxUint32 }},
		{"name outside", func(f *EdgeFrame) { f.NextNodeIndex[0] = 3 }},
		{"name outside", func(f *EdgeFrame) { f.WalkIndex[0] = -2 }},
		{"row 1 is empty", func(f *EdgeFrame) { f.Counts = []uint32{3, 0} }},
		{"but there are 3", func(f *EdgeFrame) { f.Counts = []uint32{math.MaxUint32, 4} }},
		{"both items and values", func(f *EdgeFrame) { f.Values, f.Counts[1] = []int64{1}, 2 }},
		{"unknown dtype", func(f *EdgeFrame) { f.DtypeNames[0] = "" }},
		{"dtype outside", func(f *EdgeFrame) { f.DtypeIndex[2] = 2 }},
		{"1 axes, but 0 are left", func(f *EdgeFrame) { f.Ranks[2] = 1 }},
		{"-1 bytes", func(f *EdgeFrame) { f.Lengths[0] = -1 }},
		{"1 bytes, but 0 are left", func(f *EdgeFrame) { f.Payload = f.Payload[:7] }},
		{"1 bytes belong to no item", func(f *EdgeFrame) { f.Payload = append(f.Payload, 0) }},
		{"no layout", func(f *EdgeFrame) { f.Dims[0] = -1 }},
		{"no layout", func(f *EdgeFrame) { f.Dims[0] = 1<<62 + 1 }},
		{"span 4 bytes, not 5", func(f *EdgeFrame) { f.Totals[0] = 5 }},
		{"outside a tile", func(f *EdgeFrame) { f.Offsets[0] = math.MaxInt64 }},
		{"outside a tile", func(f *EdgeFrame) { f.Offsets[0] = -1 }},
	} {
		frame := sampleFrame(t)
		tc.damage(frame)
		if _, err := ReadFrame(frame); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want ErrMalformed with %q", err, tc.want)
		}
	}
	if _, err := ReadFrame(nil); !errors.Is(err, ErrMalformed) {
		t.Errorf("nil frame: got %v, want ErrMalformed", err)
	}
	if _, err := (&SingleEdge{Items: []*SingleItem{nil}}).Edge(); !errors.Is(err, ErrMalformed) {
		t.Errorf("nil item: got %v, want ErrMalformed", err)
	}
}

// FuzzReadFrame checks that any bytes are refused, or give rows that are valid
// edges, both alone and in a new frame.
func FuzzReadFrame(f *testing.F) {
	single, _ := edgeOf(tile(1, DType_DTYPE_INT16, 2)).Single("main", 1)
	for _, seed := range []proto.Message{sampleFrame(f), build(f, tokens(1, 2), tokens(-3)), single} {
		wire, _ := proto.Marshal(seed)
		f.Add(wire)
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		if single := new(SingleEdge); proto.Unmarshal(wire, single) == nil {
			if _, err := single.Edge(); err != nil && !errors.Is(err, ErrMalformed) {
				t.Errorf("%v is not ErrMalformed", err)
			}
		}
		frame := new(EdgeFrame)
		if proto.Unmarshal(wire, frame) != nil {
			return
		}
		r, err := ReadFrame(frame)
		if err != nil {
			return
		}
		b := NewFrameBuilder(frame.Partition)
		for row := range r.Rows() {
			if edge, err := row.Single().Edge(); err != nil || !b.TryAdd(row.Request, edge) {
				t.Fatalf("row %d of a valid frame is unfit: %v", row.Index, err)
			}
		}
		if got := b.Build().GetPayload(); !bytes.Equal(got, frame.Payload) {
			t.Errorf("rows carry %v, want %v", got, frame.Payload)
		}
	})
}
