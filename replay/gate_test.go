package replay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/record"
)

var intact = &Recording{Experiment: &record.Experiment{}}

// gatedResult has so many pairs, in which new.v2 takes the given share of the
// tokens, and one help call fewer. Only the baseline's cost is known.
func gatedResult(t testing.TB, pairs int, share float64, more ...string) *analyze.Result {
	text := "condition,agent,passed,tokens,help_calls,cost_usd,findings\n"
	for i := range pairs {
		tokens := float64(900 + 100*(i%3))
		text += fmt.Sprintf("old,a,true,%g,1,0.5,\nnew.v2,a,true,%g,0,,\n", tokens, tokens*share)
	}
	return tableResult(t, text+strings.Join(more, "\n"))
}

func tableResult(t testing.TB, text string) *analyze.Result {
	e, runs, err := readTable(strings.NewReader(text), "runs.csv")
	if err != nil {
		t.Fatal(err)
	}
	return analyze.Analyze(e, runs)
}

func TestGates(t *testing.T) {
	saving, same, few := gatedResult(t, 30, 0.5), gatedResult(t, 30, 1), gatedResult(t, 3, 0.5)
	invalid := gatedResult(t, 30, 0.5, "old,a,true,1000,1,0.5,outside_workspace")
	lopsided := gatedResult(t, 30, 0.5, "old,b,true,1000,1,0.5,")
	alone := gatedResult(t, 0, 1, "old,a,true,1000,1,0.5,", "old,a,false,1000,1,0.5,", "old,a,true,1000,1,0.5,")
	stalling := tableResult(t, "condition,status,tokens\n"+strings.Repeat("old,completed,1000\nnew,limit,200\n", 8))
	overall := &analyze.Result{Trigger: &analyze.TriggerResult{Scores: []analyze.TriggerScore{{Overall: new(75.0)}}}}
	for _, c := range []struct {
		rule   string
		result *analyze.Result
		held   bool
		text   string
	}{
		{"better", saving, true, "the verdict is better"},
		{"better", few, false, "the verdict is inconclusive"},
		{"better", alone, false, "there is no comparison"},
		{"better", lopsided, false, "1 of the planned comparisons could not be made"},
		{"guided.score>=0.9", lopsided, false, "1 of the planned comparisons could not be made"},
		{"overall>=0.9", overall, false, "overall is 75"},
		{"overall>=70", overall, true, "overall is 75"},
		{"not-worse", stalling, false, "new crashed or hit a limit more often"},
		{"not-worse", same, true, "(margin +20%)"},
		{"not-worse", few, false, "(margin -0.1)"},
		{"not-worse:1%", same, false, "(margin +1%)"},
		{"not-worse:0.05", same, false, "(margin -0.05)"},
		{"not-worse:60%,0.2", gatedResult(t, 30, 1.5), true, "tokens changed by +50%"},
		{"tokens<=-40%", saving, true, "tokens changed by -50%, and by the 95% interval at most -47"},
		{"tokens<=-49%", saving, false, "at most -47"},
		{"'Tokens >= -0.6'", saving, true, "at least -52"},
		{"tokens<=-10%", few, false, "at most +"},
		{"tokens<=-10%", gatedResult(t, 1, 0.5), false, "too few runs for an interval"},
		{"help_calls<0", saving, true, "help_calls changed by -1.00"},
		{"pass_rate>=-20%", saving, true, "pass_rate changed by 0.00"},
		{"cost_usd<=0", saving, false, "cost_usd was not recorded"},
		{"median.help_calls<=0", few, true, "median help_calls changed by -1 (a plain figure, no test)"},
		{"median.tokens<=-50%", few, true, "changed by -50%"},
		{"median.tokens<-50%", few, false, "changed by -50%"},
		{"median.tokens<=-50%", gatedResult(t, 3, 0.5001), false, "changed by -49.99%"},
		{"median.tokens<=-400", few, true, "changed by -500"},
		{"guided.score>=0.9", few, true, "the mean score of new.v2 is 1 (a plain figure, no test)"},
		{"plain.tokens<1000", few, false, "median tokens of old is 1000"},
		{"new.v2.tokens<1000", few, true, "median tokens of new.v2 is 500"},
		{"old.pass_rate>=70%", alone, false, "the pass rate of old is 66.7%"},
		{"guided.cost_usd<=1", few, false, "cost_usd was not recorded for new.v2"},
		{"nwe.score>=0", few, false, `no runs have the condition "nwe"; there are new.v2, old`},
		{"guided.score>=0", invalid, false, "an invalid experiment passes no gate"},
		{"tokens<=0", invalid, false, "an invalid experiment passes no gate"},
	} {
		gate, err := ParseGate(c.rule)
		if err != nil {
			t.Fatal(err)
		}
		got := gate.Apply(intact, c.result)
		if got.Rule != c.rule || got.Held != c.held || !strings.Contains(got.Text, c.text) || got.Test == strings.Contains(got.Text, "no test") {
			t.Errorf("got %+v, want held: %v, with %q", got, c.held, c.text)
		}
	}
}

func TestFewerRunsNeverMakeNotWorseEasier(t *testing.T) {
	gate, _ := ParseGate("not-worse")
	for pairs := 1; pairs <= 60; pairs++ {
		if got := gate.Apply(intact, gatedResult(t, pairs, 1)); got.Held != (pairs >= 30) {
			t.Errorf("%d pairs: %+v", pairs, got)
		}
	}
}

func TestBadGates(t *testing.T) {
	for rule, want := range map[string]string{
		"":                   "not a rule",
		"rounds":             "not a rule",
		"rounds=3":           "not a rule",
		"round<=0":           `"round" is not a metric; use score, tokens`,
		"rounds<=few":        `"few" is not a number`,
		"rounds<=NaN":        "is not a number",
		"rounds<=10":         "give a percentage",
		"errors<=-10%":       "errors is a count",
		"guided.score>=90":   "write 0.9 or 90%",
		"guided.tokens<=10%": "a level of tokens is a number",
		"skill_used>=0.5":    "name the condition",
		"not-worse:10":       "the margins are",
		"not-worse:0.1,0.2":  "the margins are",
		"not-worse:-5%":      "the margins are",
	} {
		if _, err := ParseGate(rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", rule, err, want)
		}
	}
}

func FuzzGate(f *testing.F) {
	for _, rule := range []string{"better", "not-worse:10%,0.05", "rounds<=-10%", "median.help_calls<=0", "guided.score>0.9"} {
		f.Add(rule)
	}
	invalid := gatedResult(f, 6, 0.5, "old,a,true,1000,1,0.5,outside_workspace")
	f.Fuzz(func(t *testing.T, rule string) {
		if gate, err := ParseGate(rule); err == nil && (gate.Apply(intact, invalid).Held || gate.Apply(intact, &analyze.Result{}).Held) {
			t.Errorf("%q held on an invalid or empty result", rule)
		}
	})
}
