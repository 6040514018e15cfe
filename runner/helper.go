package runner

import "github.com/bench/bench/internal/services"

// RunHelper must be the first call in main (or TestMain) of a program that runs
// tasks with MCP servers or services. For those tasks the runner starts a copy
// of the program inside the sandbox. In that copy RunHelper does the work and
// exits; otherwise it returns at once.
func RunHelper() { services.RunHelper() }
