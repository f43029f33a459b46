package messages

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkFiftyRows sends one step both ways: as a frame, and as a message for
// each row. Each way builds, marshals, unmarshals, validates and reads every
// item. With larger tiles, both come down to copying the bytes.
func BenchmarkFiftyRows(b *testing.B) {
	for _, elements := range []int64{4, 16, 1024} {
		edges := make([]Edge, 50)
		for i := range edges {
			edges[i] = edgeOf(tile(uint64(1000+i), DType_DTYPE_FLOAT32, 1, elements))
			edges[i].Signal = fmt.Sprint("node", i%4)
		}
		b.Run(fmt.Sprintf("%dB", 4*elements), func(b *testing.B) {
			builder := NewFrameBuilder("main")
			var framed, singly time.Duration
			for b.Loop() {
				start := time.Now()
				inFrame := sendFrame(b, builder, edges)
				middle := time.Now()
				inSingles := sendSingly(b, edges)
				framed, singly = framed+middle.Sub(start), singly+time.Since(middle)
				if inFrame != inSingles {
					b.Fatalf("the frame brought %d bytes, and the messages %d", inFrame, inSingles)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(framed)/float64(b.N), "ns/frame")
			b.ReportMetric(float64(singly)/float64(b.N), "ns/singles")
			b.ReportMetric(float64(framed)/float64(singly), "frame/singles")
		})
	}
}

func sendFrame(tb testing.TB, builder *FrameBuilder, edges []Edge) (received int) {
	for i, edge := range edges {
		builder.TryAdd(uint64(i), edge)
	}
	r, err := ReadFrame(transmit(tb, builder.Build(), new(EdgeFrame)))
	if err != nil {
		tb.Fatal(err)
	}
	for row := range r.Rows() {
		for it := range row.Items() {
			received += len(it.Data)
		}
	}
	return received
}

func sendSingly(tb testing.TB, edges []Edge) (received int) {
	for i, edge := range edges {
		single, err := edge.Single("main", uint64(i))
		if err == nil {
			edge, err = transmit(tb, single, new(SingleEdge)).Edge()
		}
		if err != nil {
			tb.Fatal(err)
		}
		for _, it := range edge.Items {
			received += len(it.Data)
		}
	}
	return received
}
