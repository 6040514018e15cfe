package scripted

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A rule answers the requests that meet all of its conditions.
type rule struct {
	When, Unless *pattern // on all the text that the model was sent
	Prompt       *pattern // on the user's text alone
	Model        *pattern
	Side         *bool
	Times        int // how many requests it answers; 0 for all
	// Steps has a reply for each round. A rule with one reply for every round
	// writes it in place.
	Steps []step
	Step  step `yaml:",inline"`

	used int
}

type step struct {
	Text, Shell, Read, Skill string
	Write                    string // "PATH TEXT"
	MCP                      string // "SERVER TOOL JSON"
	Tool                     string // "NAME JSON"
	Usage                    *[4]int64

	Status                   int
	RetryAfter               float64 `yaml:"retry_after"`
	Hang, Malformed, Aborted bool
}

type pattern = regexp.Regexp

// Rules returns the script that a YAML list of rules describes. The first rule
// that fits a request answers it; where none does, the answer is "Done.".
//
//	# The first two requests are turned away; text is then the error's message.
//	- {times: 2, status: 429, retry_after: 0.01, text: slow down}
//	- {prompt: stall, hang: true}     # or malformed: true, or aborted: true
//	- {side: true, text: '{"a": 1}'}  # a request with no tools, such as a judge's
//	- when: greet-skill               # also unless, prompt and model: regexps
//	  steps:
//	    - skill: greet-skill
//	    - {shell: greet --fr, read: hello.txt}  # two calls in parallel
//	    - write: notes.txt some text
//	    - mcp: 'calc add {"a": 1}'
//	    - {text: It is written., usage: [10, 20, 30, 40]}
func Rules(text string) (Script, error) {
	var rules []*rule
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&rules); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("rules: %w", err)
	}
	return func(r Request) Reply {
		for _, rule := range rules {
			if rule != nil && rule.fits(r) {
				rule.used++
				return rule.reply(r.Round)
			}
		}
		return Steps()(r)
	}, nil
}

func (u *rule) fits(r Request) bool {
	matches := func(p *pattern, text string) bool { return p == nil || p.MatchString(text) }
	return matches(u.When, r.text()) && (u.Unless == nil || !u.Unless.MatchString(r.text())) &&
		matches(u.Prompt, r.Prompt) && matches(u.Model, r.Model) &&
		(u.Side == nil || *u.Side == r.Side) && (u.Times == 0 || u.used < u.Times)
}

func (u *rule) reply(round int) Reply {
	switch {
	case u.Steps == nil:
		return u.Step.reply()
	case round < len(u.Steps):
		return u.Steps[round].reply()
	}
	return Reply{Text: "Done."}
}

func (s step) reply() Reply {
	if s.Status != 0 || s.Hang || s.Malformed || s.Aborted {
		return Reply{Fault: &Fault{Status: s.Status, Message: s.Text, RetryAfter: s.RetryAfter, Hang: s.Hang, Malformed: s.Malformed, Aborted: s.Aborted}}
	}
	reply := Reply{Text: s.Text}
	if u := s.Usage; u != nil {
		reply.Usage = &Usage{Input: u[0], CacheRead: u[1], CacheWrite: u[2], Output: u[3]}
	}
	add := func(spec string, words int, call func(w []string) Call) {
		if spec != "" {
			reply.Calls = append(reply.Calls, call(append(strings.SplitN(spec, " ", words), "", "")))
		}
	}
	add(s.Skill, 1, func(w []string) Call { return Skill(w[0]) })
	add(s.Shell, 1, func(w []string) Call { return Shell(w[0]) })
	add(s.Read, 1, func(w []string) Call { return Read(w[0]) })
	add(s.Write, 2, func(w []string) Call { return Write(w[0], w[1]) })
	add(s.MCP, 3, func(w []string) Call { return MCP(w[0], w[1], w[2]) })
	add(s.Tool, 2, func(w []string) Call { return Tool(w[0], w[1]) })
	return reply
}
