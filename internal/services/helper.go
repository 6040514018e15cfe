package services

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/bench/bench/internal/sandbox"
)

// The mcp command and the bridge to a service run inside the sandbox, which may
// have no interpreter. So the running program is mounted there, and started
// with helperFlag as its first argument.
const helperFlag = "--bench-services-helper"

// canBeHelper says that this program calls RunHelper. A copy of one that does
// not would run its own main inside the sandbox.
var canBeHelper atomic.Bool

var errNoHelper = errors.New("tasks with MCP servers or services need a call to runner.RunHelper() at the start of main")

// RunHelper acts as the mcp command or the bridge and exits, if this process was
// started to be one. Otherwise it returns at once.
func RunHelper() {
	canBeHelper.Store(true)
	if len(os.Args) < 5 || os.Args[1] != helperFlag {
		return
	}
	if err := runRole(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runRole(role string, args []string) error {
	switch {
	case role == "mcp":
		c := command{gateway: args[0], servers: strings.Split(args[1], ","), out: os.Stdout}
		return c.run(context.Background(), args[2:])
	case role == "bridge" && len(args) > 2:
		return bridge(args[0], args[1], args[2:])
	}
	return errors.New("no such helper")
}

func helperMount() (sandbox.Mount, error) {
	if !canBeHelper.Load() {
		return sandbox.Mount{}, errNoHelper
	}
	self, err := os.Executable()
	return sandbox.Mount{Host: self, At: sandbox.Root + "/mcp/helper"}, err
}
