package ask

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bench/bench/internal/backoff"
	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// tries bounds the times that a model is asked for one value, and also the times
// that one request is sent during a rate limit.
const tries = 3

// ErrUnanswered marks a failure that may be this question's alone: the model
// was reached, and refused it or gave nothing usable.
var ErrUnanswered = errors.New("no usable answer")

// An Exchange is what it took to get a value from a model.
type Exchange struct {
	Replies []string // verbatim, the malformed ones included
	spend.Bill
}

// JSON asks for a value, which the prompt must describe. After a reply that
// holds none, or one that check refuses, it asks again with the reason. The
// Exchange is filled in on failure too.
//
// The API's response_format is not used: providers support it unevenly.
func JSON[T any](ctx context.Context, m *Model, system, prompt string, check func(T) error) (T, Exchange, error) {
	var none T
	var exchange Exchange
	retry := ""
	for {
		text, bill, err := m.answer(ctx, system, prompt+retry)
		exchange.Add(bill)
		if err != nil {
			return none, exchange, err
		}
		exchange.Replies = append(exchange.Replies, text)
		value, err := model.FindJSON(text, check)
		if err == nil {
			return value, exchange, nil
		}
		if len(exchange.Replies) == tries {
			return none, exchange, fault.Environment("%s gave %w in %d tries: %w", m.name, ErrUnanswered, tries, err)
		}
		var again Prompt
		again.Quote("your last answer", clip.Ends(text, 20_000))
		again.Say(fmt.Sprintf("That cannot be used: %v. Answer again in full, with the JSON alone.", err))
		retry = "\n" + again.String()
	}
}

func (m *Model) answer(ctx context.Context, system, prompt string) (string, spend.Bill, error) {
	if m.cli != nil {
		return m.cli.answer(ctx, system+"\n\nAnswer from this message alone, and use no tools.\n\n"+prompt)
	}
	reply, err := model.Retry(ctx, outlastRateLimit, m.retrying, func() (*model.Reply, error) {
		return m.client.Complete(ctx, model.Request{System: system, Prompt: prompt, Retrying: m.retrying})
	})
	if err == nil {
		return reply.Text, reply.Bill, nil
	}
	if failure, ok := errors.AsType[*model.Error](err); ok && (failure.Aborted || failure.Cause == record.CauseSize || failure.Cause == record.CauseSetup) {
		err = fmt.Errorf("%w: %w", ErrUnanswered, err)
	}
	return "", spend.Bill{}, err
}

// outlastRateLimit waits longer than the client does by itself. Providers count
// tokens by the minute, and a judge's questions are long.
func outlastRateLimit(n int, failure *model.Error) (time.Duration, bool) {
	if failure.Cause != record.CauseRateLimit {
		return 0, false
	}
	return backoff.Policy{Tries: tries, First: 30 * time.Second, Growth: 1}.After(n, failure.RetryAfter)
}

func (m *Model) retrying(failure *model.Error) {
	if m.log != nil {
		m.log(failure.Message + "; trying again")
	}
}
