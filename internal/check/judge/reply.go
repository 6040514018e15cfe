package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// A reply is the JSON that a judge answers with. It has no total, since bench computes the score.
type reply struct {
	Criteria []decision `json:"criteria"`
}

// A decision is the judge's answer on one criterion.
type decision struct {
	Number      int                 `json:"number"`
	Reason      string              `json:"reason"`
	Met         *bool               `json:"met"`
	Rating      *float64            `json:"rating"`
	Quotes      []string            `json:"quotes"`
	Differences []record.Difference `json:"differences"`
}

// A quote shorter than minQuote must be a whole line, since as a part of one it
// would be found in any run.
const minQuote = 8

func (r reply) on(number int) (decision, bool) {
	i := slices.IndexFunc(r.Criteria, func(d decision) bool { return d.Number == number })
	if i < 0 {
		return decision{}, false
	}
	return r.Criteria[i], true
}

func (q question) checkForm(r reply) error {
	if len(r.Criteria) != len(q.criteria) {
		return fmt.Errorf(`"criteria" has %d entries, and must have %d`, len(r.Criteria), len(q.criteria))
	}
	for number := 1; number <= len(q.criteria); number++ {
		switch d, ok := r.on(number); {
		case !ok:
			return fmt.Errorf("no entry has the number %d", number)
		case d.Met == nil:
			return fmt.Errorf(`criterion %d lacks "met"`, number)
		case q.rated && (d.Rating == nil || *d.Rating < 0 || *d.Rating > 100):
			return fmt.Errorf(`criterion %d needs a "rating" from 0 to 100`, number)
		}
	}
	return nil
}

func (q question) checkQuotes(r reply) error {
	var err error
	for _, d := range r.Criteria {
		err = errors.Join(err, q.checkEvidence(d))
	}
	return err
}

// checkEvidence asks that every quote for a met criterion is in the record.
func (q question) checkEvidence(d decision) error {
	if !*d.Met {
		return nil
	}
	if len(d.Quotes) == 0 {
		return fmt.Errorf("no evidence for criterion %d: it has no quote", d.Number)
	}
	for _, quote := range d.Quotes {
		if !q.hasQuote(quote) {
			return fmt.Errorf("no evidence for criterion %d: the quote %q is not in the record, or too short to show anything",
				d.Number, clip.Ends(quote, 200))
		}
	}
	return nil
}

func (q question) hasQuote(quote string) bool {
	quote = flatten(quote)
	return quote != "" && slices.ContainsFunc(q.sections, func(e section) bool {
		if len(quote) >= minQuote {
			return strings.Contains(flatten(e.text), quote)
		}
		return slices.ContainsFunc(strings.Split(e.text, "\n"), func(line string) bool { return flatten(line) == quote })
	})
}

// flatten removes what a model drops when it copies: spacing, a diff's plus
// signs, Markdown's emphasis and JSON's escapes.
func flatten(text string) string {
	text = strings.NewReplacer("\n+", " ", `\n`, " ", `\t`, " ", `\"`, `"`, "**", "", "`", "").Replace("\n" + text)
	return strings.Join(strings.Fields(text), " ")
}

func (q question) results(r reply) []record.CheckResult {
	var results []record.CheckResult
	for i, check := range q.criteria {
		d, _ := r.on(i + 1)
		result := q.result(d)
		result.Name = check.Name
		results = append(results, result)
	}
	return results
}

func (q question) undecided(why error) []record.CheckResult {
	var results []record.CheckResult
	for _, check := range q.criteria {
		result := evidence.Undecided("%v", why)
		result.Name = check.Name
		results = append(results, result)
	}
	return results
}

func (q question) result(d decision) record.CheckResult {
	if found := slices.DeleteFunc(slices.Clone(d.Quotes), func(quote string) bool { return !q.hasQuote(quote) }); len(found) > 0 {
		d.Quotes = found
	}
	if err := q.checkEvidence(d); err != nil {
		return evidence.Undecided("the judge gave %v", err)
	}
	result := evidence.Decided(true, "%s", clip.Ends(strings.Join(d.Quotes, "\n"), evidence.Size))
	if !*d.Met {
		result = evidence.Decided(false, "%s", clip.Ends(d.Reason, evidence.Size))
		result.Differences = d.Differences
		if len(d.Differences) == 0 {
			result.Differences = []record.Difference{{Location: "the run", Expected: q.criteria[d.Number-1].Judge, Actual: cmp.Or(d.Reason, "not met")}}
		}
		for i, difference := range result.Differences {
			result.Differences[i].Severity = "critical"
			if strings.EqualFold(difference.Severity, "warning") {
				result.Differences[i].Severity = "warning"
			}
		}
	}
	if q.rated {
		*result.Score = *d.Rating / 100
	}
	return result
}
