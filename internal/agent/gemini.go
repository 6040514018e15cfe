package agent

import "context"

func gemini() *Agent {
	c := cli{start: startGemini, observe: observeGemini, lastRetry: geminiRetry}
	return &Agent{
		Name: "gemini", Program: "gemini", Install: "npm install -g @google/gemini-cli",
		Login:     "run 'gemini' and sign in, or set GEMINI_API_KEY",
		SkillsDir: ".agents/skills", RulesFile: "GEMINI.md",
		profile: geminiProfile, check: checkCLI, run: c.run,
	}
}

func geminiPath(name string) string { return userPath("GEMINI_CLI_HOME", "", ".gemini", name) }

func geminiProfile(_ context.Context, l *launch) error {
	user, err := readSettings(geminiPath("settings.json"), "security", "model", "modelConfigs", "billing", "privacy")
	if err != nil {
		return err
	}
	env, err := withDotenv(geminiPath(".env"), geminiPath("../.env"))
	if err != nil {
		return err
	}
	l.passEnv(env, "GEMINI_API_KEY*", "GEMINI_MODEL", "GEMINI_CLI_CUSTOM_HEADERS", "GEMINI_CLI_USE_COMPUTE_ADC", "GOOGLE_API_KEY",
		"GOOGLE_GENAI_*", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "GOOGLE_CLOUD_PROJECT*", "CODE_ASSIST_ENDPOINT")
	l.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
	l.setenv("NO_BROWSER", "true") // so that a missing login fails, and does not wait
	l.setenv("GEMINI_WRITE_SYSTEM_MD", l.home(geminiPrompt))
	l.workLogs = func() []string { return l.logs(geminiLogs) }
	auth := geminiAuth(l, at[string](user, "security", "auth", "selectedType"))
	l.config, l.configFile = user, ".gemini/settings.json"
	l.config["model"] = only(at[settings](user, "model"), "name")
	l.config["general"] = settings{"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
	delete(l.config, "security")
	if auth != "" {
		l.config["security"] = settings{"auth": settings{"selectedType": auth}}
	}
	if auth == "vertex-ai" {
		return l.carryGoogleCloud(env)
	}
	// Where there is no keychain, a key that was typed in is kept here, encrypted.
	stored, err := l.copyIn(geminiPath("gemini-credentials.json"), ".gemini/gemini-credentials.json")
	l.agent.keepSecret(string(stored))
	if err != nil || auth != "oauth-personal" {
		return err
	}
	_, err = l.lend(geminiPath("oauth_creds.json"), ".gemini/oauth_creds.json")
	return err
}

// geminiAuth returns the way to log in. Left to itself, Gemini CLI refuses a
// key that comes with a base URL.
func geminiAuth(l *launch, selected string) string {
	switch {
	case selected != "":
		return selected
	case l.getenv("GOOGLE_GENAI_USE_GCA") == "true":
		return "oauth-personal"
	case l.getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return "vertex-ai"
	case l.getenv("GEMINI_API_KEY") != "":
		return "gemini-api-key"
	}
	return ""
}

func startGemini(l *launch) error {
	l.command.Args = []string{"gemini", "--output-format", "stream-json", "--yolo"}
	l.addOption("--model", l.Model)
	l.config["mcpServers"] = l.mcpSettings(func(url string) settings { return settings{"httpUrl": url, "trust": true} })
	if l.System == "" {
		return nil
	}
	// It has no flag that adds to its system prompt, but puts this file there.
	return l.write(".gemini/GEMINI.md", []byte(l.System), 0o600)
}
