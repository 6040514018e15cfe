// Package demo is a simulated agent: the loop of package api, with seeded rules in place
// of a model.
//
// The rules match the task's words against the guidance and the program's help. They see
// what a model would see, and are never told the condition. Rounds, calls and errors are
// what they did, and a token is four bytes of the conversation.
package demo

import (
	"context"
	"encoding/json"
	"iter"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/api"
	"github.com/bench/bench/internal/agent/api/benchstream"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/record"
)

// Name is the value of --agent that chooses this agent.
const Name = "demo"

// New returns the built-in loop on a rule-based stand-in for a model.
func New() *agent.Agent {
	return &agent.Agent{Driver: driver{}, Name: Name, SkillsDir: api.SkillsDir, RulesFile: api.RulesFile, Simulated: true}
}

type driver struct{}

func (driver) Secrets() []string { return nil }

func (driver) Check(context.Context, *sandbox.Sandbox, string) (string, error) {
	return api.Version, nil
}

func (driver) Run(ctx context.Context, s agent.Session) (record.Observed, error) {
	d := &standIn{random: rand.New(rand.NewPCG(s.Seed, 1))}
	// As a coroutine, its rules read as one procedure, not as a state machine.
	next, stop := iter.Pull(func(yield func(*model.Reply) bool) {
		d.yield = yield
		yield(&model.Reply{Text: d.solve()})
	})
	defer stop()
	return api.RunLoop(ctx, s, func(ctx context.Context, r model.Request) (*model.Reply, error) {
		d.request = r
		reply, _ := next()
		reply.Usage = usageOf(r, reply)
		return reply, ctx.Err()
	}, benchstream.Event{Model: "simulated", Simulated: true})
}

// A standIn plays the model's part by matching words.
type standIn struct {
	random  *rand.Rand
	request model.Request
	yield   func(*model.Reply) bool
	stopped bool
}

func (d *standIn) chance(p float64) bool { return d.random.Float64() < p }

// use calls a tool, and returns its result once the loop has run it.
func (d *standIn) use(thought, tool string, args any) string {
	input, _ := json.Marshal(args) // the tools' own structs cannot fail
	call := model.Call{ID: strconv.Itoa(len(d.request.Turns) + 1), Name: tool, Arguments: string(input)}
	d.stopped = d.stopped || !d.yield(&model.Reply{Text: thought, Calls: []model.Call{call}})
	if d.stopped {
		return ""
	}
	return d.request.Turns[len(d.request.Turns)-1].Results[0]
}

// shell runs a command, and reports whether it succeeded.
func (d *standIn) shell(thought, command string) (string, bool) {
	output := d.use(thought, "bash", api.BashArgs{Command: command, Timeout: 20})
	lastLine := output[strings.LastIndex(output, "\n")+1:]
	return output, !strings.HasPrefix(lastLine, "Exit code ") && !strings.HasPrefix(lastLine, "Stopped after ")
}

// usageOf counts a token for every four bytes of the conversation. As at a
// provider, what the last request held is read from the cache.
func usageOf(r model.Request, reply *model.Reply) *record.Usage {
	said := func(reply *model.Reply) int {
		n := len(reply.Text)
		for _, call := range reply.Calls {
			n += len(call.Name) + len(call.Arguments)
		}
		return n
	}
	cached, fresh := 0, len(r.System)+len(r.Prompt)
	for _, tool := range r.Tools {
		fresh += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	for _, turn := range r.Turns {
		cached, fresh = cached+fresh, said(turn.Reply)+len(strings.Join(turn.Results, ""))
	}
	return &record.Usage{Input: int64(fresh / 4), CacheRead: int64(cached / 4), Output: int64(said(reply) / 4)}
}
