package model

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/bench/bench/internal/fault"
)

// A provider is a service that serves models.
type provider struct {
	name string
	// keys are the variables that may hold its key; the first that is set wins.
	keys    []string
	keyless bool // it may need no key, as a local server does not
	// urlVar overrides url. It holds what the provider's own SDKs expect, which
	// for some is a bare host: path then leads on to the API.
	urlVar, url, path string
}

var providers = []provider{
	{name: "openrouter", keys: []string{"OPENROUTER_API_KEY"},
		urlVar: "OPENROUTER_BASE_URL", url: "https://openrouter.ai", path: "api/v1"},
	{name: "anthropic", keys: []string{"ANTHROPIC_API_KEY"},
		urlVar: "ANTHROPIC_BASE_URL", url: "https://api.anthropic.com", path: "v1"},
	{name: "openai", keys: []string{"OPENAI_API_KEY"},
		urlVar: "OPENAI_BASE_URL", url: "https://api.openai.com", path: "v1"},
	{name: "google", keys: []string{"GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"},
		urlVar: "GOOGLE_GEMINI_BASE_URL", url: "https://generativelanguage.googleapis.com", path: "v1beta/openai"},
	{name: "azure", keys: []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY"},
		urlVar: "AZURE_OPENAI_ENDPOINT", path: "openai/v1"},
	{name: "compatible", keys: []string{"OPENAI_COMPATIBLE_API_KEY"}, keyless: true,
		urlVar: "OPENAI_COMPATIBLE_BASE_URL", path: "v1"},
}

// Named reports whether name has the form provider/model with a known provider.
func Named(name string) bool {
	_, _, err := split(name)
	return err == nil
}

// ReportsCost reports whether the provider of a model gives the cost of each request.
func ReportsCost(name string) bool { return strings.HasPrefix(name, "openrouter/") }

// Keys returns the key of every provider that has one in the environment.
func Keys() []string {
	var keys []string
	for _, p := range providers {
		if key := p.key(); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func split(name string) (p provider, model string, err error) {
	prefix, model, _ := strings.Cut(name, "/")
	i := slices.IndexFunc(providers, func(p provider) bool { return p.name == prefix })
	if i >= 0 && model != "" {
		return providers[i], model, nil
	}
	var names []string
	for _, p := range providers {
		names = append(names, p.name)
	}
	return p, "", fmt.Errorf("model %q: write it as provider/model, where the provider is one of %s", name, strings.Join(names, ", "))
}

func (p provider) key() string {
	for _, name := range p.keys {
		if key := strings.TrimSpace(os.Getenv(name)); key != "" {
			return key
		}
	}
	return ""
}

// protocol returns the API through which the provider's model at e is called.
func (p provider) protocol(e endpoint) protocol {
	switch p.name {
	case "openai":
		if strings.HasPrefix(e.url, p.url+"/") {
			return newResponsesAPI(e)
		}
		return responsesOrChat{newResponsesAPI(e), newChatAPI(e)}
	case "anthropic":
		return newMessagesAPI(e)
	case "openrouter":
		chat := newChatAPI(e)
		chat.maxTokens, chat.askToCache = e.maxTokens, strings.HasPrefix(e.model, "anthropic/")
		return chat
	}
	return newChatAPI(e)
}

func (p provider) baseURL() (string, error) {
	base := cmp.Or(strings.TrimSpace(os.Getenv(p.urlVar)), p.url)
	if resource := os.Getenv("AZURE_RESOURCE_NAME"); base == "" && p.name == "azure" && resource != "" {
		base = "https://" + resource + ".openai.azure.com"
	}
	if base == "" {
		return "", fault.Environment("%s models need the server's address: set %s", p.name, p.urlVar)
	}
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", fmt.Errorf("%s is not an http:// or https:// address", p.urlVar)
	}
	if p.lacksPath(strings.Trim(u.Path, "/")) {
		u = u.JoinPath(p.path)
	}
	return u.String(), nil
}

// lacksPath reports whether an address with this path stops short of the
// API. Anthropic's and Google's SDKs add their version to any address, a
// gateway's included; OpenAI's expect it to be there already.
func (p provider) lacksPath(path string) bool {
	if p.name == "anthropic" || p.name == "google" {
		return !strings.HasSuffix(path, p.path)
	}
	return path == ""
}
