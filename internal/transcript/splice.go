package transcript

import (
	"github.com/bench/bench/record"
)

// A splice inserts the calls that were found only in the agent's own log among the steps of
// the transcript. Each such call records how many calls and messages of the transcript came
// before it.
type splice struct {
	emit    func(Step)
	unshown []record.UnshownCall
	shown   int
	said    int // messages since the last call
}

func (s *splice) step(step Step) {
	for len(s.unshown) > 0 && s.unshown[0].After <= s.shown && (step.Tool != "" || s.unshown[0].Said <= s.said) {
		s.next()
	}
	switch {
	case step.Subagent:
	case step.Tool == "":
		s.said++
	default:
		s.shown, s.said = s.shown+1, 0
	}
	s.emit(step)
}

func (s *splice) finish() {
	for len(s.unshown) > 0 {
		s.next()
	}
}

func (s *splice) next() {
	c := s.unshown[0]
	s.unshown = s.unshown[1:]
	s.emit(Step{Tool: ToolNamed(c.Name), Name: c.Name, Command: c.Command, Output: c.Error, Outcome: c.Outcome})
}
