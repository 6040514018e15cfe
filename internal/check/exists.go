package check

import (
	"fmt"
	"strings"

	"github.com/bench/bench/internal/evidence"
	"github.com/bench/bench/record"
)

// existsKind asks that the workspace has a file or folder.
var existsKind = kind{
	key:       "exists",
	field:     func(c record.Check) any { return c.Exists },
	negatable: true,
	validate: func(c *record.Check) error {
		if strings.Contains(c.Exists, "*") {
			return fmt.Errorf("exists takes a path, not a pattern; write it as run: ls %s", c.Exists)
		}
		return CleanWorkPath(&c.Exists)
	},
	inspect: func(c record.Check, ws Workspace) record.CheckResult {
		if ws.Exists(c.Exists) {
			return evidence.Decided(!c.Not, "%s exists", c.Exists)
		}
		return evidence.Decided(c.Not, "%s does not exist", c.Exists)
	},
}
