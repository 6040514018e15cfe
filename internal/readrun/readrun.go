// Package readrun reads one run's raw transcript: it joins the parser to the meter.
//
// The runner and replay both get their figures here, so the two cannot disagree.
// It is apart from package measure so that the statistics link no parser.
package readrun

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"github.com/bench/bench/internal/agent/formats"
	"github.com/bench/bench/internal/measure"
	"github.com/bench/bench/internal/textfile"
	"github.com/bench/bench/internal/transcript"
	"github.com/bench/bench/record"
)

// Measure fills in the fields of run that follow from its transcript, and hands
// each marked step to each, which may be nil. It may be called again.
//
// With transcript.ErrEmpty and transcript.ErrUnknownFormat the run is filled in too,
// with its figures unknown. They are no error if run.Observed says how it ended.
func Measure(e *record.Experiment, run *record.Run, stream io.Reader, each func(transcript.Step)) (transcript.Trace, error) {
	meter := measure.NewMeter(e, run)
	var parser *transcript.Parser
	var step transcript.Step // one for all, since each would escape to the heap
	started := false
	parser = formats.NewParser(run.Observed, func(s transcript.Step) {
		if !started {
			started = true
			meter.Start(parser.Trace())
		}
		step = s
		if meter.Step(&step); each != nil {
			each(step)
		}
	})
	if err := copyText(parser, stream); err != nil && !Unparsed(err) {
		return transcript.Trace{}, err
	}
	trace, err := parser.Close()
	if !started {
		meter.Start(trace)
	}
	meter.Finish(trace)
	if Unparsed(err) && run.Observed.Stop != nil {
		err = nil
	}
	return trace, err
}

// Steps reads the transcript of a stored run again, and hands each marked step
// to each. It does not change run. open is usually a recording's Transcript method.
func Steps(e *record.Experiment, run *record.Run, open func(*record.Run) (io.ReadCloser, error), each func(transcript.Step)) (transcript.Trace, error) {
	file, err := open(run)
	if err != nil {
		return transcript.Trace{}, err
	}
	defer file.Close()
	scratch := *run
	trace, err := Measure(e, &scratch, file, each)
	if Unparsed(err) {
		err = nil // it has no steps, and loading the recording has said why
	}
	return trace, err
}

// The decoder of text works in small pieces. These buffers keep that from
// costing a system call, and a copy of a cut line, for each.
var buffers = sync.Pool{New: func() any {
	const size = 64 << 10
	return bufio.NewReadWriter(bufio.NewReaderSize(nil, size), bufio.NewWriterSize(nil, size))
}}

func copyText(w io.Writer, r io.Reader) error {
	b := buffers.Get().(*bufio.ReadWriter)
	defer buffers.Put(b)
	b.Reader.Reset(r)
	b.Writer.Reset(w)
	if _, err := b.ReadFrom(textfile.NewReader(b.Reader)); err != nil {
		return err
	}
	return b.Flush()
}

// Unparsed reports whether err says that a transcript is empty or in no known format.
func Unparsed(err error) bool {
	return errors.Is(err, transcript.ErrEmpty) || errors.Is(err, transcript.ErrUnknownFormat)
}
