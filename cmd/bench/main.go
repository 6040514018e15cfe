// Bench tells whether a skill or rules file makes a coding agent better.
//
// Run "bench --help" for its commands.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/bench/bench/internal/fault"
	"github.com/bench/bench/internal/printable"
	"github.com/bench/bench/runner"
)

func main() {
	runner.RunHelper()
	delayFirstCollection()
	err := newRootCommand().ExecuteContext(withInterrupts(context.Background()))
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", printable.Text(err.Error()))
	}
	os.Exit(fault.ExitCode(err))
}

// delayFirstCollection lets the heap grow further before the first garbage
// collection, and restores the usual rate after it. A short command, such as the
// replay of a few runs, then ends without one, which saves over a tenth of its time.
func delayFirstCollection() {
	usual := debug.SetGCPercent(300)
	// Nothing refers to the array, so its cleanup runs after the first collection.
	runtime.AddCleanup(new([16]*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
