package shell

import "slices"

// A Trait is something known about a common program. One that is not listed
// may change files, has subcommands, and takes -h for help.
type Trait uint16

// The traits.
const (
	ReadOnly       Trait = 1 << iota // changes no file
	PrintsFiles                      // prints the files that it is given, or a part of them
	ShowsFileText                    // its output may hold the text of files
	ListsFiles                       // prints the names of files
	ExitOneMeansNo                   // exit code 1 means "no" or "nothing found"
	PrintsArgs                       // prints its arguments
	NoSubcommands                    // its first operand is no subcommand
	DashHIsNotHelp                   // its -h is not help
	NamedInErrors                    // starts its error messages with its name

	coreutil = NoSubcommands | DashHIsNotHelp | NamedInErrors
)

// Has reports whether t holds one of the traits in set.
func (t Trait) Has(set Trait) bool { return t&set != 0 }

func programTraits(program string) Trait {
	switch program {
	case "cat", "head", "tail", "nl", "less", "more", "tac", "sed":
		return coreutil | ReadOnly | PrintsFiles | ShowsFileText
	case "bat", "batcat":
		return NoSubcommands | ReadOnly | PrintsFiles | ShowsFileText
	case "grep", "egrep", "fgrep", "zgrep", "diff", "cmp":
		return coreutil | ReadOnly | ShowsFileText | ExitOneMeansNo
	case "rg", "ag", "ack":
		return NoSubcommands | ReadOnly | ShowsFileText | ExitOneMeansNo
	case "awk", "jq":
		return NoSubcommands | NamedInErrors | ReadOnly | ShowsFileText
	case "ls", "tree", "find", "du":
		return coreutil | ReadOnly | ListsFiles
	case "fd", "fdfind":
		return NoSubcommands | ReadOnly | ListsFiles
	case "which", "command", "type", "test", "[", "pgrep", "whereis":
		return coreutil | ReadOnly | ExitOneMeansNo
	case "echo", "printf":
		return coreutil | ReadOnly | PrintsArgs
	case "cd", "pushd", "popd", "pwd", "true", "false", ":", "set", "sleep", "wc", "sort", "uniq", "cut", "tr", "comm",
		"stat", "file", "df", "free", "ps", "basename", "dirname", "realpath", "readlink", "od", "hexdump", "column":
		return coreutil | ReadOnly
	case "cp", "mv", "rm", "rmdir", "mkdir", "touch", "ln", "chmod", "chown", "chgrp", "tee", "tar", "rsync":
		return coreutil
	case "psql", "mysql", "redis-cli", "objdump", "readelf", "shutdown":
		return NoSubcommands | DashHIsNotHelp
	}
	return 0
}

// callTraits refines the program's traits by what the call asks of it.
func callTraits(c *Call) Trait {
	t := programTraits(c.Program)
	switch c.Program {
	case "sed":
		if c.Has("-i|--in-place", "ef") {
			return coreutil
		}
	case "find":
		if slices.Contains(c.Args, "-delete") {
			return coreutil
		}
	case "fd", "fdfind":
		if c.Has("-q|--quiet|--has-results", "eEtdSocjC") {
			return t | ExitOneMeansNo
		}
	case "rg":
		if slices.Contains(c.Args, "--files") {
			return t&^ShowsFileText | ListsFiles
		}
	case "git":
		return gitTraits(c)
	}
	return t
}

func gitTraits(c *Call) Trait {
	operands := c.Operands("Cc")
	if len(operands) == 0 {
		return ReadOnly
	}
	switch operands[0] {
	case "grep":
		return ReadOnly | ShowsFileText | ExitOneMeansNo | DashHIsNotHelp
	case "diff", "check-ignore":
		return ReadOnly | ShowsFileText | ExitOneMeansNo
	case "show", "log", "blame":
		return ReadOnly | ShowsFileText
	case "status", "ls-files", "rev-parse":
		return ReadOnly
	}
	return 0
}
