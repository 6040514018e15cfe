//go:build unix

package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/testenv"
	"github.com/bench/bench/internal/workspace"
	"github.com/bench/bench/record"
	"github.com/bench/bench/suites"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load returns the inputs of an experiment with one task for each prompt, and no sandbox.
func load(t *testing.T, o Options, prompts ...string) *Inputs {
	t.Helper()
	testenv.NewUser(t)
	o.Tasks, o.Sandbox = prompts, "none"
	in, err := Load(t.Context(), o)
	must(t, err)
	return in
}

func build(t *testing.T, in *Inputs) *Setup {
	t.Helper()
	sb, err := in.OpenSandbox(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, sb.Close()) })
	s, err := in.Build(t.Context(), sb)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// read returns a file of a new instance, or "" if it has none of that name.
func read(t *testing.T, s *Setup, task suites.Task, c conditions.Condition, name string) string {
	t.Helper()
	instance, err := s.Open(t.Context(), task, c, workspace.DefaultLayout())
	must(t, err)
	defer instance.Close()
	data, _ := instance.Workspace.ReadFile(name)
	return string(data)
}

func TestGeneralTaskNamesOnlyAProgramThatExists(t *testing.T) {
	for command, want := range map[string]string{
		"true": "Work out what this project is for",
		"mkdir bin; echo '#!/bin/sh' > bin/greet; chmod +x bin/greet": "The program greet is on PATH.",
	} {
		guide := testenv.Files{"SKILL.md": "---\nname: guide\ndescription: A guide.\n---\nRead on."}.Write(t)
		var o Options
		o.Repo, o.Build, o.Skills = testenv.Files{"README.md": "A library."}.Write(t), command, []string{guide}
		s := build(t, load(t, o))
		if got := s.Suite.Tasks[0].Prompt; !strings.HasPrefix(got, want) {
			t.Errorf("after %q the prompt is %q, want %q", command, got, want)
		}
	}
}

func TestEachDistinctEnvironmentIsBuiltOnce(t *testing.T) {
	log := filepath.Join(t.TempDir(), "builds")
	target := func(name string) suites.Target {
		return suites.Target{Repo: testenv.Files{"name.txt": name}.Write(t), Build: "cat name.txt >> " + log}
	}
	a := target("a")
	in := load(t, Options{Spec: record.Spec{Repo: a.Repo, Build: a.Build, AA: true}}, "one", "two", "three")
	other := environment{Target: target("b")}
	in.environments["task-2"], in.environments["task-3"] = other, other
	s := build(t, in)

	var seen string
	for _, task := range s.Suite.Tasks {
		seen += read(t, s, task, conditions.Plain(), "name.txt")
	}
	built, err := os.ReadFile(log)
	must(t, err)
	if seen != "abb" || string(built) != "ab" || len(s.built) != 2 {
		t.Errorf("the tasks saw %q, after the builds %q of %d environments", seen, built, len(s.built))
	}
}

func TestConditionsFromFlags(t *testing.T) {
	skill := func(name, body string) string {
		return testenv.Files{"SKILL.md": "---\nname: " + name + "\ndescription: Helps.\n---\n" + body}.Write(t)
	}
	a, newerA, plain := skill("a", "One."), skill("a", "Two."), skill("plain", "Three.")
	for want, flags := range map[string]record.Spec{
		"plain guided":              {Skills: []string{a}},
		"plain guided placebo":      {Skills: []string{a}, Placebo: true},
		"plain plain-again":         {Skills: []string{a}, AA: true},
		"old_skill guided":          {Skills: []string{newerA}, BaselineSkill: a},
		"old_skill old_skill-again": {BaselineSkill: a, AA: true},
		"plain a a-2 plain-2":       {Skills: []string{a, newerA, plain}},
	} {
		var names []string
		for _, c := range build(t, load(t, Options{Spec: flags}, "Go.")).Conditions {
			names = append(names, c.Name)
		}
		if diff := cmp.Diff(strings.Fields(want), names); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

type ownRules string

func (text ownRules) Guidance() record.Guidance {
	return record.Guidance{Kind: record.Rules, Name: "AGENTS.md", Text: string(text)}
}

func TestACallersOwnComponentReachesItsConditionAlone(t *testing.T) {
	arms := []conditions.Condition{conditions.Plain(), conditions.Of("mine", ownRules("Be brief.\n"))}
	s := build(t, load(t, Options{Conditions: arms}, "Go."))
	for i, want := range []string{"", "Be brief.\n"} {
		if got := read(t, s, s.Suite.Tasks[0], arms[i], "AGENTS.md"); got != want {
			t.Errorf("%s has the rules %q, want %q", arms[i].Name, got, want)
		}
	}
}
