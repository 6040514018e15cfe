package replay

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bench/bench/record"
)

// run reads one row that has all its cells.
func (t *table) run(row []string, line int) (*record.Run, error) {
	run := &record.Run{Stop: record.Stop{Status: record.Completed}, Metrics: record.Metrics{}}
	for i, c := range t.columns {
		if c.key == "" || row[i] == "" {
			continue
		}
		if !utf8.ValidString(row[i]) {
			return nil, fmt.Errorf("%s %q is not in UTF-8; save the table as CSV UTF-8", c.heading, row[i])
		}
		if err := t.set(run, c, row[i], line); err != nil {
			return nil, fmt.Errorf("%s %.40q %w", c.heading, row[i], err)
		}
	}
	if run.Condition == "" {
		return nil, errors.New("the row has no condition; fill it in, or remove the row if it is no run")
	}
	if run.Passed != nil && t.heading(record.Score) == "" {
		run.Metrics[record.Score] = 0
		if *run.Passed {
			run.Metrics[record.Score] = 1
		}
	}
	return run, nil
}

// set reads one cell. Its error completes a sentence about the cell.
func (t *table) set(run *record.Run, c column, cell string, line int) (err error) {
	switch c.key {
	case "id":
		run.ID = cellText(cell)
	case "condition":
		run.Condition = cellText(cell)
	case "task":
		run.Task = cellText(cell)
	case "agent":
		run.Agent = cellText(cell)
	case "model":
		run.Model = cellText(cell)
	case "recording":
	case "repeat":
		run.Repeat, err = cellRepeat(cell)
	case "block":
		run.Block, err = cellRepeat(cell)
	case "status":
		run.Status, err = cellStatus(cell)
	case "passed":
		run.Passed, err = cellBool(cell)
	case "skill_used":
		run.SkillUsed, err = cellBool(cell)
	case "findings":
		for kind := range strings.FieldsSeq(cell) {
			run.Findings = append(run.Findings, record.Finding{Kind: record.FindingKind(kind), Evidence: "listed in the table's findings column"})
		}
	default:
		if !isUnknown(cell) {
			err = t.numbers.read(numberCell{run.Metrics, record.Metric(c.key), c.perUnit, cell, line})
		}
	}
	return err
}

// cellText drops the apostrophe that keeps a spreadsheet from running a cell as a formula.
func cellText(cell string) string {
	if len(cell) > 1 && cell[0] == '\'' && strings.ContainsRune("=+-@'", rune(cell[1])) {
		cell = cell[1:]
	}
	return strings.Clone(cell) // so as not to keep the whole row alive
}

func isUnknown(cell string) bool {
	switch strings.ToLower(cell) {
	case "null", "none", "nan", "na", "n/a", "#n/a", `\n`, "-", "–", "—", "?":
		return true
	}
	return false
}

func cellRepeat(cell string) (int, error) {
	repeat, err := strconv.ParseUint(strings.TrimSuffix(cell, ".0"), 10, 31)
	if err != nil && !isUnknown(cell) {
		return 0, errors.New("is not a whole number")
	}
	return int(repeat), nil
}

func cellStatus(cell string) (record.Status, error) {
	switch status := record.Status(columnKey(cell)); status {
	case record.Completed, record.Limit, record.InfraError, record.Incomplete:
		return status, nil
	case "ok", "success", "done":
		return record.Completed, nil
	case "timeout":
		return record.Limit, nil
	}
	return "", errors.New("is not a status; use completed (also for a wrong answer), limit, infra_error or incomplete")
}

func cellBool(cell string) (*bool, error) {
	switch strings.ToLower(cell) {
	case "true", "t", "yes", "y", "1", "1.0", "pass", "passed":
		return new(true), nil
	case "false", "f", "no", "n", "0", "0.0", "fail", "failed":
		return new(false), nil
	}
	if isUnknown(cell) {
		return nil, nil
	}
	return nil, errors.New("is neither true nor false")
}
