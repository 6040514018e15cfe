package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/bench/bench/record"
)

// A value is a flag that is parsed by a function, and remembers what was typed.
type value struct {
	text  string
	parse func(string) error
}

func (v *value) String() string { return v.text }
func (v *value) Type() string   { return "string" }

func (v *value) Set(text string) error {
	v.text = strings.TrimSpace(text)
	return v.parse(v.text)
}

// A listValue is a value that can be given several times.
type listValue struct {
	texts []string
	parse func(string) error
}

func (v *listValue) String() string     { return strings.Join(v.texts, " ") }
func (v *listValue) Type() string       { return "string" }
func (v *listValue) GetSlice() []string { return v.texts }

func (v *listValue) Set(text string) error {
	v.texts = append(v.texts, text)
	return v.parse(text)
}

func countValue[T int | int64 | uint64](n *T) *value {
	return &value{parse: func(text string) error {
		parsed, err := strconv.ParseInt(text, 10, 64)
		if err != nil || parsed < 1 {
			return errors.New("it must be a whole number, at least 1")
		}
		*n = T(parsed)
		return nil
	}}
}

func runsValue(s *record.Spec) *value {
	return &value{parse: func(text string) error {
		s.Runs, s.Auto = 0, strings.EqualFold(text, "auto")
		if !s.Auto && countValue(&s.Runs).Set(text) != nil {
			return errors.New("it must be at least 1, or auto")
		}
		return nil
	}}
}

func injectValue(where *string) *value {
	return &value{parse: func(text string) error {
		if text != "native" && text != "prompt" {
			return errors.New("it must be native or prompt")
		}
		*where = text
		return nil
	}}
}

// positive parses a finite number above 0.
func positive(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && n > 0 && !math.IsInf(n, 0)
}

func secondsValue(seconds *float64) *value {
	return &value{parse: func(text string) error {
		if _, ok := positive(text); ok {
			text += "s"
		}
		d, err := time.ParseDuration(text)
		if err != nil || d <= 0 {
			return errors.New("it must be seconds or a duration above 0, such as 900 or 15m")
		}
		*seconds = d.Seconds()
		return nil
	}}
}

func dollarsValue(dollars *float64) *value {
	return &value{parse: func(text string) error {
		n, ok := positive(strings.TrimPrefix(text, "$"))
		if !ok {
			return errors.New("it must be US dollars above 0, such as 5 or 2.50")
		}
		*dollars = n
		return nil
	}}
}

func shareValue(share *float64) *value {
	return &value{parse: func(text string) error {
		number, percent := strings.CutSuffix(text, "%")
		n, ok := positive(number)
		if percent {
			n /= 100
		}
		if !ok || n >= 1 {
			return errors.New("it must be between 0 and 100%, such as 20% or 0.2")
		}
		*share = n
		return nil
	}}
}
