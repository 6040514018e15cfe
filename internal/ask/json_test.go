package ask_test

import (
	"errors"
	"testing"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/scripted"
)

// A filter that stops the reply to one question must not pass for an outage, which would end
// the judging of every other run.
func TestAbortedReplyLeavesOneQuestionUnanswered(t *testing.T) {
	server := scripted.Start(t, func(scripted.Request) scripted.Reply { return scripted.Reply{Fault: &scripted.Fault{Aborted: true}} })
	t.Setenv("OPENAI_COMPATIBLE_BASE_URL", server.URL)
	m, err := ask.Open(t.Context(), nil, "compatible/m", nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := ask.JSON(t.Context(), m, "", "hi", func([]int) error { return nil }); !errors.Is(err, ask.ErrUnanswered) {
		t.Errorf("got %v", err)
	}
}
