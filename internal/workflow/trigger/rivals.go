package trigger

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/record"
)

// distractors are everyday skills, so that the one under test is never the only
// choice. Their names span the alphabet, since some agents sort their list.
var distractors = [...]struct{ name, description, body string }{
	{"access-review", "Check who may read or change a resource. Use when asked to audit roles, permissions or access rules.",
		"List each role with what it may do, then name every grant that no one uses."},
	{"dependency-upgrade", "Move a project to newer versions of its libraries. Use when asked to bump, pin or update a dependency.",
		"Upgrade one library at a time, read its list of changes, and run the tests after each."},
	{"incident-notes", "Write the account of an outage. Use when asked for a post-mortem or a timeline of an incident.",
		"Give the impact first, then a timeline in UTC, the cause, and what will prevent a repeat."},
	{"query-tuning", "Make a slow database query faster. Use when asked about query plans or missing indexes.",
		"Get the query's plan before changing anything, and measure again after each change."},
	{"translation-files", "Keep an application's translated strings in step. Use when asked to add a locale or find untranslated text.",
		"Compare each locale's keys with the source language's, and keep every placeholder as it is."},
}

// rivalsOf returns the siblings of the skills under test, and the distractors.
func rivalsOf(ctx context.Context, source string, tested []*skill.Skill) []*skill.Skill {
	candidates := siblings(ctx, source, tested[0])
	for _, d := range distractors {
		text := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n%s\n", d.name, d.description, d.body)
		decoy, _ := skill.FromText(record.Skill, d.name, text) // it refuses only empty text
		candidates = append(candidates, decoy)
	}
	all := slices.Clone(tested)
	for _, c := range candidates {
		if !slices.ContainsFunc(all, func(s *skill.Skill) bool { return strings.EqualFold(s.Name, c.Name) }) {
			all = append(all, c)
		}
	}
	return all[len(tested):]
}

// siblings returns the rest of the collection that a skill was picked from, or
// its neighbours in a folder called skills. Any other folder may hold unrelated
// projects. A sibling that cannot be read is one that no agent would list.
func siblings(ctx context.Context, source string, tested *skill.Skill) (found []*skill.Skill) {
	if _, err := os.Stat(source); err != nil && strings.Contains(source, "#") {
		found, _ = skill.Find(ctx, source[:strings.LastIndex(source, "#")])
		return found
	}
	parent := filepath.Dir(tested.Root())
	if !strings.EqualFold(filepath.Base(parent), "skills") {
		return nil
	}
	files, _ := skill.Search(parent)
	for _, file := range files {
		one, _ := skill.Find(ctx, file)
		found = append(found, one...)
	}
	return found
}

// shuffled returns what one run is given, in an order of its own.
func (s *Study) shuffled(own []conditions.Component, seed uint64) []conditions.Component {
	all := slices.Clone(own)
	for _, rival := range s.rivals {
		all = append(all, rival)
	}
	rand.New(rand.NewPCG(seed, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func (s *Study) rivalsNote() string {
	var names []string
	for _, rival := range s.rivals {
		names = append(names, rival.Name)
	}
	return "Every run also has these skills to choose from: " + strings.Join(names, ", ") + "."
}
