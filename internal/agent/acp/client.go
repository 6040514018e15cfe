package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/bench/bench/internal/agent/acp/acpstream"
	"github.com/bench/bench/internal/agent/cli"
	"github.com/bench/bench/internal/ending"
	"github.com/bench/bench/record"
)

// greetingTime bounds the wait for a program that may not speak ACP at all. It
// leaves room for npx to fetch one that does.
const greetingTime = 2 * time.Minute

// converse takes the agent through one prompt. It returns a stop only if the agent cannot do
// what the run needs, since the transcript shows every other ending. The requests need no
// context, as each fails when the agent exits. They use the SDK's untyped connection, because
// its typed one lacks session/set_model, which agents still use.
func converse(l *cli.Launch, conn *acp.Connection, adapter cli.Adapter) *record.Stop {
	ctx := context.Background()
	soon, cancel := context.WithTimeout(ctx, greetingTime)
	defer cancel()
	hello, err := acp.SendRequest[acp.InitializeResponse](conn, soon, acp.AgentMethodInitialize,
		acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	switch {
	case err != nil:
		return new(ending.For(record.CauseSetup, "--agent-cmd did not answer as an ACP agent; it may need a flag such as --acp: "+err.Error()))
	case hello.ProtocolVersion != acp.ProtocolVersionNumber:
		return new(ending.For(record.CauseSetup, fmt.Sprintf("the agent speaks ACP version %d, and bench version %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)))
	}
	session, err := acp.SendRequest[acpstream.Session](conn, ctx, acp.AgentMethodSessionNew,
		acp.NewSessionRequest{Cwd: l.Box.Work, McpServers: mcpServers(l, hello), Meta: adapter.SessionMeta})
	if err != nil {
		return unsupported(err)
	}
	if hello.AgentCapabilities.SessionCapabilities.Title != nil {
		// An agent whose session has no title asks a model for one, in a request that its
		// totals may lack.
		_ = conn.SendRequestNoResult(ctx, acp.AgentMethodSessionSetTitle,
			acp.UnstableSetSessionTitleRequest{SessionId: acp.SessionId(session.SessionID), Title: "task"})
	}
	if adapter.Mode != "" {
		request := acp.SetSessionModeRequest{SessionId: acp.SessionId(session.SessionID), ModeId: acp.SessionModeId(adapter.Mode)}
		_ = conn.SendRequestNoResult(ctx, acp.AgentMethodSessionSetMode, request) // an administrator may forbid it
	}
	if err := chooseModel(ctx, conn, session, l.Model); err != nil {
		return new(ending.For(record.CauseSetup, fmt.Sprintf("the agent refused --model %s: %v", l.Model, err)))
	}
	return unsupported(conn.SendRequestNoResult(ctx, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: acp.SessionId(session.SessionID), Prompt: []acp.ContentBlock{acp.TextBlock(l.PromptWithSystem())}}))
}

func unsupported(err error) *record.Stop {
	if e, ok := errors.AsType[*acp.RequestError](err); ok && e.Code == acpstream.MethodNotFound {
		return new(ending.For(record.CauseSetup, "the program is no ACP agent: "+e.Error()))
	}
	return nil
}

// mcpServers lists the MCP servers, if the agent takes any by HTTP. If not, it
// can still reach them with the mcp command.
func mcpServers(l *cli.Launch, hello acp.InitializeResponse) []acp.McpServer {
	servers := []acp.McpServer{}
	for _, s := range l.MCP {
		if hello.AgentCapabilities.McpCapabilities.Http {
			servers = append(servers, acp.McpServer{Http: &acp.McpServerHttpInline{Type: "http", Name: s.Name, Url: s.URL, Headers: []acp.HttpHeader{}}})
		}
	}
	return servers
}

func chooseModel(ctx context.Context, conn *acp.Connection, session acpstream.Session, model string) error {
	switch option := session.ModelOption(); {
	case model == "" || model == session.Model():
		return nil
	case option != nil:
		return conn.SendRequestNoResult(ctx, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionRequest{
			ValueId: &acp.SetSessionConfigOptionValueId{
				SessionId: acp.SessionId(session.SessionID), ConfigId: acp.SessionConfigId(option.ID), Value: acp.SessionConfigValueId(model),
			},
		})
	case session.Models != nil:
		return conn.SendRequestNoResult(ctx, "session/set_model", map[string]string{"sessionId": session.SessionID, "modelId": model})
	}
	return errors.New("it offers no choice of model; name the model in --agent-cmd instead")
}

// approve answers the agent's requests. It grants every permission, since the sandbox is what
// confines the agent. It prefers "once" to "always", so that the transcript shows each
// request.
func approve(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	}
	var request struct{ Options []acpstream.PermissionOption }
	_ = json.Unmarshal(params, &request) // with no options, the answer is "cancelled"
	for _, kind := range []string{"allow_once", "allow_always"} {
		if i := slices.IndexFunc(request.Options, func(o acpstream.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
			chosen := acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(request.Options[i].OptionID))
			return acp.RequestPermissionResponse{Outcome: chosen}, nil
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}
