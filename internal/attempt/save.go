package attempt

import (
	"fmt"
	"io"
	"strings"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/record"
)

// writeDraft writes all of the attempt's files but run.json, with their secrets
// blanked. The draft is no part of the results until it is saved.
func (a *attempt) writeDraft(scrub *secret.Scrubber) (err error) {
	if a.draft, err = a.worker.Results.NewDraft(); err != nil {
		return err
	}
	// Each file is given as a function, because a draft that meets a full disk
	// frees its reserve and asks for the content again.
	files := map[string]func() io.Reader{
		resultdir.PromptFile:     func() io.Reader { return strings.NewReader(a.prompt) },
		resultdir.TranscriptFile: a.output.transcript,
		resultdir.StderrFile:     a.output.stderrEnd,
	}
	add := func(name string, content func() io.Reader) error {
		return a.draft.Add(name, func(w io.Writer) error { return scrub.Copy(w, content()) })
	}
	for name, content := range files {
		if err := add(name, content); err != nil {
			return err
		}
	}
	if a.instance.Workspace == nil {
		return nil
	}
	var diff strings.Builder
	changes, err := a.instance.Workspace.Changes(&diff)
	a.warnIf(err) // the run's figures are worth keeping even without its changes
	for i := range changes {
		changes[i].Path = scrub.String(changes[i].Path)
	}
	a.run.Changes = changes
	return add(resultdir.ChangesFile, func() io.Reader { return strings.NewReader(diff.String()) })
}

func (a *attempt) saveRun() error {
	if err := a.draft.SaveRun(a.run); err != nil {
		return fault.Environment("cannot save %s: %w", a.run.ID, err)
	}
	a.haltIfDiskIsFull()
	return nil
}

func (a *attempt) saveFailed() error {
	if err := a.draft.SaveAttempt(a.run); err != nil {
		return fault.Environment("cannot save an attempt at %s: %w", a.run.ID, err)
	}
	a.haltIfDiskIsFull()
	return nil
}

// haltIfDiskIsFull halts the experiment once the results folder has had to use
// the room that it keeps in reserve. What is left is for the runs under way.
func (a *attempt) haltIfDiskIsFull() {
	if results := a.worker.Results; results.Full() {
		a.monitor.Halt(fault.Environment("the disk that holds %s is full: no space left for more runs", results.Dir))
	}
}

// scrubObserved blanks secrets in what was observed outside the transcript. Long
// texts are cut only after that, because half of a secret would not be recognised.
func scrubObserved(o *record.Observed, scrub *secret.Scrubber) {
	if o.Stop != nil {
		o.Stop.Detail = scrub.String(o.Stop.Detail)
	}
	for i := range o.Unshown {
		for _, text := range []*string{&o.Unshown[i].Name, &o.Unshown[i].Command, &o.Unshown[i].Error} {
			*text = fmt.Sprintf("%.1000s", scrub.String(*text))
		}
	}
}

// scrubEvidence blanks secrets in the evidence of checks and findings. They can
// come from a grader's output. They can also come from the blanked transcript, if
// it holds a secret in pieces that the parser has joined.
func scrubEvidence(run *record.Run, scrub *secret.Scrubber) {
	for i, c := range run.Checks {
		run.Checks[i].Evidence, run.Checks[i].Error = scrub.String(c.Evidence), scrub.String(c.Error)
	}
	for i, f := range run.Findings {
		run.Findings[i].Evidence = scrub.String(f.Evidence)
	}
}
