// Package analyze turns the figures of runs into estimates and verdicts. It does
// no I/O, and leaves the wording to package report.
//
// [Analyze] reports the runs as they were measured. A difference only becomes a
// verdict if it also holds when unfinished runs count as failures, failed runs earn
// no saving, and the bill is taken into account. A [Reason] says which did not.
package analyze
