package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
)

// PassAWS passes on the credentials of the user's active AWS profile. The AWS CLI resolves
// them outside the sandbox, so that single sign-on works and the agent sees no other profile.
// If that CLI is not installed, only the variables are passed.
func (l *Launch) PassAWS(ctx context.Context, env []string) {
	l.PassEnv(env, "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL*", "AWS_BEARER_TOKEN_BEDROCK",
		"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_CONTAINER_CREDENTIALS_*")
	if l.Getenv("AWS_ACCESS_KEY_ID") == "" && l.Getenv("AWS_BEARER_TOKEN_BEDROCK") == "" {
		exported, _ := RunOnHost(ctx, env, "aws", "configure", "export-credentials", "--format", "env-no-export")
		l.PassEnv(strings.Fields(exported), "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
	}
	if l.Getenv("AWS_REGION") == "" && l.Getenv("AWS_DEFAULT_REGION") == "" {
		region, _ := RunOnHost(ctx, env, "aws", "configure", "get", "region")
		l.PassEnv([]string{"AWS_REGION=" + region}, "AWS_REGION")
	}
}

// PassGoogleCloud passes on the user's application default credentials.
func (l *Launch) PassGoogleCloud(env []string) error {
	const variable, name = "GOOGLE_APPLICATION_CREDENTIALS", "application_default_credentials.json"
	l.PassEnv(env, "GOOGLE_CLOUD_PROJECT*", "GOOGLE_CLOUD_LOCATION", "GOOGLE_CLOUD_QUOTA_PROJECT", "GCLOUD_PROJECT", "CLOUD_ML_REGION")
	file := cmp.Or(LookupEnv(env, variable), UserPath("CLOUDSDK_CONFIG", ".config/gcloud", name))
	data, err := l.CopyIn(file, ".config/gcloud/"+name)
	if data != nil {
		l.Account.keepSecrets(asLogin(data).settings())
		l.Setenv(variable, l.HomePath(".config/gcloud/"+name))
	}
	return err
}

// RunOnHost runs a program of the user's own outside the sandbox, away from the
// current folder, and returns what it prints.
func RunOnHost(ctx context.Context, env []string, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.WaitDelay = env, queryTime
	cmd.Dir, _ = os.UserHomeDir()
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}
