package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/secret"
	"github.com/bench/bench/runner"
)

var (
	// notRepeated are the flags that belong to one call, and not to the experiment.
	notRepeated = []string{"out", "resume", "shard", "yes", "dry-run", "format", "require", "fresh"}
	// pathFlags may name a file, relative to where they were typed.
	pathFlags = []string{"suite", "questions", "repo", "skill", "baseline-skill", "judge-skill", "prompts"}
)

// settle completes the configuration. Under --resume, what was not typed again
// is taken from the stored command line. It returns the command's arguments.
func (r *runFlags) settle(cmd *cobra.Command, args []string) ([]string, error) {
	if r.resume != "" {
		var err error
		if args, err = r.restore(cmd, args); err != nil {
			return nil, err
		}
	}
	if r.config.Shard != "" && len(r.output.gates) > 0 {
		return nil, errors.New("a shard passes no gate: merge the shards, and give --require to 'bench replay'")
	}
	r.config.Output.Args = commandLine(cmd, args)
	return args, checkOutsideRecordings(r.config.Output.Dir)
}

// commandLine writes down the flags that were set, without their secrets.
func commandLine(cmd *cobra.Command, args []string) []string {
	var line []string
	if cmd.HasParent() && cmd.Name() != "run" {
		line = []string{cmd.Name()}
		for _, arg := range args {
			line = append(line, withoutSecrets("", arg))
		}
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if slices.Contains(notRepeated, f.Name) {
			return
		}
		for _, text := range valuesOf(f) {
			if text == f.NoOptDefVal && text != "" {
				line = append(line, "--"+f.Name)
			} else {
				line = append(line, "--"+f.Name+"="+withoutSecrets(f.Name, text))
			}
		}
	})
	return line
}

func valuesOf(f *pflag.Flag) []string {
	if list, ok := f.Value.(interface{ GetSlice() []string }); ok {
		return list.GetSlice()
	}
	return []string{f.Value.String()}
}

func (r *runFlags) restore(cmd *cobra.Command, args []string) ([]string, error) {
	out := &r.config.Output
	if out.Dir != "" && filepath.Clean(out.Dir) != filepath.Clean(r.resume) {
		return nil, errors.New("--resume continues in its own folder; leave out --out")
	}
	out.Dir, out.Resume = r.resume, true
	e, err := runner.Stored(r.resume)
	if err != nil {
		if cmd.Flags().Changed("suite") && runner.Unstarted(r.resume) {
			return args, nil // it was stopped before it wrote anything
		}
		return nil, fmt.Errorf("--resume: %w", err)
	}
	if e.Shard != nil && r.config.Shard == "" {
		r.config.Shard = fmt.Sprintf("%d/%d", e.Shard.Index, e.Shard.Count)
	}
	words, settings := splitStored(e.Args, cmd.Flags())
	if len(words) > 0 && words[0] != cmd.Name() {
		return nil, fmt.Errorf("%s was made by another command; use: bench %s --resume %[1]s", r.resume, words[0])
	}
	if err := checkGivenAgain(r.resume, settings); err != nil {
		return nil, err
	}
	if err := r.trust(cmd.Context(), e, settings); err != nil {
		return nil, err
	}
	if len(args) == 0 && len(words) > 0 {
		args = words[1:]
	}
	// Stored paths are relative to where they were typed, unless the results have moved.
	from := filepath.Join(absolute(r.resume), filepath.FromSlash(e.From))
	if found := pathsIn(from, words, settings); found > 0 && found >= pathsIn(".", words, settings) {
		if err := r.enter(from, cmd.Flags()); err != nil {
			return nil, err
		}
	}
	for _, s := range settings {
		if strings.Contains(s.value, secret.Blank) {
			return nil, fmt.Errorf("--%s held a secret, which %s does not keep; give that flag again", s.name, r.resume)
		}
		if err := cmd.Flags().Set(s.name, s.value); err != nil {
			return nil, fmt.Errorf("%s: its stored command line: %w", r.resume, err)
		}
	}
	return args, nil
}

type setting struct{ name, value string }

// splitStored returns a stored command's words, and its flags that were not typed again.
func splitStored(line []string, flags *pflag.FlagSet) (words []string, settings []setting) {
	for _, arg := range line {
		flag, isFlag := strings.CutPrefix(arg, "--")
		name, value, hasValue := strings.Cut(flag, "=")
		switch {
		case !isFlag:
			words = append(words, arg)
		case name == "env" && flags.Changed(name) && !grants(valuesOf(flags.Lookup(name)), value):
			settings = append(settings, setting{name, value}) // to give one variable again drops no other
		case flags.Changed(name) || slices.Contains(notRepeated, name):
		case hasValue:
			settings = append(settings, setting{name, value})
		default:
			settings = append(settings, setting{name, "true"})
		}
	}
	return words, settings
}

// pathsIn counts the stored values that name a file in dir.
func pathsIn(dir string, words []string, settings []setting) (found int) {
	words = slices.Clone(words)
	for _, s := range settings {
		if s.name == "agent-cmd" {
			words = append(words, strings.Fields(s.value)...)
		} else if slices.Contains(pathFlags, s.name) {
			words = append(words, s.value)
		}
	}
	for _, word := range words {
		if disk.Exists(filepath.Join(dir, word)) {
			found++
		}
	}
	return found
}

// enter moves to dir, and keeps the paths that were typed here pointing here.
func (r *runFlags) enter(dir string, flags *pflag.FlagSet) (err error) {
	if dir == absolute(".") {
		return nil
	}
	for _, name := range pathFlags {
		if f := flags.Lookup(name); f != nil && f.Changed {
			err = errors.Join(err, makeAbsolute(f))
		}
	}
	r.config.Output.Dir = absolute(r.resume)
	return errors.Join(err, os.Chdir(dir))
}

func makeAbsolute(f *pflag.Flag) error {
	values := valuesOf(f)
	for i := range values {
		values[i] = absolute(values[i])
	}
	if list, ok := f.Value.(pflag.SliceValue); ok {
		return list.Replace(values)
	}
	return f.Value.Set(values[0])
}

// absolute leaves alone what is no path: a built-in name or a URL.
func absolute(source string) string {
	if path, err := filepath.Abs(source); err == nil && disk.Exists(source) {
		return path
	}
	return source
}
