package schedule

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// runTime is how long an ordinary attempt takes on the fake clock.
const runTime = time.Minute

// newConfig returns an experiment of one agent, one task and two conditions.
func newConfig(runs, jobs int) Config {
	return Config{Jobs: jobs, LoginHelp: []string{"run 'fake login'"}, Experiment: &record.Experiment{
		Agents:     []record.Agent{{Name: "fake"}},
		Tasks:      []record.Task{{Name: "task"}},
		Conditions: []record.Condition{{Name: "plain"}, {Name: "guided"}},
		Design:     record.Design{Runs: runs, Seed: 1},
	}}
}

// A try is one call of the fake worker.
type try struct {
	*Attempt
	ctx     context.Context
	monitor *Monitor
	job     Job
	n       int           // the number of the attempt at the job
	order   int           // the number of the call in the whole test, from 1
	at      time.Duration // when it began
}

// succeed is an ordinary attempt: it reaches its model after a second, and uses 100 tokens.
func (t *try) succeed() {
	time.Sleep(time.Second)
	t.monitor.AgentWorks()
	select {
	case <-time.After(runTime - time.Second):
		t.Run.Status, t.Run.Metrics[record.Tokens] = record.Completed, 100
	case <-t.ctx.Done():
		t.Run.Status, t.Cutoff = record.Incomplete, Interrupted
	}
}

func (t *try) fail(cause record.Cause, retryAfter float64) {
	t.Run.Stop = record.Stop{Status: record.InfraError, Cause: cause, RetryAfter: retryAfter, Detail: "oops"}
}

// A fakeWorker lets act decide each attempt, and notes what the scheduler does.
type fakeWorker struct {
	act   func(*try)
	judge func(*record.Run) (spend.Amount, error) // may be nil

	e     *record.Experiment
	began time.Time

	mu            sync.Mutex
	tries         []*try
	saved, failed []*record.Run
}

func (w *fakeWorker) Try(ctx context.Context, job Job, n int, m *Monitor) (*Attempt, error) {
	run := &record.Run{
		ID: job.ID, Agent: w.e.Agents[job.Agent].Name, Task: w.e.Tasks[job.Task].Name,
		Condition: w.e.Conditions[job.Condition].Name, Block: job.Block, Metrics: record.Metrics{},
	}
	saveTo := func(list *[]*record.Run) func() error {
		return func() error {
			w.mu.Lock()
			defer w.mu.Unlock()
			*list = append(*list, run)
			return nil
		}
	}
	t := &try{ctx: ctx, monitor: m, job: job, n: n, at: time.Since(w.began), Attempt: &Attempt{
		Run: run, SaveRun: saveTo(&w.saved), SaveFailed: saveTo(&w.failed),
		Judge: func(ctx context.Context) (spend.Amount, error) { return w.Judge(ctx, run) },
	}}
	w.mu.Lock()
	w.tries = append(w.tries, t)
	t.order = len(w.tries)
	w.mu.Unlock()
	w.act(t)
	return t.Attempt, nil
}

func (w *fakeWorker) Judge(_ context.Context, run *record.Run) (spend.Amount, error) {
	if w.judge == nil {
		return spend.Amount{}, nil
	}
	return w.judge(run)
}

// run schedules cfg. The caller must be in a synctest bubble.
func (w *fakeWorker) run(ctx context.Context, cfg Config) (Result, error) {
	w.e, w.began = cfg.Experiment, time.Now()
	return New(cfg).Run(ctx, w)
}

// simulate schedules cfg on a fake clock.
func simulate(t *testing.T, cfg Config, act func(*try)) (w *fakeWorker, result Result, err error) {
	t.Helper()
	w = &fakeWorker{act: act}
	synctest.Test(t, func(t *testing.T) { result, err = w.run(t.Context(), cfg) })
	return w, result, err
}

// starts returns when each attempt began, in seconds.
func (w *fakeWorker) starts() (seconds []float64) {
	for _, t := range w.tries {
		seconds = append(seconds, t.at.Seconds())
	}
	return seconds
}

// blockSizes returns how many of the runs are in each block, from the first.
func blockSizes(runs []*record.Run) (sizes []int) {
	for _, run := range runs {
		for len(sizes) < run.Block {
			sizes = append(sizes, 0)
		}
		sizes[run.Block-1]++
	}
	return sizes
}

// earlierRun returns a completed run of newConfig's experiment that used 100 tokens.
func earlierRun(condition string, block int) *record.Run {
	return &record.Run{
		ID: fmt.Sprintf("task.%s-r%d", condition, block), Agent: "fake", Condition: condition, Block: block,
		Stop: record.Stop{Status: record.Completed}, Metrics: record.Metrics{record.Tokens: 100},
	}
}

func idsWhere(runs []*record.Run, is func(*record.Run) bool) (ids []string) {
	for _, run := range runs {
		if is(run) {
			ids = append(ids, run.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// errorText returns "" for nil.
func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
