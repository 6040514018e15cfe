package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
)

// A job is a Command together with the mounts, variables and folders that the box and
// the policy add. Env lacks only PATH, which environ makes from Path and the system's
// PATH.
type job struct {
	Command
	box *Box
	own privateDirs
}

func (b *Box) newJob(c Command) (*job, error) {
	j := &job{Command: c, box: b, own: b.own}
	if c.Clean {
		dir, err := b.sandbox.tempRoot.newDir()
		if err == nil {
			j.own, err = b.sandbox.newPrivateDirs(dir)
		}
		if err != nil {
			return nil, fault.Environment("cannot make a new HOME: %w", err)
		}
	}
	j.Dir = b.inWork(c.Dir)
	j.Mounts = slices.Concat(b.contents.Mounts, c.Mounts)
	j.Path = slices.Concat(c.Path, b.contents.Path)
	for i, dir := range j.Path {
		j.Path[i] = b.inWork(dir)
	}
	if c.Clean {
		j.Path = append(j.Path[:len(c.Path)], slices.DeleteFunc(j.Path[len(c.Path):], b.writable)...)
	}
	j.Env = slices.Concat(b.sandbox.policy.env, j.folderVars(), c.Env)
	return j, j.check()
}

func (j *job) check() error {
	for _, m := range j.Mounts {
		if _, err := os.Stat(m.Host); err != nil {
			return fmt.Errorf("cannot show a file to the sandbox: %w", err)
		}
	}
	for _, s := range slices.Concat(j.Env, j.Path, []string{j.Dir}) {
		if strings.ContainsRune(s, 0) {
			name, _, _ := strings.Cut(s, "=")
			return fmt.Errorf("%q holds a NUL character, which no program can be given", name)
		}
	}
	return nil
}

func (j *job) folderVars() []string {
	home := j.box.Inside(Mount{Host: j.own.home, At: homePath})
	tmp := j.box.Inside(Mount{Host: j.own.tmp, At: tmpPath})
	env := []string{"HOME=" + home, "TMPDIR=" + tmp, "PWD=" + j.Dir}
	if filepath.Separator == '\\' {
		env = append(env, "USERPROFILE="+home, "TEMP="+tmp, "TMP="+tmp)
	} else if !j.box.sandbox.remaps {
		// Here /tmp is not the command's own. zsh ignores TMPDIR for its here-documents, and so
		// do the launchers of git, python3 and cc on macOS for their cache.
		env = append(env, "TMPPREFIX="+filepath.Join(tmp, "zsh"), "xcrun_db="+filepath.Join(tmp, "xcrun_db"))
	}
	if j.box.sandbox.policy.settings.usesMise {
		// mise's shims refuse to start in a project whose configuration is not trusted at this path.
		env = append(env, "MISE_TRUSTED_CONFIG_PATHS="+j.box.Work)
	}
	return env
}

func (b *Box) inWork(dir string) string {
	if filepath.IsAbs(dir) || strings.HasPrefix(dir, "/") {
		return dir
	}
	return filepath.Join(b.Work, dir)
}

// writable reports whether commands in b can write the folder that they see as dir.
func (b *Box) writable(dir string) bool {
	open := []string{b.Work, b.Home, b.Tmp}
	for _, m := range b.contents.Mounts {
		if m.Writable {
			open = append(open, b.Inside(m))
		}
	}
	return slices.ContainsFunc(open, func(parent string) bool { return disk.Within(parent, dir) })
}

// environ returns the job's whole environment, given the system's PATH. A PATH
// in Env takes the system's place, and Path still comes first.
func (j *job) environ(system []string) []string {
	for _, v := range j.Env {
		if value, ok := strings.CutPrefix(v, "PATH="); ok {
			system = filepath.SplitList(value)
		}
	}
	path := strings.Join(slices.Concat(j.Path, system), string(os.PathListSeparator))
	return append(slices.Clone(j.Env), "PATH="+path, pathCopyVar+"="+path)
}

// start starts a process with the job's streams, in a session of its own, so
// that Ctrl-C reaches only bench and the job cannot reach the terminal.
func (j *job) start(cmd *exec.Cmd) error {
	cmd.Stdout, cmd.Stderr = j.Stdout, j.Stderr
	cmd.SysProcAttr = ownSession()
	cmd.WaitDelay = time.Second
	if _, isFile := j.Stdin.(*os.File); isFile || j.Stdin == nil {
		cmd.Stdin = j.Stdin
		return cmd.Start()
	}
	// If exec copied the input itself, Wait would block on a reader that never ends.
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, j.Stdin) // a command need not read it all
		_ = stdin.Close()
	}()
	return nil
}

// errNotStarted tells a failure of the sandbox apart from a failure of the command.
var errNotStarted = errors.New("could not start")

func notStarted(sandbox string, j *job) error {
	return fault.Environment("%s %w %s", sandbox, errNotStarted, j.Args[0])
}

// wait waits for cmd, and calls stop if ctx ends first.
func wait(ctx context.Context, cmd *exec.Cmd, stop func()) (int, error) {
	defer context.AfterFunc(ctx, stop)()
	err := cmd.Wait()
	var exit *exec.ExitError
	if err != nil && !errors.As(err, &exit) && !errors.Is(err, exec.ErrWaitDelay) {
		return -1, err
	}
	return exitCode(cmd.ProcessState), nil
}
