package runner

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/suites"
)

// BuildTool builds the target as a run would, and returns its program's name
// and help. It returns nil if cfg names no target.
func BuildTool(ctx context.Context, cfg Config) (tool *skill.Tool, err error) {
	cfg.setDefaults()
	if err := cfg.check(); err != nil {
		return nil, err
	}
	p := &Plan{cfg: cfg}
	defer func() { err = errors.Join(err, p.Close()) }()
	suite, err := p.namedSuite()
	if err != nil {
		return nil, err
	}
	target, err := cfg.Target.over(suite)
	if target == nil {
		return nil, err
	}
	p.suite = &suites.Suite{Target: target}
	for _, step := range []func(context.Context) error{p.grantEnv, p.openSandbox, p.buildTarget} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	help, err := p.target.Help(ctx, p.sandbox)
	return &skill.Tool{Name: filepath.Base(p.target.Bin), Help: help}, err
}
