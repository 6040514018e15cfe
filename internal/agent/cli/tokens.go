package cli

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A login is the JSON object in which a CLI keeps its tokens; nil for none.
// It is edited in place, so that all else in the user's file stays as it is.
type login []byte

// A token is one of the values that a refresh changes.
type token struct {
	path     string
	old, new gjson.Result
}

func asLogin(data []byte) login {
	if !json.Valid(data) || !gjson.ParseBytes(data).IsObject() {
		return nil
	}
	return data
}

func readLogin(file string) login {
	text, _ := ReadUserFile(file) // ShareLogin has reported a file that cannot be read
	return asLogin([]byte(text))
}

func (l login) settings() (s Settings) {
	_ = json.Unmarshal(l, &s) // it is an object, or nil
	return s
}

func (l login) equal(other login) bool { return bytes.Equal(l, other) }

// only returns the given top-level keys of l, or all of l if none is given.
func (l login) only(sections []string) login {
	if l == nil || len(sections) == 0 {
		return l
	}
	data, _ := json.Marshal(Pick(l.settings(), sections...)) // it came from JSON
	return data
}

// walk visits the values of l down to the second level, which is as deep as any CLI keeps its
// tokens.
func (l login) walk(visit func(path, key string, value gjson.Result)) {
	for key, value := range gjson.ParseBytes(l).Map() {
		visit(gjson.Escape(key), key, value)
		for inner, value := range value.Map() {
			visit(gjson.Escape(key)+"."+gjson.Escape(inner), inner, value)
		}
	}
}

func isExpiry(key string) bool {
	return slices.Contains([]string{"expiresAt", "expires", "expiry", "expiry_date"}, key)
}

func isToken(key string) bool {
	return isExpiry(key) || slices.Contains([]string{"accessToken", "access_token", "access", "refreshToken",
		"refresh_token", "refresh", "id_token", "last_refresh", "refreshTokenExpiresAt"}, key)
}

// renewedIn returns the tokens of l that have a new value in later. It returns
// none if any was dropped or emptied, as a CLI does when a refresh fails.
func (l login) renewedIn(later login) (renewed []token) {
	if later == nil || l.equal(later) {
		return nil
	}
	whole := true
	l.walk(func(path, key string, old gjson.Result) {
		now := gjson.GetBytes(later, path)
		if !isToken(key) || old.String() == "" || now.String() == old.String() {
			return
		}
		whole = whole && now.Type == old.Type && !now.IsObject() && !now.IsArray() && now.String() != ""
		renewed = append(renewed, token{path, old, now})
	})
	if !whole {
		return nil
	}
	return renewed
}

// with returns l with the renewed tokens, if it still has all the old ones.
func (l login) with(renewed []token) (login, bool) {
	for _, t := range renewed {
		if gjson.GetBytes(l, t.path).String() != t.old.String() {
			return nil, false
		}
		var err error
		if l, err = sjson.SetRawBytes(l, t.path, []byte(t.new.Raw)); err != nil {
			return nil, false
		}
	}
	return l, true
}

// expires reports whether a CLI that starts now would refresh l first.
func (l login) expires(now time.Time) (soon bool) {
	const margin = 5 * time.Minute // how early Claude Code and Codex refresh
	l.walk(func(_, key string, value gjson.Result) {
		var end time.Time
		switch parts := strings.Split(value.Str, "."); {
		case isExpiry(key) && value.Num > 0:
			end = time.UnixMilli(value.Int())
		case isExpiry(key):
			end = value.Time()
		case key == "access_token" && len(parts) == 3: // a JSON web token
			claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
			if exp := gjson.GetBytes(claims, "exp").Int(); exp > 0 {
				end = time.Unix(exp, 0)
			}
		}
		soon = soon || !end.IsZero() && end.Before(now.Add(margin))
	})
	return soon
}
