package improve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bench/bench/internal/ask"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/internal/skill"
	"github.com/bench/bench/internal/spend"
	"github.com/bench/bench/record"
)

// A proposal is the reviser's reply.
type proposal struct {
	Summary string `json:"summary"`
	Text    string `json:"text"`
}

// A revision is a stored proposal. It is saved at once, so that a resume never pays for it again.
type revision struct {
	proposal
	Reviser string `json:"reviser"`
	spend.Amount

	skill *skill.Skill
}

// revision returns revision n, and asks for it unless the folder has it.
func (s *search) revision(ctx context.Context, n int) (*revision, error) {
	dir := path.Join(resultdir.RevisionsDir, strconv.Itoa(n))
	r := &revision{}
	err := s.readJSON(dir+".json", r)
	if errors.Is(err, fs.ErrNotExist) {
		if r, err = s.propose(ctx, n); err == nil {
			err = s.writeJSON(dir+".json", r)
		}
	}
	if err != nil {
		return nil, err
	}
	s.spent.Add(r.Amount)
	s.revising.Add(r.Amount)
	r.skill, err = s.write(ctx, dir, r.Text)
	return r, err
}

func (s *search) propose(ctx context.Context, n int) (*revision, error) {
	select {
	case <-s.cfg.Drain:
		return nil, s.preview.WithRemedy(context.Canceled)
	default:
	}
	s.cfg.Logf("Asking %s for revision %d.", s.Reviser, n)
	var help string
	if built := s.preview.Setup; built.Target != nil {
		help, _ = built.Target.Help(ctx, built.Sandbox) // a target without a program has no help
	}
	p, exchange, err := ask.JSON(ctx, s.reviser, reviserRole, s.brief(help), s.check)
	if err != nil {
		return nil, s.preview.WithRemedy(fmt.Errorf("asking for revision %d: %w", n, err))
	}
	scrub := secret.New(s.reviser.Secrets()...)
	p = proposal{scrub.String(p.Summary), strings.TrimSpace(p.Text) + "\n"}
	return &revision{proposal: p, Reviser: s.Reviser, Amount: s.billed(exchange.Bill)}, nil
}

// billed returns what the reviser used. If its provider reports no cost, the
// user's prices give one.
func (s *search) billed(bill spend.Bill) spend.Amount {
	prices := s.cfg.Prices
	price := cmp.Or(prices[s.Reviser], prices[""])
	if bill.CostUSD == nil && bill.Usage != nil && price != (record.Price{}) {
		bill.CostUSD = new(price.Cost(*bill.Usage))
	}
	return spend.Of(bill.Usage, bill.CostUSD)
}

func (p *Plan) kind() record.GuidanceKind {
	if p.original == nil {
		return record.Skill
	}
	return p.original.Kind
}

// check refuses a proposal that is not worth a run: one that agents would drop,
// or one that has been measured.
func (s *search) check(p proposal) error {
	text := strings.TrimSpace(p.Text)
	switch {
	case text == "" || p.Summary == "":
		return errors.New(`it needs a "summary" and a "text"`)
	case slices.ContainsFunc(s.trials, func(t *Trial) bool { return t.skill != nil && strings.TrimSpace(t.skill.Text) == text }):
		return errors.New("that text has been tried already")
	case s.kind() == record.Rules:
		return nil
	case !strings.HasPrefix(text, "---"):
		return errors.New("the text does not open with front matter")
	}
	skill, err := skill.FromText(record.Skill, s.Skill, text+"\n")
	switch {
	case err != nil:
		return err
	case skill.Name != s.Skill:
		return fmt.Errorf("the name must stay %s", s.Skill)
	case len(skill.Warnings) > 0 && (s.original == nil || len(s.original.Warnings) == 0):
		return errors.New(skill.Warnings[0])
	}
	return nil
}

// write copies the original guidance to dir, within the improvement's folder, and
// gives the copy a new text.
func (s *search) write(ctx context.Context, dir, text string) (*skill.Skill, error) {
	folder := filepath.Join(s.Dir, filepath.FromSlash(dir))
	// The folder may have come from someone else, with a link where the revisions should be.
	if err := errors.Join(disk.Mkdir(filepath.Join(s.Dir, resultdir.RevisionsDir)), disk.Discard(folder)); err != nil {
		return nil, err
	}
	err := disk.WriteFolder(folder, func(draft string) error {
		file := filepath.Join(draft, s.Skill)
		if s.kind() == record.Rules {
			return os.WriteFile(file, []byte(text), 0o666)
		}
		err := disk.Mkdir(file)
		if err == nil && s.original != nil {
			err = s.original.Install(file)
		}
		return errors.Join(err, os.WriteFile(filepath.Join(file, skill.FileName), []byte(text), 0o666))
	})
	if err != nil {
		return nil, err
	}
	found, err := skill.Find(ctx, filepath.Join(folder, s.Skill))
	if err != nil {
		return nil, err
	}
	return found[0], nil
}
