package chart

import (
	"html/template"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/figure"
	"github.com/bench/bench/record"
)

// ForestCaption says how to read a Forest.
const ForestCaption = "Each mark is an effect, with its 95% interval. A hollow mark shows no difference that can be claimed; an arrow runs off the axis."

// A Panel holds effects that share an axis: all relative, or all absolute.
type Panel struct {
	Title string
	Rows  []Effect
}

// ScorePanel returns an empty panel for effects on the score.
func ScorePanel() Panel { return Panel{Title: "Difference in score; more is better"} }

// EffortPanel returns an empty panel for effects on an effort metric.
func EffortPanel(m record.Metric) Panel {
	return Panel{Title: "Change in " + m.Label() + "; less is better"}
}

// Add adds c's effect on m, if it has one.
func (p *Panel) Add(label string, c analyze.Comparison, m record.Metric) {
	if d, ok := c.Metrics[m]; ok {
		p.Rows = append(p.Rows, Effect{Label: label, Metric: m, Estimate: d.Estimate, Invalid: c.Verdict == analyze.Invalid})
	}
}

// An Effect is one row of a Panel.
type Effect struct {
	Label  string
	Metric record.Metric
	analyze.Estimate
	// Invalid marks an effect of an invalid experiment, which claims nothing.
	Invalid bool
}

const (
	forestWidth vg.Length = 380
	rowHeight   vg.Length = 18
	titleHeight vg.Length = 22
	valueWidth  vg.Length = 42
)

// Forest draws effects with their intervals, around one line of no effect.
// It returns "" if no panel has a row.
func Forest(description string, panels ...Panel) template.HTML {
	var height, margin vg.Length
	for _, p := range panels {
		height += p.height()
		for _, row := range p.Rows {
			margin = max(margin, textWidth(fitted(row.Label, forestWidth*0.38)))
		}
	}
	if height == 0 {
		return ""
	}
	return toSVG(forestWidth, height, description, func(c draw.Canvas) {
		for _, p := range panels {
			if len(p.Rows) > 0 {
				c.Min.Y = c.Max.Y - p.height()
				p.draw(c, margin)
				c.Max.Y = c.Min.Y
			}
		}
	})
}

func (p Panel) height() vg.Length {
	if len(p.Rows) == 0 {
		return 0
	}
	return titleHeight + vg.Length(len(p.Rows))*rowHeight + axisHeight
}

func (p Panel) draw(c draw.Canvas, margin vg.Length) {
	c.FillText(style(muted, text.XLeft), vg.Point{X: 0, Y: c.Max.Y - titleHeight/2}, fitted(p.Title, forestWidth))
	axis := p.axis()
	rows := newRows(len(p.Rows), -axis.reach, axis.reach, axis.ticks)
	rows.Add(layer(func(c draw.Canvas, rows *plot.Plot) {
		x, y := rows.Transforms(&c)
		c.StrokeLine2(draw.LineStyle{Color: muted, Width: 1}, x(0), c.Min.Y, x(0), c.Max.Y)
		for i, row := range p.Rows {
			c.FillText(style(ink, text.XLeft), vg.Point{X: 0, Y: y(float64(-i))}, fitted(row.Label, margin))
			row.draw(c, y(float64(-i)), func(v float64) (vg.Length, bool) {
				v = axis.place(v)
				return x(max(-axis.reach, min(axis.reach, v))), math.Abs(v) <= axis.reach
			})
		}
	}))
	rows.Draw(draw.Crop(c, margin+labelGap, -valueWidth, 4, -titleHeight))
}

// draw draws e at height y. at places a value, and says whether the axis reaches it.
func (e Effect) draw(c draw.Canvas, y vg.Length, at func(float64) (vg.Length, bool)) {
	cell := figure.EffectCell(e.Metric, e.Estimate, e.Invalid)
	color := muted
	switch cell.Tone {
	case render.Good:
		color = good
	case render.Bad:
		color = bad
	default:
	}
	c.FillText(style(color, text.XRight), vg.Point{X: forestWidth, Y: y}, figure.Change(e.Metric, e.Effect))
	if e.Effect == nil {
		return
	}
	if e.Low != nil && e.High != nil {
		line := draw.LineStyle{Color: color, Width: 1.8}
		from, fromOnAxis := at(*e.Low)
		to, toOnAxis := at(*e.High)
		c.StrokeLine2(line, from, y, to, y)
		drawEnd(c, line, vg.Point{X: from, Y: y}, fromOnAxis, 1)
		drawEnd(c, line, vg.Point{X: to, Y: y}, toOnAxis, -1)
	}
	x, _ := at(*e.Effect)
	c.DrawGlyphNoClip(draw.GlyphStyle{Color: color, Radius: 4.5, Shape: draw.CircleGlyph{}}, vg.Point{X: x, Y: y})
	if cell.Tone == "" {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: card, Radius: 3, Shape: draw.CircleGlyph{}}, vg.Point{X: x, Y: y})
	}
}

// drawEnd ends an interval with a bar, or with an arrow if it goes on.
func drawEnd(c draw.Canvas, line draw.LineStyle, at vg.Point, ends bool, inward vg.Length) {
	back := 5 * inward
	if ends {
		back = 0
	}
	c.StrokeLines(line, []vg.Point{{X: at.X + back, Y: at.Y - 3.5}, at, {X: at.X + back, Y: at.Y + 3.5}})
}
