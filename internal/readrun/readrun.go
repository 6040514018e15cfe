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

// Measure fills in the fields of run that follow from its transcript, and hands each
// step, with its marks, to each, which may be nil. It may be called again on the same
// run.
//
// If the transcript is empty or in no known format, the run's figures are set to
// unknown, and Unparsed is true of the error. That error is dropped if run.Observed
// says how the run ended.
func Measure(e *record.Experiment, run *record.Run, stream io.Reader, each func(transcript.Step)) (transcript.Trace, error) {
	r, err := Read(e, run, stream, each)
	return r.Trace, err
}

// A Reading is what one parse of a transcript gave. It keeps no steps, so its size
// does not grow with the transcript's.
type Reading struct {
	Trace transcript.Trace

	meter *measure.Meter
	run   record.Run // the copy that the meter fills in
}

// Read is Measure for a caller that will learn more about the run, and so will
// need to measure it again. The Reading is never nil.
func Read(e *record.Experiment, run *record.Run, stream io.Reader, each func(transcript.Step)) (*Reading, error) {
	r := &Reading{run: *run}
	meter := measure.NewMeter(e, &r.run)
	r.meter = meter
	var parser *transcript.Parser
	started := false
	parser = formats.NewParser(run.Observed, func(step transcript.Step) {
		if !started {
			started = true
			meter.Start(parser.Trace())
		}
		meter.Step(&step)
		if each != nil {
			each(step)
		}
	})
	if err := copyText(parser, stream); err != nil && !Unparsed(err) {
		return r, err
	}
	trace, err := parser.Close()
	if !started {
		meter.Start(trace)
	}
	r.Trace = trace
	r.fill(run, trace)
	if Unparsed(err) && run.Observed.Stop != nil {
		err = nil
	}
	return r, err
}

// Remeasure fills run in again without a parse, to take in the results of checks on
// its workspace and what was observed with them. run is the one that was read, or a
// copy. It keeps its Stop, which the caller may have changed.
func (r *Reading) Remeasure(run *record.Run) {
	trace := r.Trace
	trace.Stop = run.Stop
	r.fill(run, trace)
}

func (r *Reading) fill(run *record.Run, trace transcript.Trace) {
	r.run = *run
	r.meter.Finish(trace)
	*run = r.run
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

// The text decoder works in small pieces. Without buffers each piece would cost a
// system call, and would cut a line in two. They are pooled because a recording
// may have thousands of transcripts that are smaller than the buffers.
var buffers = sync.Pool{New: func() any {
	const size = 64 << 10
	return bufio.NewReadWriter(bufio.NewReaderSize(nil, size), bufio.NewWriterSize(nil, size))
}}

// copyText copies r to w as UTF-8.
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
