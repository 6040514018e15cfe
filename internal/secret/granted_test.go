package secret

import "testing"

func TestAGrantedValueIsBlankedUnlessItIsASetting(t *testing.T) {
	for _, c := range []struct{ name, value, text, want string }{
		{"X", "opensesame", "say opensesame", "say " + Blank},
		{"DB_PWD", "hunter2", "is hunter2", "is " + Blank},
		{"DB_PWD", "1234", `DB_PWD=1234 "tokens":1234`, Blank + ` "tokens":1234`},
		{"HOOK", "https://h.test/a?sig=abcdefgh", "abcdefgh", Blank},
		{"DB", "pg://a:b@db/x", "pg://a:b@db/x", Blank + "/x"},
		{"X", "1", "1", "1"},
		{"X", "production", "production", "production"},
		{"MAX_TOKENS", "10000000", "10000000", "10000000"},
		{"DB_NAME", "customers", "customers", "customers"},
		{"CITY", "Amsterdam", "Amsterdam", "Amsterdam"},
		{"X", "assistant", `{"role": "assistant","assistant":"an assistant"}`, `{"role": "assistant","assistant":"an ` + Blank + `"}`},
	} {
		if got := New(Granted(c.name, c.value, "Go to Amsterdam.")...).String(c.text); got != c.want {
			t.Errorf("with %s=%s, %q becomes %q, want %q", c.name, c.value, c.text, got, c.want)
		}
	}
}

func TestInCommand(t *testing.T) {
	for command, want := range map[string]string{
		"DB_PWD='open sesame' agent":                                                 "DB_PWD='" + Blank + "' agent",
		"agent --yes --api-key abcdefgh":                                             "agent --yes --api-key " + Blank,
		`agent --header "Authorization: Bearer abcd12"`:                              `agent --header "Authorization: Bearer ` + Blank + `"`,
		"agent https://me:sesame@h.test/v1":                                          "agent https://" + Blank + "@h.test/v1",
		"KEY=$KEY agent --max-tokens 10000000 --model some-model ssh://git@h.test/x": "",
	} {
		if want == "" {
			want = command
		}
		if got := New(InCommand(command)...).String(command); got != want {
			t.Errorf("%q becomes %q, want %q", command, got, want)
		}
	}
}
