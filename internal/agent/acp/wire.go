package acp

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/bench/bench/internal/agent/acp/acpstream"
	"github.com/bench/bench/internal/transcript"
)

// A recorder sits between an agent and the ACP SDK, and writes both sides of the conversation
// to the transcript: the agent's lines as they are, and ours wrapped. The SDK closes the
// connection at 1,024 queued notifications, or at one message of 10 MiB. So the recorder
// passes it no notifications, and of a request only the fields needed to answer.
type recorder struct {
	toAgent  io.Writer
	sdkInput *io.PipeReader
	toSDK    *io.PipeWriter
	line     []byte // the agent's output since its last line end

	mu         sync.Mutex
	transcript io.Writer
	err        error // the first failure to write it
}

func newRecorder(transcript, toAgent io.Writer) *recorder {
	w := &recorder{transcript: transcript, toAgent: toAgent}
	w.sdkInput, w.toSDK = io.Pipe()
	return w
}

func (w *recorder) connect() *acp.Connection {
	conn := acp.NewConnection(approve, sender{w}, w.sdkInput)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-conn.Done()
		_ = w.sdkInput.Close() // so that Write cannot wait for a reader that has gone
	}()
	return conn
}

// Write takes the agent's output, cut anywhere.
func (w *recorder) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		w.line = append(w.line, part...)
		if part[len(part)-1] == '\n' || len(w.line) > transcript.MaxLine {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *recorder) flush() {
	var m struct {
		ID     json.RawMessage `json:"id"`
		Method string          `json:"method,omitempty"`
		Params *struct {
			Options []acpstream.PermissionOption `json:"options"`
		} `json:"params,omitempty"`
		Result json.RawMessage `json:"result,omitempty"`
		Error  json.RawMessage `json:"error,omitempty"`
	}
	// A warning with no line end may come before the message. A decoding error is ignored,
	// since a request of an unexpected shape still gives its ID, and can be answered.
	_ = json.Unmarshal(w.line[max(bytes.Index(w.line, []byte(`{"`)), 0):], &m)
	// The notice of the login's status is not stored. It has the user's email address and
	// organization, and results are made to be shared.
	if !strings.HasSuffix(m.Method, "auth/status_update") {
		w.record(w.line)
	}
	if m.ID != nil {
		_ = json.NewEncoder(w.toSDK).Encode(m) // it fails only once the SDK has stopped
	}
	w.line = w.line[:0]
}

func (w *recorder) record(line []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		_, w.err = w.transcript.Write(line)
	}
}

// close is called when the agent has ended.
func (w *recorder) close() error {
	w.flush()
	_ = w.toSDK.Close()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// A sender takes the SDK's output, which comes one whole message at a time.
type sender struct{ *recorder }

func (s sender) Write(message []byte) (int, error) {
	s.record([]byte(`{"dir":"send","message":` + string(bytes.TrimSpace(message)) + "}\n"))
	return s.toAgent.Write(message)
}
