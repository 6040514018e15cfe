package transcript

import (
	"github.com/bench/bench/record"
)

// A splice puts the calls that a stream lacks among those that it has.
type splice struct {
	emit    func(Step)
	unshown []record.UnshownCall
	shown   int
	said    int // messages since the last of those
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
