package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/pages/skills"
	"github.com/bench/bench/internal/setup"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/suites"
)

func newLintCommand() *cobra.Command {
	var r runFlags
	var format string
	cmd := &cobra.Command{
		Use:   "lint SOURCE...",
		Short: "Find what is wrong with a skill, without a model",
		Long: `Lint checks each skill at a source for front matter that agents drop, the rules
of the SKILL.md format and links to missing files, and estimates its cost in
tokens. Given a target, it also finds flags that the built program's help lacks.

It exits 1 only for errors: faults for which a skill is dropped or cannot be read.`,
		Example: `  bench lint ./my-skill
  bench lint .claude/skills --format json
  bench lint ./my-skill --repo . --target-bin mytool
  bench lint --suite fd`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			reviews, err := lint(cmd.Context(), sources, r.config(logToStderr).Options)
			if err != nil {
				return err
			}
			result := struct {
				Skills skill.Reviews `json:"skills"`
			}{reviews}
			text := func() (string, error) { return skills.Lint(reviews) }
			if err := printTextOrJSON(cmd.OutOrStdout(), format, text, result); err != nil {
				return err
			}
			if reviews.Count(skill.Error) > 0 {
				return fault.Failed("lint found errors")
			}
			return nil
		},
	}
	flags := cmd.Flags()
	formatFlag(flags, &format, "table", "json")
	flags.StringVar(&r.spec.Suite, "suite", "", "take the target, and by default the skill, from this `suite`")
	r.targetFlags(flags)
	flags.StringArrayVar(&r.spec.Env, "env", nil, "pass the variable `NAME`, or NAME=value, to the build; repeatable")
	flags.StringVar(&r.spec.Sandbox, "sandbox", "auto", "the `kind` in which the target is built: auto, docker, podman or none")
	flags.StringVar(&r.spec.Image, "image", "", "the container's `image`")
	return cmd
}

func lint(ctx context.Context, sources []string, cfg setup.Options) (reviews skill.Reviews, err error) {
	if cfg.Suite != "" {
		if cfg.Loaded, err = suites.Load(cfg.Suite); err != nil {
			return nil, err
		}
		if len(sources) == 0 {
			sources = cfg.Loaded.Skills
		}
	}
	if len(sources) == 0 {
		return nil, errors.New("name the skill to lint, as in: bench lint ./my-skill")
	}
	if reviews, err = skill.Lint(ctx, sources...); err != nil {
		return nil, err
	}
	tool, err := setup.BuildTool(ctx, cfg)
	if tool != nil && err == nil {
		reviews.CheckFlags(*tool)
	}
	return reviews, err
}
