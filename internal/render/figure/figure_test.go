package figure

import (
	"strings"
	"testing"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/record"
)

func TestValues(t *testing.T) {
	for _, c := range []struct {
		metric record.Metric
		values []float64
		want   string
	}{
		{record.Tokens, []float64{41_200, 1_330_000}, "41.2k 1330.0k"},
		{record.Tokens, []float64{0, 2_500_000}, "0 2.50M"},
		{record.Tokens, []float64{9_999, 20_000}, "9999 20000"},
		{record.Rounds, []float64{7, 12.5}, "7 12.5"},
		{record.Errors, []float64{0, 0}, "0 0"},
		{record.RepeatedReads, []float64{0.004}, "0.004"},
		{record.CostUSD, []float64{0.00004, 12}, "$0.00004 $12.000"},
		{record.Seconds, []float64{56.64, 120}, "56.6s 120.0s"},
		{record.Score, []float64{1, 0.001}, "1.00 0.001"},
	} {
		if got := strings.Join(Values(c.metric, c.values...), " "); got != c.want {
			t.Errorf("Values(%s, %v) = %q, want %q", c.metric, c.values, got, c.want)
		}
	}
}

func TestPercentIsWholeOnlyForAll(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.001: "0.1%", 0.5: "50%", 0.999: ">99%", 1: "100%"} {
		if got := Percent(share); got != want {
			t.Errorf("Percent(%v) = %q, want %q", share, got, want)
		}
	}
}

func TestEffectCell(t *testing.T) {
	for _, c := range []struct {
		metric    record.Metric
		effect, p *float64
		invalid   bool
		want      string
		tone      render.Tone
	}{
		{record.Tokens, new(-0.31), new(0.01), false, "-31%", render.Good},
		{record.Score, new(-0.31), new(0.01), false, "-0.31", render.Bad},
		{record.Errors, new(1.5), new(0.01), false, "+1.5", render.Bad},
		{record.Tokens, new(-0.31), new(0.01), true, "-31%", ""},
		{record.Tokens, new(-0.31), new(0.05), false, "~ -31%", ""},
		{record.Tokens, new(-0.31), nil, false, "~ -31%", ""},
		{record.Tokens, nil, nil, false, "?", ""},
	} {
		if got := EffectCell(c.metric, analyze.Estimate{Effect: c.effect, P: c.p}, c.invalid); got.Text != c.want || got.Tone != c.tone {
			t.Errorf("%s: got %q in %q, want %q in %q", c.metric, got.Text, got.Tone, c.want, c.tone)
		}
	}
}
