package chart

import (
	"html/template"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
)

// StripsCaption says how to read Strips.
const StripsCaption = "Each mark is a run: a square for the baseline, a dot otherwise, and a cross if it hit a limit. Ties are spread a little. The bar is the median."

// A Strip is one row of runs.
type Strip struct {
	// Heading starts a group of strips; it is empty for the others.
	Heading  string
	Label    string
	Baseline bool
	Median   float64
	Points   []Point
}

// A Point is one run's value.
type Point struct {
	Value float64
	Limit bool
}

const stripsWidth vg.Length = 330

// Strips draws every run as a point on the axis of a metric.
func Strips(m record.Metric, strips []Strip) template.HTML {
	var margin vg.Length
	rows, most, crowd := len(strips), 0.0, 0
	for _, s := range strips {
		margin = max(margin, textWidth(fitted(s.Label, stripsWidth*0.3)))
		if s.Heading != "" {
			rows++
		}
		most, crowd = max(most, s.Median), max(crowd, len(s.Points))
		for _, p := range s.Points {
			most = max(most, p.Value)
		}
	}
	height, radius := vg.Length(40), vg.Length(3)
	if rows > 4 {
		height = 20
	}
	if crowd > 30 {
		radius = 1.8
	}
	ticks, last := valueTicks(m, most)
	p := newRows(rows, -0.04*last, 1.06*last, ticks)
	p.Add(layer(func(c draw.Canvas, p *plot.Plot) {
		x, y := p.Transforms(&c)
		row := 0.0
		for _, s := range strips {
			if s.Heading != "" {
				c.FillText(style(muted, text.XLeft), vg.Point{Y: y(row)}, fitted(s.Heading, stripsWidth))
				row--
			}
			c.FillText(style(ink, text.XLeft), vg.Point{Y: y(row)}, fitted(s.Label, margin))
			s.draw(c, radius, func(value, spread float64) vg.Point { return vg.Point{X: x(value), Y: y(row + spread*0.6)} })
			c.StrokeLine2(draw.LineStyle{Color: ink, Width: 1.5}, x(s.Median), y(row-0.48), x(s.Median), y(row+0.48))
			row--
		}
	}))
	return toSVG(stripsWidth, vg.Length(rows)*height+axisHeight, m.Label()+" of every run", func(c draw.Canvas) {
		p.Draw(draw.Crop(c, margin+labelGap, 0, 2, 0))
	})
}

// draw makes one path of all the points. With gonum's glyphs each would be an
// element, and thousands of those slow a page down.
func (s Strip) draw(c draw.Canvas, radius vg.Length, place func(value, spread float64) vg.Point) {
	var path vg.Path
	ties := map[float64]vg.Length{}
	for _, point := range s.Points {
		ties[point.Value]++
	}
	for i, point := range s.Points {
		// Each dot is moved up by an irrational fraction of the row. That spreads equal values evenly,
		// and needs no random numbers.
		_, up := math.Modf(0.5 + float64(i)*math.Phi)
		_, across := math.Modf(0.5 + float64(i)*math.Sqrt2)
		at := place(point.Value, up-0.5)
		at.X += vg.Length(across-0.5) * min(max(ties[point.Value]-4, 0)*radius/3, 12)
		switch {
		case point.Limit:
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: bad, Radius: radius + 2, Shape: draw.CrossGlyph{}}, at)
		case s.Baseline:
			corner := vg.Point{X: radius * 0.85, Y: radius * 0.85}
			path = append(path, vg.Rectangle{Min: at.Sub(corner), Max: at.Add(corner)}.Path()...)
		default:
			path.Move(vg.Point{X: at.X + radius, Y: at.Y})
			path.Arc(at, radius, 0, 2*math.Pi)
		}
	}
	c.SetColor(paleAccent)
	if s.Baseline {
		c.SetColor(paleMuted)
	}
	c.Fill(path)
}

// valueTicks returns round ticks from 0, and the end of an axis that holds them and most.
func valueTicks(m record.Metric, most float64) ([]plot.Tick, float64) {
	if m == record.Score || most <= 0 {
		most = max(most, 1)
	}
	step := roundUp(most / 5)
	if m == record.Score {
		step = most / 2
	} else if m != record.CostUSD && m != record.Seconds {
		step = max(step, 1)
	}
	var values []float64
	for i := 0.0; i*step <= most*1.001; i++ {
		values = append(values, i*step)
	}
	var ticks []plot.Tick
	for i, label := range figure.Values(m, values...) {
		ticks = append(ticks, plot.Tick{Value: values[i], Label: trimZeros(label)})
	}
	return ticks, most
}

// trimZeros drops the zeros that end a label's decimals: "20.0k" is "20k".
func trimZeros(label string) string {
	number := strings.TrimRight(label, "kMs")
	if !strings.Contains(number, ".") {
		return label
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".") + label[len(number):]
}
