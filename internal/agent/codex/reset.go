package codex

import (
	"cmp"
	"regexp"
	"time"

	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/record"
)

// observeReset adds the wait to a run that ended on a usage limit. Codex names a time of
// day, so the wait depends on the clock and cannot be worked out from the transcript later.
func observeReset(l *cli.Launch, o *record.Observed) {
	stop := l.StreamTrace().Stop
	if o.Stop != nil {
		stop = *o.Stop
	}
	if wait := untilReset(stop.Detail, time.Now()); wait > 0 && stop.Cause == record.CauseQuota {
		stop.RetryAfter = wait.Seconds()
		o.Stop = &stop
	}
}

var resetTime = regexp.MustCompile(`ry again at (?:(\w{3} \d\d?)\w\w(, \d{4}) )?(\d\d?:\d\d [AP]M)`)

// untilReset returns the wait in "try again at 12:50 PM", which means today, or in "try
// again at Jan 3rd, 2027 12:50 PM". It returns 0 if there is no such time, or it is past.
func untilReset(message string, now time.Time) time.Duration {
	const dayLayout = "Jan 2, 2006"
	m := resetTime.FindStringSubmatch(message)
	if m == nil {
		return 0
	}
	day := cmp.Or(m[1]+m[2], now.Format(dayLayout))
	reset, err := time.ParseInLocation(dayLayout+" 3:04 PM", day+" "+m[3], now.Location())
	if err != nil {
		return 0
	}
	// Codex drops the seconds, so the limit may last until the end of that minute.
	return max(0, reset.Add(time.Minute).Sub(now).Round(time.Second))
}
