package engine

import "time"

// A Status is how far a plan has got.
type Status struct {
	Done, Total int // under Auto, Total is the most that may run
	Running     []Activity
	// Tokens and CostUSD include failed attempts and the judge. Each is nil until
	// something has reported it.
	Tokens, CostUSD *float64
	// Left is an estimate, and 0 until a run has finished.
	Left time.Duration
}

// An Activity is what one agent is doing now.
type Activity struct {
	Run     string
	Started time.Time
	Doing   string
}

// Status reports on the plan. It may be called while Run is running.
func (p *Plan) Status() Status {
	now := p.scheduler.Status()
	s := Status{Done: now.Done, Total: now.Total, Tokens: now.Spent.Tokens, CostUSD: now.Spent.CostUSD, Left: now.Left}
	for _, a := range now.Running {
		s.Running = append(s.Running, Activity(a))
	}
	return s
}
