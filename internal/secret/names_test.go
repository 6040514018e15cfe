package secret

import (
	"slices"
	"testing"
)

func TestReportsAndAgentsAgreeOnSecretNames(t *testing.T) {
	const key = "abcd1234"
	for name, value := range map[string]string{
		"OPENAI_API_KEY": key, "AUTHORIZATION": key, "MY_COOKIE": key, "X_CREDENTIAL": key, "AWS_ACCESS_KEY_ID": key,
		"AWS_BEARER_TOKEN_BEDROCK": key, "ANTHROPIC_CUSTOM_HEADERS": "X-Title: bench\nX-Key: " + key,
	} {
		t.Setenv(name, value)
		if got := ForReports().String("it is " + key); got != "it is "+Blank {
			t.Errorf("with %s set, a report shows %q", name, got)
		}
		t.Setenv(name, "")
		if got := InSetting(name, value); !slices.Equal(got, []string{key}) {
			t.Errorf("the secrets in %s are %q", name, got)
		}
	}
}

func TestAnAgentsSettingsAreNoSecrets(t *testing.T) {
	for name, value := range map[string]string{
		"PWD": "/tmp/run1/work", "GOOGLE_APPLICATION_CREDENTIALS": "/sandbox/home/key.json",
		"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "32000000", "provider.portkey.options.baseURL": "https://example.com/v1",
	} {
		if got := InSetting(name, value); got != nil {
			t.Errorf("the secrets in %s are %q", name, got)
		}
	}
}
