package services

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/bench/bench/internal/sandbox"
)

// helperFlag makes any program that holds this package act as a helper.
const helperFlag = "--bench-services-helper"

// The mcp command and the bridge must run inside the sandbox, where no
// interpreter can be counted on, so the running program is mounted there. A
// subcommand would serve bench alone; this serves users of the Go API too.
func init() {
	if len(os.Args) < 5 || os.Args[1] != helperFlag {
		return
	}
	if err := help(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func help(role string, args []string) error {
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
	self, err := os.Executable()
	return sandbox.Mount{Host: self, At: sandbox.Root + "/mcp/helper"}, err
}
