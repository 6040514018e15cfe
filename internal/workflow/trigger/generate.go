package trigger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/promptset"
	"github.com/bench/bench/internal/sandbox"
)

const writerRole = `You write test prompts for a coding agent that has several skills to choose from. You get the skill under test, and the other skills.

Write %[1]d prompts for which the agent should open that skill, and %[1]d for which it should not.

Each is a request as a person would type it: concrete, and complete in itself, since the agent starts in an empty folder. Vary the length and the tone. Never mention a skill.

Of those that should open it, let at least half say what the person wants without the words of the skill's description. Of those that should not, make at least half near misses: they share the skill's subject or words, and need something that it does not offer. Leave out any prompt on which two careful readers could disagree.

Answer with one JSON object: {"should": ["..."], "should_not": ["..."]}`

// Unwritten reports whether some skill still lacks its prompts.
func (s *Study) Unwritten() bool {
	return slices.ContainsFunc(s.subjects, func(s *subject) bool { return s.prompts == nil })
}

// Write has a model write the prompts that are missing, and saves them. It calls the model
// only after the plan has been checked and agree has approved its cost.
func (s *Study) Write(ctx context.Context, agree func(consent string) error) error {
	cfg, err := s.Config()
	if err != nil {
		return err
	}
	plan, err := engine.Prepare(ctx, cfg)
	if err != nil {
		return err
	}
	e, consent := plan.Experiment, plan.Consent()
	if err := errors.Join(plan.Ready(), plan.Close()); err != nil {
		return err
	}
	name := cmp.Or(s.cfg.Trigger.Generator, e.Judge, plan.JudgeName())
	if name == "" {
		return fault.Environment("the %s agent cannot write prompts; give a file with --prompts, or a model with --generator", e.Agents[0].Name)
	}
	if err := agree(consent); err != nil {
		return err
	}
	return s.writeWith(ctx, name)
}

func (s *Study) writeWith(ctx context.Context, name string) error {
	sb, err := sandbox.Open(ctx, sandbox.Options{Kind: s.cfg.Sandbox, Image: s.cfg.Image})
	if err != nil {
		return err
	}
	defer sb.Close()
	writer, err := ask.Open(ctx, sb, name, s.cfg.Log)
	if err != nil {
		return fmt.Errorf("--generator: %w", err)
	}
	for _, subject := range s.subjects {
		if subject.prompts == nil {
			if err := s.write(ctx, writer, subject); err != nil {
				return fmt.Errorf("writing prompts for %s: %w", subject.Name, err)
			}
		}
	}
	return nil
}

func (s *Study) write(ctx context.Context, writer *ask.Model, subject *subject) error {
	s.cfg.Logf("%s is writing prompts for %s.", writer.Name(), subject.Name)
	check := func(d draft) error { return d.check(s.cfg.Trigger.Count) }
	d, _, err := ask.JSON(ctx, writer, fmt.Sprintf(writerRole, s.cfg.Trigger.Count), s.brief(subject), check)
	if err != nil {
		return err
	}
	subject.prompts = d.prompts(s.cfg.Trigger.Count)
	data, err := json.MarshalIndent(struct {
		Note    string             `json:"note"`
		Prompts []promptset.Prompt `json:"prompts"`
	}{"Written and labelled by the model " + writer.Name() + ". Read them, and mend any wrong label.", subject.prompts}, "", "  ")
	if err != nil {
		return err
	}
	err = disk.WriteFile(subject.file, func(w io.Writer) error {
		_, err := w.Write(append(data, '\n'))
		return err
	})
	if err != nil {
		return err
	}
	s.cfg.Logf("Saved them to %s, where the next run will find them. Their labels are the model's: read them.", subject.file)
	return nil
}

func (s *Study) brief(tested *subject) string {
	var others strings.Builder
	for _, subject := range s.subjects {
		if subject != tested {
			fmt.Fprintf(&others, "%s: %s\n", subject.Name, subject.Description)
		}
	}
	for _, rival := range s.rivals {
		fmt.Fprintf(&others, "%s: %s\n", rival.Name, rival.Description)
	}
	var p ask.Prompt
	p.Quote("the skill under test", fmt.Sprintf("%.20000s", tested.Text))
	p.Quote("the other skills", fmt.Sprintf("%.20000s", others.String()))
	return p.String()
}

// A draft is the prompts as the model gives them.
type draft struct {
	Should    []string `json:"should"`
	ShouldNot []string `json:"should_not"`
}

func (d draft) check(count int) error {
	if len(d.Should) < count || len(d.ShouldNot) < count {
		return fmt.Errorf(`"should" and "should_not" each need %d prompts`, count)
	}
	seen := map[string]bool{"": true}
	for _, p := range d.prompts(count) {
		if seen[p.Text] {
			return errors.New("a prompt is empty, or given twice")
		}
		seen[p.Text] = true
	}
	return nil
}

func (d draft) prompts(count int) (prompts []promptset.Prompt) {
	for i, text := range slices.Concat(d.Should[:count], d.ShouldNot[:count]) {
		prompts = append(prompts, promptset.Prompt{Text: strings.TrimSpace(text), Should: i < count})
	}
	return prompts
}
