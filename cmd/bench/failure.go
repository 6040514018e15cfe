package main

import (
	"strings"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/report"
)

// gateFailure returns an error, for exit code 1, that names each gate that failed
// and, if failInvalid, each invalid experiment; nil if there is none.
func gateFailure(reports []*report.Report, failInvalid bool) error {
	var failures []string
	for _, r := range reports {
		where := ""
		if len(reports) > 1 {
			where = r.Recording.Dir + ": "
		}
		for _, g := range r.Gates {
			if !g.Held {
				failures = append(failures, where+"--require "+g.Rule+" failed: "+g.Text)
			}
		}
		if failInvalid && r.Result.Invalid() {
			failures = append(failures, where+"the experiment is invalid; the report's audit says why")
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return fault.Failed("%s", render.Clean(strings.Join(failures, "\n")))
}
