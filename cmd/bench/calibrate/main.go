// Calibrate checks the promises of bench's statistics. It makes up experiments
// whose truth is known, passes them through the real analysis and stopping rule,
// prints how often those were right, and fails if a target is missed. It is
// seeded, so every run prints the same figures.
//
// Given a table of real runs as its argument, it also resamples those.
package main

import (
	"fmt"
	"os"
)

func main() {
	s := &sheet{out: os.Stdout, fraction: 1}
	calibrate(s)
	for _, table := range os.Args[1:] {
		if err := resample(s, table); err != nil {
			s.missed = append(s.missed, err.Error())
		}
	}
	for _, target := range s.missed {
		fmt.Fprintln(os.Stderr, "missed:", target)
	}
	if len(s.missed) > 0 {
		os.Exit(1)
	}
}

func calibrate(s *sheet) {
	fmt.Fprintf(s.out, "Simulated experiments, with a log standard deviation of %g for effort.\n", noise)
	fixedDesigns(s)
	sharedBudgets(s)
	power(s)
	autoTarget(s)
	autoElsewhere(s)
	badSkills(s)
}
