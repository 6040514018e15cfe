package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bench/bench/record"
)

// MaxLine bounds one line of a transcript, and a transcript that is one JSON
// document. The longest line seen from a real agent had 0.2 MiB.
const MaxLine = 64 << 20

// maxDamage bounds the damaged lines that are described one by one.
const maxDamage = 10

// The reasons for which a transcript gives no figures.
var (
	ErrEmpty         = errors.New("the transcript is empty")
	ErrUnknownFormat = errors.New("not a transcript in a known format")
)

// A Parser reads a transcript in any known format, as it is written.
type Parser struct {
	formats  []Format
	builder  Builder
	observed record.Observed
	splice   splice

	format  Format
	decoder Decoder // nil until the format is known
	// unread is all the text so far, while the format is not known.
	unread []byte
	err    error

	partial  []byte // the start of a line
	skipping bool   // the current line is past MaxLine
	line     int
}

// NewParser returns a parser for a transcript in one of the formats. It hands each step to
// emit, which may be nil; a tool call is handed over when its result is known. observed is
// what was learnt of the run outside its transcript.
func NewParser(formats []Format, observed record.Observed, emit func(Step)) *Parser {
	if emit == nil {
		emit = func(Step) {}
	}
	p := &Parser{formats: formats, observed: observed, splice: splice{emit: emit}}
	p.builder = Builder{emit: p.splice.step, exitCodes: observed.ExitCodes, Commands: map[string]string{}}
	for _, call := range observed.Unshown {
		if call.ID == "" {
			p.splice.unshown = append(p.splice.unshown, call)
		} else {
			p.builder.Commands[call.ID] = call.Command
		}
	}
	p.builder.Trace.Stop.Status = record.Incomplete
	return p
}

// Write takes the next part of the transcript, cut anywhere. It fails only
// when MaxLine bytes have come with no event of a known format.
func (p *Parser) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0 && p.err == nil; {
		part, after, whole := bytes.Cut(rest, []byte{'\n'})
		rest = after
		if whole && len(p.partial) == 0 && !p.skipping && len(part) <= MaxLine {
			p.readLine(part)
			continue
		}
		p.gather(part)
		if whole {
			p.endLine()
		}
	}
	if p.err != nil {
		return 0, p.err
	}
	return len(data), nil
}

func (p *Parser) gather(part []byte) {
	switch {
	case p.skipping:
	case len(p.unread)+len(p.partial)+len(part) <= MaxLine:
		p.partial = append(p.partial, part...)
	case p.decoder == nil:
		p.refuse()
	default:
		p.partial, p.skipping = nil, true
	}
}

func (p *Parser) endLine() {
	if p.skipping {
		p.line++
		p.damage(true, fmt.Sprintf("longer than the limit of %d MiB", MaxLine>>20))
	} else {
		p.readLine(p.partial)
	}
	p.partial, p.skipping = p.partial[:0], false
}

func (p *Parser) damage(lost bool, reason string) {
	if lost {
		p.builder.Lost++
	}
	p.builder.Damaged++
	if p.builder.Damaged <= maxDamage {
		p.builder.Trace.Damage = append(p.builder.Trace.Damage, fmt.Sprintf("line %d: %s", p.line, reason))
	}
}

// Trace returns the trace so far. Its status is Incomplete until the run is
// really over, and its figures are provisional until Close.
func (p *Parser) Trace() Trace {
	t := p.builder.Trace
	t.Rounds, t.Steps, t.Usage, t.CostUSD = clone(t.Rounds), clone(t.Steps), clone(t.Usage), clone(t.CostUSD)
	t.Damage = slices.Clone(t.Damage)
	if p.builder.Damaged > maxDamage {
		t.Damage = append(t.Damage, fmt.Sprintf("and %d more lines", p.builder.Damaged-maxDamage))
	}
	return t
}

// Close ends the transcript, and emits the calls that are still open. Figures that were
// observed replace the transcript's own, and are returned even with an error.
func (p *Parser) Close() (Trace, error) {
	if p.err == nil && (len(p.partial) > 0 || p.skipping) {
		p.endLine()
	}
	if p.err == nil && p.decoder == nil {
		p.err = p.readDocument()
	}
	if p.decoder != nil {
		p.decoder.Finish()
		p.builder.joinAnswers()
		p.builder.abandon(len(p.builder.open))
		p.splice.finish()
	}
	return withObserved(p.Trace(), p.observed), p.err
}

func withObserved(t Trace, o record.Observed) Trace {
	t.Workspace = cmp.Or(o.Workspace, t.Workspace)
	t.Version = cmp.Or(o.Version, t.Version)
	t.Model = cmp.Or(o.Model, t.Model)
	t.Seconds = cmp.Or(o.Seconds, t.Seconds)
	t.Rounds = cmp.Or(o.Rounds, t.Rounds)
	t.Usage = cmp.Or(o.Usage, t.Usage)
	t.CostUSD = cmp.Or(o.CostUSD, t.CostUSD)
	if o.Rounds != nil {
		t.Accuracy.Rounds = Exact
	}
	if o.Usage != nil {
		t.Accuracy.Usage = InferredIf(o.UsageInferred)
	}
	if o.Unshown != nil {
		t.Accuracy.Calls = Exact
	}
	if o.Skills != nil {
		t.Skills = o.Skills
	}
	switch {
	case o.Stop == nil:
	case o.Stop.Cause == record.CauseTimeout && t.Retrying != nil:
		// The run timed out while it was retrying, so the provider is to blame, and not the
		// agent.
		t.Stop = *t.Retrying
	default:
		t.Stop = *o.Stop
	}
	if t.Stop.Status == record.Incomplete && t.Retrying != nil {
		t.Stop = *t.Retrying
	}
	return t
}

func clone[T any](v *T) *T {
	if v == nil {
		return nil
	}
	return new(*v)
}
