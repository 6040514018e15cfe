package agents

import "github.com/bench/bench/record"

// A splice puts the calls that a stream lacks among those that it has.
type splice struct {
	emit    func(record.Step)
	unshown []record.UnshownCall
	shown   int
}

func (s *splice) step(step record.Step) {
	for len(s.unshown) > 0 && s.unshown[0].After <= s.shown {
		s.next()
	}
	if step.Tool != "" && !step.Subagent {
		s.shown++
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
	s.emit(record.Step{Tool: toolKind(c.Name), Name: c.Name, Command: c.Command, Output: c.Error, Outcome: c.Outcome})
}
