package format

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"

	"github.com/troupe-array/troupe/tiles"
	"github.com/troupe-array/troupe/tiles/format/internal/raw"
)

func planPNG(out output) (plan, error) {
	m := out.members[0]
	if err := raw.NeedReal("a PNG", m.DType); err != nil {
		return plan{}, err
	}
	channels := 1
	if len(m.Shape) == 3 {
		channels = m.Shape[2]
	}
	if len(m.Shape) < 2 || len(m.Shape) > 3 || slices.Contains(m.Shape, 0) || !slices.Contains([]int{1, 3, 4}, channels) {
		return plan{}, fmt.Errorf("%w: a PNG needs the shape (height, width), or (height, width, 3 or 4) for colour, not %s; "+
			"save a slice", tiles.ErrValue, raw.Tuple(m.Shape))
	}
	p := headed(nil, m, false)
	p.convert = func(w io.Writer, draft *io.SectionReader) error {
		pic := &picture{
			elements: draft, height: m.Shape[0], width: m.Shape[1], channels: channels,
			row: tiles.NewDense(m.DType, m.Shape[1]*channels), y: -1,
		}
		pic.findRange()
		err := png.Encode(w, pic)
		return cmp.Or(pic.err, err)
	}
	return p, nil
}

// picture is an [image.Image] that holds one row of an array at a time.
type picture struct {
	elements                io.ReaderAt
	height, width, channels int
	black, white            float64

	row *tiles.Dense
	y   int
	err error
}

func (p *picture) load(y int) {
	if y != p.y && p.err == nil {
		p.y, p.err = y, raw.ReadFull(p.elements, p.row.Bytes(), int64(y*len(p.row.Bytes())))
	}
}

// findRange keeps the usual range of bytes, bools and colours, and stretches any other from its least finite value to its greatest.
func (p *picture) findRange() {
	dtype := p.row.DType()
	usual := 255.0
	if dtype.Kind() == 'f' || dtype == tiles.Bool {
		usual = 1
	}
	if p.white = usual; dtype == tiles.Uint8 || dtype == tiles.Bool {
		return
	}
	least, greatest := math.Inf(1), math.Inf(-1)
	for y := range p.height {
		p.load(y)
		for i := range p.row.Size() {
			if v := p.row.Float64(i); !math.IsNaN(v) && !math.IsInf(v, 0) {
				least, greatest = min(least, v), max(greatest, v)
			}
		}
	}
	if least < greatest && (p.channels == 1 || least < 0 || greatest > usual) {
		p.black, p.white = least, greatest
	}
}

func (p *picture) level(x, channel int) uint8 {
	// Halving keeps the widest range finite.
	share := (p.row.Float64(x*p.channels+channel)/2 - p.black/2) / (p.white/2 - p.black/2)
	if !(share > 0) {
		return 0
	}
	return uint8(math.Round(255 * min(share, 1)))
}

func (p *picture) Bounds() image.Rectangle { return image.Rect(0, 0, p.width, p.height) }

func (p *picture) Opaque() bool { return p.channels < 4 }

func (p *picture) ColorModel() color.Model {
	if p.channels == 1 {
		return color.GrayModel
	}
	return color.NRGBAModel
}

func (p *picture) At(x, y int) color.Color {
	if p.load(y); p.channels == 1 {
		return color.Gray{Y: p.level(x, 0)}
	}
	c := color.NRGBA{R: p.level(x, 0), G: p.level(x, 1), B: p.level(x, 2), A: 255}
	if p.channels == 4 {
		c.A = p.level(x, 3)
	}
	return c
}
