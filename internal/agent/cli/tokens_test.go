package cli

import (
	"testing"
)

func FuzzLogin(f *testing.F) {
	f.Add(`{"x": 1, "oauth": {"refreshToken": "old", "expiresAt": 1}}`, `{"x": 1, "oauth": {"refreshToken": "new", "expiresAt": 2}}`)
	f.Add(`{"a.b": {"refresh": "1", "key": "k"}, "access_token": "1"}`, `{"a.b": {"refresh": "2"}, "access_token": "2"}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		user := asLogin([]byte(before))
		updated, ok := user.with(user.renewedIn(asLogin([]byte(after))))
		if user != nil && ok && (asLogin(updated) == nil || len(updated.settings()) != len(user.settings())) {
			t.Fatalf("%s became %s", user, updated)
		}
	})
}
