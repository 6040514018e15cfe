// Package measure turns the steps of a run into its metrics, its results on the
// checks and its findings, and audits the runs of an experiment together.
//
// A [Meter] takes the steps as they stream past, so memory does not grow with a
// transcript. Metrics are defined on the steps that all agents share, and never on
// an agent's own counts of turns or errors, which mean something different for each.
package measure
