package demo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bench/bench/internal/agent/api"
)

// How often the stand-in takes each action. The probabilities are the same in every condition.
const (
	opensSkill  = 0.95 // when its description fits the task
	looksAround = 0.5
	guesses     = 0.5  // at a command, before it reads the help
	overlooks   = 0.04 // any one line of guidance or help
)

// maxTries bounds the commands tried for one task.
const maxTries = 3

// solve works on the prompt, and returns the final answer.
func (d *standIn) solve() string {
	preamble, text := splitPrompt(d.request.Prompt)
	task := readTask(text)
	guidance := d.request.System + "\n" + preamble + "\n" + d.openSkill(task)
	if d.chance(looksAround) {
		d.shell("Let me see what is here.", "ls")
	}
	program := d.findProgram(task, guidance)
	if program == "" {
		return "I found no program in the task to run. I am a rule-based stand-in, and can do nothing else."
	}
	output, ok := d.runProgram(program, task, guidance)
	if !ok {
		return "I could not get " + program + " to do this. Its last words:\n" + output
	}
	if task.output != "" {
		d.use("Now I save the result.", "write", api.FileArgs{Path: task.output, Content: output})
	}
	return program + " says:\n" + output
}

// openSkill reads the listed skill whose name and description share the most
// words with the task, if they share a few.
func (d *standIn) openSkill(task parsedTask) string {
	best, most := "", 1
	for _, entry := range strings.Split(d.request.System, "<skill>")[1:] {
		about, rest, _ := strings.Cut(entry, "</description>")
		about = strings.NewReplacer("<name>", "", "</name>", " ", "<description>", "").Replace(about)
		if n := len(task.shared(stems(about))); n > most {
			_, rest, _ = strings.Cut(rest, "<location>")
			best, _, _ = strings.Cut(rest, "</location>")
			most = n
		}
	}
	if best == "" || !d.chance(opensSkill) {
		return ""
	}
	return d.use("A skill fits this task.", "read", api.FileArgs{Path: best})
}

// findProgram takes a program that both the task and the guidance name, or else
// asks the shell which of the task's candidates is installed.
func (d *standIn) findProgram(task parsedTask, guidance string) string {
	for _, name := range task.programs {
		if strings.Contains(guidance, "`"+name+" ") || strings.Contains(guidance, "\n"+name+" ") {
			return name
		}
	}
	if len(task.programs) == 0 {
		return ""
	}
	found, _ := d.shell("Is the program installed?", "for p in "+strings.Join(task.programs, " ")+`; do command -v "$p"; done; true`)
	for _, name := range task.programs {
		if strings.Contains(found, "/"+name+"\n") {
			return name
		}
	}
	return ""
}

// runProgram tries what the guidance suggests, and failing that what the help does.
func (d *standIn) runProgram(program string, task parsedTask, guidance string) (output string, ok bool) {
	hints := d.notice(guidanceHints(program, guidance))
	usage := cmp.Or(task.bestUsage(hints), &hint{})
	if command := task.command(program, usage, task.options(hints, usage)); command != program {
		output, ok = d.shell("The guidance has a command for this.", command)
		if ok {
			return output, true
		}
	} else if d.chance(guesses) {
		// The guess only explores: it takes none of the task's details.
		d.shell("I will try the obvious.", program+" "+task.verb)
	}
	usage, hints = d.readHelp(program, task)
	options := task.options(hints, usage)
	for range maxTries {
		output, ok = d.shell("Going by the help, this should do it.", task.command(program, usage, options))
		if ok || len(options) == 0 {
			break
		}
		options = options[:len(options)-1]
	}
	return output, ok
}

// readHelp returns the subcommand that fits the task, if any, and its options.
func (d *standIn) readHelp(program string, task parsedTask) (*hint, []hint) {
	help, _ := d.shell("I need the help.", program+" --help")
	hints := d.notice(helpHints(help))
	usage := task.bestUsage(hints)
	if usage != nil {
		help, _ = d.shell("And the help of that command.", program+" "+usage.args[0]+" --help")
		hints = append(hints, d.notice(helpHints(help))...)
	}
	return cmp.Or(usage, &hint{}), hints
}

// notice drops a few of the hints at random, as a reader would overlook them.
func (d *standIn) notice(hints []hint) []hint {
	return slices.DeleteFunc(hints, func(hint) bool { return d.chance(overlooks) })
}
