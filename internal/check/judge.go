package check

import "github.com/bench/bench/record"

// judgeKind is a criterion in prose. Package judge decides all of a run's criteria
// with one question to a model, after the run is saved.
var judgeKind = kind{
	key:   "judge",
	field: func(c record.Check) any { return c.Judge },
}
