package main

import (
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bench/bench/internal/resultdir"
	"github.com/bench/bench/runner"
)

// madeBy returns the command that made a results folder, unless that is run.
func madeBy(dir string) string {
	if dir == "" {
		return ""
	}
	for _, dir := range []string{dir, filepath.Join(dir, resultdir.FirstTrainingDir)} {
		if e, err := runner.Stored(dir); err == nil && len(e.Args) > 0 && (e.Args[0] == "trigger" || e.Args[0] == "improve") {
			return e.Args[0]
		}
	}
	return ""
}

// handOver runs the named command with the flags that cmd was given.
func handOver(cmd *cobra.Command, name string) error {
	line := []string{name}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		for _, text := range valuesOf(f) {
			line = append(line, "--"+f.Name+"="+text)
		}
	})
	root := newRootCommand()
	root.SetArgs(line)
	return root.ExecuteContext(cmd.Context())
}
