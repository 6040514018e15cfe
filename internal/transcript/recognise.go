package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/bench/bench/internal/transcript/loose"
)

// maxStarts bounds the places in a damaged line at which an event is sought.
const maxStarts = 8

var errMalformed = errors.New("cut or malformed event")

// readLine reads the event on a line. Other text may come before it: a warning
// with no line end of its own, or what is left of an event that was cut.
func (p *Parser) readLine(line []byte) {
	p.line++
	if p.decoder == nil {
		defer p.keepUnread(line)
		if p.inDocument(line) {
			return
		}
	}
	text := bytes.TrimSpace(line)
	if len(text) == 0 {
		return
	}
	err := p.readEvent(text)
	if err == nil || errors.Is(err, errMalformed) && p.readAfterText(text) {
		return
	}
	if text[0] != '{' {
		p.damage(wasEvent(text), "not an event: "+excerpt(text))
	} else {
		p.damage(true, fmt.Sprintf("%.200v: %s", err, excerpt(text)))
	}
}

// wasEvent reports whether unreadable text looks like the remains of a JSON event, and not
// like a message that the program printed.
func wasEvent(text []byte) bool {
	return text[0] == '{' || bytes.Contains(text, []byte(`":`)) || bytes.HasSuffix(text, []byte("}}")) || bytes.IndexByte(text, 0) >= 0
}

// readAfterText looks for a whole event later in a line that starts with other text, and
// reports whether it read one.
func (p *Parser) readAfterText(text []byte) bool {
	for start, tries := 0, 0; tries < maxStarts; tries++ {
		next := bytes.Index(text[start+1:], []byte(`{"`))
		if next < 0 {
			break
		}
		start += 1 + next
		if json.Valid(text[start:]) {
			p.damage(wasEvent(text[:start]), "text before the event: "+excerpt(text[:start]))
			return p.readEvent(text[start:]) == nil
		}
	}
	return false
}

// inDocument reports whether a line may be part of a larger JSON value, and so
// is left for readDocument.
func (p *Parser) inDocument(line []byte) bool {
	first, _, _ := bytes.Cut(p.unread[:min(len(p.unread), len("[\r\n"))], []byte{'\n'})
	return len(line) > 0 && (line[0] == ' ' || line[0] == '\t') || string(bytes.TrimSpace(first)) == "["
}

// readEvent reads an event, or passes over one of an unknown kind. The first event that
// matches a format decides the format of the transcript.
func (p *Parser) readEvent(data []byte) (err error) {
	if data[0] != '{' {
		return errMalformed
	}
	if p.decoder != nil {
		err = p.decoder.Decode(data)
		if err == nil {
			return nil
		}
	}
	var event loose.Fields
	switch {
	case loose.Unmarshal(data, &event) != nil:
		return errMalformed
	case p.decoder == nil:
		return p.recognise(event, data)
	case p.format.Matches(event):
		return err
	}
	return nil
}

func (p *Parser) recognise(event loose.Fields, data []byte) error {
	for _, format := range p.formats {
		if !format.Matches(event) {
			continue
		}
		d := format.NewDecoder(&p.builder)
		if err := d.Decode(data); err != nil {
			return err
		}
		p.format, p.decoder, p.builder.Trace.Format = format, d, format.Name
		break
	}
	return nil
}

// keepUnread saves the lines read while the format is unknown, since together they may be one
// JSON document.
func (p *Parser) keepUnread(line []byte) {
	switch {
	case p.decoder != nil:
		p.unread = nil
	case len(p.unread)+len(line) >= MaxLine:
		p.refuse()
	default:
		p.unread = append(append(p.unread, line...), '\n')
	}
}

func (p *Parser) refuse() {
	p.err = fmt.Errorf("%w: no event within the limit of %d MiB for a line or a JSON document", ErrUnknownFormat, MaxLine>>20)
	p.unread, p.partial, p.builder.Trace.Damage, p.builder.Damaged = nil, nil, nil, 0
}

// readDocument reads a transcript that does not have an event on each line:
// one that is indented, or a list of events.
func (p *Parser) readDocument() error {
	text := p.unread
	p.unread, p.builder.Trace.Damage, p.builder.Damaged, p.builder.Lost, p.line = nil, nil, 0, 0, 1
	start := bytes.TrimSpace(text)
	if len(start) == 0 {
		return ErrEmpty
	}
	values := json.NewDecoder(bytes.NewReader(text))
	if start[0] == '[' {
		_, _ = values.Token() // the bracket is there
	}
	var syntax error
	for read := int64(0); syntax == nil && values.More(); {
		p.line += bytes.Count(text[read:values.InputOffset()], []byte{'\n'})
		read = values.InputOffset()
		var event json.RawMessage
		syntax = values.Decode(&event)
		if syntax != nil {
			p.damage(true, fmt.Sprintf("%v: %v", errMalformed, syntax))
		} else if err := p.readEvent(event); err != nil {
			p.damage(true, fmt.Sprintf("%.200v", err))
		}
	}
	if p.decoder != nil {
		return nil
	}
	return p.unknownFormat(start)
}

func (p *Parser) unknownFormat(text []byte) error {
	var names []string
	for _, format := range p.formats {
		names = append(names, format.Name)
	}
	found := "it starts with " + excerpt(text)
	if p.builder.Damaged > 0 && text[0] == '{' {
		found += "; from " + p.builder.Trace.Damage[0]
	}
	p.builder.Trace.Damage, p.builder.Damaged = nil, 0
	return fmt.Errorf("%w (%s): %s", ErrUnknownFormat, strings.Join(names, ", "), found)
}

// excerpt quotes the start of text, so that it is safe in a terminal.
func excerpt(text []byte) string {
	const runes = 40
	return fmt.Sprintf("%.*q", runes, text[:min(len(text), 4*runes)])
}
