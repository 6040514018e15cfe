package main

import (
	"strings"
	"testing"

	"github.com/bench/bench/internal/testenv"
)

func TestQuickCalibration(t *testing.T) {
	var figures strings.Builder
	s := &sheet{out: &figures, fraction: 0.02}
	calibrate(s)
	if len(s.missed) > 0 {
		t.Errorf("missed %s\n%s", strings.Join(s.missed, "; "), &figures)
	}
}

func TestRealRunsResampled(t *testing.T) {
	var figures strings.Builder
	s := &sheet{out: &figures, fraction: 0.2}
	if err := resample(s, testenv.Shared(t, "studies/xcode.csv")); err != nil || len(s.missed) > 0 {
		t.Errorf("%v: missed %s\n%s", err, strings.Join(s.missed, "; "), &figures)
	}
}

func TestAMissedTargetFails(t *testing.T) {
	s := &sheet{out: &strings.Builder{}, fraction: 0.05}
	// An effect that is really there stands in for false claims.
	helped := s.simulate(world{tasks: 6, runs: 5, saving: 0.3, pass: 1}, 1000)
	s.rareEnough("false claims", helped.claimed)
	small := s.simulate(world{tasks: 2, runs: 3, saving: 0.3, pass: 1}, 1000)
	s.atLeast("power", small.better, 0.9)
	if len(s.missed) != 2 {
		t.Errorf("missed %q, want both targets", s.missed)
	}
}
