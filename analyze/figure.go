package analyze

import (
	"math"

	"github.com/bench/bench/record"
)

// typicalNoise is the standard deviation of log effort that plans assume. In
// published studies of real agents it is 0.17 to 0.24 between repeats of a task,
// and the effect itself varies by 0.07 to 0.17 between tasks.
const typicalNoise = 0.25

// A figure is a number that a run may have, and the way it is compared.
type figure struct {
	column int
	// relative figures are compared as ratios, by way of their logs.
	relative bool
	// share marks a figure from 0 to 1, of which more is better. Of the others, less is.
	share bool
}

// The columns start with these, and go on with record.AllMetrics.
const (
	unknownColumn = iota // always empty
	passedColumn
	skillUsedColumn
	weightedColumn
	metricColumns
)

var (
	passed      = figure{column: passedColumn, share: true}
	openedSkill = figure{column: skillUsedColumn, share: true}
	// weightedTokens stands in for a cost that is not known.
	weightedTokens = figure{column: weightedColumn, relative: true}
	scoreFigure    = figureOf(record.Score)
)

func figureOf(m record.Metric) figure {
	for i, info := range record.AllMetrics {
		if info.Metric == m {
			return figure{column: metricColumns + i, relative: info.Relative, share: info.HigherBetter}
		}
	}
	return figure{column: unknownColumn}
}

// rareOutlier is how far off a rare run may be, on the scale of the fit. Intervals leave room
// for one even if no run so far differed from the others.
func (f figure) rareOutlier() float64 {
	if f.relative {
		return typicalNoise
	}
	return 1
}

// shown converts an effect from the scale on which it was fitted, which is logs for a ratio,
// to the one that reports show.
func (f figure) shown(effect float64) float64 {
	switch {
	case f.relative:
		return math.Expm1(min(effect, 700)) // e^710 overflows
	case f.share:
		return max(-1, min(effect, 1))
	}
	return effect
}
