package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bench/bench/internal/clip"
	"github.com/bench/bench/record"
)

// A ruling is a judge's reply. It has no total: we compute the score.
type ruling struct {
	Criteria []decision `json:"criteria"`
}

// A decision is on one criterion.
type decision struct {
	Number      int                 `json:"number"`
	Reason      string              `json:"reason"`
	Met         *bool               `json:"met"`
	Rating      *float64            `json:"rating"`
	Quotes      []string            `json:"quotes"`
	Differences []record.Difference `json:"differences"`
}

// minQuote is the length from which a quote may be part of a line. A shorter
// one would be found in any record.
const minQuote = 8

func (r ruling) on(number int) (decision, bool) {
	i := slices.IndexFunc(r.Criteria, func(d decision) bool { return d.Number == number })
	if i < 0 {
		return decision{}, false
	}
	return r.Criteria[i], true
}

func (h hearing) checkForm(r ruling) error {
	if len(r.Criteria) != len(h.criteria) {
		return fmt.Errorf(`"criteria" has %d entries, and must have %d`, len(r.Criteria), len(h.criteria))
	}
	for number := 1; number <= len(h.criteria); number++ {
		switch d, ok := r.on(number); {
		case !ok:
			return fmt.Errorf("no entry has the number %d", number)
		case d.Met == nil:
			return fmt.Errorf(`criterion %d lacks "met"`, number)
		case h.rated && (d.Rating == nil || *d.Rating < 0 || *d.Rating > 100):
			return fmt.Errorf(`criterion %d needs a "rating" from 0 to 100`, number)
		}
	}
	return nil
}

func (h hearing) checkQuotes(r ruling) error {
	var err error
	for _, d := range r.Criteria {
		err = errors.Join(err, h.checkEvidence(d))
	}
	return err
}

// checkEvidence asks that every quote for a met criterion is in the record.
func (h hearing) checkEvidence(d decision) error {
	if !*d.Met {
		return nil
	}
	if len(d.Quotes) == 0 {
		return fmt.Errorf("no evidence for criterion %d: it has no quote", d.Number)
	}
	for _, quote := range d.Quotes {
		if !h.holds(quote) {
			return fmt.Errorf("no evidence for criterion %d: the quote %q is not in the record, or too short to show anything",
				d.Number, clip.Ends(quote, 200))
		}
	}
	return nil
}

func (h hearing) holds(quote string) bool {
	quote = flatten(quote)
	return quote != "" && slices.ContainsFunc(h.exhibits, func(e exhibit) bool {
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

func (h hearing) results(r ruling) []record.CheckResult {
	var results []record.CheckResult
	for i, check := range h.criteria {
		d, _ := r.on(i + 1)
		result := h.result(d)
		result.Name = check.Name
		results = append(results, result)
	}
	return results
}

func (h hearing) undecided(why error) []record.CheckResult {
	var results []record.CheckResult
	for _, check := range h.criteria {
		result := broken("%v", why)
		result.Name = check.Name
		results = append(results, result)
	}
	return results
}

func (h hearing) result(d decision) record.CheckResult {
	if found := slices.DeleteFunc(slices.Clone(d.Quotes), func(quote string) bool { return !h.holds(quote) }); len(found) > 0 {
		d.Quotes = found
	}
	if err := h.checkEvidence(d); err != nil {
		return broken("the judge gave %v", err)
	}
	result := decided(true, "%s", clip.Ends(strings.Join(d.Quotes, "\n"), evidenceSize))
	if !*d.Met {
		result = decided(false, "%s", clip.Ends(d.Reason, evidenceSize))
		result.Differences = d.Differences
		if len(d.Differences) == 0 {
			result.Differences = []record.Difference{{Location: "the run", Expected: h.criteria[d.Number-1].Judge, Actual: cmp.Or(d.Reason, "not met")}}
		}
		for i, difference := range result.Differences {
			if result.Differences[i].Severity = "critical"; strings.EqualFold(difference.Severity, "warning") {
				result.Differences[i].Severity = "warning"
			}
		}
	}
	if h.rated {
		*result.Score = *d.Rating / 100
	}
	return result
}
