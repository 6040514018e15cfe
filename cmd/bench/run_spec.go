package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/engine"
	"github.com/bench/bench/internal/overwrite"
	"github.com/bench/bench/internal/spec"
	"github.com/bench/bench/internal/workflow"
	"github.com/bench/bench/record"
)

// resolve turns the flags of the named command into the Spec of the experiment.
// Under --resume that is the stored Spec, overridden by the flags that were set.
func (r *runFlags) resolve(cmd *cobra.Command, command string) error {
	typed := spec.Typed{Spec: r.spec}
	typed.Command = command
	cmd.Flags().Visit(func(f *pflag.Flag) { typed.Flags = append(typed.Flags, f.Name) })
	if r.spec.Trigger.Source != "" {
		typed.Flags = append(typed.Flags, spec.Source)
	}
	if r.resume == "" {
		r.spec = typed.Over(record.Spec{Command: command})
	} else if err := r.resolveResume(cmd, typed); err != nil {
		return err
	}
	return overwrite.CheckOutsideRecordings(r.out)
}

func (r *runFlags) resolveResume(cmd *cobra.Command, typed spec.Typed) error {
	if r.out != "" && filepath.Clean(r.out) != filepath.Clean(r.resume) {
		return errors.New("--resume continues in its own folder; leave out --out")
	}
	resumed, err := workflow.Resume(r.resume, typed)
	if err != nil {
		return err
	}
	// "bench --resume" also continues what another command made, which has fewer flags.
	maker, _, err := cmd.Root().Find([]string{resumed.Spec.Command})
	if err != nil {
		return err
	}
	for _, flag := range typed.Flags {
		if flag != spec.Source && maker.Flags().Lookup(flag) == nil {
			return fmt.Errorf("unknown flag: --%s; see '%s --help'", flag, maker.CommandPath())
		}
	}
	if err := confirm(cmd.Context(), resumed.Consent, r.yes); err != nil {
		return err
	}
	r.spec, r.out = resumed.Spec, resumed.Dir
	if s := resumed.Shard; s != nil && r.shard == "" {
		r.shard = fmt.Sprintf("%d/%d", s.Index, s.Count)
	}
	return os.Chdir(resumed.WorkDir)
}

// config joins the Spec with the flags that hold for this call alone.
func (r *runFlags) config(log func(line string)) engine.Config {
	cfg := engine.ConfigOf(r.spec)
	cfg.Dir, cfg.Resume = r.out, r.resume != ""
	cfg.Shard, cfg.Fresh = r.shard, r.fresh
	cfg.Log = log
	return cfg
}
