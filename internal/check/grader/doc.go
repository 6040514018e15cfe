// Package grader runs a task's own commands in a workspace: its setup, the graders
// that check the agent's work, and its cleanup.
//
// A grader shares its process and its output with the code under test, and the agent
// may have edited its tests. So its exit code is not taken on trust: the task's own
// tests are put back first, and its text and output are read to tell a pass, a failure
// of the agent and a fault of the grader apart.
package grader
