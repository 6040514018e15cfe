package ask

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// maxWait bounds the wait for one answer of an agent, or for a rate limit to pass.
const maxWait = 10 * time.Minute

// A cli is an agent that is asked in an empty workspace.
type cli struct {
	sb    *sandbox.Sandbox
	agent *agent.Agent
	model string
}

func (c *cli) answer(ctx context.Context, prompt string) (string, spend.Bill, error) {
	trace, err := c.run(ctx, prompt)
	bill := spend.Bill{Requests: 1, Usage: trace.Usage, CostUSD: trace.CostUSD}
	if ctx.Err() != nil {
		return "", bill, ctx.Err()
	}
	scrubber := secret.New(c.agent.Secrets()...)
	switch stop := trace.Stop; {
	case stop.Status == record.Completed:
		return scrubber.String(trace.Answer), bill, nil
	case stop.Cause == record.CauseLogin:
		return "", bill, fault.Environment("%s is not logged in (%s); %s", c.agent.Name, scrubber.String(stop.Detail), c.agent.Login)
	case stop.Cause != "":
		return "", bill, fault.Environment("%s gave no answer (%s): %s", c.agent.Name, stop.Cause, scrubber.String(stop.Detail))
	case err != nil:
		return "", bill, fault.Environment("%s gave no answer: %w", c.agent.Name, err)
	}
	return "", bill, fault.Environment("%s ended without an answer, or gave none within %s", c.agent.Name, maxWait)
}

func (c *cli) run(ctx context.Context, prompt string) (trace transcript.Trace, err error) {
	box, err := c.sb.Scratch()
	if err != nil {
		return trace, err
	}
	defer box.Close()
	stdout, errOut := disk.NewTemp()
	stderr, errErr := disk.NewTemp()
	defer stdout.Close()
	defer stderr.Close()
	if err := errors.Join(errOut, errErr); err != nil {
		return trace, err
	}

	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	go watch(ctx, stdout.File, cancel)
	session := agent.Session{Box: box, Prompt: prompt, Model: c.model, Timeout: maxWait, Stdout: stdout.File, Stderr: stderr.File}
	observed, err := c.agent.Run(ctx, session)
	if err != nil {
		return trace, err
	}
	return parse(stdout.File, observed)
}

func parse(stdout *os.File, observed record.Observed) (transcript.Trace, error) {
	parser := formats.NewParser(observed, nil)
	_, errRead := io.Copy(parser, io.NewSectionReader(stdout, 0, transcript.MaxLine))
	trace, err := parser.Close()
	return trace, errors.Join(errRead, err)
}

// watch ends an agent that has answered and does not exit, or that keeps retrying a refused
// login. It parses the whole output at each poll, which is cheap since an answer is short.
func watch(ctx context.Context, stdout *os.File, end func()) {
	wasOver := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
		trace, _ := parse(stdout, record.Observed{})
		isOver := trace.Stop.Status == record.Completed || trace.Stop.Cause == record.CauseLogin
		if wasOver && isOver {
			end()
		}
		wasOver = isOver
	}
}
