package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// The targets.
const (
	maxFalseClaims = 0.05
	minCoverage    = 0.94
)

// A sheet prints figures, and remembers those that miss their targets.
type sheet struct {
	out      io.Writer
	fraction float64
	seed     uint64
	missed   []string
}

// simulate gives each simulation a seed of its own.
func (s *sheet) simulate(w world, trials int, later ...int) tally {
	s.seed++
	return simulate(w, max(1, int(float64(trials)*s.fraction)), s.seed, later...)
}

func (s *sheet) section(title string, columns ...string) {
	fmt.Fprintln(s.out)
	s.row(title, columns...)
}

func (s *sheet) row(name string, cells ...string) {
	var line strings.Builder
	fmt.Fprintf(&line, "%-44s", name)
	for _, cell := range cells {
		fmt.Fprintf(&line, "%14s", cell)
	}
	fmt.Fprintln(s.out, line.String())
}

// slack is how far luck can take a rate past its target: 3 standard errors in a
// quick run. The full run gets none.
func (s *sheet) slack(r rate, target float64) float64 {
	if s.fraction >= 1 {
		return 0
	}
	return luck(r, target)
}

func luck(r rate, target float64) float64 { return 3 * math.Sqrt(target*(1-target)/float64(r.n)) }

// rareEnough checks a rate of false claims.
func (s *sheet) rareEnough(what string, r rate) string {
	const target = maxFalseClaims
	return s.check(r.value() <= target+s.slack(r, target), percent(r), "%s is %s, above %g%%", what, percent(r), 100*target)
}

func (s *sheet) atLeast(what string, r rate, target float64) string {
	return s.check(r.value() >= target-s.slack(r, target), percent(r), "%s is %s, below %g%%", what, percent(r), 100*target)
}

// check returns the cell to print, marked if its target was not met.
func (s *sheet) check(met bool, cell, format string, args ...any) string {
	if met {
		return cell
	}
	s.missed = append(s.missed, fmt.Sprintf(format, args...))
	return "MISSED " + cell
}

func percent(r rate) string { return fmt.Sprintf("%.1f%%", 100*r.value()) }

func pairs(r rate) string { return fmt.Sprintf("%.1f", r.value()) }
