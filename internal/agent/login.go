package agent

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

	"github.com/bench/bench/internal/disk"
	"github.com/bench/bench/internal/fault"
)

const (
	// syncEvery is how often a run's login and the user's are compared.
	syncEvery = 200 * time.Millisecond
	// renewWait bounds how long other runs wait for one to refresh the login.
	renewWait = 20 * time.Second
	maxLogin  = 1 << 20
)

// ErrLoginLost reports that the user's file still has tokens that a run has spent.
var ErrLoginLost = errors.New("the agent refreshed its login, which could not be saved")

// A loan is a copy of the user's login in a run's HOME.
//
// A refresh token may work only once, so whoever refreshes holds the only good
// login. The two copies are therefore kept level while the run lasts, which
// also passes one run's refresh on to the others. Mounting the user's file was
// rejected: the agent could overwrite it with anything.
type loan struct {
	l          *launch
	file, name string   // the user's, and the copy
	sections   []string // the keys that are lent; none for all
	lent       login    // what both held when they were last level
}

// lend gives the program a login file of the user's, if there is one.
func (l *launch) lend(file, name string, sections ...string) (login, error) {
	if real, err := filepath.EvalSymlinks(file); err == nil {
		file = real // so that writing back does not replace a link
	}
	text, err := readUserFile(file)
	if err != nil || text == "" {
		return nil, err
	}
	n := &loan{l: l, file: file, name: name, sections: sections}
	if err := n.level(); err != nil || n.lent == nil {
		return nil, err
	}
	l.logins = append(l.logins, n)
	return n.lent, nil
}

// save writes back a refresh that the run's copy, mine, has had.
func (n *loan) save(mine login) error {
	renewed := n.lent.renewedIn(mine)
	if len(renewed) == 0 {
		return nil
	}
	n.l.agent.keepSecrets(mine.settings())
	if err := n.writeBack(renewed); err != nil {
		return fault.Environment("%w: %w", ErrLoginLost, err)
	}
	return nil
}

// level saves a refresh in the run, or hands the run a newer login.
func (n *loan) level() error {
	mine := n.runs()
	if err := n.save(mine); err != nil {
		return err
	}
	users := readLogin(n.file).only(n.sections)
	if users == nil || users.equal(n.lent) {
		return nil
	}
	n.l.agent.keepSecrets(users.settings())
	if !users.equal(mine) {
		if err := n.l.write(n.name, users, 0o600); err != nil {
			return err
		}
	}
	n.lent = users
	return nil
}

// runs returns the run's copy, or nil if that is no longer a login.
func (n *loan) runs() login {
	file, err := n.l.open(n.name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxLogin))
	return asLogin(data)
}

// writeBack puts renewed tokens into the user's file, unless that has had a
// newer login since, or the user has logged out.
func (n *loan) writeBack(renewed []token) (err error) {
	if runtime.GOOS != "windows" { // which cannot lock a folder
		lock := flock.New(filepath.Dir(n.file), flock.SetFlag(os.O_RDONLY))
		if err := lock.Lock(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, lock.Unlock()) }()
	}
	updated, ok := readLogin(n.file).with(renewed)
	if !ok {
		return nil
	}
	return disk.WritePrivate(n.file, updated)
}

func (l *launch) levelLogins() (err error) {
	for _, n := range l.logins {
		err = errors.Join(err, n.level())
	}
	return err
}

func (l *launch) loginExpires() bool {
	return slices.ContainsFunc(l.logins, func(n *loan) bool { return n.lent.expires(time.Now()) })
}

// lendLogins keeps the logins level until giveBack is called. While a login is
// about to expire runs start one at a time, so that only one refreshes it.
func (l *launch) lendLogins() (giveBack func() error, err error) {
	if len(l.logins) == 0 {
		return func() error { return nil }, nil
	}
	l.agent.renewing.Lock()
	release := sync.OnceFunc(l.agent.renewing.Unlock)
	if err := l.levelLogins(); err != nil {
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
		for _, n := range l.logins {
			err = errors.Join(err, n.save(n.runs()))
		}
		return err
	}, nil
}

func (l *launch) watchLogins(stop <-chan struct{}, release func()) {
	ticks, patience := time.NewTicker(syncEvery), time.After(renewWait)
	defer ticks.Stop()
	for {
		if !l.loginExpires() || l.agent.idleLogin.Load() {
			release()
			patience = nil
		}
		select {
		case <-stop:
			return
		case <-patience:
			l.agent.idleLogin.Store(true)
		case <-ticks.C:
			_ = l.levelLogins() // giveBack tries again, and reports
		}
	}
}
