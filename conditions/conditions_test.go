package conditions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bench/bench/conditions"
	"github.com/bench/bench/record"
)

func Example() {
	rules, _ := conditions.FromText(record.Rules, "AGENTS.md", "Run the tests before you finish.\n")
	guided := conditions.Of("tests-first", rules)
	placebo, _ := conditions.Placebo(guided)
	for _, c := range []conditions.Condition{conditions.Plain(), guided, conditions.Repeat(guided), placebo} {
		size := 0
		for _, component := range c.Components {
			size += len(component.Guidance().Text)
		}
		fmt.Println(c.Name, size)
	}
	// Output:
	// plain 0
	// tests-first 33
	// tests-first-again 33
	// placebo 33
}

// own is a caller's own kind of Component.
type own record.Guidance

func (o own) Guidance() record.Guidance { return record.Guidance(o) }

func TestAComponentThatCannotBeInstalledIsRefused(t *testing.T) {
	for want, component := range map[string]own{
		`unknown kind "plugin"`: {Kind: "plugin", Name: "a", Text: "text"},
		"is empty":              {Kind: record.Rules, Name: "AGENTS.md"},
	} {
		if _, err := conditions.Placebo(conditions.Of("c", component)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
