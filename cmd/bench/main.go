// Bench tells whether a skill or rules file makes a coding agent better.
//
// Run "bench --help" for its commands.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/runner"
)

func main() {
	runner.RunHelper()
	err := newRootCommand().ExecuteContext(withInterrupts(context.Background()))
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", printable.Text(err.Error()))
	}
	os.Exit(fault.ExitCode(err))
}
