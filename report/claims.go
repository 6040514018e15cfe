package report

import (
	"fmt"

	"github.com/bench/bench/analyze"
	"github.com/bench/bench/internal/prose"
	"github.com/bench/bench/internal/render"
	"github.com/bench/bench/internal/render/caption"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/wording"
	"github.com/bench/bench/record"
)

const noVerdict = "no comparison"

// summarizeComparisons answers whether the guidance helps.
func (r *Report) summarizeComparisons() {
	comparisons := r.Result.Comparisons
	if len(comparisons) > 1 {
		r.sections = append(r.sections, r.overview())
	}
	for _, c := range comparisons {
		r.Claims = append(r.Claims, r.claim(c))
		r.sections = append(r.sections, r.differences(c), r.byTask(c))
	}
	if len(comparisons) == 0 {
		r.Claims = []Claim{{Verdict: noVerdict, Sentence: "A verdict needs runs of the baseline and of another condition."}}
	}
	r.sections = append(append(r.sections, r.levels()...), r.passRates())
}

func (r *Report) claim(c analyze.Comparison) Claim {
	claim := Claim{Subject: caption.Subject(r.Result, c), Verdict: prose.Words(c.Verdict), Tone: Tone(tone(c.Verdict))}
	words := wording.Of(r.Result, c)
	claim.Sentence, claim.explanation, claim.grounds = words.Sentence(), words.Explanation(), grounds(words)
	claim.Control = c.Condition == record.Placebo && len(r.Result.Tested()) < len(r.Result.Comparisons)
	unfinished := c.Verdict == analyze.Inconclusive && r.Recording.Unfinished
	e := r.Recording.Experiment
	if c.Settle == nil && !unfinished || claim.Control {
		return claim
	}
	if e.Foreign() {
		claim.Advice = fmt.Sprintf("Record %d runs per task and condition in all, and analyze them again.", c.Settle.Runs)
		return claim
	}
	if e.Shard != nil || len(e.MissingShards) > 0 {
		claim.Advice = "Merge all the shards before you add runs."
		return claim
	}
	var subcommand string
	if e.Spec.Command == spec.Improve {
		subcommand = spec.Improve
	}
	advice, size := "To add the runs:", ""
	switch {
	case unfinished: // raising the plan widens the intervals, so the planned runs come first
		advice = "Finish the plan first, with a higher budget if one stopped it:"
	case c.Settle.MaxBlocks > 0:
		size = fmt.Sprint("--max-blocks ", c.Settle.MaxBlocks)
	default:
		size = fmt.Sprint("--runs ", c.Settle.Runs)
	}
	claim.Advice, claim.Command = advice, prose.Join(" ", "bench", subcommand, "--resume", quote(r.Recording.Dir), size)
	return claim
}

// grounds returns the conclusions on score, on effort and on tasks like these. An invalid
// comparison has none, since they would read as findings.
func grounds(c wording.Comparison) []render.Item {
	if c.Verdict == analyze.Invalid {
		return nil
	}
	item := func(v analyze.Verdict, s wording.Statement) render.Item {
		if s.Lead == "" {
			return render.Item{Text: s.Rest}
		}
		return render.Item{Label: s.Lead, Tone: tone(v), Text: s.Rest}
	}
	return []render.Item{item(c.Score.Verdict, c.Conclusion(c.Score)), item(c.Effort.Verdict, c.Conclusion(c.Effort)), item(c.General.Verdict, c.TasksLikeThese())}
}

func tone(v analyze.Verdict) render.Tone {
	switch v {
	case analyze.Better:
		return render.Good
	case analyze.Worse, analyze.Invalid:
		return render.Bad
	case analyze.Mixed, analyze.Cheaper:
		return render.Warn
	default:
		return ""
	}
}
