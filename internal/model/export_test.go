package model

import "time"

// Hurry shortens the client's waits.
func (c *Client) Hurry() { c.timeout, c.pause = 300*time.Millisecond, time.Millisecond }

// BaseURL returns the address of the chat API for a model.
func BaseURL(name string) (string, error) {
	p, _, err := split(name)
	if err != nil {
		return "", err
	}
	return p.baseURL()
}

// ReadReply reads the body of a chat completion.
func ReadReply(status int, body string) (*Reply, *Error) {
	return (&response{status: status, body: []byte(body)}).reply(readChat)
}

// ReadResponse reads the body of a reply from the Responses API.
func ReadResponse(status int, body string) (*Reply, *Error) {
	return (&response{status: status, body: []byte(body)}).reply(readResponse)
}
