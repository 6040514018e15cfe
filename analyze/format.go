package analyze

import (
	"fmt"
	"math"
	"strconv"

	"github.com/bench/bench/internal/stats"
)

// FormatChange writes an effect or a delta: "-31%" if relative, else "+0.25".
// It adds digits rather than round to zero, which would make an interval seem
// to reach 0 when it does not.
func FormatChange(v float64, relative bool) string {
	sign := ""
	if v > 0 {
		sign = "+"
	} else if v < 0 {
		sign = "-"
	}
	return sign + formatSize(v, relative)
}

func formatSize(v float64, relative bool) string {
	size, digits, unit := math.Abs(v), 2, ""
	if relative {
		size, digits, unit = 100*size, 0, "%"
	}
	for size > 0 && size < math.Pow10(-digits) && digits < 6 {
		digits++
	}
	return strconv.FormatFloat(size, 'f', digits, 64) + unit
}

// FormatP writes "p=0.012" or "p<0.001", and never rounds p across 0.05.
func FormatP(p float64) string {
	switch {
	case p < 0.001:
		return "p<0.001"
	case p < stats.Alpha:
		return fmt.Sprintf("p=%.3f", min(p, 0.049))
	case p < 0.1:
		return fmt.Sprintf("p=%.3f", p)
	}
	return fmt.Sprintf("p=%.2f", p)
}

// describe writes an estimate that has an effect: "-28% (95% interval -40% to -10%, p=0.012)".
func (e Estimate) describe(relative bool) string {
	return FormatChange(*e.Effect, relative) + " (" + e.sureness(relative) + ")"
}

func (e Estimate) sureness(relative bool) string {
	if e.Low == nil {
		return "too few runs for an interval"
	}
	return fmt.Sprintf("95%% interval %s to %s, %s", FormatChange(*e.Low, relative), FormatChange(*e.High, relative), FormatP(*e.P))
}
