package secret

import (
	"strings"
	"testing"
)

func TestIsEnvFile(t *testing.T) {
	for want, names := range map[bool]string{
		true: `.env .ENV~ .envrc .env.local .env.md5 prod.env prod.env.local prod.env.bak .flaskenv .flaskenv.local .dev.vars
			.env.dist.local .env.example.local.bak .env.defaults-local sample.env.local prod.env.dist.local`,
		false: `.env.example .env.dist .env.local.example sample.env .env.d.ts .env.local.md .environment settings.local env.go`,
	} {
		for name := range strings.FieldsSeq(names) {
			if IsEnvFile(name) != want {
				t.Errorf("IsEnvFile(%q) = %t", name, !want)
			}
		}
	}
}
