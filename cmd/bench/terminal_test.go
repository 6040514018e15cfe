//go:build linux

package main

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/bench/bench/internal/clip"
)

// openTerminal returns both sides of a new pseudo-terminal.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { keyboard.Close() })
	n, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	if err = errors.Join(err, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0)); err == nil {
		terminal, err = os.OpenFile("/dev/pts/"+strconv.Itoa(n), os.O_RDWR|syscall.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	return keyboard, terminal
}

func TestOnATerminalCtrlCLetsTheAgentsFinish(t *testing.T) {
	t.Parallel()
	p := newProject(t, `echo '{"type":"tool","command":"make test"}'; until [ -e "$GO_ON" ]; do sleep 0.05; done`)
	keyboard, terminal := openTerminal(t)
	cmd, _ := p.command("bench", "--runs", "5", "--jobs", "2", "--sandbox", "none", "--env", "GO_ON="+p.dir+"/go-on", "--out", "out")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	screen := &clip.Buffer{Tail: 1 << 20}
	go func() { _, _ = io.Copy(screen, keyboard) }()
	awaitText := func(text string) { p.await(text, func() bool { return strings.Contains(screen.String(), text) }) }

	awaitText("0 of 10 runs, 2k tokens")
	awaitText("bash make test")
	if _, err := keyboard.WriteString("\x03"); err != nil {
		t.Fatal(err)
	}
	awaitText("Press Ctrl-C again")
	p.write("go-on", "")
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 || len(p.finished()) != 2 {
		t.Errorf("%v, with %d runs saved; want exit code 130 and 2\n%s", err, len(p.finished()), screen)
	}
	awaitText("bench --resume out")
}
