package agent

import (
	"context"
	"errors"

	"github.com/bench/bench/internal/model"
	"github.com/bench/bench/internal/sandbox"
	"github.com/bench/bench/record"
)

// apiAgent is the built-in loop on any provider's model.
func apiAgent() *Agent {
	return &Agent{
		Name: "api", Login: "set the provider's key variable, such as OPENROUTER_API_KEY",
		SkillsDir: loopSkillsDir, RulesFile: loopRulesFile,
		check: checkAPI, run: runAPI,
	}
}

func checkAPI(_ context.Context, a *Agent, _ *sandbox.Sandbox, name string) (string, error) {
	if name == "" {
		return "", errors.New("--agent api needs --model PROVIDER/MODEL")
	}
	a.keepSecret(model.Keys()...)
	_, err := model.New(name)
	return loopVersion, err
}

func runAPI(ctx context.Context, _ *Agent, s Session) (record.Observed, error) {
	client, err := model.New(s.Model)
	if err != nil {
		return record.Observed{}, err
	}
	return runLoop(ctx, s, client.Complete, benchEvent{Model: s.Model})
}
