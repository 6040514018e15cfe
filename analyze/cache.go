package analyze

import (
	"math"
	"slices"

	"github.com/bench/bench/record"
)

var (
	tokensFigure     = figureOf(record.Tokens)
	uncachedFigure   = figureOf(record.UncachedTokens)
	inputFigure      = figureOf(record.InputTokens)
	cacheReadFigure  = figureOf(record.CacheReadTokens)
	cacheWriteFigure = figureOf(record.CacheWriteTokens)
	outputFigure     = figureOf(record.OutputTokens)
	costFigure       = figureOf(record.CostUSD)
)

// A usage splits a run's tokens by how they are priced.
type usage struct{ input, cacheRead, cacheWrite, output float64 }

// usage reports false unless the run has its tokens and some part of them. A
// part that it lacks, as a table's row may, is taken for plain input.
func (r row) usage() (usage, bool) {
	read := r.get(cacheReadFigure)
	if math.IsNaN(read) {
		read = r.get(tokensFigure) - r.get(uncachedFigure)
	}
	if !r.has(tokensFigure) || math.IsNaN(read) && !r.has(outputFigure) {
		return usage{}, false
	}
	orZero := func(v float64) float64 {
		if v > 0 {
			return v
		}
		return 0
	}
	u := usage{cacheRead: orZero(read), cacheWrite: orZero(r.get(cacheWriteFigure)), output: orZero(r.get(outputFigure))}
	u.input = orZero(r.get(tokensFigure) - u.cacheRead - u.cacheWrite - u.output)
	return u, true
}

// weighted prices the tokens in units of one input token. The weights are
// Anthropic's; other providers' differ by too little to turn a clear rise into a fall.
func (u usage) weighted() float64 {
	return u.input + 0.1*u.cacheRead + 1.25*u.cacheWrite + 5*u.output
}

func (u usage) prompt() float64 { return u.input + u.cacheRead + u.cacheWrite }

// dependsOnCache reports whether a figure changes with what the provider had cached.
func (f figure) dependsOnCache() bool {
	return slices.Contains([]figure{costFigure, weightedTokens, uncachedFigure, inputFigure, cacheReadFigure, cacheWriteFigure}, f)
}

// withEvenCache returns the runs as they would be if all the runs of a task had
// found the same share of their prompts in the provider's cache. The first run
// with some prompt pays to store it, and later ones read it for a tenth of the
// price, whichever condition they are of.
func withEvenCache(pairs []taskPair) []taskPair {
	even := make([]taskPair, len(pairs))
	for i, p := range pairs {
		even[i] = p.clone()
		evenOutCache(even[i].both())
	}
	return even
}

func evenOutCache(rs rows) {
	var all usage
	for _, r := range rs {
		u, _ := r.usage()
		all = usage{input: all.input + u.input, cacheRead: all.cacheRead + u.cacheRead, cacheWrite: all.cacheWrite + u.cacheWrite}
	}
	if all.prompt() == all.input {
		return
	}
	for _, r := range rs {
		u, ok := r.usage()
		if !ok || u.weighted() == 0 {
			continue
		}
		part := u.prompt() / all.prompt()
		even := usage{part * all.input, part * all.cacheRead, part * all.cacheWrite, u.output}
		replace := func(f figure, v float64) {
			if r.has(f) {
				r.set(f, v)
			}
		}
		replace(costFigure, min(maxFigure, r.get(costFigure)*(even.weighted()/u.weighted())))
		replace(weightedTokens, even.weighted())
		replace(uncachedFigure, even.input+even.cacheWrite+even.output)
		replace(inputFigure, even.input)
		replace(cacheReadFigure, even.cacheRead)
		replace(cacheWriteFigure, even.cacheWrite)
	}
}
