// Package chart draws a report's charts with gonum/plot, as SVG to be placed
// in a page. Colours are the page's variables, so that one drawing serves both
// themes, and none carries a meaning that shape or words do not carry too.
package chart

import (
	"fmt"
	"html/template"
	"image/color"
	"regexp"
	"strings"
	"sync"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/bench/bench/internal/render"
)

const (
	fontSize   vg.Length = 12
	axisHeight vg.Length = 22
	labelGap   vg.Length = 10
)

// A paint is one of the page's colours. gonum cannot write CSS variables, so each paint is
// drawn as its own shade of near black, which is replaced by the variable in the finished SVG.
type paint uint8

const (
	ink paint = iota + 1
	muted
	rule
	paleAccent
	paleMuted
	good
	bad
	card
)

func (p paint) RGBA() (r, g, b, a uint32) { return color.RGBA{B: uint8(p), A: 255}.RGBA() }

var (
	variables = sync.OnceValue(func() *strings.Replacer {
		var pairs []string
		for p, name := range map[paint]string{ink: "ink", muted: "muted", rule: "line", paleAccent: "dot", paleMuted: "square", good: "good", bad: "bad", card: "card"} {
			pairs = append(pairs, fmt.Sprintf(":#%06X", uint8(p)), ":var(--"+name+")")
		}
		return strings.NewReplacer(pairs...)
	})
	// fontStyle matches the font that gonum writes into the SVG. It is removed, so that the chart
	// takes the page's font.
	fontStyle = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`style="font-family:[^"]*font-style:normal;`) })
)

// toSVG returns what paint draws, as an image that a screen reader calls description.
func toSVG(width, height vg.Length, description string, paint func(draw.Canvas)) template.HTML {
	canvas := vgsvg.New(width, height)
	paint(draw.New(canvas))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out) // a Builder cannot fail
	_, body, _ := strings.Cut(out.String(), `xlink">`)
	body = fontStyle().ReplaceAllString(variables().Replace(body), `style="`)
	return template.HTML(fmt.Sprintf(`<svg viewBox="0 0 %g %g" role="img" aria-label="%s">%s`,
		width, height, template.HTMLEscapeString(render.Line(description)), body))
}

// style centres text on its lower-case letters.
func style(p paint, align text.XAlignment) text.Style {
	return text.Style{
		Color: p, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize},
		XAlign: align, YAlign: -0.42, Handler: plot.DefaultTextHandler,
	}
}

// fitted returns a user's text, cut in the middle if it is wider than room.
func fitted(label string, room vg.Length) string {
	label = render.Line(label)
	runes := []rune(label)
	for keep := min(len(runes)/2, 60); keep > 1 && textWidth(label) > room; keep-- {
		label = string(runes[:keep]) + "…" + string(runes[len(runes)-keep+1:])
	}
	return label
}

func textWidth(label string) vg.Length { return style(ink, text.XLeft).Width(label) }

// newRows returns a plot of n rows from the top down, with an axis below them
// and a line up from each of its ticks.
func newRows(n int, low, high float64, ticks []plot.Tick) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.HideY()
	p.Y.Min, p.Y.Max, p.Y.Padding = 0.5-float64(n), 0.5, 0
	p.X.Min, p.X.Max, p.X.Padding = low, high, 0
	p.X.Color, p.X.Tick.Color, p.X.Tick.Length = rule, rule, 4
	p.X.Tick.Marker = plot.ConstantTicks(ticks)
	p.X.Tick.Label = style(muted, text.XCenter)
	p.X.Tick.Label.Font.Size, p.X.Tick.Label.YAlign = fontSize-1, text.YTop
	p.Add(layer(func(c draw.Canvas, p *plot.Plot) {
		x, _ := p.Transforms(&c)
		for _, tick := range ticks {
			c.StrokeLine2(draw.LineStyle{Color: rule, Width: 0.6}, x(tick.Value), c.Min.Y, x(tick.Value), c.Max.Y)
		}
	}))
	return p
}

// A layer is a plotter that leaves the axes as they are.
type layer func(draw.Canvas, *plot.Plot)

func (l layer) Plot(c draw.Canvas, p *plot.Plot) { l(c, p) }
