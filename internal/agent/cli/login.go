package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/bench/bench/internal/agent"
	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
)

const (
	// syncEvery is how often a run's login and the user's are compared.
	syncEvery = 200 * time.Millisecond
	// renewWait bounds how long other runs wait for one to refresh the login.
	renewWait = 20 * time.Second
	maxLogin  = 1 << 20
	// backupSuffix names the copy of a login file from before a run changed it.
	backupSuffix = ".before-bench"
)

// A loginCopy is a copy of the user's login file in a run's HOME. It is a copy and not a
// mount, so that the agent cannot overwrite the user's file. A refresh token may work only
// once, which leaves whoever refreshes with the only good login. So the two files are kept in
// sync while the run lasts, which also passes one run's refresh on to the others.
type loginCopy struct {
	l          *Launch
	file, name string   // the path of the user's file, and of the copy within HOME
	sections   []string // the top-level keys that are copied; none for all
	synced     login    // what both files held after the last sync
	backup     string   // where to keep the user's file before this run first changes it; "" once that is done
}

// ShareLogin copies a login file of the user's to name in the run's HOME, and reports whether
// there was one. If sections are given, only those keys are copied.
func (l *Launch) ShareLogin(file, name string, sections ...string) (found bool, err error) {
	// If the file is a link, it may lead into a repository, where a backup could get committed.
	backup := file + backupSuffix
	if real, err := filepath.EvalSymlinks(file); err == nil {
		file = real // so that writing back does not replace a link
	}
	text, err := ReadUserFile(file)
	if err != nil || text == "" {
		return false, err
	}
	c := &loginCopy{l: l, file: file, name: name, sections: sections, backup: backup}
	if err := c.sync(); err != nil || c.synced == nil {
		return false, err
	}
	l.logins = append(l.logins, c)
	return true, nil
}

// save writes to the user's file any tokens that have been refreshed in the run's copy.
func (c *loginCopy) save(inRun login) error {
	renewed := c.synced.renewedIn(inRun)
	if len(renewed) == 0 {
		return nil
	}
	c.l.Account.keepSecrets(inRun.settings())
	if err := c.writeBack(renewed); err != nil {
		return fault.Environment("%w: %w", agent.ErrLoginLost, err)
	}
	return nil
}

// sync copies refreshed tokens from the run to the user's file, or newer ones from the user's
// file to the run.
func (c *loginCopy) sync() error {
	inRun := c.readCopy()
	if err := c.save(inRun); err != nil {
		return err
	}
	users := readLogin(c.file).only(c.sections)
	if users == nil || users.equal(c.synced) {
		return nil
	}
	c.l.Account.keepSecrets(users.settings())
	if !users.equal(inRun) {
		if err := c.l.WriteFile(c.name, users, 0o600); err != nil {
			return err
		}
	}
	c.synced = users
	return nil
}

// readCopy returns the run's copy, or nil if that is no longer a login.
func (c *loginCopy) readCopy() login {
	file, err := c.l.Open(c.name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxLogin))
	return asLogin(data)
}

// writeBack puts renewed tokens into the user's file, unless that has had a
// newer login since, or the user has logged out. It keeps the file that it replaces,
// since nothing proves that the run's tokens came from the provider.
func (c *loginCopy) writeBack(renewed []token) (err error) {
	if runtime.GOOS != "windows" { // which cannot lock a folder
		lock := flock.New(filepath.Dir(c.file), flock.SetFlag(os.O_RDONLY))
		if err := lock.Lock(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, lock.Unlock()) }()
	}
	current := readLogin(c.file)
	updated, ok := current.with(renewed)
	if !ok {
		return nil
	}
	// The new tokens may be the only ones that work, so they are written even if the backup fails.
	if c.backup != "" && disk.WritePrivate(c.backup, current) == nil {
		c.backup = ""
	}
	return disk.WritePrivate(c.file, updated)
}

func (l *Launch) syncLogins() (err error) {
	for _, c := range l.logins {
		err = errors.Join(err, c.sync())
	}
	return err
}

func (l *Launch) loginExpires() bool {
	return slices.ContainsFunc(l.logins, func(c *loginCopy) bool { return c.synced.expires(time.Now()) })
}

// keepLoginsInSync syncs the logins at intervals until finish is called. While a login is
// about to expire, runs start one at a time, so that only one of them refreshes it.
//
// Two runs can still refresh at once, if the login expires when both are under way, or if
// they belong to different bench processes. The provider may then refuse the later one. If
// its program gives up, the run ends as not logged in, and that stops the experiment.
func (l *Launch) keepLoginsInSync() (finish func() error, err error) {
	if len(l.logins) == 0 {
		return func() error { return nil }, nil
	}
	l.Account.refreshing.Lock()
	release := sync.OnceFunc(l.Account.refreshing.Unlock)
	if err := l.syncLogins(); err != nil {
		release()
		return nil, err
	}
	stop := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() { l.watchLogins(stop, release) })
	return func() (err error) {
		close(stop)
		watching.Wait()
		defer release()
		for _, c := range l.logins {
			err = errors.Join(err, c.save(c.readCopy()))
		}
		return err
	}, nil
}

// watchLogins syncs until stop is closed. It calls release, which lets the next run start,
// once the login is fresh or it is clear that the program will not refresh it.
func (l *Launch) watchLogins(stop <-chan struct{}, release func()) {
	ticks, giveUp := time.NewTicker(syncEvery), time.After(renewWait)
	defer ticks.Stop()
	for {
		if !l.loginExpires() || l.Account.idleLogin.Load() {
			release()
			giveUp = nil
		}
		select {
		case <-stop:
			return
		case <-giveUp:
			l.Account.idleLogin.Store(true)
		case <-ticks.C:
			_ = l.syncLogins() // finish tries again, and reports
		}
	}
}
